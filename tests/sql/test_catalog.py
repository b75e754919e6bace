"""Catalogs, for clients outside the package."""

import shutil
import subprocess
import sys

import builders
import duckdb
import pytest

from warehouse import InputError, Warehouse

OTHER = builders.STRUCTURES / "2fmj_A.pdb.gz"
COUNT = "select count(*) from structures"


@pytest.fixture
def stored(warehouse):
    warehouse.ingest_structures(builders.TRYPSIN)
    return warehouse


def ask(path, query, read_only=True):
    with duckdb.connect(path, read_only=read_only) as client:
        return client.execute(query).fetchall()


def test_what_a_user_makes_in_it_outlasts_commits_and_new_views(stored):
    path = stored.store.root / "catalog.duckdb"
    ask(
        path,
        "create table notes as select 'mine'; create view both_ as from notes, structures",
        False,
    )
    stored.sql("create view kept as select 1")
    stored.ingest_structures(OTHER)
    assert ask(path, "select count(*) from both_, kept") == [(2,)]
    stored.remove("views", "kept")
    assert ask(path, "from notes") == [("mine",)]
    with pytest.raises(duckdb.CatalogException):
        ask(path, "from kept")


def test_a_users_table_outlasts_a_view_or_annotations_of_its_name(stored, run, tmp_path):
    path = stored.store.root / "catalog.duckdb"
    stored.sql("create view replaced as select 1")
    ask(path, "create table x as select 'mine'; create table y as from x", False)
    ask(path, "create or replace view replaced as select 'edited'", False)
    messages = run("sql", "create view x as select 1").stderr
    assert "in place of: CREATE VIEW replaced AS SELECT 'edited'" in messages
    assert "a x of your own, which hides the store's" in messages
    (tmp_path / "y.csv").write_text("a,b\n1,2\n")
    stored.ingest_annotations(tmp_path / "y.csv", name="y")
    stored.ingest_structures(OTHER)
    assert "in place of" not in run("sql", "create view z as select 1").stderr
    assert ask(path, f"select *, ({COUNT}) from x, y") == [("mine", "mine", 2)]


def test_it_is_left_alone_while_a_client_writes_to_it(stored, run):
    path = stored.store.root / "catalog.duckdb"
    script = (
        "import duckdb, os, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input();"
        "c.sql('create table late as select 5'); os._exit(0)"  # its log is all that has the table
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as client:
        client.stdout.readline()
        assert "open for writing" in run("ingest", "structures", OTHER).stderr
        client.communicate("\n")
    stored.status()
    assert ask(path, f"select *, ({COUNT}) from late") == [(5, 2)]


def test_a_copy_never_reads_the_original(stored, tmp_path):
    copy = Warehouse(shutil.copytree(stored.store.root, tmp_path / "copy"))
    for query in (COUNT, "from atoms limit 1", "from chain_states"):
        with pytest.raises(duckdb.Error, match=r"copied from .* `warehouse catalog -o FILE`"):
            ask(copy.store.root / "catalog.duckdb", query)
    own = copy.catalog(tmp_path / "here.duckdb")
    shutil.rmtree(stored.store.root)
    assert ask(shutil.move(own, tmp_path / "moved.duckdb"), COUNT) == [(1,)]
    assert ask(copy.store.root / "catalog.duckdb", COUNT) == [(1,)]


def test_every_view_works_under_attach(demo, tmp_path):
    for path in (demo.catalog(tmp_path / "it's.duckdb"), demo.store.root / "catalog.duckdb"):
        with duckdb.connect() as client:
            client.execute("attach '{}' as w (read_only)".format(str(path).replace("'", "''")))
            for name in demo.tables(everything=True)["table"]:
                client.sql(f"describe w.{name}").fetchall()
            rows = client.sql("from w.confident_sites order by all").fetchall()
        assert rows == demo.sql("from confident_sites order by all").rows()


def test_writing_one_again_keeps_its_tables_and_a_bad_file_is_not_replaced(stored, run, tmp_path):
    ask(path := stored.catalog(tmp_path / "team.duckdb"), "create table notes as select 1", False)
    stored.ingest_structures(OTHER)
    assert run("catalog", "-o", path).exit_code == 0
    assert ask(path, f"select *, ({COUNT}) from notes") == [(1, 2)]
    assert ask(stored.catalog(path, snapshot=1), COUNT) == [(1,)]
    (text := tmp_path / "notes.txt").write_text("precious")
    with pytest.raises(InputError, match="not a valid DuckDB"):
        stored.catalog(text)
    assert text.read_text() == "precious" and not list(tmp_path.glob(".*"))
    (stored.store.root / "catalog.duckdb").write_text("harmed")
    assert "is made anew" in run("status").stderr
    assert ask(stored.store.root / "catalog.duckdb", COUNT) == [(2,)]
