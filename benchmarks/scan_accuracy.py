"""`scan` against EnzyMM, on the structures whose clusters were held out of fitting the ranker.

python -m benchmarks.scan_accuracy
"""

import gzip
import subprocess
import sys
from pathlib import Path

import polars as pl
import pyarrow.compute as pc

from benchmarks.common import data_folder, show, work_folder
from training.holdout import split_structures
from warehouse import Warehouse
from warehouse.basics.ids import to_structure_id
from warehouse.enzymes.scan import scan
from warehouse.ingest.formats.templates.library import library_tables
from warehouse.sites.search.request import Request
from warehouse.sites.search.templates import scan_templates
from warehouse.store import Snapshot
from warehouse.store.settings import SearchSettings

EDGES = pl.Series([0.25, 0.5, 0.9, 0.99])  # of the bands of probability


def run_enzymm(paths: list[Path], work: Path) -> pl.DataFrame:
    """EnzyMM's hits under its default settings."""
    result = work / "enzymm.tsv"
    if not result.exists():
        (plain := work / "plain").mkdir(exist_ok=True)
        for path in paths:
            (plain / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        (listing := work / "list.txt").write_text("".join(f"{plain / p.stem}\n" for p in paths))
        command = [sys.executable, "-m", "enzymm", "-l", listing, "-o", work / "draft.tsv"]
        subprocess.run(command, check=True)
        (work / "draft.tsv").replace(result)
    rows = pl.read_csv(result, separator="\t", comment_prefix="#", infer_schema=False)
    return rows.select(
        structure_id=pl.Series(to_structure_id(name[:4]) for name in rows["query_id"]),
        family="M" + pl.col("template_mcsa_id").str.zfill(4),
        source_structure_id=pl.Series(map(to_structure_id, rows["template_pdb_id"])),
    )


def judge(name: str, hits: pl.DataFrame, families: pl.DataFrame, negatives: pl.DataFrame) -> dict:
    labelled = families.unique("structure_id")
    missed = labelled.join(
        hits.join(families, on=["structure_id", "family"]), on="structure_id", how="anti"
    )
    by_cluster = labelled.select(
        "cluster_id", missed=pl.col("structure_id").is_in(missed["structure_id"].implode())
    )
    return {
        "tool": name,
        "misses": len(missed),
        "of_labelled": len(labelled),
        "miss_rate_per_cluster": by_cluster.group_by("cluster_id").mean()["missed"].mean(),
        "false_alarms": len(negatives.join(hits, on="structure_id", how="semi")),
        "of_no_ec": len(negatives),
    }


def calibration(sites: pl.DataFrame, annotated: pl.DataFrame) -> pl.DataFrame:
    """How often a reported site shares a residue with an annotated one, by its probability."""
    members = (
        sites.with_row_index().with_columns(pl.col("residues").str.split(", ")).explode("residues")
    )
    members = members.with_columns(
        place=pl.col("residues").str.replace(r"^\S+ ", "").str.replace(r"-\d+$", "")
    )
    found = members.join(annotated, on=["structure_id", "place"])["index"]
    sites = sites.with_row_index().with_columns(is_annotated=pl.col("index").is_in(found.implode()))
    bands = sites.group_by(band=EDGES.search_sorted(sites["probability"]))
    return bands.agg(pl.len(), pl.mean("probability", "is_annotated")).sort("probability")


def main(work: Path) -> None:
    data = data_folder()
    store = Warehouse(work / "annotated")
    store.ingest_structures(data / "structures")
    store.ingest_sites(data / "enzymes" / "sites.tsv.gz")
    held_out = split_structures(data, store.store.snapshot()).filter("is_held_out")
    templates = pl.DataFrame(library_tables("mcsa")[0])
    families = store.sql(
        "select distinct structure_id, family from annotated_sites where is_complete"
    )
    eligible = families.join(templates, on="family", how="semi")
    families = families.join(eligible, on="structure_id", how="semi").join(
        held_out, on="structure_id"
    )
    negatives = held_out.filter(label_class="no_ec")
    paths = [data / "structures" / name for name in sorted({*families["file"], *negatives["file"]})]

    empty = Warehouse(work / "empty")
    ours, theirs = empty.scan(*paths), run_enzymm(paths, work)
    is_own = pl.col("structure_id") == pl.col("source_structure_id")
    # Without its own templates a site may be led by another, so those structures are run again.
    redone = (
        ours.join(templates, on="template_id").filter(is_own)["structure_id"].unique().to_list()
    )
    again = [
        scan_without_own(data / "structures" / row["file"], row["structure_id"])
        for row in held_out.filter(pl.col("structure_id").is_in(redone)).to_dicts()
    ]
    strict = pl.concat([ours.filter(~pl.col("structure_id").is_in(redone)), *again])
    results = [
        judge(
            "EnzyMM, without the structure's own templates",
            theirs.filter(~is_own),
            families,
            negatives,
        ),
        judge("scan, without the structure's own templates", strict, families, negatives),
        judge("EnzyMM, with them", theirs, families, negatives),
        judge("scan, with them", ours, families, negatives),
    ]
    show("Misses and false alarms", pl.DataFrame(results))
    show("False alarms of scan", ours.join(negatives, on="structure_id", how="semi")[:, :7])
    annotated = store.sql(
        "select structure_id, concat(residue_number, insertion_code, ' ', chain) as place "
        "from sites"
    )
    show("Calibration", calibration(empty.scan(*paths, min_probability=0.1), annotated))


def scan_without_own(path: Path, structure_id: str) -> pl.DataFrame:
    snapshot = Snapshot(path.parent)
    templates = scan_templates(snapshot, "mcsa")
    others = templates.rows.filter(pc.field("source_structure_id") != structure_id)
    unset = dict.fromkeys(("top", "min_probability", "superposed", "report"))
    request = Request(snapshot, SearchSettings(), templates._replace(rows=others), jobs=1, **unset)
    return scan(request, [path])


if __name__ == "__main__":
    with work_folder() as folder:
        main(folder)
