"""What can be told of the stored model without loading it."""

import json

from warehouse.quaternary.steps import MODEL_STEP
from warehouse.quaternary.tables import QUATERNARY_MODELS
from warehouse.store import Snapshot


def usable_model(snapshot: Snapshot) -> dict | None:
    """Its row, unless there is none or another version fitted it."""
    records = snapshot.read(QUATERNARY_MODELS).to_pylist()
    return records[0] if records and records[0]["version"] == MODEL_STEP.version else None


def esm_of(record: dict) -> list | None:
    return json.loads(record["settings"])["esm"]


def can_predict_unaided(snapshot: Snapshot) -> bool:
    """Whether there is a model that needs no embeddings, which only `build` makes."""
    return bool((record := usable_model(snapshot)) and not esm_of(record))
