"""`fetch reference`: all that naming enzymes needs, from sources that fail one by one."""

import logging
from collections.abc import Callable
from functools import partial
from xml.etree import ElementTree

import polars as pl

from warehouse.basics.errors import BatchError, StoreError, WarehouseError
from warehouse.basics.ids import archive_id
from warehouse.ingest.fetching.downloads import downloading
from warehouse.ingest.fetching.entries import stored_releases
from warehouse.ingest.fetching.fetch import fetch_entries, fetch_enzyme, fetch_mcsa, fetch_swissprot
from warehouse.ingest.formats.templates.package import package_folder
from warehouse.ingest.formats.templates.template import LimitOptions
from warehouse.ingest.loading.batch import Batch
from warehouse.ingest.loading.templates import load_templates
from warehouse.ingest.remote.client import join
from warehouse.ingest.tables.bookkeeping import RELEASES
from warehouse.ingest.tables.sequences import PROTEINS
from warehouse.ingest.tables.sites import SITES, TEMPLATES
from warehouse.store import Store, Writer

Load = Callable[[Writer], Batch]

logger = logging.getLogger(__name__)


def fetch_reference(
    store: Store, run: Callable[[str, Load], Batch], jobs: int | None
) -> dict[str, Batch]:
    """`run` commits one operation. Each is named for its own command, and shares its downloads."""
    sources: dict[str, tuple[str, Load]] = {
        "ENZYME": ("fetch enzyme", fetch_enzyme),
        "M-CSA": ("fetch mcsa", partial(fetch_mcsa, homologues=False, replace=False)),
        "PDB": ("fetch pdb", partial(_curated_entries, jobs=jobs)),
        "Swiss-Prot": ("fetch swissprot", partial(_new_swissprot, jobs=jobs)),
    }
    if package_folder() and not store.snapshot().row_count(TEMPLATES):
        sources["Template library"] = ("ingest templates", _library)
    batches: dict[str, Batch] = {}
    failures: dict[str, list[WarehouseError]] = {}
    for name, (operation, load) in sources.items():
        try:
            batches[name] = run(operation, load)
            logger.info("%s", batches[name])
        except StoreError:
            raise  # no other source could be stored either
        except BatchError as error:
            failures[name] = error.failures
            logger.info("%s", error.summary)
        except WarehouseError as error:
            failures[name] = [error]
    if failures:
        raise BatchError(
            [error for errors in failures.values() for error in errors],
            f"Incomplete: {', '.join(failures)}. What did arrive is stored. "
            "Run `warehouse fetch reference` again to resume, then `warehouse build enzymes`.",
        )
    return batches


def _curated_entries(writer: Writer, jobs: int | None) -> Batch:
    """Not the entries of homologues or of the user's own sites, which can be very many."""
    sites = pl.DataFrame(writer.snapshot.read(SITES, ["structure_id", "family", "evidence"]))
    curated = sites.filter(pl.col("family").str.contains(r"^M\d+$"), evidence="literature")
    named = {n for n in set(curated["structure_id"]) if n.startswith("pdb_") and archive_id(n)}
    wanted = named - stored_releases(writer.snapshot, "file").keys()
    return fetch_entries(writer, Batch("structures"), wanted, jobs=jobs, may_be_withdrawn=True)


def _new_swissprot(writer: Writer, jobs: int | None) -> Batch:
    """All of Swiss-Prot, unless the store has this release: resuming must not cost 700 MB."""
    rows = writer.snapshot.read(RELEASES, keys=["all"]).to_pylist()
    stored = next((row["release"] for row in rows if row["source"] == "swissprot"), None)
    origins = writer.snapshot.read(PROTEINS, ["origin"])["origin"].to_pylist()
    if stored and "swissprot" in origins and stored == _current_release(writer):
        logger.info(
            "Swiss-Prot %s is stored already; `warehouse fetch swissprot --all` reads it again",
            stored,
        )
        return Batch("proteins", unchanged=origins.count("swissprot"))
    return fetch_swissprot(writer, None, None, jobs)


def _current_release(writer: Writer) -> str | None:
    with downloading(writer) as client:
        url = join(client.settings.uniprot_files, "complete/RELEASE.metalink")
        listing = client.download(url, "metalink")
        try:
            return ElementTree.parse(listing.path).findtext(".//{*}version", "").strip()
        except ElementTree.ParseError:
            return None  # the full fetch tries again, and names the fault


def _library(writer: Writer) -> Batch:
    limits = LimitOptions(None, None, None)
    return load_templates(writer, [], library="mcsa", limits=limits, replace=False)
