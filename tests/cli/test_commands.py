import csv
import io
import json

import builders
import polars as pl
import pytest

from warehouse.cli.demo import SUGGESTIONS

QUERY = "select 1 as n, 'a,\"b\"' as text, 0.1234567::double as x, null::int as nothing"


def test_formats(run, tmp_path):
    expected = {"n": 1, "text": 'a,"b"', "x": 0.1234567, "nothing": None}
    assert json.loads(run("sql", QUERY, "--format", "json").stdout) == [expected]
    for layout, separator in (("csv", ","), ("tsv", "\t")):
        text = run("sql", QUERY, "--format", layout).stdout
        assert list(csv.reader(io.StringIO(text), delimiter=separator))[1] == [
            "1",
            'a,"b"',
            "0.1234567",
            "",
        ]
    assert run("sql", "-", "-o", tmp_path / "it's.parquet", input=QUERY).stdout == ""
    assert pl.read_parquet(tmp_path / "it's.parquet").to_dicts() == [expected]
    assert run("sql", QUERY).stdout.splitlines()[2].split() == ["1", 'a,"b"', "0.123"]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("=1+1", "'=1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-1+2", "'-1+2"),
        ("+cmd|x", "'+cmd|x"),
        ("-1.5e-3", "-1.5e-3"),
        ("-", "-"),
        ("a=b", "a=b"),
    ],
)
def test_text_is_no_formula_in_a_spreadsheet(run, text, written):
    assert run("sql", f"select '{text}' as t", "--format", "csv").stdout.splitlines()[1] == written
    assert json.loads(run("sql", f"select '{text}' as t", "--format", "json").stdout) == [
        {"t": text}
    ]


def test_json_has_no_nan(run):
    text = run("sql", "select 'nan'::double as n, 'inf'::float as i", "--format", "json").stdout
    assert json.loads(text) == [{"n": None, "i": None}]


def test_a_second_export_leaves_no_stale_table(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path)
    warehouse.export(tmp_path / "out")
    warehouse.remove("templates", "triad")
    warehouse.export(tmp_path / "out")
    assert pl.read_parquet(tmp_path / "out" / "templates.parquet").is_empty()


def test_text_commands_neither_the_terminal_nor_rich(run):
    assert "[red]x\\x1b[2J" in run("sql", "select '[red]x' || chr(27) || '[2J' as t").stdout


def test_a_failed_query_keeps_the_old_file(run, tmp_path):
    (path := tmp_path / "out.csv").write_text("kept")
    result = run("sql", "select error('late') from range(9)", "-o", path)
    assert (result.exit_code, path.read_text()) == (1, "kept")


def test_exit_statuses(run, tmp_path):
    result = run("ingest", "structures", builders.TRYPSIN, tmp_path / "missing.pdb")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "missing.pdb: no such file" in result.stderr and "1 added" in result.stderr
    assert "Did you mean structures" in run("sql", "from structure").stderr
    assert run("sql", "select 1", "--snapshot", 99).exit_code == 1
    for words in (
        ["build", "nothing"],
        ["ingest", "templates"],
        ["sql", "select 1", "-o", "x.doc"],
    ):
        assert run(*words).exit_code == 2


def test_status_and_dry_run(run, warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path)
    result = run("status", "--format", "json")
    assert {row["table"]: row["rows"] for row in json.loads(result.stdout)}["templates"] == 1
    assert "Stale" in result.stderr
    number = warehouse.store.snapshot().number
    assert "never built" in run("build", "--dry-run").stdout
    assert warehouse.store.snapshot().number == number
    assert run("build", "--jobs", 1).exit_code == 0
    assert "Stale" not in run("status").stderr


def test_extensions_are_never_downloaded(warehouse):
    query = "select current_setting('autoinstall_known_extensions')"
    assert warehouse.sql(query).item() is False
    with warehouse.connect() as connection:
        assert connection.sql(query).fetchall() == [(False,)]


def test_demo_shows_both_analyses_and_its_suggestions_work(run, demo):
    number = demo.store.snapshot().number
    result = run("demo", store=demo.store.root)
    assert all(word in result.stdout for word in ("HIS 57 A", "DSDS", "NISK", "Try next"))
    shown = ("Serine endopeptidase", "nucleophile SER 195 A is ALA", "unresolved", "binds ZN")
    assert all(text in result.stdout for text in shown)
    assert demo.store.snapshot().number == number
    assert all(len(demo.sql(query)) > 0 for query in SUGGESTIONS)


def test_demo_keeps_out_of_a_users_store(run, warehouse):
    warehouse.ingest_structures(builders.TRYPSIN)
    result = run("demo")
    assert result.exit_code == 1 and "your own data" in result.stderr
