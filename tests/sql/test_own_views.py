"""Views that users make are kept, and nothing else that they make is lost in silence."""

import functools

import builders
import duckdb
import polars as pl
import pytest

from warehouse import QueryError, Warehouse, WarehouseError
from warehouse.sql import statements

SIZES = "select structure_id, atom_count -- all of them\nfrom Structures"


@pytest.fixture
def warehouse(anywhere):
    stored = Warehouse(anywhere, jobs=1)
    stored.ingest_structures(builders.TRYPSIN)
    return stored


@pytest.fixture
def run(run, anywhere):
    return functools.partial(run, store=anywhere)


def files(warehouse):
    storage = warehouse.store.storage
    return {name: storage.read(name).decode() for name in storage.listing("views")}


def test_a_view_is_kept_as_it_was_typed_and_shows_everywhere(warehouse, run, tmp_path):
    assert run("sql", "--", f"-- One row per size.\nCREATE VIEW Sizes AS {SIZES};").exit_code == 0
    warehouse.sql('create view "big" (name) as select structure_id as sizes from sizes')
    assert files(warehouse)["views/sizes.sql"] == f"-- One row per size.\n{SIZES}\n"
    warehouse.ingest_structures(builders.STRUCTURES / "2fmj_A.pdb.gz")
    expected = [("1a0j_A",), ("2fmj_A",)]
    assert warehouse.sql("select name from big order by 1").rows() == expected
    assert warehouse.sql("from big", snapshot=1).rows() == expected[:1]
    assert warehouse.connect().sql("from big order by 1").fetchall() == expected
    assert ("sizes", "One row per size") in warehouse.tables().rows()
    assert warehouse.tables("big")["column"].to_list() == ["name"]
    warehouse.export(tmp_path / "out")
    assert sorted(pl.read_parquet(tmp_path / "out" / "big.parquet").rows()) == expected

    with pytest.raises(WarehouseError, match="lack typo"):
        warehouse.remove("views", "big", "typo")
    assert run("remove", "views", "big").exit_code == 0
    warehouse.sql("drop view sizes")
    assert files(warehouse) == {}


def test_a_view_is_replaced_only_on_request(warehouse):
    for _ in range(2):  # a script that makes its view can be run again
        assert warehouse.sql("create view v as select 1 as n; from v").item() == 1
    with pytest.raises(QueryError, match="use `create or replace view`"):
        warehouse.sql("create view v as select 2")
    warehouse.sql("create view if not exists v as select 3")
    assert warehouse.sql("from v").item() == 1
    warehouse.sql("create or replace view v as select 4")
    warehouse.sql("create temp view t as select 5")
    assert files(warehouse) == {"views/v.sql": "select 4\n"}
    with pytest.raises(QueryError, match="not kept"):
        warehouse.sql("create or replace view v as select nothing from structures")
    assert warehouse.sql("from v").item() == 4


def test_a_rollback_or_a_temporary_namesake_takes_no_view(warehouse):
    warehouse.sql("begin; create view v as select 42; commit")
    for script in (
        "begin; drop view v; rollback",
        "begin; create or replace view v as select 0; rollback",
        "create temp view v as select 7; drop view v",
    ):
        assert warehouse.sql(f"{script}; from v").item() == 42
    with warehouse.session() as session, pytest.raises(QueryError, match="rollback"):
        for statement in ("begin", "drop view v"):  # as at the prompt
            statements.run(session, statement)
    assert files(warehouse) == {"views/v.sql": "select 42\n"}


def test_a_broken_view_is_named_and_breaks_nothing_else(warehouse, run, tmp_path):
    written = {
        "fine": b"\xef\xbb\xbffrom structures;\r\n",
        "outdated": b"select gone from structures",
        "above": b"from outdated",
        "chains": b"select 1",
        "sly": f"select 1; copy (select 1) to '{tmp_path}/written.csv'".encode(),
    }
    for name, text in written.items():
        warehouse.store.storage.write(f"views/{name}.sql", text)
    assert (
        len(warehouse.sql("select 1 as outdated from fine join chains using (structure_id)")) == 1
    )
    with pytest.raises(
        QueryError, match=r"your view outdated is broken: .*gone.*views/outdated.sql"
    ):
        warehouse.sql("from outdated")
    for words in (["status"], ["export", tmp_path / "out"]):
        result = run(*words)
        assert result.exit_code == 0 and "view fine" not in result.stderr
        assert all(f"view {name} is broken" in result.stderr for name in written.keys() - {"fine"})
    assert len(pl.read_parquet(tmp_path / "out" / "fine.parquet")) == 1
    assert "sequence" in pl.read_parquet(tmp_path / "out" / "chains.parquet")
    assert not (tmp_path / "written.csv").exists()
    warehouse.sql("create or replace view outdated as select 7")
    assert warehouse.sql("from above").item() == 7
    warehouse.sql("drop view sly")
    assert "views/sly.sql" not in files(warehouse)


@pytest.mark.parametrize(
    ("statement", "advice"),
    [
        ("create table t as from structures", "ingest annotations rows.parquet"),
        ("create macro twice(n) as 2 * n", "make it `temp`"),
        ("create view structures as select 1", "try my_structures"),
        ("drop view atoms", "built in"),
        ('create view "../up" as select 1', "letters, digits"),
        ("create temp table t as select 1; create view v as from t", "not kept"),
    ],
)
@pytest.mark.parametrize("anywhere", ["folder"], indirect=True)
def test_what_cannot_be_kept_is_refused(warehouse, statement, advice):
    with pytest.raises(QueryError, match=advice):
        warehouse.sql(statement)
    assert files(warehouse) == {}


@pytest.mark.parametrize("anywhere", ["folder"], indirect=True)
def test_scratch_tables_and_other_databases_still_work(warehouse, run, tmp_path):
    result = run("sql", "create table t as select 6 as n; select n * 7 from t", "--format", "csv")
    assert result.stdout.split()[-1] == "42" and "a table is not kept" in result.stderr
    warehouse.sql(
        f"attach '{tmp_path}/mine.duckdb' as mine; create table mine.t as from structures"
    )
    with duckdb.connect(tmp_path / "mine.duckdb") as connection:
        assert connection.sql("select count(*) from t").fetchall() == [(1,)]
