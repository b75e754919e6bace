"""What is said of each site in the end: its name, its residues, and whether it is intact."""

from collections.abc import Iterator, Sequence
from typing import Any

from warehouse.basics.confidence import CONFIDENT_PROBABILITY
from warehouse.compute.network import Network
from warehouse.enzymes.methods import ec
from warehouse.enzymes.methods.chains import Place, Protein
from warehouse.enzymes.methods.changes import lost_residue
from warehouse.enzymes.methods.curated import SAME_PROTEIN, Homologues
from warehouse.enzymes.methods.matches import Match, left_out_residues
from warehouse.enzymes.methods.naming import FEATURES, Name, deepest_sure
from warehouse.enzymes.methods.roles import UNKNOWN_ROLE, takes_part
from warehouse.enzymes.methods.site import Residue, Site

Row = dict[str, Any]


def verdicts(
    protein: Protein, homologues: Sequence[Homologues], sites: Sequence[Site], network: Network
) -> list[Row]:
    """Best first. In place of its name, a row has `names`: its sure EC numbers by depth."""
    named = [(site, _names(site, network)) for site in sites]
    rows = [
        _row(protein, homologues, site, names)
        for site, names in named
        if _is_news(site, names, named)
    ]
    return sorted(rows, key=lambda row: (not row["is_confident"], -row["probability"]))


def _names(site: Site, network: Network) -> list[Name]:
    if not (site.claims and site.claims.numbers):
        return []
    return deepest_sure(site.claims.numbers, network.probabilities(site.claims.features, FEATURES))


def _is_news(site: Site, names: list[Name], named: list[tuple[Site, list[Name]]]) -> bool:
    """A stretch without a site gets a row only for a name that its chain does not yet have."""
    if site.residues or site.lead:
        return True
    for other, known in named:
        if other is site:
            return bool(names)
        if names and other.chain == site.chain and any(n.number == names[-1].number for n in known):
            return False
    return False


def _row(protein: Protein, homologues: Sequence[Homologues], site: Site, names: list[Name]) -> Row:
    match = _shown_match(site, names[-1].number if names else ())
    is_carried = bool(site.residues)
    if match:
        _add_match(site, match)
        if site.is_confident and protein.atoms:
            _add_left_out(site, match, protein, homologues)
    state, changes = _state(site, protein)
    listed, atoms = site.listed, protein.atoms
    if site.lead or not is_carried:
        probability = match.probability if match else names[0].probability
    else:
        probability = max(site.probability, match.probability if match else 0)
    has_shape = match is not None or site.is_compact
    has_relative = is_carried or site.homologue is not None
    is_judged = site.is_confident and bool(listed)
    row: Row = {
        "chain": protein.chains[site.chain].name if protein.chains else None,
        "names": names,
        "family": match.template.family if match else next(iter(site.families), None),
        "other_families": _other_families(site, match),
        "probability": probability,
        "is_confident": site.is_confident,
        "evidence": ("both" if has_relative else "geometry") if has_shape else "sequence",
        "site_state": state if is_judged else None,
        "changes": ", ".join(changes) or None if is_judged else None,
        "residues": ", ".join(map(protein.label, listed)) or None,
        "roles": ", ".join(f"{protein.label(p)} {_role(site.residues[p])}" for p in listed) or None,
        "residue_indexes": [place.index for place in listed],
        "symmetry_copies": [place.copy for place in listed],
        "residue_names": list(map(protein.residue_name, listed)),
        "residue_roles": [site.residues[place].role or UNKNOWN_ROLE for place in listed],
        "expected_names": [site.residues[place].lost for place in listed],
    }
    if match:
        row |= {"candidate_id": match.candidate_id, "template_id": match.template.template_id}
        row["rmsd"] = match.rmsd
    if site.homologue is not None:
        own = homologues[site.chain]
        entry = own.entries[site.homologue]
        row |= {
            "homologue": entry.accession,
            "homologue_identity": own.hits.identity[site.homologue],
        }
        row["curated_names"] = {e.ecs[0]: e.name for e in own.entries[::-1] if len(e.ecs) == 1}
    if atoms and listed:
        whole = list(site.residues) if site.is_confident else listed
        row["ligands"] = ", ".join(map(protein.label, atoms.ligands(whole))) or None
        row["min_plddt"] = atoms.min_plddt(listed)
    return row


