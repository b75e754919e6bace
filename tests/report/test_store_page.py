"""What the page of a store holds, and how a page is written."""

import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import builders
import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve

from warehouse import InputError, Warehouse
from warehouse.quaternary.pages import accuracy as quaternary
from warehouse.report import calibration, parts
from warehouse.sites.pages import accuracy as site_figures
from warehouse.sites.pages import findings
from warehouse.sites.ranker.network import shipped_ranker
from warehouse.sites.search.superposed import MAX_MATCHES


def text_of(path):
    return path.read_text(encoding="utf-8")


def figure(html, title):
    return next(part for part in html.split("<figure>")[1:] if f"<h3>{title}</h3>" in part)


def test_every_row_of_the_three_views_is_on_the_page(demo, pages, read):
    tables = read(pages("store")).tables
    for name, headings, query in (
        (
            "Enzymes",
            ["Input", "EC", "Site"],
            "structure_id, ec, coalesce(site_state, 'not placed') from enzyme_predictions",
        ),
        ("Matches", ["Structure", "Residues"], "structure_id, residues from predicted_sites"),
        (
            "Assemblies",
            ["Protein", "State", "Basis"],
            "accession, state, basis from protein_states",
        ),
    ):
        shown = Counter(tuple(map(row.get, headings)) for row in tables[name].listed)
        assert shown == Counter(demo.sql(f"select {query}").rows())


def test_the_given_query_returns_the_rows_that_are_left_out(
    demo, pages, read, tmp_path, monkeypatch
):
    whole = read(pages("store")).tables
    monkeypatch.setattr(parts, "MAX_ROWS", 40)
    page = read(demo.report(tmp_path / "page.html"))
    commands = re.findall(
        r'first 40 of [\d,]+ rows. For the others, run (warehouse sql ".*?")', page.text
    )
    for command, name in zip(commands, ("Enzymes", "Matches", "Assemblies"), strict=True):
        shown, rest = page.tables[name].listed, demo.sql(shlex.split(command)[2])
        ids = [next(iter(row.values())) for row in whole[name].listed]
        assert [next(iter(row.values())) for row in shown] + rest[:, 0].to_list() == ids


def test_a_match_is_judged_by_both_its_prediction_and_its_annotation(demo, pages, read):
    said = {(True, True): "rightly found", (False, False): "rightly rejected"}
    said |= {(True, False): "missed", (False, True): "not annotated"}
    query = """
        select is_positive, is_confident
        from predicted_sites join candidate_labels using (candidate_id)
    """
    expected = Counter(map(said.get, demo.sql(query).rows()))
    rows = read(pages("store")).tables["Matches"].listed
    assert Counter(row.get("By annotation") for row in rows) == expected
    assert expected["rightly rejected"] > 100


def test_sentences_name_the_best_methods_and_what_the_baseline_means(demo, pages, read):
    text = read(pages("store")).text
    (best, area), (second, next_area) = demo.sql(
        "select method, roc from site_summary where analysis = 'single' and split_kind = 'grouped' "
        "and method != 'recommended' order by roc desc limit 2"
    ).rows()
    assert f"is {best}: ROC area {area:.3f}. It is {area - next_area:.3f} ahead of {second}" in text
    assert "Plain sequence alignment ties or beats the recommended probability in all 4" in text
    (best, mcc), (second, next_mcc) = demo.sql(
        "select model || ' ' || feature_set, mcc from quaternary_summary where task = 'dimer' "
        "and split_kind = 'grouped' order by mcc desc limit 2"
    ).rows()
    assert (
        f"{best} is best, with an MCC of {mcc:.3f}: {mcc - next_mcc:.3f} ahead of {second}" in text
    )


def test_a_lead_over_alignment_is_told_with_its_significance():
    rows = pl.DataFrame(
        {"difference": [0.04, 0.01, 0.0, -0.2], "p_value": [0.01, None, None, 0.01]}
    )
    names = {"test_set": "unseen", "method": "recommended", "other_method": "ALIGNMENT"}
    (text,) = findings.against_alignment(
        rows.with_columns(**{k: pl.lit(v) for k, v in names.items()})
    )
    assert "in 2 of 4 comparisons, and by more than chance explains in 1." in text


def test_every_name_of_a_method_is_spelled_out(demo, pages, read):
    names = demo.sql(
        "select method from site_summary "
        "union select model || ' ' || feature_set from quaternary_summary"
    )
    terms = " ".join(re.findall("<dt>.*?</dd>", read(pages("store")).html))
    words = {word for name in names["method"] for word in re.split("[ -]", name)}
    assert {"HOM", "NISK", "PINTS", "UMD"} < words <= set(re.findall(r"\w+", terms))


