import json
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest
from builders import TABLES

from warehouse import InputError, StoreError, Warehouse
from warehouse.ingest.tables.bookkeeping import INGEST_ERRORS as TABLE
from warehouse.store import Writer
from warehouse.store.snapshot import FORMAT_VERSION

only_in_a_folder = pytest.mark.parametrize("anywhere", ["folder"], indirect=True)


@pytest.fixture
def warehouse(anywhere):
    return Warehouse(anywhere, jobs=1)


def rows_of(model):
    return TABLE.from_records([{"path": p, "kind": k, "cause": c} for (p, k), c in model.items()])


def put(warehouse, model):
    with warehouse.store.writing("test") as writer:
        return writer.merge(TABLE, rows_of(model))


@only_in_a_folder
@pytest.mark.parametrize(("most_bytes", "file_count"), [(10**6, 1), (50_000, 2)])
def test_a_commits_few_rows_share_a_file(warehouse, monkeypatch, most_bytes, file_count):
    monkeypatch.setattr("warehouse.store.writer.MOST_WAITING_BYTES", most_bytes)
    paths = [f"{number:02d}" for number in random.Random(0).sample(range(80), 80)]
    with warehouse.store.writing("test") as writer:
        for path in paths:
            writer.add(TABLE, rows_of({(path, "kind"): "x" * 1000}))
    snapshot = warehouse.store.snapshot()
    assert len(snapshot.files(TABLE)) == file_count
    assert sorted(snapshot.read(TABLE)["path"].to_pylist()) == sorted(paths)
    assert all(len(snapshot.read(TABLE, keys=[path])) == 1 for path in paths)


@pytest.mark.parametrize("seed", range(3))
def test_behaves_like_a_dictionary_and_keeps_its_history(warehouse, seed):
    chance, model, history = random.Random(seed), {}, {}
    for _ in range(25):
        if chance.random() < 0.3:
            place, values = chance.randrange(2), chance.sample("abc'de", 2)
            with warehouse.store.writing("test") as writer:
                writer.retire(TABLE, TABLE.key[place], values)
            model = {key: cause for key, cause in model.items() if key[place] not in values}
        else:
            new = {
                (chance.choice("abc'de"), chance.choice("abc")): chance.choice(["x", "y", None])
                for _ in range(4)
            }
            added = len(new.keys() - model.keys())
            same = len(new.items() & model.items())
            assert put(warehouse, new) == (added, len(new) - added - same, same)
            model |= new
        snapshot = warehouse.store.snapshot()
        history[snapshot.number] = dict(model)
        assert snapshot.row_count(TABLE) == snapshot.read(TABLE).num_rows == len(model)
        keys = chance.sample("abc'de", 3)
        for encoded in ((), TABLE.text_columns):
            rows = snapshot.read(TABLE, keys=keys, encoded=encoded).to_pylist()
            found = sorted((row["path"], row["kind"]) for row in rows)
            assert found == sorted(key for key in model if key[0] in keys)
    for number, expected in history.items():
        rows = warehouse.sql("from ingest_errors", snapshot=number).rows()
        assert len(rows) == len(expected) and {row[:2]: row[2] for row in rows} == expected


def test_an_error_commits_nothing_and_leaves_no_file(warehouse):
    with pytest.raises(ZeroDivisionError), warehouse.store.writing("test") as writer:
        writer.add(TABLE, rows_of({("a", "k"): "x"}))
        raise ZeroDivisionError
    assert warehouse.store.snapshot().number == 0
    assert not warehouse.store.storage.listing("tables")


def test_a_second_writer_is_refused_but_a_reader_is_not(warehouse, anywhere):
    put(warehouse, {("a", "k"): "x"})
    with warehouse.store.writing("first") as writer:
        writer.add(TABLE, rows_of({("b", "k"): "x"}))
        with pytest.raises(StoreError, match="being changed by another command"):
            put(Warehouse(anywhere), {("c", "k"): "x"})
        assert len(warehouse.sql("from ingest_errors")) == 1
    assert len(warehouse.sql("from ingest_errors")) == 2


@only_in_a_folder
def test_a_moved_store_renews_its_catalog(warehouse, tmp_path):
    put(warehouse, {("a", "k"): "x"})
    warehouse.status()
    moved = Warehouse(shutil.move(warehouse.store.root, tmp_path / "it's [1] a=b*"))
    moved.status()
    with duckdb.connect(moved.store.root / "catalog.duckdb", read_only=True) as client:
        assert client.sql("from ingest_errors").fetchall() == [("a", "k", "x")]
        comment = (
            "select comment from duckdb_columns() where table_name = 'atoms' and column_name = 'x'"
        )
        assert client.sql(comment).fetchall() == [("Coordinate in Å",)]


def test_of_two_writers_that_race_for_a_snapshot_one_wins_and_nothing_is_lost(warehouse):
    """As if the lock had failed."""
    store = warehouse.store

    def commit(name):
        writer = Writer(base, store.settings(), name, lambda _: None)
        writer.add(TABLE, rows_of({(name, "k"): "x"}))
        together.wait()
        try:
            writer.commit()
        except StoreError as error:
            return str(error)

    for turn in range(3):
        base, together, names = store.snapshot(), threading.Barrier(2), [f"a{turn}", f"b{turn}"]
        with ThreadPoolExecutor(2) as threads:
            errors = list(threads.map(commit, names))
        assert errors.count(None) == 1 and "another writer committed first" in "".join(
            filter(None, errors)
        )
        stored = warehouse.sql("select path from ingest_errors")["path"].to_list()
        assert len(stored) == turn + 1 and names[errors.index(None)] in stored
    warehouse.verify()


def test_a_newer_format_is_refused(warehouse):
    put(warehouse, {("a", "k"): "x"})
    storage, name = warehouse.store.storage, "snapshots/00000001.json"
    storage.write(
        name, json.dumps(json.loads(storage.read(name)) | {"format_version": 99}).encode()
    )
    with pytest.raises(StoreError, match=r"store format 99.*upgrade"):
        warehouse.sql("select 1")


def test_tables_keep_the_columns_of_their_format():
    """Stores of this format must stay readable, so a change needs a new format and a migration."""
    for line in Path(__file__).with_name(f"format_{FORMAT_VERSION}.txt").read_text().splitlines():
        name, columns = line.split(": ")
        assert ", ".join(f"{c.name} {c.type}" for c in TABLES[name].columns) == columns


def test_stored_files_have_the_declared_types_and_keys(demo):
    with demo.session() as session:
        for name, table in ((table.sql_name, table) for table in TABLES.values()):
            described = [(row[0], row[1].lower()) for row in session.rows(f"describe {name}")]
            assert described == [(column.name, column.type) for column in table.columns]
            repeated = f"select 1 from {name} group by {', '.join(table.key)} having count(*) > 1"
            assert session.rows(repeated) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sites]\ntrails = 3", "unknown field `trails` - at `sites`; expected trials, "),
        ("trials = 3", "unknown field `trials`; expected search, sites"),
        ("[sites]\ntrials = 0", ">= 1 - at `sites.trials`"),
        ("[search]\nassemblies = 'no'", "Expected `bool`, got `str` - at `search.assemblies`"),
        ("sites = 3", "Expected `object`, got `int` - at `sites`"),
        ("[sites]\ntolerance = nan", "at `sites.tolerance`"),
        ("[sites", "warehouse.toml"),
    ],
)
def test_bad_settings(warehouse, text, message):
    warehouse.store.storage.write("warehouse.toml", text.encode())
    with pytest.raises(InputError, match=message):
        warehouse.store.settings()
