import duckdb
import pytest

from warehouse.sql.engine import empty_database, sharing_an_engine

OTHERS = "select count(*) from duckdb_databases() where database_name like 'session%'"


def test_databases_of_one_engine_see_nothing_of_each_other_and_leave_nothing():
    with sharing_an_engine():
        with empty_database() as outer, empty_database() as inner:
            outer.execute("create table kept as select 1; create temp table brief as select 2")
            inner.execute("create table kept as select 3")
            assert (outer.sql("from kept").fetchall(), inner.sql("from kept").fetchall()) == (
                [(1,)],
                [(3,)],
            )
            assert inner.sql(OTHERS).fetchall() == [(2,)]
            with pytest.raises(duckdb.CatalogException):
                inner.sql("from brief")
        with pytest.raises(duckdb.InvalidInputException), empty_database() as failing:
            failing.execute("begin; create table kept as select error('no')")
        with empty_database() as later:
            assert later.sql(OTHERS).fetchall() == [(1,)]
