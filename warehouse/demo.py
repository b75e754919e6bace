"""Fill a store with the sample that ships in the package."""

import logging
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.errors import StoreError

if TYPE_CHECKING:
    from warehouse.api import Warehouse

logger = logging.getLogger(__name__)


def ingest_sample(warehouse: "Warehouse") -> None:
    root = warehouse.store.root
    marker = root / "made-by-demo"
    if warehouse.store.snapshot().tables and not marker.exists():
        raise StoreError(
            f"{root} holds your own data, which the sample would mix with; "
            "give the demo a store of its own: warehouse --store warehouse-demo demo"
        )
    try:
        root.mkdir(parents=True, exist_ok=True)
        marker.touch()
    except OSError as error:
        raise StoreError(f"{root}: cannot write to the store ({error.strerror})") from error
    data = Path(str(resources.files("warehouse.sample")))
    logger.info("%s", warehouse.ingest_structures(data / "structures", replace=True))
    logger.info("%s", warehouse.ingest_sites(data / "sites.tsv"))
    # The paper's wide limits, which give the scores many chance matches to reject.
    logger.info("%s", warehouse.ingest_templates(data / "templates.tsv", tolerance=6, max_rmsd=4))
    logger.info("%s", warehouse.ingest_proteins(data / "proteins.dat.gz"))
    logger.info("%s", warehouse.ingest_aaindex())
    logger.info("%s", warehouse.ingest_labels(data / "oligomers.tsv.gz", dataset="sample"))
