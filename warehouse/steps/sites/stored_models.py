"""The learned models that predictions use."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.store import Snapshot
from warehouse.store.tables.site_models import SITE_MODELS


def read_models(snapshot: Snapshot, ids: Sequence[str] | None) -> pa.Table:
    """The models of these templates that were fitted on all labels."""
    parts = snapshot.read_parts(SITE_MODELS, SITE_MODELS.column_names, keys=ids)
    kept = [rows.filter(pc.equal(rows["split_kind"], "all")) for rows in parts]
    return pa.concat_tables([SITE_MODELS.from_records([]), *kept])
