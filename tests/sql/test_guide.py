"""`warehouse tables`, and the names that it must keep."""

from pathlib import Path

import polars as pl
import pytest

from warehouse.sql.guide import describe_table
from warehouse.subjects import MAIN_TABLES

RELEASED = dict(
    line.split(": ")
    for line in Path(__file__).with_name("released_columns.txt").read_text().splitlines()
)


def test_every_released_name_and_column_stays(warehouse):
    assert set(warehouse.tables(everything=True)["table"]) >= RELEASED.keys()
    with warehouse.session() as session:
        for name, columns in RELEASED.items():
            released = columns.split(", ")
            assert session.execute(f"from {name}").columns[: len(released)] == released, name


def test_the_short_list_has_at_most_twenty_rows_and_the_users_own(warehouse, run, tmp_path):
    (path := tmp_path / "assay.csv").write_text("PDB,Activity (U/mg)\n1abc,3\n")
    for number in range(7):
        warehouse.ingest_annotations(path, name=f"assay_{number}")
    rows = pl.read_csv(run("tables", "--format", "csv").stdout_bytes)
    assert rows["table"].to_list() == [*MAIN_TABLES, *(f"assay_{n}" for n in range(6))]
    assert rows["row"].str.starts_with("One row per").all()
    everything = warehouse.tables(everything=True)
    assert everything.row(-1)[:2] == ("Your annotations", "assay_6")
    assert everything["topic"].rle().len() == everything["topic"].n_unique()
    assert not everything["table"].str.contains("internal").any()
    assert ("activity_u_mg", "bigint", "Activity (U/mg)") in warehouse.tables("Assay_6").rows()


@pytest.mark.parametrize("name", [*MAIN_TABLES, "candidates", "candidate_scores", "chain_states"])
def test_a_main_table_explains_every_column_and_its_example_runs(demo, name):
    with demo.session() as session:
        _, example, columns = describe_table(session, name)
        assert f"from {name}" in example and example != f"from {name} limit 5"
        has_rows = bool(session.rows(f"from {name} limit 1"))
        assert bool(session.rows(example)) == has_rows
    assert columns.filter(pl.col("meaning").is_null())["column"].to_list() == []


def test_the_command(run):
    text = run("tables", "predicted_sites").stdout
    assert text.startswith("One row per physical site")
    assert "Place among the structure's sites" in text
    assert 'Example: warehouse sql "select' in text
    assert run("tables", "atoms", "--format", "csv").stdout.startswith("column,type,meaning\n")
    result = run("tables", "predicted_site")
    assert result.exit_code == 1 and "Did you mean predicted_sites" in result.stderr
    assert "internal.site_probabilities" in run("sql", "from site_probabilities").stderr


def test_each_view_finds_its_inputs_by_itself(warehouse):
    with warehouse.session() as session:
        names = session.names()
    filled = set()
    for name in names:
        with warehouse.session() as session:
            filled.update([name] if session.rows(f"from {name}") else [])
    assert filled == {"settings"}
    assert not warehouse.store.root.exists()
