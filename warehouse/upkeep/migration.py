"""Bring a store of an earlier format to today's. No other code knows what those formats were.

In format 1, `candidates` held the probabilities, `candidate_scores` the learned scores, and ranks
were not stored. Its files of candidates stay as they are: readers pass over the two extra columns.
Mappings outlived their structures, and before version 0.3.0 only `chains` knew of assemblies.

Up to format 2, `template_atoms` had no `chain_position`.

Up to format 3, `structures` lacked its last three columns. Those files stay as they are too.
"""

import logging
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.errors import StoreError
from warehouse.basics.progress import track
from warehouse.build.tasks import split_by_size
from warehouse.compute.columns import encode, flatten, runs, with_columns
from warehouse.ingest.formats.templates.library import ORIGIN as LIBRARY_ORIGIN
from warehouse.ingest.formats.templates.sources import Sources
from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.ingest.tables.structures import (
    ASSEMBLY_CHAINS,
    CHAINS,
    GEOMETRY_TABLES,
    RESIDUES,
    STRUCTURES,
)
from warehouse.mapping.tables import CHAIN_MAPPINGS, MAPPED_SEGMENTS
from warehouse.sites.annotation.recutting import cut_anew
from warehouse.sites.matching.ranking import IDENTITY, described, ranked
from warehouse.sites.matching.rewriting import TASK_ATOMS
from warehouse.sites.steps import SCORES_STEP
from warehouse.sites.tables import CANDIDATES, LEARNED, SITE_PROBABILITIES
from warehouse.store import Snapshot, Storage, Store, Table, write_file
from warehouse.store.snapshot import FORMAT_VERSION, Segment
from warehouse.store.storage import Folder
from warehouse.store.writer import publish

_OLD_SCORES, _OLD_CANDIDATES = (
    Table(name, "", SITE_PROBABILITIES.key, *SITE_PROBABILITIES.columns)
    for name in ("candidate_scores", CANDIDATES.name)
)

logger = logging.getLogger(__name__)


def migrate_store(store: Store) -> None:
    """Commit the migration of the latest snapshot."""
    with store.locked():
        if (old := store.snapshot()).format_version < FORMAT_VERSION:
            logger.info("Migrating %s to store format %d, once.", store.storage, FORMAT_VERSION)
            # What is copied gets new checksums, which would hide any damage for good.
            copied = [TEMPLATES, TEMPLATE_ATOMS] * (old.format_version <= 2)
            if old.format_version == 1:
                copied += [CANDIDATES, RESIDUES, CHAINS, CHAIN_MAPPINGS, MAPPED_SEGMENTS]
            old.require_sound((file for t in copied for file in old.files(t)), is_thorough=True)
            new = _migrated(old, store.storage).succeeded("migrate", number=old.number + 1)
            publish(new)


def readable(store: Store, number: int | None) -> Snapshot:
    """An earlier snapshot, or one of a store that cannot be written, gets temporary files."""
    if number is None:
        with suppress(StoreError):
            migrate_store(store)
    if (old := store.snapshot(number)).format_version == FORMAT_VERSION:
        return old
    return _migrated(old, _scratch(old))


def searchable(old: Snapshot) -> Snapshot:
    """With today's templates in temporary files, which is all that `scan` and `search` need."""
    return _with_todays_templates(old, _scratch(old))


def _scratch(snapshot: Snapshot) -> Folder:
    """A folder that lasts as long as `snapshot` is in use."""
    folder = tempfile.mkdtemp(prefix="warehouse-")
    weakref.finalize(snapshot.lease, shutil.rmtree, folder, ignore_errors=True)
    return Folder(folder)


def _migrated(old: Snapshot, folder: Storage) -> Snapshot:
    if old.format_version == 1:
        old = _from_format_1(old, folder)
    return replace(_with_todays_templates(old, folder), format_version=FORMAT_VERSION)


def _with_todays_templates(old: Snapshot, folder: Storage) -> Snapshot:
    if old.format_version > 2:
        return old
    return _with_rows(_without(old, TEMPLATE_ATOMS), folder, TEMPLATE_ATOMS, [_template_atoms(old)])


def _without(snapshot: Snapshot, table: Table) -> Snapshot:
    return replace(snapshot, tables={n: s for n, s in snapshot.tables.items() if n != table.name})


def _with_rows(
    snapshot: Snapshot, folder: Storage, table: Table, parts: Iterable[pa.Table]
) -> Snapshot:
    files = [file for rows in parts if (file := write_file(folder, table, [rows]))]
    if not files:
        return snapshot
    if folder != snapshot.storage:
        files = [file._replace(path=folder.locate(file.path)) for file in files]
    segments = [*snapshot.segments(table), Segment(files, {})]
    return replace(snapshot, tables=snapshot.tables | {table.name: segments})


