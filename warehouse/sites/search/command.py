"""`search`: every match of one template in the stored structures; the paper's Table 1."""

import logging

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.basics.errors import WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.basics.outputs import destination
from warehouse.compute.columns import with_columns
from warehouse.sites.index.directory import read_directory
from warehouse.sites.search.finding import Found, Wanted, find, targets_of
from warehouse.sites.search.motif import Motif
from warehouse.sites.search.request import LEARNED_SCORES, Request
from warehouse.sites.tables import SITE_PROBABILITIES

with lazily():
    from warehouse.sites.pages import search as page

# What it can rank by, and whether higher is better.
RANKINGS = {
    "evalue": False,
    "probability": True,
    "rmsd": False,
    "mds": True,
    "wmd": False,
    "dsds": True,
}
COLUMNS = (
    *("rank", "structure_id", "residues", "missing", "evalue", "rmsd"),
    *("title", "organism", "ec", "accession", "fold"),
    *("probability", "mds", "is_confident", "min_plddt", "family", "template_id"),
)

logger = logging.getLogger(__name__)


def search(request: Request, rank_by: str, missing: int) -> pl.DataFrame:
    request.check()
    if rank_by not in RANKINGS:
        raise WarehouseError(f"cannot rank by {rank_by}; choose from {', '.join(RANKINGS)}")
    if rank_by in LEARNED_SCORES and not request.templates.models:
        raise WarehouseError(
            f"{rank_by} is learned: it needs a stored template with labelled positives and "
            "negatives, and `warehouse build sites`"
        )
    motif = Motif(request.templates, request.settings, missing)
    if not (directory := read_directory(request.snapshot)):
        raise WarehouseError("there are no structures to search; run `warehouse ingest structures`")
    floor = request.min_probability or 0
    is_by_geometry = rank_by in ("evalue", "rmsd") and not floor
    wanted = Wanted(motif, floor, request.top if is_by_geometry else None, rank_by == "rmsd")
    found = find(request.snapshot, directory, wanted, request.jobs)
    logger.info(
        "Matches: %d, in %d of %d structures.", found.matches, found.structures, len(directory)
    )
    rows = _with_evalues(found, motif, pc.sum(directory["residue_count"]).as_py())
    order = {name: RANKINGS[name] for name in (rank_by, "rmsd", "mds")} | {"candidate_id": False}
    rows = rows.sort(list(order), descending=list(order.values()), nulls_last=True)
    rows = rows.slice(0, request.top).with_columns(rank=pl.int_range(1, pl.len() + 1))
    rows = _with_facts(rows, directory)
    targets = targets_of(directory) if request.superposed or request.report else []
    request._replace(templates=motif.templates).write_superposed(targets, rows)
    if request.report:
        searched = page.Searched(request.snapshot, targets, wanted, found)
        page.write_search_page(destination(request.report), searched, rows)
    rows = rows.with_columns(template_id=pl.lit(motif.row["template_id"]))  # of any version
    return request.result(rows, COLUMNS, found.failures)


def _with_evalues(found: Found, motif: Motif, residues: int) -> pl.DataFrame:
    nothing = with_columns(
        SITE_PROBABILITIES.from_records([]),
        version=pa.nulls(0, pa.int32()),
        chain=pa.nulls(0, pa.string()),
    )
    rows = pl.DataFrame(pa.concat_tables(found.rows or [nothing]))
    version, rmsd = rows["version"].to_numpy(), np.sqrt(rows["umd"].to_numpy())
    return rows.cast({pl.Categorical: pl.String}).with_columns(
        rmsd=rmsd,
        evalue=max(residues, 1) * np.exp(motif.log_rate(version, rmsd)),
        missing=pl.Series(motif.missing_labels(), dtype=pl.String).gather(version),
        family=pl.lit(motif.row["family"], pl.String),
    )


def _with_facts(rows: pl.DataFrame, directory: pa.Table) -> pl.DataFrame:
    ids = rows["structure_id"].unique().to_arrow()
    known = directory.select(["structure_id", "title", "chains"])
    entries = pl.DataFrame(known.filter(pc.is_in(known["structure_id"], ids)))
    chains = entries.drop("title").explode("chains").unnest("chains")
    rows = rows.join(entries.drop("chains"), on="structure_id", maintain_order="left")
    return rows.join(chains, on=["structure_id", "chain"], how="left", maintain_order="left")
