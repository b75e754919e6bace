"""Compute `sequence_features` for the proteins whose sequence or scales have changed."""

import json

import numpy as np
import pyarrow as pa

from warehouse.compute.quaternary.feature_sets import FEATURE_SETS, FeatureSet
from warehouse.compute.quaternary.features import Scale, Sequences, feature_matrix
from warehouse.hashing import hash_values
from warehouse.ingest.aaindex import built_in_path, read_aaindex
from warehouse.sql import connect
from warehouse.steps.quaternary import FEATURES_STEP
from warehouse.store import Snapshot, Writer
from warehouse.store.tables.quaternary import SEQUENCE_FEATURES
from warehouse.store.tables.sequences import AAINDEX, PROTEINS
from warehouse.tasks import track

PROTEINS_PER_FILE = 25_000

_STALE = """
    with up_to_date as (
        select accession
        from sequence_features
        join proteins using (accession, sequence_hash)
        where version = $version and list_contains($recipes, feature_set || settings)
        group by accession
        having count(*) = len($recipes)
    )
    select accession from proteins anti join up_to_date using (accession) order by accession
"""
_ORPHANS = "select distinct accession from sequence_features anti join proteins using (accession)"


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    scales = _scales(snapshot)
    recipes = [entry.name + _settings(entry, scales[entry]) for entry in FEATURE_SETS]
    with connect(snapshot) as session:
        rows = session.arrow(_STALE, {"version": FEATURES_STEP.version, "recipes": recipes})
        stale = rows["accession"].to_pylist()
        orphans = session.arrow(_ORPHANS)["accession"].to_pylist()
    writer.retire(SEQUENCE_FEATURES, "accession", stale + orphans)

    incomplete: set[str] = set()
    starts = range(0, len(stale), PROTEINS_PER_FILE)
    for start in track(starts, "Computing features", len(starts)):
        keys = stale[start : start + PROTEINS_PER_FILE]
        proteins = snapshot.read(PROTEINS, ["accession", "sequence", "sequence_hash"], keys=keys)
        sequences = Sequences.encode(proteins["sequence"].to_pylist())
        parts = [_rows(proteins, sequences, entry, scales[entry]) for entry in FEATURE_SETS]
        rows = pa.concat_tables(parts).sort_by(
            [(key, "ascending") for key in SEQUENCE_FEATURES.key]
        )
        incomplete.update(rows["accession"].filter(rows["problem"].is_valid()).to_pylist())
        writer.add(SEQUENCE_FEATURES, rows)
    outcome = f"{len(stale):,} of {snapshot.row_count(PROTEINS):,} proteins computed"
    if incomplete:
        outcome += f"; {len(incomplete):,} without some set (see sequence_features.problem)"
    return outcome


def _scales(snapshot: Snapshot) -> dict[FeatureSet, Scale | None]:
    """Each feature set's scale: the store's if it has one, and else the built-in one."""
    wanted = [entry.index_id for entry in FEATURE_SETS if entry.index_id]
    scales: dict[str | None, dict[str, float | None]] = {index_id: {} for index_id in wanted}
    for source in (read_aaindex(built_in_path()), snapshot.read(AAINDEX, keys=wanted)):
        for row in source.to_pylist():
            if row["index_id"] in scales:
                scales[row["index_id"]][row["amino_acid"]] = row["value"]
    return {entry: scales.get(entry.index_id) for entry in FEATURE_SETS}


def _settings(entry: FeatureSet, scale: Scale | None) -> str:
    scale_hash = hash_values(scale) if scale else None
    return json.dumps({"index_id": entry.index_id, "lags": entry.lags, "scale_hash": scale_hash})


def _rows(
    proteins: pa.Table, sequences: Sequences, entry: FeatureSet, scale: Scale | None
) -> pa.Table:
    matrix, reasons = feature_matrix(sequences, scale, entry.lags)
    count, width = matrix.shape
    problems = pa.array(reasons, pa.string())
    values = pa.array(matrix.astype(np.float32).ravel())
    features = pa.FixedSizeListArray.from_arrays(values, width, mask=problems.is_valid())
    return SEQUENCE_FEATURES.conform(
        pa.table(
            {
                "accession": proteins["accession"],
                "feature_set": pa.repeat(entry.name, count),
                "features": features,
                "problem": problems,
                "sequence_hash": proteins["sequence_hash"],
                "settings": pa.repeat(_settings(entry, scale), count),
                "version": pa.repeat(FEATURES_STEP.version, count),
            }
        )
    )
