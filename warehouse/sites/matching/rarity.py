"""The step `template_rarity`: how close a match of each template must be to be no chance."""

import numpy as np
import pyarrow as pa

from warehouse.compute.columns import list_array
from warehouse.compute.search import TemplateSet
from warehouse.compute.search.matching import Matcher
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.sites.matching.templates import Templates
from warehouse.sites.methods.chance import Chance
from warehouse.sites.steps import RARITY_STEP
from warehouse.sites.tables import TEMPLATE_RARITY
from warehouse.store import Writer

DOUBLINGS = 48


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    known = snapshot.read(TEMPLATE_RARITY, ["template_id", "version"]).to_pylist()
    current = {row["template_id"] for row in known if row["version"] == RARITY_STEP.version}
    ids = set(snapshot.read(TEMPLATES, ["template_id"])["template_id"].to_pylist()) - current
    if not ids:
        return "up to date"
    templates = TemplateSet.from_tables(*Templates.read(snapshot, ids)[:2])
    chance = Chance(templates, Matcher(templates.classes).abundance())
    rmsds = chance.rmsds_at(-np.log(2) * np.arange(1, DOUBLINGS + 1))
    rows = {
        "template_id": templates.ids,
        "rmsds": list_array(rmsds.ravel(), np.full(len(ids), DOUBLINGS)),
        "version": pa.repeat(RARITY_STEP.version, len(ids)),
    }
    writer.retire(TEMPLATE_RARITY, "template_id", ids)
    writer.add(TEMPLATE_RARITY, pa.table(rows))
    return f"described {len(ids):,} templates"
