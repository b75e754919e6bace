"""Which stored proteins are reference, and what their curators say."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.ids import UNIPROT_ACCESSION
from warehouse.enzymes.methods.curated import Curated, CuratedResidue
from warehouse.enzymes.methods.roles import noted_role
from warehouse.enzymes.reference.activities import current_numbers, with_sites
from warehouse.enzymes.reference.mcsa import Listed, place_families, residue_code
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature
from warehouse.ingest.tables.sequences import PROTEIN_FEATURES, PROTEINS
from warehouse.store import Snapshot

MAX_BINDING_RUN = 20  # residues; a longer feature marks a region, and not what binds

_FEATURE = ["accession", "kind", "first_position", "last_position", "description", "isoform"]
_STATUS = ["accession", "entry_name", "origin", "is_reviewed", "ec"]


def is_curated(proteins: pa.Table) -> pa.ChunkedArray:
    """Entries that say whether they have an EC number, unless they are unreviewed.

    An export may leave out whether an entry is reviewed, but TrEMBL's entry names give it away.
    In a table of the user's own ids, an empty cell means unknown, and not a non-enzyme.
    """
    accession, numbers = proteins["accession"], proteins["ec"]
    is_trembl = pc.equal(pc.replace_substring_regex(proteins["entry_name"], "_.*", ""), accession)
    is_stated = pc.or_(
        pc.match_substring_regex(accession, f"^(?:{UNIPROT_ACCESSION})$"),
        pc.greater(pc.list_value_length(numbers).fill_null(0), 0),
    )
    may_be_reviewed = pc.and_(pc.invert(is_trembl.fill_null(False)), is_stated)
    is_annotated = pc.is_in(proteins["origin"], pa.array(["swissprot", "table"]))
    is_reviewed = pc.coalesce(proteins["is_reviewed"], may_be_reviewed)
    return pc.and_(pc.and_(is_reviewed, is_annotated), numbers.is_valid())


def read_proteins(snapshot: Snapshot, columns: list[str], *, curated: bool) -> pa.Table:
    """The curated proteins, or all the others, in order."""
    parts = [PROTEINS.from_records([]).select(columns)]
    for rows in snapshot.read_parts(PROTEINS, list(dict.fromkeys([*columns, *_STATUS]))):
        parts.append(rows.select(columns).filter(pc.equal(is_curated(rows), curated)))
    return pa.concat_tables(parts).sort_by("accession")


def curated_proteins(
    snapshot: Snapshot, nomenclature: Nomenclature, families: dict[str, list[list[Listed]]]
) -> Iterator[tuple[Curated, str]]:
    """Each with its sequence. `families` has M-CSA's sites by the accession of their protein."""
    active, binding = _read_features(snapshot)
    proteins = read_proteins(snapshot, ["accession", "name", "ec", "sequence"], curated=True)
    for batch in proteins.to_batches(10_000):
        for accession, name, ecs, sequence in zip(*batch.to_pydict().values(), strict=True):
            numbers = current_numbers(ecs, nomenclature)
            notes = {at: note for at, note in active.get(accession, ()) if at < len(sequence)}
            residues = {
                at: CuratedResidue(
                    at, residue_code(sequence[at]), True, _is_amide(note), noted_role(note)
                )
                for at, note in notes.items()
            }
            if numbers or residues:  # or M-CSA's homologue is a dead one
                residues |= place_families(sequence, numbers, families.get(accession, []), residues)
            sites = with_sites(residues, notes, numbers, nomenclature)
            entry = Curated(accession, name, numbers, sites, tuple(binding.get(accession, ())))
            yield entry, sequence


def _is_amide(note: str | None) -> bool:
    return "amide nitrogen" in (note or "")


def _read_features(snapshot: Snapshot) -> tuple[dict[str, list], dict[str, list[int]]]:
    """By accession: each active site's position and note, and the positions that bind."""
    active: dict[str, list] = defaultdict(list)
    binding: dict[str, list[int]] = defaultdict(list)
    is_wanted = pc.field("kind").isin(["ACT_SITE", "BINDING", "METAL", "NP_BIND"])
    is_placed = (pc.field("first_position") > 0) & pc.field("isoform").is_null()
    for rows in snapshot.read_parts(PROTEIN_FEATURES, _FEATURE):
        columns = rows.filter(is_wanted & is_placed).to_pydict().values()
        for accession, kind, first, last, note, _ in zip(*columns, strict=True):
            if kind == "ACT_SITE":
                active[accession].append((first - 1, note))
            elif (last or first) - first < MAX_BINDING_RUN:
                binding[accession] += range(first - 1, last or first)
    return active, binding
