"""`predict`: how the sequences and the chains in a user's files assemble."""

import logging
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path

import polars as pl
import pyarrow as pa

from warehouse.basics.errors import BatchError, InputError, WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import destination
from warehouse.compute.columns import with_columns
from warehouse.ingest.formats.files import find_files, format_suffix, is_path
from warehouse.ingest.formats.proteins.chunks import PROTEIN_SUFFIXES
from warehouse.ingest.formats.structures import STRUCTURE_SUFFIXES
from warehouse.ingest.loading.sequences import read_sequences
from warehouse.ingest.loading.targets import Tables, find_targets, read_in_parts
from warehouse.ingest.tables.sequences import OLIGOMER_LABELS, PROTEINS
from warehouse.ingest.tables.structures import ASSEMBLY_TABLES, CHAINS, STRUCTURES
from warehouse.mapping.tables import CHAIN_MAPPINGS
from warehouse.quaternary.methods.caveats import condition
from warehouse.quaternary.predictor import PROTEINS_PER_BATCH, Predictor
from warehouse.quaternary.steps import EVIDENCE_STEP, MODEL_STEP
from warehouse.quaternary.tables import (
    PREDICTED_CHAINS,
    PREDICTED_STATES,
    QUATERNARY_MODELS,
)
from warehouse.sql import Session, connect
from warehouse.store import Snapshot
from warehouse.store.settings import Settings

with lazily():
    from warehouse.quaternary.pages import predict as page

COLUMNS = (
    *("accession", "subunits", "predicted_state", "probability", "monomer_probability"),
    *("dimer_probability_if_oligomer", "homologue", "homologue_identity", "homologue_subunits"),
    *("is_uncertain", "caveat", "is_held_out", "model_id", "mixed_probability", "homologue_state"),
    *("state", "basis", "confidence", "curated_state", "observed_state"),
    *("structure_id", "chain", "stoichiometry"),
)

Name = str | os.PathLike[str]

# A user's id may be an accession by chance, so the sequence has to be that protein's too.
_OF_SEQUENCES = """
    with joined as (
        select predicted.*, coalesce(known_state(own), twin.known) as known
        from with_mixed('of_sequences') as predicted
        left join internal.known_sequences as own using (accession, sequence_hash)
        left join internal.known_by_sequence as twin using (sequence_hash)
    )
    from with_answers('joined')
"""
_OF_CHAINS = """
    select chain_states.*, title as name
    from chain_states
    join structures using (structure_id)
    order by structure_id, chain
"""
_SEQUENCE = ["accession", "sequence", "sequence_hash", "name"]
_CHAIN_SEQUENCES = "from internal.chain_sequences"

logger = logging.getLogger(__name__)


def predict_files(
    snapshot: Snapshot, names: Sequence[Name], jobs: int | None, report: Name | None
) -> pl.DataFrame:
    """Rows for the files of sequences in their order, then for stored proteins, then for chains."""
    if not names:
        raise WarehouseError("name at least one FASTA or structure file")
    file = destination(report) if report else None
    if not (predictor := Predictor.read(snapshot)):
        raise WarehouseError(_how_to_train(snapshot))
    proteins, structures = _read_inputs(snapshot, names, jobs)
    warnings = list(_warnings(snapshot, predictor))
    for warning in warnings:
        logger.warning("%s", warning)
    with connect(snapshot, threads=jobs) as session:
        parts = [pl.DataFrame(schema=dict.fromkeys([*COLUMNS, "name"], pl.Null))]
        parts.append(_of_sequences(session, predictor, proteins, jobs))
        if structures:
            parts.append(_of_chains(session, predictor, structures, jobs))
    ids = pl.col("structure_id", "chain", "stoichiometry").cast(pl.String)
    rows = pl.concat(parts, how="diagonal_relaxed").with_columns(ids)
    if file:
        page.write_predict_page(file, rows, len(predictor.model.labels.subunits), warnings)
    return rows.select(COLUMNS)


def _warnings(snapshot: Snapshot, predictor: Predictor) -> Iterator[str]:
    if assumed := condition(predictor.model.labels.subunits):
        yield f"a prediction holds only {assumed}"
    if EVIDENCE_STEP.why_stale(snapshot, Settings()):
        yield "the store has changed since its states were built; run `warehouse build`"