def _shown_match(site: Site, name: ec.Digits) -> Match | None:
    """The lead, unless a likely rival is of the family that the other evidence points at."""

    def fit(match: Match) -> int:
        depths = (ec.shared_depth(number, name[:3]) for number in match.template.ecs)
        return 4 if match.template.family in site.families else max(depths, default=len(name[:3]))

    if not site.lead:
        return max(site.matches, key=fit, default=None)
    likely = (match for match in site.matches if match.probability >= CONFIDENT_PROBABILITY)
    return max([site.lead, *likely], key=fit)


def _other_families(site: Site, shown: Match | None) -> list[str]:
    likely = (m.template.family for m in site.matches if m.probability >= CONFIDENT_PROBABILITY)
    return sorted(set(filter(None, likely)) - {shown and shown.template.family})


def _add_match(site: Site, match: Match) -> None:
    """Its residues come first, in the template's order."""
    carried, residues = dict(site.residues), {}
    for member, place in zip(match.template.members, match.residues, strict=True):
        known = carried.pop(Place(place.index), None)
        role = (
            member.role
            or (known and known.role)
            or ("main chain" if member.is_main_chain else None)
        )
        if known and not known.is_main_chain and member.is_main_chain:
            residues[place] = Residue(known.role or role, True, False, known.lost)
        else:
            residues[place] = Residue(
                role, True, member.is_main_chain, known.lost if known else None
            )
    site.residues = residues | carried


def _add_left_out(
    site: Site, match: Match, protein: Protein, homologues: Sequence[Homologues]
) -> None:
    atoms = protein.atoms
    assert atoms
    is_known = site.homologue is not None and (
        homologues[site.chain].likeness[site.homologue] >= SAME_PROTEIN
    )
    for member, place in left_out_residues(match, atoms):
        is_key = takes_part(member.role)
        if place is None:
            is_told = any(r.lost == member.name for r in site.residues.values())
            if is_key and not (is_told or is_known or site.probability):
                site.missing[member.chain, member.position] = f"{member.role} {member.name}"
            continue
        known = site.residues.get(place) or site.residues.get(Place(place.index))
        if known and not known.is_main_chain:
            known.role = known.role or member.role
            continue
        lost = None
        if atoms.parent(place) != member.name:
            for chain, own in zip(protein.chains, homologues, strict=True):
                if place.index in chain.indexes:
                    lost = lost_residue(own, chain.indexes.index(place.index), member.name, is_key)
            if not lost:
                continue
        site.residues[place] = Residue(member.role, bool(known and known.is_listed), False, lost)


def _state(site: Site, protein: Protein) -> tuple[str, list[str]]:
    """Also lists the residues that something is amiss with."""
    altered = list(_altered(site, protein))
    unresolved = [*_incomplete(site, protein), *(f"{r} is missing" for r in site.missing.values())]
    state = "altered" if altered else "unresolved" if unresolved else "intact"
    return state, list(dict.fromkeys([*altered, *unresolved]))


def _altered(site: Site, protein: Protein) -> Iterator[str]:
    for place, residue in site.residues.items():
        if residue.lost:
            residue.is_listed = True
            was = f"{residue.role or UNKNOWN_ROLE} {residue.lost} {protein.where(place)}"
            yield f"{was} is {protein.residue_name(place)}"


def _incomplete(site: Site, protein: Protein) -> Iterator[str]:
    for place, residue in site.residues.items():
        if protein.atoms and not (residue.is_main_chain or residue.lost) and site.is_confident:
            is_key = residue.is_listed or takes_part(residue.role)
            if is_key and (absent := protein.atoms.missing_atoms(place)):
                residue.is_listed = True
                yield f"{_role(residue)} {protein.label(place)} lacks {' '.join(absent)}"


def _role(residue: Residue) -> str:
    role = residue.role or UNKNOWN_ROLE
    return f"for the {role} {residue.lost}" if residue.lost else role
