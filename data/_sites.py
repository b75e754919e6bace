"""Label active sites from M-CSA and sequence alignments, and cut templates from them.

Coordinates are never consulted, because the labels are used to judge a geometric search.
"""

import json
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import gemmi

from ._alignment import align
from ._structures import Entry

_RESIDUE_COLUMNS = ("chain", "residue_number", "insertion_code", "residue_name", "role")
SITE_COLUMNS = ("structure_id", "site_id", "family", *_RESIDUE_COLUMNS, "is_complete", "evidence")
TEMPLATE_COLUMNS = ("template_id", "family", "structure_id", *_RESIDUE_COLUMNS, "ec")

# M-CSA entry, sample structure, and the sample chain that stands for each M-CSA chain. Where the
# PDB ids differ, both chains are one protein with one numbering, which `_seed` checks.
SEEDS = (
    (58, "1cs4", {"1cjuA": "A", "1cjuB": "B"}),
    (170, "7ddo", {"6m0jA": "A"}),
    (173, "1xvm_A", {"1pq5A": "A"}),
    (405, "4at1", {"1at1A": "A"}),
    (405, "4at1", {"1at1A": "C"}),
    (425, "1qrz_A", {"1qrzA": "A"}),
    (527, "1ceq_A", {"1ceqA": "A"}),
    (527, "1emd_A", {"1emdA": "A"}),
    (533, "1cs4", {"1cjtC": "C"}),
    (584, "1ceq_A", {"1ceqA": "A"}),
    (584, "1ldm_A", {"1ldmA": "A"}),
)
TRANSFERRED_FAMILIES = {"M0173": "trypsins", "M0527": "ldh", "M0584": "ldh"}

# Template id: family, structure and residue numbers.
TEMPLATES = {
    "trypsin_triad": ("M0173", "1a0j_A", (57, 102, 195)),
    "trypsin_oxyanion": ("M0173", "1xvm_A", (56, 193, 195)),
    "mdh_dyad": ("M0527", "1emd_A", (150, 177)),
    "ldh_triad": ("M0584", "1ldm_A", (166, 169, 193)),
    "ldh_tetrad": ("M0584", "1ldm_A", (106, 166, 169, 193)),
}

_MAIN_CHAIN = {"N", "CA", "C", "O"}
_HEAVY_ATOMS = {
    **{"GLY": 4, "ALA": 5, "CYS": 6, "SER": 6, "PRO": 7, "THR": 7, "VAL": 7},
    **{"ASN": 8, "ASP": 8, "ILE": 8, "LEU": 8, "MET": 8, "GLN": 9, "GLU": 9, "LYS": 9},
    **{"HIS": 10, "ARG": 11, "PHE": 11, "TYR": 12, "TRP": 14},
}


class Member(NamedTuple):
    """One residue of a site."""

    chain: str
    position: int | None  # index into the chain; None where the alignment has a gap
    expected_name: str
    role: str
    functions: tuple[str, ...]  # M-CSA's own words, such as nucleophile


@dataclass(frozen=True)
class Site:
    family: str
    entry: Entry
    members: tuple[Member, ...]
    evidence: str

    def residues(self) -> list[tuple[Member, gemmi.Residue]]:
        return [
            (member, self.entry.chains[member.chain][member.position])
            for member in self.members
            if member.position is not None
        ]

    @property
    def is_complete(self) -> bool:
        return sum(_is_intact(*pair) for pair in self.residues()) == len(self.members)


def _is_intact(member: Member, residue: gemmi.Residue) -> bool:
    atoms = {atom.name for atom in residue} - {"OXT"}
    if member.role == "main_chain":
        return atoms >= _MAIN_CHAIN
    return residue.name == member.expected_name and len(atoms) >= _HEAVY_ATOMS[residue.name]