def test_the_figures_show_the_views_numbers(demo, pages):
    html = text_of(pages("store"))
    for title, query in {
        "One template against many structures": "select method, sensitivity from site_summary "
        "where analysis = 'single'",
        "Many templates against one structure": "select method, roc5 from site_summary "
        "where analysis = 'multiple'",
        "Homodimer or other homo-oligomer": "select model || ' ' || feature_set, mcc "
        "from quaternary_summary where task = 'dimer' and split_kind != 'jackknife' and mcc > -1",
    }.items():
        svg, rows = figure(html, title).partition("</svg>")[0], demo.sql(query).rows()
        assert rows and all(f"<title>{name}: {value:.3f}</title>" in svg for name, value in rows)
        assert svg.index(">grouped<") < svg.index(">random<")
    worst = demo.sql(
        "select unit, max(roc) filter (method = 'UMD'), max(roc) filter (method = 'WMD') "
        "from site_roc where test_set = 'all' and analysis = 'single' and split_kind = 'random' "
        "group by unit order by 2"
    ).row(0)
    assert "{}: UMD {:.3f}, WMD {:.3f}".format(*worst) in html
    assert "<pre>warehouse build lag_sweep</pre>" in html
    assert "<pre>warehouse build scale_screen</pre>" in html
    assert "out of date" not in html and len(html) < 4e6


def test_the_sweep_and_the_screen_set_the_fair_figure_apart(demo):
    rows = """
        select 'sample' as dataset, 'grouped' as split_kind, name as feature_set, name as index_id,
            lags, x::double as accuracy, x::double as tpr, x::double as fpr, x::double as mcc
        from (values ('A', 5, 0.6), ('B', 6, 0.7), ('C', 7, null), ('chosen', null, 0.65))
            as tried (name, lags, x)
    """
    with demo.session() as session:
        for view in ("lag_sweep", "scale_screen"):
            session.execute(f"create or replace view {view} as {rows}")
        section = next(quaternary.sections(session))
    sweep, screen, scales = section.blocks[-3:]
    assert sweep.title == "The m sweep: A" and "grouped, chosen in training" in sweep.svg
    assert set(re.findall("<title>(.*?)</title>", screen.svg)) == {"A: 0.600", "B: 0.700"}
    assert scales.rows.rows() == [("B", 0.7, 0.7), ("A", 0.6, 0.6)]


def test_scenes_are_the_top_sites_with_their_weights_and_deviations(demo, pages, read):
    matches = read(pages("store")).tables["Matches"]
    expected = demo.sql(
        """
        select sites.*, deviations, weights
        from predicted_sites as sites
        join candidates using (candidate_id)
        left join (
            select template_id, list(weight order by atom_number) as weights
            from atom_weights group by all
        ) as learned on sites.template_id = learned.template_id
        order by is_confident desc, sites.rmsd < 0.005, sites.probability desc, sites.rmsd,
            candidate_id
        """
    )
    assert len(matches.scenes) == MAX_MATCHES < len(expected)
    for place, row in enumerate(expected.head(MAX_MATCHES).to_dicts()):
        scene, card = matches.scenes[place], matches.cards[place]
        assert (card["Structure"], card["Residues"]) == (row["structure_id"], row["residues"])
        assert scene["weights"] == pytest.approx(row["weights"], abs=1e-4)
        assert [float(gap) for *_, gap in scene["fit"]] == pytest.approx(
            row["deviations"], abs=0.006
        )
        assert {text for text, *_ in scene["labels"]} == set(row["residues"].split(", "))


def test_the_stores_enzymes_are_drawn_as_a_scan_draws_them(pages, read):
    stored = read(pages("store")).tables["Enzymes"]
    places = {row["Input"]: place for place, row in enumerate(stored.listed)}
    for name, kind in (("1mza_A", "mutant"), ("pdb_00004zhl", "enzyme")):
        assert stored.scenes[places[name]] == read(pages(kind)).tables["Enzymes"].scenes[0]


def test_a_structure_that_has_shrunk_since_the_build_breaks_nothing(demo, read, tmp_path):
    changed = Warehouse(shutil.copytree(demo.store.root, tmp_path / "copy"), jobs=1)
    changed.ingest_structures(
        builders.write(builders.triad(), tmp_path / "1a0j_A.pdb"), replace=True
    )
    page = read(changed.report(tmp_path / "page.html"))
    assert "out of date" in page.text
    for table in (page.tables["Enzymes"], page.tables["Matches"]):
        assert all("1a0j_A" not in table.listed[row].values() for row in table.scenes)


