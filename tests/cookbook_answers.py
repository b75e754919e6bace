"""What each recipe of the cookbook should give, by plain Python over the stored tables."""

import re
from collections import Counter, defaultdict
from types import SimpleNamespace

from builders import TABLES

from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature

UROKINASE = "pdb_00004zhl"
current = Nomenclature().current


def grouped(rows, *columns):
    groups = defaultdict(list)
    for row in rows:
        key = tuple(getattr(row, column) for column in columns)
        groups[key if len(key) > 1 else key[0]].append(row)
    return groups


class Answers:
    def __init__(self, warehouse):
        self.snapshot = warehouse.store.snapshot()
        self.templates = {row.template_id: row for row in self.read("templates")}
        self.proteins = {row.accession: row for row in self.read("proteins")}
        self.features = grouped(self.read("protein_features"), "accession")
        accepted = [row for row in self.read("chain_mappings") if row.is_accepted]
        self.mappings = grouped(accepted, "structure_id", "chain")
        self.sifts = self.read("sifts_ec")
        self.sites = list(self.physical_sites())
        self.confident = [site for site in self.sites if site.probability >= 0.5]
        self.place_sites()

    def read(self, name, *columns):
        rows = self.snapshot.read(TABLES[name], columns).to_pylist()
        return [SimpleNamespace(**row) for row in rows]

    def physical_sites(self):
        columns = "structure_id candidate_id template_id residues rmsd residue_indexes"
        scored = self.read("site_probabilities", "candidate_id", "probability")
        probabilities = {row.candidate_id: row.probability for row in scored}
        for rows in grouped(self.read("candidates", *columns.split()), "structure_id").values():
            for row in rows:
                row.probability = probabilities[row.candidate_id]
            taken, families, sites = set(), defaultdict(set), []
            for row in sorted(rows, key=lambda r: (-r.probability, r.rmsd, r.candidate_id)):
                row.template = self.templates[row.template_id]
                row.family = row.template.family
                sites += [row] * taken.isdisjoint(row.residue_indexes)
                taken.update(row.residue_indexes)
                for index in row.residue_indexes * (row.probability >= 0.5):
                    families[index].add(row.family)
            for rank, site in enumerate(sites, start=1):
                found = {family for index in site.residue_indexes for family in families[index]}
                site.rank, site.others = rank, sorted(found - {site.family})
                yield site

    def place_sites(self):
        columns = "structure_id residue_index chain residue_number insertion_code residue_name"
        residues = grouped(self.read("residues", *columns.split()), "structure_id")
        segments = grouped(self.read("mapped_segments"), "structure_id")
        for site in self.confident:
            site.members = [residues[site.structure_id][index] for index in site.residue_indexes]
            for member in site.members:
                member.accession = member.position = None
                for run in segments[site.structure_id]:
                    if run.first_index <= member.residue_index <= run.last_index:
                        member.accession = run.accession
                        member.position = (
                            run.first_position + member.residue_index - run.first_index
                        )
            site.chain = site.structure_id, site.members[0].chain
            only, *others = [row.accession for row in self.mappings[site.chain]] or [None]
            site.accession = site.members[0].accession or (None if others else only)
            site.ec = self.ec(
                site.accession, lambda r, s=site: (r.structure_id, r.chain) == s.chain
            )

    def ec(self, accession, is_about_it):
        stated = getattr(self.proteins.get(accession), "ec", None)
        listed = [row.ec for row in self.sifts if is_about_it(row)]
        return None if stated is None and not listed else sorted({*(stated or []), *listed} - {""})

    def is_checked(self, structure_id, chain, accession):
        rows = self.mappings[structure_id, chain]
        return any(row.accession == accession and row.identity is not None for row in rows)

    def altered_residues(self):
        columns = "structure_id", "residue_number"
        residues = grouped(self.read("residues", *columns), "structure_id")
        for row in [*self.read("structure_enzymes"), *self.read("protein_enzymes")]:
            name = getattr(row, "structure_id", None) or row.accession
            lists = row.residue_indexes, row.residue_roles, row.expected_names, row.residue_names
            for index, role, expected, own in zip(*(values or () for values in lists), strict=True):
                number = residues[name][index].residue_number if name in residues else index + 1
                if expected:
                    yield {
                        "structure_id": name,
                        "enzyme_name": row.enzyme_name,
                        "residue_number": number,
                        "role": role,
                        "expected_name": expected,
                        "residue_name": own,
                    }

    def recipes(self):
        yield "Enzymes whose site is altered", list(self.altered_residues())
        yield from self.of_sites()
        yield from self.of_annotations()
        yield from self.of_proteins()

    def of_sites(self):
        best = sorted(self.confident, key=lambda site: (-site.probability, site.candidate_id))
        columns = ("structure_id", "family", "residues", "probability")
        yield (
            "The most probable sites",
            [pick(s, *columns) for s in best[:20] if s.probability >= 0.9],
        )
        own = [site for site in self.sites if site.structure_id == UROKINASE]
        yield (
            "Every site in one structure, however unlikely",
            [pick(site, "rank", "residues") | {"other_families": site.others} for site in own[:10]],
        )
        yield (
            "How common each family is",
            [
                {"family": name, "sites": len(s), "structures": len(grouped(s, "structure_id"))}
                for name, s in grouped(best, "family").items()
            ],
        )
        yield (
            "A site's residues in UniProt's numbering",
            [
                pick(member, "residue_number", "accession") | {"uniprot_position": member.position}
                for site in own
                if site.probability >= 0.5
                for member in site.members
            ],
        )
        arrived = {row.structure_id: row.snapshots[0] for row in self.read("searches")}
        yield (
            "What is new since a snapshot",
            [pick(site, *columns) | {"snapshot": arrived[site.structure_id]} for site in best],
        )
        fold_of = {row.cath_domain: row.fold for row in self.read("cath_domains")}
        domains, kinds = grouped(self.read("sifts_cath"), "structure_id", "chain"), defaultdict(set)
        for site in best:
            folds = {
                fold_of[d.cath_domain] for d in domains[site.chain] if d.cath_domain in fold_of
            }
            kinds[site.family] |= {tuple(sorted(folds))} - {()}
        yield (
            "One site in different folds",
            [
                {"family": family, "folds": list(one), "other_folds": list(other)}
                for family, folds in kinds.items()
                for one in folds
                for other in folds
                if one > other and set(one).isdisjoint(other)
            ],
        )

    def of_annotations(self):
        yield (
            "Sites that Swiss-Prot's features confirm",
            [
                pick(m, "structure_id", "chain", "accession") | {"uniprot_position": m.position}
                for site in self.confident
                for m in site.members
                if self.is_checked(m.structure_id, m.chain, m.accession)
                for feature in self.features[m.accession]
                if feature.kind in ("ACT_SITE", "BINDING") and not feature.isoform
                if feature.first_position <= m.position <= feature.last_position
            ],
        )
        columns = ("accession", "structure_id", "probability")
        novel = [pick(site, *columns) for site in self.confident if site.ec == []]
        yield "Confident sites in proteins with no EC number", novel
        by_family, against = grouped(self.templates.values(), "family"), []
        for site in self.confident:
            related = [t for name in (site.family, *site.others) for t in by_family[name]]
            numbers = [ec for t in related if t.ec for ec in t.ec.split(",")]
            guesses = [new.split(".") for ec in numbers for new in current(ec)]
            stated = [set(digits) - {"-"} for digits in zip(*guesses, strict=True)]
            depth = next((n for n, digits in enumerate(stated) if len(digits) > 1), 4) or 1
            agreeing = [
                all(
                    "-" in pair or pair[0] == pair[1]
                    for pair in list(zip(guess, ec.split("."), strict=True))[:depth]
                )
                for guess in guesses
                for old in site.ec or ()
                for ec in current(old)
            ]
            if site.ec and site.template.ec and not any(agreeing):
                against.append(pick(site, *columns) | {"kind": "ec"})
            active = {
                f.first_position for f in self.features[site.accession] if f.kind == "ACT_SITE"
            }
            is_placed = all(m.accession == site.accession and m.position for m in site.members)
            is_placed &= self.is_checked(*site.chain, site.accession)
            if active and is_placed and active.isdisjoint(m.position for m in site.members):
                against.append(pick(site, *columns) | {"kind": "active_site"})
        yield "Sites that contradict an annotation", against

    def observed_subunits(self):
        """By protein, subunits of a homomer, and structure: whether that is a first assembly."""
        letters = {
            (c.structure_id, c.chain): c.deposited_sequence or c.sequence
            for c in self.read("chains")
        }
        firsts = {(chain.structure_id, chain.assembly) for chain in self.read("chains")}
        found = defaultdict(lambda: defaultdict(lambda: defaultdict(bool)))
        for (name, assembly), rows in grouped(
            self.read("assembly_chains"), "structure_id", "assembly"
        ).items():
            long = [row for row in rows if len(letters[name, row.chain]) >= 30]
            by_letters = defaultdict(list)  # one sequence is one protein
            for row in long:
                by_letters[letters[name, row.chain]] += self.mappings[name, row.chain]
            sides = defaultdict(list)
            for sequence, mappings in by_letters.items():
                is_antibody = bool(re.search("Y.C.{5,25}[WF]G.GT", sequence[80:135]))
                sides[is_antibody].append({mapping.accession for mapping in mappings})
            for accession in (a for side in sides.values() for a in set.intersection(*side)):
                spans = [
                    (m.first_position or 0, m.last_position or 10**6, row.copies)
                    for row in long
                    for m in {
                        m.accession: m
                        for m in by_letters[letters[name, row.chain]]
                        + self.mappings[name, row.chain]
                    }.values()
                    if m.accession == accession
                ]
                middles = [(first + last) // 2 if first else None for first, last, _ in spans]
                depths = [sum(n for a, b, n in spans if not at or a <= at <= b) for at in middles]
                found[accession][max(depths)][name] |= (name, assembly) in firsts
        return found

    def of_proteins(self):
        structures, found = defaultdict(set), grouped(self.confident, "accession")
        for row in (row for rows in self.mappings.values() for row in rows):
            structures[row.accession].add(row.structure_id)
        status = dict.fromkeys(self.proteins, "no structure")
        status |= {name: "found" if found[name] else "nothing found" for name in structures}
        counts = Counter(status.values()).items()
        yield (
            "Not searched, or nothing found",
            [{"site_status": s, "proteins": n} for s, n in counts],
        )
        enzymes = []
        for name in (name for name in status if status[name] == "nothing found"):
            names = {name, *(getattr(self.proteins.get(name), "secondary_accessions", None) or [])}
            if ec := self.ec(name, lambda row, names=names: row.uniprot_accession in names):
                enzymes.append(
                    {"accession": name, "ec": ec, "structure_count": len(structures[name])}
                )
        yield "Enzymes in which no site was found", enzymes

        seen, predicted = self.observed_subunits(), self.read("predicted_states")
        observed = {
            a: max(by, key=lambda n, by=by: (len(by[n]), sum(by[n].values()), n))
            for a, by in seen.items()
        }
        states = {row.accession: row.predicted_state for row in predicted}
        summaries = {
            name: {
                "accession": name,
                "family": max(sites, key=lambda s: (s.probability, s.candidate_id)).family,
                "predicted_state": states.get(name),
                "observed_subunits": observed.get(name),
            }
            for name, sites in found.items()
            if name and sites
        }
        yield "Sites with their protein's oligomeric state", list(summaries.values())
        agree = defaultdict(list)
        for row in (row for row in predicted if row.is_held_out and row.accession in observed):
            if row.subunits:
                agree[observed[row.accession]].append(row.subunits == observed[row.accession])
        yield (
            "Predicted subunits against the PDB's assemblies",
            [
                {"observed_subunits": n, "proteins": len(a), "agree": sum(a)}
                for n, a in agree.items()
            ],
        )
        stated = {r.accession: r.subunits for r in self.read("subunit_readings") if r.evidence}
        yield (
            "Predicted states that contradict an annotation",
            [
                pick(row, "accession", "predicted_state")
                for row in predicted
                if row.is_uncertain is False
                if stated.get(row.accession, row.subunits) != row.subunits
                or (row.subunits and row.subunits not in seen.get(row.accession, [row.subunits]))
            ],
        )

        assays = (("P00749", "4ZHL", 12.5), ("b4245", "4AT1", 0.8))
        ids = {structure_id[-4:].upper() for structure_id, _ in self.mappings}
        sites = grouped(self.confident, "structure_id")
        yield (
            "By structure",
            [
                {"pdb_id": entry.lower(), "activity_u_mg": activity, "residues": residues}
                for _, entry, activity in assays
                for residues in [s.residues for s in sites[f"pdb_0000{entry.lower()}"]] or [None]
            ],
        )
        tags = {tag: p.accession for p in self.proteins.values() for tag in p.locus_tags or ()}
        accessions = ["P00749", tags.get("b4245")]
        yield "By protein", [{"accession": a, "site_status": status.get(a)} for a in accessions]
        yield (
            "Ids that match nothing in the store",
            [
                {"protein_key": key, "has_protein": name in self.proteins}
                for (key, entry, _), name in zip(assays, accessions, strict=True)
                if name not in self.proteins or entry not in ids
            ],
        )


def pick(row, *columns):
    return {column: getattr(row, column) for column in columns}
