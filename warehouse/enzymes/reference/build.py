"""The step `enzyme_reference`: index the curated proteins and sites."""

from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.hashing import hash_bytes, hash_values
from warehouse.enzymes.reference.index import Reference, write_reference
from warehouse.enzymes.reference.mcsa import curated_chains, sites_by_protein, stored_sites
from warehouse.enzymes.reference.proteins import curated_proteins, read_proteins
from warehouse.enzymes.steps import REFERENCE_STEP
from warehouse.enzymes.tables import BUILT_REFERENCE, EC_TRANSFERS
from warehouse.ingest.formats.enzyme.nomenclature import Nomenclature, shipped_entries
from warehouse.ingest.formats.templates.families import family_residues
from warehouse.ingest.tables.sequences import ENZYME_NUMBERS
from warehouse.store import Snapshot, Writer


def read_nomenclature(snapshot: Snapshot) -> Nomenclature:
    return Nomenclature(snapshot.read(ENZYME_NUMBERS))


def has_curated(snapshot: Snapshot) -> bool:
    return bool(len(read_proteins(snapshot, ["accession"], curated=True)) or stored_sites(snapshot))


def content(snapshot: Snapshot) -> str:
    """A hash of the reference, which a user's own proteins and structures leave as it is."""
    hashes = read_proteins(snapshot, ["accession", "content_hash"], curated=True)["content_hash"]
    sites = stored_sites(snapshot)
    numbers = snapshot.read(ENZYME_NUMBERS, ["ec", "replaced_by"]).sort_by("ec").to_pydict()
    return hash_values(hash_bytes("".join(hashes.to_pylist()).encode()), sites, numbers)


def run(writer: Writer, jobs: int | None) -> str:
    nomenclature = read_nomenclature(writer.snapshot)
    stored = writer.snapshot.read(ENZYME_NUMBERS, ["ec"])["ec"].to_pylist()
    transfers = [
        {"ec": old, "successor": new}
        for old in {*shipped_entries(), *stored}
        for new in nomenclature.current(old)
        if new != old
    ]
    writer.overwrite(EC_TRANSFERS, EC_TRANSFERS.from_records(transfers))
    index = REFERENCE_STEP.index(writer.snapshot, writer.settings)
    writer.overwrite(BUILT_REFERENCE, BUILT_REFERENCE.from_records([{"content": index.content}]))
    return f"{len(Reference(index.local())):,} curated proteins and chains"


def write_index(snapshot: Snapshot, folder: Path, jobs: int | None = None) -> None:
    index_curated(snapshot, folder, family_residues(), stored_sites(snapshot))


def index_curated(snapshot: Snapshot, folder: Path, families: pa.Table, sites: list[tuple]) -> None:
    """With these rows of `family_residues` and of `stored_sites`."""
    nomenclature, families = read_nomenclature(snapshot), _in_use(snapshot, families, sites)
    proteins = curated_proteins(snapshot, nomenclature, sites_by_protein(families, nomenclature))
    write_reference(folder, chain(proteins, curated_chains(sites, families, nomenclature)))


def _in_use(snapshot: Snapshot, families: pa.Table, sites: list[tuple]) -> pa.Table:
    """The whole families that a stored protein or site has. Describing all takes a second."""
    stored = read_proteins(snapshot, ["accession"], curated=True)["accession"].combine_chunks()
    lists = families["accessions"].combine_chunks()
    rows = pc.list_parent_indices(lists).filter(pc.is_in(lists.flatten(), stored))
    names = {*families["family"].take(rows).to_pylist(), *(family for _, _, _, family, *_ in sites)}
    return families.filter(pc.is_in(families["family"], pa.array(names, pa.string())))
