"""Whether E-values say how often chance matches come, and put convergent triads first.

python -m benchmarks.motif_ranking
"""

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.common import data_folder, show, work_folder
from benchmarks.non_sites import WIDE, NonSites, curated_sites
from warehouse import Warehouse

MOTIFS = 300
THRESHOLDS = (0.001, 0.01, 0.1, 1, 10)
TRIAD, TRYPSIN_FOLD = "1acb: HIS 57 E, ASP 102 E, SER 195 E", "2.40.10"


def calibration(non_sites: NonSites) -> pl.DataFrame:
    """For motifs of the families that the fit has not seen."""
    records = []
    for motif in non_sites.motifs(MOTIFS, held_out=True):
        rmsds, residues = non_sites.closest(motif)
        rmsds = np.append(rmsds, WIDE.max_rmsd)
        *evalues, widest = residues * np.exp(motif.log_rate(np.zeros(len(rmsds), int), rmsds))
        records += [
            {"evalue": limit, "found": sum(evalue <= limit for evalue in evalues)}
            for limit in THRESHOLDS
            if limit <= widest  # else the search's own limit would hide some
        ]
    found, evalue = pl.col("found"), pl.col("evalue").first()
    return (
        pl.DataFrame(records)
        .group_by("evalue")
        .agg(
            motifs=pl.len(),
            share_with_any=(found > 0).mean(),
            expected_share=1 - (-evalue).exp(),
            median_found=found.median(),
            tenth=found.quantile(0.1),
            ninetieth=found.quantile(0.9),
        )
        .sort("evalue")
    )


def triads(warehouse: Warehouse) -> pl.DataFrame:
    """Curated triads of other folds against all other matches in known non-hydrolases."""
    listed = pl.read_csv(data_folder() / "structures.tsv", separator="\t", infer_schema=False)
    is_other_enzyme = ~pl.col("ec").str.contains(r"(^|;)3\.")
    others = listed.filter(is_other_enzyme.fill_null(pl.col("label_class") == "no_ec"))["pdb_id"]
    sites: dict[str, list[set[str]]] = {}
    for name, _, residues in curated_sites(warehouse, literature=False).rows():
        sites.setdefault(name, []).append({own.removesuffix(" main_chain") for own in residues})
    records = []
    for tolerance in (2, 3):
        rows = warehouse.search(TRIAD, tolerance=tolerance)
        is_site = pl.Series(
            any({*residues.split(", ")} <= site for site in sites.get(name, []))
            for name, residues in rows.select("structure_id", "residues").rows()
        )
        known = rows.filter(is_site, ~pl.col("fold").str.contains(TRYPSIN_FOLD, literal=True))
        chance = rows.filter(~is_site, pl.col("structure_id").str.tail(4).is_in(others.implode()))
        both, truth = pl.concat([known, chance]), [1] * len(known) + [0] * len(chance)
        records.append(
            {"tolerance": tolerance, "triads": len(known), "in_non_hydrolases": len(chance)}
            | {"by_evalue": roc_auc_score(truth, -both["evalue"])}
            | {"by_probability": roc_auc_score(truth, both["probability"])}
            | {"median_triad": known["evalue"].median(), "median_other": chance["evalue"].median()}
        )
    return pl.DataFrame(records)


if __name__ == "__main__":
    with work_folder() as folder:
        unrelated = NonSites(folder)
        show("ROC for the trypsin triad", triads(unrelated.warehouse), 3)
        show("Non-sites found up to each E-value", calibration(unrelated), 3)
