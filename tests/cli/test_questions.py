import builders
import polars as pl
from prompt_toolkit.application import create_app_session
from prompt_toolkit.document import Document
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from warehouse.cli.output import Output
from warehouse.cli.prompt import Names, run_prompt, saved_history


def test_errors_show_the_place_and_near_misses(run):
    error = run("sql", "select 1\nfrom predicted_site").stderr
    assert "Did you mean predicted_sites" in error
    assert "LINE 2: from predicted_site\n             ^" in error
    error = run("sql", "select probabilty from candidates").stderr
    assert '"probability"' in error
    assert "LINE 1: select probabilty" in error
    assert (
        "such a column in structures, proteins" in run("sql", "select organism from sites").stderr
    )


def test_the_prompt_survives_errors_and_remembers(warehouse, capsys):
    keys = "from nothing;\rselect 6 *\r7 as answer;\rexit\r"
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text(keys)
        keyboard.close()
        with warehouse.session() as session:
            run_prompt(warehouse.store, session, Output())
    printed = capsys.readouterr()
    assert "no table or view named nothing" in printed.err
    assert "42" in printed.out
    assert list(saved_history().load_history_strings())[1] == "select 6 *\n7 as answer;"


def test_completion(warehouse):
    with warehouse.session() as session:

        def complete(text, cursor=None):
            return [c.text for c in Names(session).get_completions(Document(text, cursor), None)]

        assert complete("from novel") == ["novel_sites"]
        assert complete("select c.rms from candidates c", 12) == ["rmsd"]


def test_export_of_candidates_in_parts(demo, tmp_path, monkeypatch):
    monkeypatch.setattr("warehouse.upkeep.export.ATOMS_AT_A_TIME", 20_000)
    demo.export(tmp_path, "candidates")
    rows = pl.read_parquet(tmp_path / "candidates.parquet")
    assert rows["structure_id"].is_sorted()
    assert rows.sort("candidate_id").equals(demo.sql("from candidates order by candidate_id"))


def test_export_has_only_live_rows(run, warehouse, tmp_path):
    warehouse.ingest_structures(builders.TRYPSIN, builders.STRUCTURES / "1a8o.pdb.gz")
    warehouse.remove("structures", "1a8o")
    folder = tmp_path / "it's [out]"
    assert run("export", folder).exit_code == 0
    assert len(pl.read_parquet(folder / "atoms.parquet", glob=False)) == 1660
    assert not (folder / "candidates.parquet").exists()
    assert warehouse.export(folder, "structures", snapshot=1)["rows"].item() == 2
    assert "Did you mean atoms" in run("export", folder, "atom").stderr
    assert "inside the store" in run("export", warehouse.store.root / "tables").stderr