def label(entries: list[Entry], enzymm: zipfile.Path) -> list[Site]:
    mcsa = json.loads((enzymm / "data/catalytic_residue_homologs_information.json").read_bytes())
    by_id = {entry.id: entry for entry in entries}
    sites = [
        _seed(f"M{number:04}", mcsa[str(number)], by_id[name], chains)
        for number, name, chains in SEEDS
    ]
    for family, fold in TRANSFERRED_FAMILIES.items():
        seeds = [site for site in sites if site.family == family]
        labelled = {site.entry.id for site in seeds}
        sites += _spread(seeds, [x for x in entries if x.fold == fold and x.id not in labelled])
    return sorted(sites, key=lambda site: (site.entry.id, site.family))


def _seed(family: str, records: dict[str, Any], entry: Entry, chains: dict[str, str]) -> Site:
    """Place M-CSA's residues by their numbers, and insist that the names agree."""
    members = []
    for source, chain in chains.items():
        record = records[source]
        reference = records[record["reference_pdbchain"]]["residues"]
        names = [(str(residue.seqid), residue.name) for residue in entry.chains[chain]]
        for key, residue in record["residues"].items():
            wanted = (str(residue["auth_resid"]), residue["code"])
            if wanted not in names:
                raise ValueError(f"{entry.id} chain {chain} lacks residue {wanted} of {source}")
            curated = reference[key]
            roles = _role(curated), tuple(curated["roles_summary"])
            members.append(Member(chain, names.index(wanted), curated["code"], *roles))
    is_reference = all(records[x]["is_reference"] and x[:4] == entry.id[:4] for x in chains)
    return Site(family, entry, tuple(members), "literature" if is_reference else "homology")


def _role(residue: dict[str, Any]) -> str:
    location = residue["function_location_abv"]
    if location == "ptm":
        return "modified"
    if location.startswith("main") or residue["code"] == "GLY":
        return "main_chain"
    return "cofactor_binding" if "metal ligand" in residue["roles_summary"] else "catalytic"


def _spread(seeds: list[Site], targets: list[Entry]) -> Iterator[Site]:
    """Label the closest target first, so that remote chains are reached through nearer ones."""
    sources = [site for site in seeds if site.is_complete]
    left = list(targets)
    while left:
        source, target = max(
            ((source, target) for source in sources for target in left),
            key=lambda pair: align(pair[0].entry.sequence, pair[1].sequence).identity,
        )
        left.remove(target)
        positions = align(source.entry.sequence, target.sequence).positions
        members = tuple(
            member._replace(chain=target.longest_chain, position=positions.get(member.position))
            for member in source.members
        )
        site = replace(source, entry=target, members=members, evidence="homology")
        if site.is_complete:
            sources.append(site)
        yield site


def _residue_fields(member: Member, residue: gemmi.Residue) -> tuple[object, ...]:
    return member.chain, residue.seqid.num, residue.seqid.icode.strip(), residue.name, member.role


def site_rows(sites: list[Site]) -> Iterator[tuple[object, ...]]:
    copies: Counter[str] = Counter()
    for site in sites:
        stem = f"{site.entry.id}_{site.family}"
        copies[stem] += 1
        start = (site.entry.id, f"{stem}_{copies[stem]}", site.family)
        end = (str(site.is_complete).lower(), site.evidence)
        for member, residue in site.residues():
            yield *start, *_residue_fields(member, residue), *end


def template_rows(sites: list[Site], ec: dict[str, list[str]]) -> Iterator[tuple[object, ...]]:
    """`ec` has the numbers of each source structure."""
    complete = {(site.family, site.entry.id): site for site in sites if site.is_complete}
    for template, (family, structure, numbers) in TEMPLATES.items():
        residues = {pair[1].seqid.num: pair for pair in complete[family, structure].residues()}
        (number_of_source,) = ec[structure]
        own_ec = f"{number_of_source.rpartition('.')[0]}.-"  # so few residues imply no substrate
        for number in numbers:
            yield template, family, structure, *_residue_fields(*residues[number]), own_ec
