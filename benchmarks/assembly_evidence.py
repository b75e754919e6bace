"""How far curators and assemblies agree, who gets an answer, and how relatives' labels agree.

python -m benchmarks.assembly_evidence
"""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import data_folder, show, work_folder
from warehouse import Warehouse
from warehouse.quaternary.methods.neighbours import Hits

ANSWERS = """
    select 'chains' as rows, basis, state != 'uncertain' as has_state, count(*) as count
    from chain_states group by all
    union all
    select 'proteins', basis, state != 'uncertain', count(*) from protein_summary group by all
    order by all
"""
LABELS = """
    select subunits, sequence
    from oligomer_labels join proteins using (accession)
    where dataset = ? and subunits is not null
    order by accession
"""
BANDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.9)


def agreement_with_nearest(warehouse: Warehouse, dataset: str) -> pl.DataFrame:
    """Of the labels alone, with no model."""
    rows = warehouse.sql(LABELS, [dataset])
    target, identity = Hits.find(rows["sequence"].to_list(), None).nearest(len(rows))
    subunits, lows = rows["subunits"].to_numpy(), np.array([0, *BANDS])
    pairs = {
        "identity from": lows[np.digitize(identity, BANDS)],
        "same": subunits == subunits[target],
    }
    by_band = pl.DataFrame(pairs).filter(target >= 0).group_by("identity from")
    return by_band.agg(pl.len(), pl.col("same").mean()).sort("identity from")


def with_all_labels(folder: Path) -> Warehouse:
    data, warehouse = data_folder(), Warehouse(folder)
    warehouse.ingest_structures(data / "structures")
    warehouse.ingest_proteins(data / "quaternary/subunit_comments.tsv.gz")
    for name in ("all_kingdoms", "prokaryotic_homo_oligomers"):
        warehouse.ingest_labels(data / f"quaternary/{name}.tsv.gz", dataset=name)
    warehouse.build("state_evidence")
    return warehouse


def main() -> None:
    with work_folder() as work:
        warehouse = with_all_labels(work / "evidence")
        show("Evidence", warehouse.sql("from evidence_weights"), 2)
        for dataset in ("all_kingdoms", "swissprot"):
            rows = agreement_with_nearest(warehouse, dataset)
            show(f"{dataset}: is the nearest homologue's label the same?", rows, 2)
        small = Warehouse(work / "structures-alone")
        small.ingest_structures(*sorted((data_folder() / "structures").iterdir())[::4][:400])
        small.build("quaternary")
        show("A store of 400 structures, and nothing else", small.sql(ANSWERS))


if __name__ == "__main__":
    main()
