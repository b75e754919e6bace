"""What is said of each site in the end: its name, its residues, and whether it is intact."""

from collections.abc import Sequence
from typing import Any

from warehouse.basics import ec
from warehouse.compute.network import Network
from warehouse.enzymes.methods.chains import Place, Protein
from warehouse.enzymes.methods.curated import CLOSE, SAME_PROTEIN, Homologues
from warehouse.enzymes.methods.matches import Match
from warehouse.enzymes.methods.naming import FEATURES, Name, deepest_sure
from warehouse.enzymes.methods.roles import UNKNOWN_ROLE, wanted
from warehouse.enzymes.methods.site import Residue, Site
from warehouse.enzymes.methods.states import judge

Row = dict[str, Any]


def verdicts(
    protein: Protein, homologues: Sequence[Homologues], sites: Sequence[Site], network: Network
) -> list[Row]:
    """Best first. In place of its name, a row has `names`: its sure EC numbers by depth."""
    named = [(site, _names(site, network)) for site in sites]
    rows = [
        (site.is_doubted, _row(protein, homologues, site, names))
        for site, names in named
        if _is_news(site, names, named)
    ]
    rows.sort(key=lambda pair: (pair[0], not pair[1]["residues"], -pair[1]["probability"]))
    return [row for _, row in rows]


def _names(site: Site, network: Network) -> list[Name]:
    if not (site.claims and site.claims.numbers):
        return []
    return deepest_sure(site.claims.numbers, network.probabilities(site.claims.features, FEATURES))


def _is_news(site: Site, names: list[Name], named: list[tuple[Site, list[Name]]]) -> bool:
    """A stretch without a site gets a row only for chemistry that its chain does not yet have."""
    if site.residues or site.lead:
        return True
    for other, known in named:
        if other is site:
            return bool(names)
        is_told = names and any(name.number == names[-1].number[:3] for name in known)
        if is_told and other.is_confident and other.chain == site.chain:
            return False
    return False


def _row(protein: Protein, homologues: Sequence[Homologues], site: Site, names: list[Name]) -> Row:
    name = names[-1].number if names else ()
    match = _shown_match(site, name)
    families = _families(site, name, match)
    is_carried = bool(site.residues)
    if match:
        _add_match(site, match)
    is_judged = bool(site.residues) and not site.is_doubted
    state, changes = judge(site, match, protein, homologues) if is_judged else (None, [])
    listed, atoms = site.listed, protein.atoms
    if site.lead or not is_carried:
        probability = match.probability if match else names[0].probability
    else:
        probability = max(site.probability, match.probability if match else 0)
    has_shape = match is not None or site.is_compact
    has_relative = is_carried or site.homologue is not None
    row: Row = {
        "chain": protein.chains[site.chain].name if protein.chains else None,
        "names": names,
        "family": families[0] if families else None,
        "other_families": families[1:],
        "probability": probability,
        "is_confident": site.is_confident,
        "evidence": ("both" if has_relative else "geometry") if has_shape else "sequence",
        "site_state": state,
        "changes": ", ".join(changes) or None,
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
        whole = list(site.residues) if is_judged else listed
        row["ligands"] = ", ".join(map(protein.label, atoms.ligands(whole))) or None
        row["min_plddt"] = atoms.min_plddt(listed)
    return row


def _shown_match(site: Site, name: ec.Digits) -> Match | None:
    """The lead, unless a likely rival does the chemistry that the name says."""

    def fit(match: Match) -> int:
        depths = (ec.shared_depth(number, name[:3]) for number in match.template.ecs)
        return max(depths, default=len(name[:3]))

    if not site.lead:
        return max(site.matches, key=fit, default=None)
    return max([site.lead, *site.likely_matches], key=fit)


def _families(site: Site, name: ec.Digits, shown: Match | None) -> list[str]:
    """The site's family, and then the others that match there.

    Sister families share a geometry, so the name decides first, then a close homologue, and then
    the match that has most of its family's site.
    """
    matches = [*filter(None, [shown]), *site.likely_matches]
    numbers = {match.template.family: match.template.family_ec for match in matches}
    support = dict.fromkeys(numbers, 0.0)
    for match in site.likely_matches:
        whole = match.weight / 2 ** len(match.template.left_out)
        support[match.template.family] = max(support[match.template.family], whole)
    likeness = {}
    for family, (number, nearness) in site.families.items():
        if nearness >= CLOSE or not matches:
            numbers[family], likeness[family] = number or numbers.get(family, ()), nearness

    def fit(family: str) -> tuple:
        depth = ec.shared_depth(numbers[family], name)
        return (
            likeness.get(family, 0) >= SAME_PROTEIN,
            depth,
            likeness.get(family, 0),
            support.get(family, 0),
        )

    if not (best := max(filter(None, numbers), key=fit, default=None)):
        return []
    return [best, *sorted(set(filter(None, support)) - {best})]


def _add_match(site: Site, match: Match) -> None:
    """Its residues come first, in the template's order."""
    carried, residues = dict(site.residues), {}
    for member, place in zip(match.template.members, match.residues, strict=True):
        residue = carried.pop(Place(place.index), None) or Residue(None, True, member.is_main_chain)
        if residue.role is None or (member.role and not member.is_main_chain):
            residue.role = member.role or ("main chain" if residue.is_main_chain else None)
        residue.is_listed = True
        residues[place] = residue
    site.residues = residues | carried


def _role(residue: Residue) -> str:
    if residue.lost:
        return f"for the {wanted(residue.role, residue.lost)}"
    return residue.role or UNKNOWN_ROLE