def _read_inputs(
    snapshot: Snapshot, names: Sequence[Name], jobs: int | None
) -> tuple[pl.DataFrame, Tables]:
    ids = [str(name) for name in names if not is_path(name)]
    stored = pl.DataFrame(snapshot.read(PROTEINS, _SEQUENCE, keys=ids))
    names = [name for name in names if str(name) not in stored["accession"]]
    structures = [name for name in names if _has_structures(name)]
    sequences = [name for name in names if name not in structures or _has_sequences(name)]
    proteins, failures = read_sequences(sequences)
    proteins = pl.concat([proteins.select(_SEQUENCE), stored])
    proteins = proteins.unique("accession", keep="first", maintain_order=True)
    targets, missing = find_targets(snapshot, structures, jobs)
    wanted = (STRUCTURES, CHAINS, *ASSEMBLY_TABLES, CHAIN_MAPPINGS)
    tables = read_in_parts(snapshot, targets, wanted, failures, jobs) if targets else {}
    found = set(tables[CHAINS]["structure_id"].to_pylist()) if tables else set()
    failed = {failure.path for failure in failures}
    missing += [
        InputError(path or name, "it has no protein chain")
        for name, path, _ in targets
        if name not in found and str(path) not in failed
    ]
    if failures or missing:
        raise BatchError([*failures, *missing], "nothing was predicted")
    return proteins, tables


def _has_structures(name: Name) -> bool:
    if not is_path(name):
        return format_suffix(str(name)) not in PROTEIN_SUFFIXES
    if Path(name).expanduser().is_dir():
        return bool(find_files([name], STRUCTURE_SUFFIXES)[0])
    # The PDB numbers the files of assemblies, as in 1abc.pdb1.
    return re.sub(r"\d+$", "", format_suffix(Path(name).name)) in STRUCTURE_SUFFIXES


def _has_sequences(name: Name) -> bool:
    return Path(name).expanduser().is_dir() and bool(find_files([name], PROTEIN_SUFFIXES)[0])


def _predicted(predictor: Predictor, rows: pl.DataFrame, jobs: int | None) -> pl.DataFrame:
    """`rows` with the prediction for each one's sequence, in place of that."""
    parts, embedder = [], predictor.embedder
    distinct = rows.unique("sequence_hash", maintain_order=True)
    for batch in distinct.iter_slices(PROTEINS_PER_BATCH):
        sequences = batch["sequence"].to_list()
        found = predictor.predict(sequences, embedder and embedder.embed(sequences, jobs), jobs)
        parts.append(with_columns(found, sequence_hash=batch["sequence_hash"].to_arrow()))
    predicted = pl.DataFrame(pa.concat_tables(parts))
    return rows.drop("sequence").join(predicted, on="sequence_hash", maintain_order="left")


def _of_sequences(
    session: Session, predictor: Predictor, proteins: pl.DataFrame, jobs: int | None
) -> pl.DataFrame:
    rows = PREDICTED_STATES.from_records([])
    if len(proteins):
        rows = PREDICTED_STATES.conform(_predicted(predictor, proteins, jobs).to_arrow())
    session.connection.register("of_sequences", rows)
    answers = session.frame(_OF_SEQUENCES)
    return proteins.select("accession", "name").join(answers, on="accession", maintain_order="left")


def _of_chains(
    session: Session, predictor: Predictor, structures: Tables, jobs: int | None
) -> pl.DataFrame:
    """The view `chain_states`, as it would be in a store of only these structures."""
    for table, rows in structures.items():
        session.stand_in(table.sql_name, rows)
    predicted = _predicted(predictor, session.frame(_CHAIN_SEQUENCES), jobs)
    predicted = predicted.with_columns(content_hash=None)
    session.stand_in(PREDICTED_CHAINS.sql_name, PREDICTED_CHAINS.conform(predicted.to_arrow()))
    return session.frame(_OF_CHAINS)


def _how_to_train(snapshot: Snapshot) -> str:
    command = shlex.join(["warehouse", "--store", snapshot.storage.address])
    build = f"{command} build {MODEL_STEP.name}"
    if snapshot.row_count(QUATERNARY_MODELS):
        return f"an earlier version fitted the store's model; fit it again with\n  {build}"
    has_input = any(map(snapshot.row_count, (OLIGOMER_LABELS, PROTEINS, STRUCTURES)))
    if has_input and MODEL_STEP.name not in snapshot.steps:
        return f"the store has no trained model; make one with\n  {build}"
    folder = resources.files("warehouse.sample")
    sample = shlex.join(str(folder / f"{name}.tsv.gz") for name in ("oligomers", "mixed_complexes"))
    return (
        "the store has no trained model; make one from Swiss-Prot (`fetch reference`), from a "
        "label table, or from the small sample:\n"
        f"  {command} ingest labels {sample} --dataset sample\n  {build}"
    )
