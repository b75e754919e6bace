import functools
import subprocess
import sys

import builders
import duckdb
import pytest

from warehouse import BatchError, StoreError, Warehouse, WarehouseError
from warehouse.ingest.tables.structures import CHAINS

OTHERS = [builders.STRUCTURES / f"{name}.pdb.gz" for name in ("2fmj_A", "1npm_A", "1lfm_A")]
AT_ONCE = {"keep": 1, "keep_days": 0}

only_in_a_folder = pytest.mark.parametrize("anywhere", ["folder"], indirect=True)


@pytest.fixture
def warehouse(anywhere):
    return Warehouse(anywhere, jobs=1)


@pytest.fixture
def run(run, anywhere):
    return functools.partial(run, store=anywhere)


@pytest.fixture
def built(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path)
    for path in OTHERS:
        warehouse.ingest_structures(path)
    warehouse.build("candidates")
    return warehouse


def files(warehouse):
    return set(warehouse.store.storage.listing("tables"))


def test_remove_takes_derived_rows_along_and_history_keeps_them(built):
    number = built.store.snapshot().number
    with pytest.raises(WarehouseError, match=r"nothing was removed.*typo"):
        built.remove("structures", "2fmj_A", "typo")
    assert built.remove("structures", "2fmj_A") == 1
    for table in ("atoms", "residues", "chains", "searches", "candidates"):
        query = f"from {table} where structure_id = '2fmj_A'"
        assert built.sql(query).is_empty() and len(built.sql(query, snapshot=number))
    assert built.log().row(0)[2] == "remove structures" and "structures -1" in built.log().row(0)[3]
    assert built.diff(number).select("kind", "change", "cause").rows() == [
        ("site", "lost", "structure removed"),
        ("structure", "lost", "removed"),
    ]
    built.remove("templates", "triad")
    assert built.sql("from candidates").is_empty() and built.verify()["problem"].is_null().all()


def test_remove_annotations(built, tmp_path):
    (tmp_path / "notes.csv").write_text("structure_id,note\n2fmj_A,mine\n")
    built.ingest_annotations(tmp_path / "notes.csv", name="notes")
    with pytest.raises(WarehouseError, match="lack typo"):
        built.remove("annotations", "notes", "typo")
    built.vacuum(**AT_ONCE)
    assert built.sql("select note from notes").item() == "mine"
    built.remove("annotations", "notes")
    with pytest.raises(WarehouseError, match="no table or view named notes"):
        built.sql("from notes")


def test_diff_names_the_template_or_setting_behind_a_change(built, tmp_path):
    number = built.store.snapshot().number
    assert built.diff(number, number).is_empty()
    assert len(built.diff(0).filter(kind="site", change="gained", cause="structure added")) == 3
    path = tmp_path / "templates.csv"
    path.write_text(path.read_text().replace("M0173", "M9999"))
    built.ingest_templates(path)
    changes = built.diff(number).filter(kind="site")
    assert set(changes["cause"]) == {"template description changed"} and len(changes) == 3
    assert "M9999" in changes["prediction"][0] and "was M0173" in changes["prediction"][0]
    built.ingest_templates(path, max_rmsd=0.1)
    built.build("candidates")
    assert (
        len(built.diff(number).filter(change="lost", cause="template atoms or limits changed")) == 2
    )


def test_dry_run_says_what_is_stale_and_why(built):
    built.ingest_structures(builders.STRUCTURES / "2pcb_B.pdb.gz")
    reason = "structures changed: would search 1 structures with 1 templates"
    assert built.build("candidates", dry_run=True).rows() == [("candidates", reason)]
    built.store.storage.write("warehouse.toml", b"[search]\nassemblies = false")
    assert (
        "search.assemblies changed: would search 5"
        in built.build("candidates", dry_run=True)["outcome"][0]
    )
    recorded = dict(built.sql("select input, value from builds where step = 'candidates'").rows())
    assert (recorded["search.assemblies"], recorded["version"]) == ("true", "1")