def test_site_calibration_leaves_out_what_the_ranker_or_the_template_has_seen(demo, monkeypatch):
    clusters = dict(demo.sql("select structure_id, cluster_id from structure_clusters").rows())
    fitted = shipped_ranker()._replace(fitted_on=["5mdh_A"])
    monkeypatch.setattr("warehouse.sites.study.labelled.shipped_ranker", lambda: fitted)
    monkeypatch.setattr("warehouse.sites.study.labelled.was_fitted_on", lambda _: False)
    with demo.session() as session:
        bins = site_figures.calibration_bins(session)
    labelled = demo.sql(
        """
        select structure_id, source_structure_id, is_positive, probability
        from candidates
        join candidate_labels using (candidate_id, structure_id, template_id)
        join templates using (template_id)
        where is_positive is not null
        """
    )
    structure, source = pl.col("structure_id"), pl.col("source_structure_id")
    unseen = labelled.filter(structure.replace(clusters) != clusters["5mdh_A"])
    assert 0 < unseen["structure_id"].n_unique() < labelled["structure_id"].n_unique() - 1
    for kind, is_held_out in (
        ("random", structure != source),
        ("grouped", structure.replace(clusters) != source.replace(clusters)),
    ):
        rows, found = unseen.filter(is_held_out), bins.filter(split_kind=kind)
        observed, predicted = calibration_curve(rows["is_positive"], rows["probability"], n_bins=10)
        assert found["count"].sum() == len(rows)
        np.testing.assert_allclose(
            found.select("observed", "predicted"), np.c_[observed, predicted]
        )


def test_quaternary_calibration_agrees_with_scikit_learn_and_scipy(demo):
    with demo.session() as session:
        bins = calibration.binned(session, quaternary.CALIBRATION, "sample")
    bins = bins.filter(split_kind="grouped", series="subunits/recommended")
    rows = demo.sql("from quaternary_held_out").filter(
        dataset="sample", split_kind="grouped", task="subunits", model="recommended"
    )
    is_right = rows["predicted_state"] == rows["labelled_state"]
    observed, predicted = calibration_curve(is_right, rows["probability"], n_bins=10)
    np.testing.assert_allclose(bins.select("observed", "predicted"), np.c_[observed, predicted])
    for hits, count, *interval in bins.select("hits", "count", "low", "high").rows():
        wilson = binomtest(hits, count).proportion_ci(method="wilson")
        assert interval == pytest.approx(list(wilson), abs=1e-6)


def test_an_empty_store_gives_a_page_of_commands(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("report")
    assert (result.exit_code, result.stdout) == (0, "")
    html = text_of(tmp_path / "warehouse-report.html")
    for command in ("demo", "build sites", "build quaternary", "build lag_sweep scale_screen"):
        assert f">warehouse {command}<" in html
    assert "3Dmol" not in html and not (tmp_path / "store").exists()


def test_stale_results_are_flagged(odd_store, tmp_path):
    changed = Warehouse(shutil.copytree(odd_store.store.root, tmp_path / "copy"), jobs=1)
    changed.ingest_structures(builders.STRUCTURES / "1a8o.pdb.gz")
    html = text_of(changed.report(tmp_path / "page.html"))
    assert "out of date. Run <code>warehouse build candidates</code>" in html


def test_a_failed_run_leaves_the_old_file(warehouse, tmp_path, monkeypatch):
    (page := tmp_path / "page.html").write_text("old")

    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match=r"page.html: cannot write \(No space"):
        warehouse.report(page)
    assert page.read_text() == "old" and list(tmp_path.iterdir()) == [page]


def test_a_bad_destination_is_refused_before_the_search(odd_store, tmp_path):
    for command in (
        odd_store.scan,
        odd_store.predict,
        partial(odd_store.check, "1a0j_A: A57, A195"),
    ):
        with pytest.raises(InputError, match="its folder does not exist"):
            command("no such structure", report=tmp_path / "nowhere" / "page.html")
    with pytest.raises(InputError, match="it is a folder"):
        odd_store.report(tmp_path)


def test_other_commands_do_not_import_the_reports_libraries():
    code = "import sys, warehouse.cli; sys.exit(bool({'matplotlib', 'jinja2'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
