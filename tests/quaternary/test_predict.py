import json
import shlex
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from oligomer_data import (
    LABELS,
    MIXED_LABELS,
    OLIGOMERS,
    SETTINGS,
    build,
    configure,
    ingest,
    mutated,
    random_sequence,
    write_fasta,
)

from warehouse import WarehouseError
from warehouse.cli import main


def predict(warehouse, folder, **sequences):
    frame = warehouse.predict(write_fasta(folder / "query.fasta", sequences.items()))
    return {row["accession"]: row for row in frame.iter_rows(named=True)}


def test_a_relative_gets_its_homologues_state_and_name(with_mixed, tmp_path):
    rng = np.random.default_rng(1)
    relatives = {row[0]: row for row in (LABELS[0], LABELS[50], LABELS[-2], MIXED_LABELS[0])}
    queries = {name: mutated(rng, row[2], 0.1) for name, row in relatives.items()}
    rows = predict(with_mixed, tmp_path, **queries)
    for name, row in rows.items():
        assert (row["homologue"], row["basis"]) == (name, "predicted")
        assert row["state"] == row["predicted_state"] == row["homologue_state"]
        assert row["homologue_identity"] == pytest.approx(0.9, abs=0.03)
        assert row["confidence"] == row["probability"] > 0.8
        assert row["is_held_out"]
        assert not row["is_uncertain"]
    *_, monomer, mixed = rows.values()
    assert [row["subunits"] for row in rows.values()] == [2, 4, 1, None]
    assert (monomer["state"], mixed["state"]) == ("monomer", "hetero-oligomer")
    assert monomer["monomer_probability"] == monomer["probability"]
    assert mixed["mixed_probability"] == mixed["probability"]


@pytest.mark.parametrize(
    ("labels", "condition"),
    [
        (LABELS, "if not in a mixed complex"),
        (LABELS + MIXED_LABELS[:4], "if not in a mixed complex"),
        (OLIGOMERS, "if a homo-oligomer"),
        (OLIGOMERS + MIXED_LABELS, "if not a monomer"),
    ],
)
def test_an_unseen_kind_of_state_makes_the_answer_conditional(
    warehouse, tmp_path, labels, condition
):
    ingest(warehouse, labels)
    build(warehouse, "quaternary_model")
    rows = predict(warehouse, tmp_path, new=LABELS[0][2][3:], known=LABELS[0][2])
    assert rows["new"]["state"] == f"homodimer, {condition}"
    assert rows["new"]["caveat"].startswith(f"{condition}: the model has seen too few")
    assert (rows["known"]["state"], rows["known"]["basis"]) == ("homodimer", "curated")


def test_an_id_alone_does_not_borrow_a_curated_state(with_mixed, tmp_path):
    (row,) = predict(with_mixed, tmp_path, p00a=LABELS[50][2][3:]).values()
    assert (row["state"], row["basis"], row["curated_state"]) == ("homotetramer", "predicted", None)


def test_a_lost_index_changes_no_answer(copied, tmp_path):
    before = predict(copied, tmp_path, query=LABELS[0][2][3:])
    shutil.rmtree(copied.store.root / "indexes")
    assert predict(copied, tmp_path, query=LABELS[0][2][3:]) == before
    assert build(copied)["quaternary_model"] == "made its index again"


def test_strange_inputs_are_uncertain(built, tmp_path):
    ordinary = random_sequence(np.random.default_rng(2))
    rows = predict(
        built, tmp_path, repeat="GPP" * 100, peptide="MKWV", masked=ordinary + "X" * 200, blank="XX"
    )
    caveats = [row["caveat"].split()[0] for row in rows.values()]
    assert caveats == ["unlike", "fewer", "most", "fewer"]
    for row in rows.values():
        assert row["predicted_state"] == "uncertain"
        assert row["subunits"] is row["probability"] is None


def test_spelling_and_rare_letters(built, tmp_path):
    plain = LABELS[0][2][1:]
    rows = predict(
        built,
        tmp_path,
        plain=plain,
        lower=plain.lower() + "*",
        parent=plain.replace("C", "U"),
        rare="BZXJ" + plain,
    )
    assert len({rows[name]["probability"] for name in ("plain", "lower", "parent")}) == 1
    assert rows["rare"]["subunits"] == 2
    assert not predict(built, tmp_path, lower=LABELS[0][2].lower())["lower"]["is_held_out"]


def test_a_repeated_id_needs_one_sequence(built, tmp_path):
    first, second = LABELS[0][2], LABELS[2][2]
    same = write_fasta(tmp_path / "same.fa", [("z", first), ("a", second), ("z", first)])
    assert built.predict(same)["accession"].to_list() == ["z", "a"]
    with pytest.raises(WarehouseError, match=r"clash\.fa: z has different sequences at line 1"):
        built.predict(write_fasta(tmp_path / "clash.fa", [("z", first), ("z", second)]))


def test_command_equals_the_stored_predictions_and_changes_nothing(built, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in built.store.root.rglob("*")}

    before = files()
    path = write_fasta(tmp_path / "some.fa", [(row[0], row[2]) for row in LABELS[:5]])
    arguments = ["--store", str(built.store.root), "predict", str(path), "--format", "json"]
    printed = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert files() == before
    stored = built.sql("from quaternary_predictions order by accession")
    assert len(stored) == len(LABELS)
    answers = built.sql("from protein_states order by accession")
    for view in (stored, answers):
        shared = [name for name in view.columns if name in printed[0]]
        assert [tuple(map(row.get, shared)) for row in printed] == view[:5, shared].rows()
    assert stored["probabilities"].list.sum().to_numpy() == pytest.approx(1, abs=1e-5)


def test_new_protein_is_predicted_without_a_refit(copied, tmp_path):
    copied.ingest_proteins(write_fasta(tmp_path / "new.fa", [("new", LABELS[0][2][5:])]))
    outcomes = build(copied)
    assert outcomes["quaternary_model"] == "up to date"
    assert outcomes["quaternary_predictions"] == "1 of 97 proteins predicted"


def test_without_a_model_the_message_gives_a_command_that_makes_one(warehouse, tmp_path, caplog):
    with pytest.raises(WarehouseError, match=r"ingest labels \S+oligomers\.tsv\.gz"):
        predict(warehouse, tmp_path, query=LABELS[0][2])
    assert not warehouse.store.root.exists()
    ingest(warehouse, OLIGOMERS)
    with pytest.raises(WarehouseError, match="no trained model") as failure:
        predict(warehouse, tmp_path, query=LABELS[0][2])
    command = shlex.split(str(failure.value).splitlines()[-1])
    assert CliRunner().invoke(main, command[1:]).exit_code == 0
    assert predict(warehouse, tmp_path, query=LABELS[0][2])["query"]["monomer_probability"] is None
    assert "holds only if a homo-oligomer" in caplog.text


def test_disputed_label_is_not_trained_on(copied):
    ingest(copied, [(LABELS[0][0], 6, LABELS[0][2]), LABELS[1]], "other")
    outcome = build(copied, "quaternary_model")["quaternary_model"]
    assert outcome.startswith("fitted to 95 proteins of main, other;")


def test_predictions_return_when_a_setting_changes_back(copied):
    configure(copied, SETTINGS + "[splits]\nidentity = 0.9")
    build(copied, "quaternary_model")
    assert copied.sql("from quaternary_predictions").is_empty()
    configure(copied)
    assert build(copied)["quaternary_predictions"] == "96 of 96 proteins predicted"
