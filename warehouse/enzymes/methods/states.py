"""Compare a site with its family's whole site: is it intact, altered or unresolved?"""

from collections.abc import Iterator, Sequence

from warehouse.enzymes.methods.chains import Coordinates, Place, Protein
from warehouse.enzymes.methods.changes import lost_residue, removed_side_chains
from warehouse.enzymes.methods.curated import SAME_PROTEIN, Homologues
from warehouse.enzymes.methods.matches import SAME_SPACING, Match, Member, left_out_residues
from warehouse.enzymes.methods.roles import METAL_LIGAND, UNKNOWN_ROLE, takes_part, wanted
from warehouse.enzymes.methods.site import Residue, Site

NEIGHBOUR = 8.0  # Å between two side chains, of which one is cut short
NEIGHBOUR_ROLE = "conserved neighbour"
# A sulfatase works only once its nucleophile is oxidised to this: bare, hydrated or as an ester.
FORMYLGLYCINES = ("FGL", "DDZ", "ALS", "FGP")


def judge(
    site: Site, shown: Match | None, protein: Protein, homologues: Sequence[Homologues]
) -> tuple[str, list[str]]:
    """The state, and what differs. Residues that something is amiss with become listed."""
    if atoms := protein.atoms:
        own = homologues[site.chain] if homologues else None
        is_known = bool(
            own and site.homologue is not None and own.likeness[site.homologue] >= SAME_PROTEIN
        )
        # Other families' residues are safe to ask for only when the wild type can be looked up.
        alike = [m for m in site.likely_matches if is_known and m.spacing >= SAME_SPACING]
        for match in filter(None, [shown, *alike]):
            matched = zip(match.template.members, match.residues, strict=True)
            for member, place in [*matched, *left_out_residues(match, atoms)]:
                if place and not _is_unseen(member, place, match, atoms):
                    if is_known or _is_telling(member, match):
                        _compare(site, member, place, protein, homologues, is_known)
                elif match is shown and not is_known:
                    _note_absent(site, member)
        if own and site.homologue is not None:
            _add_neighbours(site, protein, atoms, removed_side_chains(own, site.homologue))
    for place, residue in site.residues.items():
        if residue.lost in ("CYS", "SER") and protein.residue_name(place) in FORMYLGLYCINES:
            residue.lost = None
    altered = list(_altered(site, protein))
    unresolved = [*_incomplete(site, protein), *(f"{r} is missing" for r in site.missing.values())]
    state = "altered" if altered else "unresolved" if unresolved else "intact"
    return state, list(dict.fromkeys([*altered, *unresolved]))


def _is_unseen(member: Member, place: Place, match: Match, atoms: Coordinates) -> bool:
    """Whether another residue has only slipped into its place, as the chain is broken there."""
    is_other = place not in match.residues and atoms.parent(place) != member.name
    return is_other and atoms.is_beside_a_gap(place, 1)


def _is_telling(member: Member, match: Match) -> bool:
    """A residue that only assists varies, so its loss counts only in the template's own kin."""
    return match.is_of_kin or takes_part(member.role) or member.role == METAL_LIGAND


def _compare(
    site: Site,
    member: Member,
    place: Place,
    protein: Protein,
    homologues: Sequence[Homologues],
    is_known: bool,
) -> None:
    """Judge a residue that geometry points at, unless homologues have spoken for it."""
    assert protein.atoms
    known = site.residues.get(place) or site.residues.get(Place(place.index))
    if member.is_main_chain or not member.name:
        return
    if known and (known.lost or (known.probability and not known.is_main_chain)):
        known.role = known.role or member.role
        return
    parent, lost = protein.atoms.parent(place), None
    if parent != member.name and (is_known or parent not in member.variants):
        is_key = takes_part(member.role) or member.role == METAL_LIGAND
        for chain, own in zip(protein.chains, homologues, strict=True):
            if place.index in chain.indexes:
                lost = lost_residue(own, chain.indexes.index(place.index), member.name, is_key)
    if lost or (parent == member.name and (not known or known.is_main_chain)):
        site.residues[place] = Residue(member.role, bool(known and known.is_listed), False, lost)


def _note_absent(site: Site, member: Member) -> None:
    is_told = any(residue.lost == member.name for residue in site.residues.values())
    if takes_part(member.role) and not (is_told or site.probability):
        site.missing[member.chain, member.position] = wanted(member.role, member.name)


def _add_neighbours(
    site: Site, protein: Protein, atoms: Coordinates, removed: dict[int, str]
) -> None:
    """Curators list only some of a site's residues, and experimenters cut off the others too."""
    places = list(site.residues)
    for position, name in removed.items():
        place = Place(protein.chains[site.chain].indexes[position])
        is_told = any(p.index == place.index and r.lost for p, r in site.residues.items())
        if not is_told and atoms.distances([place, *places])[0, 1:].min() <= NEIGHBOUR:
            site.residues[place] = Residue(NEIGHBOUR_ROLE, True, False, name)


def _altered(site: Site, protein: Protein) -> Iterator[str]:
    for place, residue in site.residues.items():
        if residue.lost:
            residue.is_listed = True
            was = f"{wanted(residue.role, residue.lost)} {protein.where(place)}"
            yield f"{was} is {protein.residue_name(place)}"


def _incomplete(site: Site, protein: Protein) -> Iterator[str]:
    for place, residue in site.residues.items():
        if protein.atoms and not (residue.is_main_chain or residue.lost):
            is_key = residue.is_listed or takes_part(residue.role)
            if is_key and (absent := protein.atoms.missing_atoms(place)):
                residue.is_listed = True
                role = residue.role or UNKNOWN_ROLE
                yield f"{role} {protein.label(place)} lacks {' '.join(absent)}"
