"""Kato & Nagano's whole study, on 1,900 structures and 36 templates.

python -m benchmarks.paper_scale           the results, with time and memory
python -m benchmarks.paper_scale counts    where the candidates beyond the reference's come from
"""

import resource
import sys
from pathlib import Path

import gemmi
import loky
import polars as pl

from benchmarks.common import Stopwatch, data_folder, paper_store, show, work_folder

PLAIN = "[search]\nmodified_residues = false\nassemblies = false\n"
MEASURES = "roc, roc_low, roc_high, sensitivity, roc5, template_count, structure_count"


def results(work: Path) -> None:
    warehouse = paper_store(work / "paper")
    for step in ("candidates", "site_models", "sites"):
        with Stopwatch() as watch:
            warehouse.build(step)
        print(f"build {step}: {watch.wall:.0f} s")
    loky.get_reusable_executor(reuse=True).shutdown()  # only ended workers are counted
    for name, who in (("main process", resource.RUSAGE_SELF), ("worker", resource.RUSAGE_CHILDREN)):
        print(f"peak memory, {name}: {resource.getrusage(who).ru_maxrss / 2**20:.2f} GB")
    queries = {
        "Candidates": """select sum(candidates) as candidates, sum(positives) as positives,
            sum(negatives) as negatives, avg(recall) as recall from template_summary""",
        "All test structures": f"select analysis, split_kind, method, {MEASURES} from site_summary",
        "Only those that the ranker was not fitted on": f"""
            select analysis, split_kind, method, {MEASURES}, 1 - roc as roc_error
            from site_results where test_set = 'unseen'
            and method in ('recommended', 'DSDS', 'DSDS-LR', 'WMD-PINTS', 'ALIGNMENT')
            order by analysis desc, split_kind, roc desc""",
        "The paper's paired t-tests": """
            select split_kind, method, other_method, measure, difference, p_value
            from site_comparisons where test_set = 'all' and measure != 'roc5'
            and (method, other_method) in (('WMD', 'UMD'), ('DSDS', 'MDS'), ('DSDS', 'WMD'))
            order by all""",
    }
    for title, query in queries.items():
        show(title, warehouse.sql(query), decimals=5)


def counts(work: Path) -> None:
    """Switch on, one at a time, what the reference search did without."""
    data = data_folder()
    (first_conformers := work / "first-conformers").mkdir(exist_ok=True)
    for path in (data / "structures").iterdir():
        structure = gemmi.read_structure(str(path))
        structure.remove_alternative_conformations()
        structure.make_mmcif_document().write_file(str(first_conformers / f"{path.name[:4]}.cif"))
    stages = {
        "as_reference": (first_conformers, PLAIN),
        "all_conformers": (None, PLAIN),
        "modified_residues": (None, "[search]\nassemblies = false\n"),
        "assemblies": (None, ""),
    }
    table = pl.read_csv(data / "enzymes" / "expected_candidates.tsv", separator="\t")
    table = table.select("template_id", reference="candidates", total="candidates")
    for name, (structures, settings) in stages.items():
        warehouse = paper_store(
            work / ("counts" if structures is None else name), structures, settings
        )
        warehouse.build("candidates")
        found = warehouse.sql("select template_id, count(*) as found from candidates group by all")
        table = table.join(found, on="template_id", maintain_order="left")
        table = table.with_columns(**{name: pl.col("found") - pl.col("total")}, total="found")
        table = table.drop("found")
    table = table.select(pl.exclude("total"), "total")
    totals = table.sum().with_columns(template_id=pl.lit("all"))
    show("Candidates that each stage adds", pl.concat([table, totals]))


if __name__ == "__main__":
    with work_folder() as folder:
        (counts if sys.argv[1:] == ["counts"] else results)(folder)
