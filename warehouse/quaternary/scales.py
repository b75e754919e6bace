"""The scales and feature sets that a store and its settings call for."""

import functools
from typing import Any

import pyarrow as pa

from warehouse.basics.errors import InputError
from warehouse.basics.hashing import hash_values
from warehouse.ingest.formats.aaindex import built_in_path, read_aaindex
from warehouse.ingest.tables.sequences import AAINDEX
from warehouse.quaternary.methods.feature_sets import FEATURE_SETS, FeatureSet
from warehouse.quaternary.methods.features import Scale
from warehouse.store import Writer
from warehouse.store.settings import SETTINGS_FILE, QuaternarySettings

POLYNOMIAL_GAMMA = 1e-4  # makes the paper's (x.y + 1)^d of fractions, where features are percent

Scales = dict[str | None, Scale]


def read_scales(writer: Writer) -> Scales:
    """The built-in scales and the store's, which replace any of the same id."""
    scales = _built_in_scales() | _by_id(writer.snapshot.read(AAINDEX))
    if (wanted := writer.settings.quaternary.scale) and wanted not in scales:
        raise InputError(
            writer.storage.locate(SETTINGS_FILE),
            f"quaternary.scale is {wanted}, which is neither built in nor ingested; "
            "it must be an AAindex id such as KYTJ820101",
        )
    return scales


def feature_sets(settings: QuaternarySettings) -> list[FeatureSet]:
    """The paper's sets, and one for the scale of the settings."""
    own = [FeatureSet.of_scale(settings.scale)] if settings.scale else []
    return [adjusted(entry, settings) for entry in (*FEATURE_SETS, *own)]


def adjusted(entry: FeatureSet, settings: QuaternarySettings) -> FeatureSet:
    """`entry` with the lags and gamma of the settings, where those are set."""
    gamma = settings.gamma or (entry.gamma if settings.kernel == "rbf" else POLYNOMIAL_GAMMA)
    return entry._replace(lags=entry.lags and (settings.lags or entry.lags), gamma=gamma)


def recipe(entry: FeatureSet, scale: Scale | None) -> dict[str, Any]:
    """All that a sequence's features depend on."""
    size = {"bins": entry.bins} if entry.bins else {"lags": entry.lags}
    return {"index_id": entry.index_id, **size, "scale_hash": hash_values(scale) if scale else None}


@functools.cache
def _built_in_scales() -> Scales:
    return _by_id(read_aaindex(built_in_path()))


def _by_id(rows: pa.Table) -> Scales:
    scales: dict[str | None, Any] = {}
    columns = rows.select(["index_id", "amino_acid", "value"]).to_pydict().values()
    for index_id, amino_acid, value in zip(*columns, strict=True):
        scales.setdefault(index_id, {})[amino_acid] = value
    return scales