def _template_atoms(old: Snapshot) -> pa.Table:
    """With the chain positions that an ingest would give now. A Jess file had none to give."""
    columns = [name for name in TEMPLATE_ATOMS.column_names if name != "chain_position"]
    atoms = TEMPLATE_ATOMS.in_order(old.read(TEMPLATE_ATOMS, columns))
    templates = {row["template_id"]: row for row in old.read(TEMPLATES).to_pylist()}
    cut = {name: row for name, row in templates.items() if row["origin"] in ("residues", "sites")}
    own = atoms.filter(pc.is_in(atoms["template_id"], pa.array(cut, pa.string()))).to_pylist()
    if own:
        holders = old.narrowed(GEOMETRY_TABLES, {r["source_structure_id"] for r in cut.values()})
        old.require_sound(holders.all_files(), is_thorough=True)
    known = {
        (template.template_id, atom.template_residue): atom.chain_position
        for template in cut_anew(old, list(cut.values()), own)[0]
        for atom in template.atoms
    }
    places = atoms.select(["template_id", "template_residue", "chain", "residue_number"])
    residues = list(zip(*places.to_pydict().values(), strict=True))
    library = {name: row for name, row in templates.items() if row["origin"] == LIBRARY_ORIGIN}
    if library:
        sources = Sources()
        for name, ordinal, chain, number in set(residues):
            row = library.get(name)
            if row and (
                at := sources.find(row["family"], row["source_structure_id"], chain, number)
            ):
                known[name, ordinal] = at.chain_position
    positions = pa.array([known.get(residue[:2]) for residue in residues], pa.int32())
    return with_columns(atoms, chain_position=positions)


def _from_format_1(old: Snapshot, folder: Storage) -> Snapshot:
    new = _without(old, _OLD_SCORES)
    hashes = old.read(STRUCTURES, ["structure_id", "content_hash"])
    for table in (CHAIN_MAPPINGS, MAPPED_SEGMENTS):
        current = old.read(table).join(hashes, hashes.column_names, join_type="left semi")
        if len(current) < old.row_count(table):
            new = _with_rows(_without(new, table), folder, table, [table.in_order(current)])
    new = _with_rows(new, folder, SITE_PROBABILITIES, _probabilities(old))
    new = _with_rows(new, folder, ASSEMBLY_CHAINS, [_first_assemblies(old)])
    # Format 1 scored new candidates only at that step's next run.
    steps = {name: {} if name == SCORES_STEP.name else ran for name, ran in old.steps.items()}
    return replace(new, steps=steps, format_version=2)


def _probabilities(old: Snapshot) -> Iterator[pa.Table]:
    damaged = dict(old.damaged(old.files(_OLD_SCORES), is_thorough=True))
    old = old.with_files(_OLD_SCORES, lambda file: file not in damaged)  # `build` redoes those
    templates = old.read(TEMPLATES, ["template_id", "family"])
    rows = old.read(STRUCTURES, ["structure_id", "atom_count"]).to_pydict()
    sizes = dict(zip(*rows.values(), strict=True)) if old.row_count(CANDIDATES) else {}
    parts = list(split_by_size(sorted(sizes), sizes.__getitem__, TASK_ATOMS))
    names = {column.name: column.name.removeprefix("template_") for column in LEARNED}
    for ids in track(parts, "Ranking candidates", len(parts)):
        found = old.read(_OLD_CANDIDATES, [*IDENTITY, "probability", "model_id"], keys=ids)
        residues = old.read(RESIDUES, ["structure_id", "plddt"], keys=ids)
        scores = old.read(_OLD_SCORES, ["candidate_id", *names.values()], keys=ids)
        places = pc.index_in(found["candidate_id"], scores["candidate_id"].combine_chunks())
        learned = {name: scores[was].take(places) for name, was in names.items()}
        scored = described(found, found["probability"], _plddt(found, residues))
        yield ranked(with_columns(scored, model_id=found["model_id"], **learned), templates)


def _plddt(candidates: pa.Table, residues: pa.Table) -> np.ndarray:
    """Of each residue of each candidate."""
    first = dict(zip(*runs(residues["structure_id"]), strict=False))
    owner, ids = encode(candidates["structure_id"])
    starts = np.array([first.get(name, 0) for name in ids])[owner]
    counts = pc.list_value_length(candidates["residue_indexes"]).to_numpy()
    rows = flatten(candidates["residue_indexes"]) + np.repeat(starts, counts)
    return residues["plddt"].to_numpy()[rows]


def _first_assemblies(old: Snapshot) -> pa.Table:
    known = old.read(ASSEMBLY_CHAINS, ["structure_id"])["structure_id"].unique()
    chains = old.read(CHAINS, [*ASSEMBLY_CHAINS.key, "assembly_copies"]).drop_null()
    chains = chains.filter(pc.invert(pc.is_in(chains["structure_id"], known)))
    return ASSEMBLY_CHAINS.in_order(chains.rename_columns(ASSEMBLY_CHAINS.column_names))
