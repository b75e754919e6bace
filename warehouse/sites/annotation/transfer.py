"""The step `transfer`: annotate stored structures with their homologues' sites."""

import polars as pl

from warehouse.ingest.tables.sites import SITES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.sites.annotation.homologues import aligned_residues
from warehouse.store import Writer

EVIDENCE = "alignment"


def run(writer: Writer, jobs: int | None) -> str:
    snapshot = writer.snapshot
    targets = snapshot.read(STRUCTURES, ["structure_id"])["structure_id"].to_pylist()
    given = pl.DataFrame(snapshot.read(SITES)).filter(pl.col("source_structure_id").is_null())
    parts = aligned_residues(snapshot, targets, writer.settings.sites.transfer_identity, jobs)
    made = pl.concat(_best_sites(rows, given) for rows in parts)
    writer.overwrite(SITES, pl.concat([given, made]).to_arrow())
    sites = made.unique(["structure_id", "site_id"])
    complete = sites["is_complete"].sum()
    return f"{complete:,} complete and {len(sites) - complete:,} incomplete sites transferred"


def _best_sites(rows: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """The new rows of `sites`, from those of `aligned_residues`."""
    is_conserved = pl.col("residue_index").is_not_null() & (
        (pl.col("role") == "main_chain") | pl.col("parent_name").eq_missing(pl.col("source_parent"))
    )
    rows = rows.with_columns(
        is_complete=is_conserved.all().over("transfer"),
        site_id=pl.format("{}_{}_aligned", "family", pl.col("chain").min().over("transfer")),
        evidence=pl.lit(EVIDENCE),
    )
    # What a user has annotated stands. Elsewhere each chain takes a family's closest whole site.
    rows = rows.join(given, on=["structure_id", "family"], how="anti")
    rows = rows.join(given, on=["structure_id", "site_id"], how="anti")
    best = rows.sort(
        "is_complete",
        "identity",
        "source_structure_id",
        "source_site_id",
        descending=[True, True, False, False],
    ).unique(["structure_id", "site_id"], keep="first")
    rows = rows.join(best, on="transfer", how="semi").drop_nulls("residue_index")
    rows = rows.with_columns(chain="chain_label")
    return rows.select(SITES.column_names).unique(SITES.key)
