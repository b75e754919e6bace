"""Stored probabilities and ranks follow the ranker and the templates, with no new search."""

import dataclasses

import builders
import pytest

from warehouse import Warehouse
from warehouse.sites import ranker
from warehouse.sites.matching import pipeline
from warehouse.sites.ranker.network import shipped_ranker
from warehouse.sites.steps import PROBABILITIES_STEP
from warehouse.sites.tables import CANDIDATES, SITE_PROBABILITIES

NAMES = ("1a0j_A", "2fmj_A", "1npm_A")
MOTIFS = {"triad": (57, 102, 195), "tetrad": (57, 102, 195, 214), "pair": (57, 195)}
SITES = "from predicted_sites order by all"


def put_templates(warehouse, folder, **families):
    rows = (f"{t},{f},1a0j_A,A,{n},,\n" for t, f in families.items() for n in MOTIFS[t])
    (folder / "templates.csv").write_text(builders.TEMPLATE_HEADER + "".join(rows))
    warehouse.ingest_templates(folder / "templates.csv", tolerance=5, max_rmsd=3)


def built(folder, **families):
    warehouse = Warehouse(folder / "-".join([*families, *families.values()]), jobs=1)
    warehouse.ingest_structures(builders.STRUCTURES / f"{name}.pdb.gz" for name in NAMES)
    put_templates(warehouse, folder, **families)
    warehouse.build("candidates")
    return warehouse


@pytest.fixture
def store(tmp_path):
    return built(tmp_path, triad="A", tetrad="B", pair="C")


def test_a_new_ranker_needs_no_new_search(store, monkeypatch):
    before, expected = store.store.snapshot(), store.sql("from site_predictions order by all")
    network = dataclasses.replace(shipped_ranker().network, output_bias=-50.0)
    doubter = shipped_ranker()._replace(model_id="doubter", network=network)
    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "shipped_ranker", lambda: doubter)
        patch.setattr(ranker, "model_id", lambda: "doubter")
        patch.setitem(vars(PROBABILITIES_STEP), "version", "doubter")
        assert store.build("site_probabilities")["outcome"][0] == "up to date"
        assert store.sql("select distinct model_id from candidates").item() == "doubter"
        assert store.sql("from confident_sites").is_empty()
    changes = store.diff(before.number).select("change", "cause")
    assert changes.rows() == [("lost", "new ranker")] * len(NAMES)
    store.build("site_probabilities")
    assert store.sql("from site_predictions order by all").equals(expected)
    assert store.store.snapshot().files(CANDIDATES) == before.files(CANDIDATES)


@pytest.mark.parametrize("gone", ["triad", "tetrad"])
def test_a_removed_template_leaves_right_ranks_in_the_same_snapshot(store, tmp_path, gone):
    number, kept = store.store.snapshot().number, {"triad": "A", "tetrad": "B", "pair": "C"}
    del kept[gone]
    store.remove("templates", gone)
    assert store.store.snapshot().number == number + 1
    for view in ("predicted_sites", "site_predictions"):
        builders.assert_same_rows(store, built(tmp_path, **kept), view)


def test_a_new_family_shows_at_once(store, tmp_path):
    assert any(store.sql(SITES)["other_families"].list.len())
    put_templates(store, tmp_path, triad="D", tetrad="D", pair="D")
    rows = store.sql(SITES)
    assert set(rows["family"]) == {"D"} and not any(rows["other_families"].list.len())


def test_a_later_template_is_ranked_among_the_earlier(store, tmp_path):
    growing = built(tmp_path, pair="C", triad="A")
    put_templates(growing, tmp_path, tetrad="B")
    growing.build("candidates")
    builders.assert_same_rows(growing, store, "internal.site_probabilities")


def test_lost_probabilities_are_named_and_come_back_without_a_search(store, caplog):
    before, expected = store.store.snapshot(), store.sql(SITES)
    (store.store.root / before.files(SITE_PROBABILITIES)[0].path).unlink()
    store.repair()
    assert store.sql(SITES).is_empty() and "have no probability" in caplog.text
    store.build("site_probabilities")
    assert store.sql(SITES).equals(expected)
    assert store.store.snapshot().files(CANDIDATES) == before.files(CANDIDATES)


def test_a_model_whose_plddt_alone_is_revised(store, tmp_path):
    query = "select min_plddt, is_confident from predicted_sites where rank = 1"
    query += " and structure_id ^@ 'AF'"
    for plddt in (90, 60):
        model = builders.read()
        for atom in model[0].all():
            atom.atom.b_iso = plddt + (atom.residue.seqid.num < 30)
        store.ingest_structures(builders.write(model, tmp_path / "AF-P00000-F1-model_v4.pdb"))
        store.build("candidates")
        assert store.sql(query).row(0) == (plddt, plddt >= 70)