def test_verify_finds_damaged_files_keys_and_references(built):
    with built.store.writing("test") as writer:
        row = {"structure_id": "ghost", "chain": "A"}
        writer.add(CHAINS, CHAINS.from_records([row, row]))
    storage = built.store.storage
    first, second = sorted(storage.listing("tables/atoms"))[:2]
    storage.write(first, storage.read(first)[:-1] + b"?")
    storage.delete([second])
    with pytest.raises(BatchError) as caught:
        built.verify()
    problems = dict(caught.value.rows.drop_nulls().select("table", "problem").rows())
    assert problems.keys() == {"atoms", "chains"}
    assert problems["chains"] == "1 keys are repeated; 2 rows have no row in structures"
    assert "checksum differs" in problems["atoms"] and "No such file" in problems["atoms"]


def test_vacuum_changes_no_row_and_makes_nothing_stale(built):
    built.remove("structures", "1npm_A")
    built.build("candidates")
    number, before = built.store.snapshot().number, built.sql("from atoms order by all")
    assert built.vacuum().files_removed == 0
    assert built.diff(number).is_empty()
    built.store.storage.write("tables/atoms/orphan.parquet", b"")
    assert built.vacuum(keep=3, keep_days=0).snapshots_kept == 3
    built.vacuum(**AT_ONCE)
    assert built.sql("from atoms order by all").equals(before)
    assert len(files(built)) == len(built.status()) == built.status()["files"].sum()
    assert built.build("candidates", dry_run=True)["outcome"][0] == "up to date"
    with pytest.raises(StoreError, match="no snapshot 1;"):
        built.sql("select 1", snapshot=1)


def test_vacuum_spares_the_snapshot_of_an_open_connection(built):
    connection = built.connect()
    built.remove("structures", "1npm_A")
    assert built.vacuum(**AT_ONCE).snapshots_kept == 2
    assert connection.sql("select count(distinct structure_id) from atoms").fetchall() == [(4,)]
    connection.close()
    del connection
    assert built.vacuum(**AT_ONCE).snapshots_kept == 1


@only_in_a_folder
@pytest.mark.reads_catalog
def test_vacuum_spares_the_snapshot_of_an_outside_client(built):
    script = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only=True);"
        "print(flush=True); input();"
        "print(c.sql('select count(distinct structure_id) from atoms').fetchall()[0][0])"
    )
    command = [sys.executable, "-c", script, built.store.root / "catalog.duckdb"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as client:
        client.stdout.readline()
        built.remove("structures", "1npm_A")
        kept = built.vacuum(**AT_ONCE).snapshots_kept
        assert (client.communicate("\n")[0], kept) == ("4\n", 2)
    assert built.vacuum(**AT_ONCE).snapshots_kept == 1


@only_in_a_folder
@pytest.mark.reads_catalog
@pytest.mark.parametrize("is_vacuumed_here", [True, False])
def test_vacuum_spares_the_snapshot_of_a_client_in_the_writers_process(built, is_vacuumed_here):
    with duckdb.connect(built.store.root / "catalog.duckdb", read_only=True) as client:
        built.remove("structures", "1npm_A")
        if is_vacuumed_here:
            built.vacuum(**AT_ONCE)
        else:
            words = ["--store", built.store.root, "vacuum", "--keep", "1", "--keep-days", "0"]
            subprocess.run([sys.executable, "-m", "warehouse", *words], check=True)
        query = "select count(distinct structure_id) from atoms"
        assert client.sql(query).fetchall() == [(4,)]
    assert built.vacuum(**AT_ONCE).snapshots_kept == 1


def test_commands_count_the_rows_that_they_remove(built, run):
    atoms = built.sql("select atom_count from structures where structure_id = '1npm_A'").item()
    messages = run("remove", "structures", "1npm_A").stderr
    assert f"atoms {atoms:,};" in messages and "candidates 1" in messages


def test_a_query_says_when_structures_are_unbuilt(built, run):
    query = "from confident_sites"
    assert run("sql", query).stderr == ""
    built.ingest_structures(builders.STRUCTURES / "2aip_A.pdb.gz")
    assert "1 of 5 structures have not been searched" in run("sql", query).stderr
    assert run("sql", "from structures").stderr == ""
    built.remove("templates", "triad")
    assert "no templates" in run("sql", query).stderr
