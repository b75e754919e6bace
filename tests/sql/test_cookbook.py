"""Each recipe's values, against plain Python over the stored tables."""

import re
import shutil
from pathlib import Path

import builders
import pytest
from cookbook_answers import Answers

from warehouse import Warehouse
from warehouse.quaternary.steps import PREDICTIONS_STEP

COOKBOOK = (Path(__file__).parents[2] / "docs" / "cookbook.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"### ([^\n]*)\n.*?```sql\n(.*?)```", COOKBOOK, re.S))
HELD_OUT = """
    select deposited_sequence from chains where (structure_id, chain) in
        (('pdb_00001a8o', 'A'), ('pdb_00004zhl', 'U')) order by structure_id
"""


def add_sample(warehouse, folder):
    """The sample's chains have no headers, so they get made-up entries, EC numbers and folds."""
    chains = warehouse.sql("from chains where structure_id ~ '1[a-e].*_A' order by all").to_dicts()
    rows = ["Entry\tSequence\tEC number\tActive site\tSubunit structure"]
    for n, chain in enumerate(chains):
        sequence, ec = chain["sequence"], ["3.4.21.4", "", "1.1.1.37"][n % 3]
        serine = sequence.find("GDSG") + 3 if n % 2 else 9
        rows.append(f"Q{n:05d}\t{sequence}\t{ec}\tACT_SITE {serine}\tSUBUNIT: Homotrimer.")
    for n, (sequence,) in enumerate(warehouse.sql(HELD_OUT).rows()):
        rows.append(f"{['P12497', 'P00749'][n]}\t{sequence}\t\t\t")
    (folder / "proteins.tsv").write_text("\n".join(rows) + "\n")
    warehouse.ingest_proteins(folder / "proteins.tsv")
    trypsin = builders.write(builders.read(), folder / "9try.pdb")
    files = {
        "ec.csv": "PDB,CHAIN,ACCESSION,EC_NUMBER\n4zhl,U,P00749,3.4.21.73\n1a8o,A,P12497,2.7.7.7\n",
        "cath.csv": "PDB,CHAIN,SP_PRIMARY,CATH_ID\n4zhl,U,P00749,4zhlU01\n9try,A,Q00000,9tryA01\n",
        "domains.txt": "4zhlU01 2 40 10 1 1 1 1 1 1 99 2.0\n9tryA01 3 40 50 1 1 1 1 1 1 99 2.0\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    warehouse.ingest_sifts(folder / name for name in files)
    warehouse.ingest_structures(trypsin)
    warehouse.build("candidates", "uniprot_mapping", "subunit_labels")
    with warehouse.store.writing("predict without a refit") as writer:
        PREDICTIONS_STEP.run(writer, 1)


def add_real(warehouse, data):
    paths = sorted((data / "structures").iterdir())[:400]
    warehouse.ingest_structures(paths, builders.STRUCTURES / "4zhl.cif.gz")
    warehouse.ingest_sifts((data / "enzymes" / "upstream").glob("pdb_chain*"))
    warehouse.ingest_proteins(data / "proteins" / "flat")
    warehouse.ingest_templates(library="mcsa")
    warehouse.build("candidates", "enzymes", "quaternary_predictions")


@pytest.fixture(scope="module", params=["sample", "real"])
def store(request, tmp_path_factory, demo):
    folder = tmp_path_factory.mktemp("cookbook")
    warehouse = Warehouse(folder / "store", jobs=1)
    if request.param == "real":
        add_real(warehouse, request.getfixturevalue("real_data"))
    else:
        shutil.copytree(demo.store.root, warehouse.store.root)
        add_sample(warehouse, folder)
    (folder / "assays.csv").write_text(re.search("```csv\n(.*?)```", COOKBOOK, re.S)[1])
    warehouse.ingest_annotations(folder / "assays.csv", name="assays")
    return warehouse


@pytest.fixture(scope="module")
def expected(store):
    return dict(Answers(store).recipes())


def comparable(rows, columns):
    values = ([row[column] for column in columns] for row in rows)
    is_pair = "folds" in columns  # either of two folds may come first
    return sorted(repr(sorted(map(repr, row)) if is_pair else row) for row in values)


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipes_values(store, expected, title):
    rows, columns = store.sql(RECIPES[title]).to_dicts(), list(next(iter(expected[title]), []))
    assert comparable(rows, columns) == comparable(expected[title], columns)
    assert rows or "different folds" in title  # the real data lacks CATH's domain list
