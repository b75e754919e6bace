"""`scan` against EnzyMM, on the structures whose clusters were held out of fitting the ranker.

python -m benchmarks.scan_accuracy
"""

import gzip
import subprocess
import sys
from pathlib import Path

import polars as pl

from benchmarks.common import data_folder, show, work_folder
from training.enzymes.corpus import NOMENCLATURE, Corpus, structure_evidence
from warehouse.basics.ids import to_structure_id
from warehouse.enzymes.identify import answers
from warehouse.enzymes.reference.index import Reference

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


def scanned(corpus: Corpus, ids: list[str], reference: Reference) -> pl.DataFrame:
    """The rows of `scan`, without the templates that were cut from each structure."""
    columns = {"structure_id": str, "family": str, "residues": str, "probability": float}
    found = answers(structure_evidence(corpus.warehouse, ids, reference), NOMENCLATURE)
    rows = [row | {"structure_id": name} for name, own in found for row in own]
    return pl.DataFrame(rows, columns | {"is_confident": bool}).drop_nulls("residues")


def main(work: Path, is_tested: pl.Expr) -> None:
    corpus = Corpus(data := data_folder(), work)
    store, tested = corpus.warehouse, corpus.structures.filter(is_tested)
    families = store.sql(
        """
        select distinct structure_id, family from annotated_sites
        where is_complete
        qualify bool_or(family in (select family from templates)) over (partition by structure_id)
        """
    ).join(tested, on="structure_id")
    negatives = tested.filter(label_class="no_ec")
    files = dict(
        sorted(
            {*families["structure_id", "file"].rows(), *negatives["structure_id", "file"].rows()}
        )
    )
    theirs = run_enzymm([data / "structures" / name for name in files.values()], work)
    alone = scanned(corpus, list(files), Reference(None))
    informed = scanned(
        corpus, list(files), corpus.reference("less the tested", unlisted=list(files))
    )
    results = {
        "EnzyMM": theirs.filter(pl.col("structure_id") != pl.col("source_structure_id")),
        "scan, with no reference": alone.filter("is_confident"),
        "scan, with the reference": informed.filter("is_confident"),
    }
    judged = [judge(name, hits, families, negatives) for name, hits in results.items()]
    show("Misses and false alarms", pl.DataFrame(judged))
    annotated = store.sql(
        "select structure_id, concat(residue_number, insertion_code, ' ', chain) as place "
        "from sites"
    )
    show("Calibration, with no reference", calibration(alone, annotated))


if __name__ == "__main__":
    with work_folder() as folder:
        main(folder, pl.col("is_held_out"))
