"""Some templates, with all that searching and scoring need of them."""

from collections.abc import Collection
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.sites.study.tables import SITE_MODELS
from warehouse.store import Snapshot

TEMPLATE_TABLES = (TEMPLATES, TEMPLATE_ATOMS, SITE_MODELS)


class Templates(NamedTuple):
    """Rows of `templates`, `template_atoms` and, if fitted on all labels, `site_models`."""

    rows: pa.Table = TEMPLATES.from_records([])
    atoms: pa.Table = TEMPLATE_ATOMS.from_records([])
    models: pa.Table = SITE_MODELS.from_records([])

    @classmethod
    def read(cls, snapshot: Snapshot, ids: Collection[str] | None = None) -> "Templates":
        parts = snapshot.read_parts(SITE_MODELS, SITE_MODELS.column_names, keys=ids)
        models = [rows.filter(pc.equal(rows["split_kind"], "all")) for rows in parts]
        return cls(
            snapshot.read(TEMPLATES, keys=ids),
            snapshot.read(TEMPLATE_ATOMS, keys=ids),
            pa.concat_tables([SITE_MODELS.from_records([]), *models]),
        )

    def unweighted(self) -> "Templates":
        return Templates(self.rows, self.atoms)
