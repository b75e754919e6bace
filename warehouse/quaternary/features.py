"""The step `features`: compute those of each protein whose sequence or scales have changed."""

import json

import numpy as np
import pyarrow as pa

from warehouse.basics.progress import track
from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.quaternary.methods.feature_sets import FeatureSet
from warehouse.quaternary.methods.features import Scale, Sequences
from warehouse.quaternary.scales import feature_sets, read_scales, recipe
from warehouse.quaternary.steps import FEATURES_STEP
from warehouse.quaternary.tables import SEQUENCE_FEATURES
from warehouse.sql import connect
from warehouse.store import Writer

PROTEINS_PER_FILE = 25_000

_STALE = """
    with up_to_date as (
        select accession
        from sequence_features
        join proteins using (accession, sequence_hash)
        group by accession
        having
            count(*) = len($recipes)
            and bool_and(version = $version and list_contains($recipes, feature_set || settings))
    )
    select accession from proteins anti join up_to_date using (accession) order by accession
"""


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    known = read_scales(writer)
    scales = {e: known.get(e.index_id) for e in feature_sets(writer.settings.quaternary)}
    recipes = [entry.name + json.dumps(recipe(entry, scale)) for entry, scale in scales.items()]
    with connect(snapshot) as session:
        rows = session.arrow(_STALE, {"version": FEATURES_STEP.version, "recipes": recipes})
        stale = rows["accession"].to_pylist()

    incomplete: set[str] = set()
    starts = range(0, len(stale), PROTEINS_PER_FILE)
    for start in track(starts, "Computing features", len(starts)):
        keys = stale[start : start + PROTEINS_PER_FILE]
        proteins = snapshot.read(PROTEINS, ["accession", "sequence", "sequence_hash"], keys=keys)
        sequences = Sequences.encode(proteins["sequence"].to_pylist())
        parts = [_rows(proteins, sequences, entry, scale) for entry, scale in scales.items()]
        rows = SEQUENCE_FEATURES.in_order(pa.concat_tables(parts))
        incomplete.update(rows["accession"].filter(rows["problem"].is_valid()).to_pylist())
        writer.retire(SEQUENCE_FEATURES, "accession", keys)
        writer.add(SEQUENCE_FEATURES, rows)
        writer.checkpoint()
    outcome = f"{len(stale):,} of {snapshot.row_count(PROTEINS):,} proteins computed"
    if incomplete:
        outcome += f"; {len(incomplete):,} without some set (see sequence_features.problem)"
    return outcome


def _rows(
    proteins: pa.Table, sequences: Sequences, entry: FeatureSet, scale: Scale | None
) -> pa.Table:
    matrix, reasons = entry.compute(sequences, scale)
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
                "settings": pa.repeat(json.dumps(recipe(entry, scale)), count),
                "version": pa.repeat(FEATURES_STEP.version, count),
            }
        )
    )
