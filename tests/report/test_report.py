"""What the page holds, and how it is written."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import builders
import gemmi
import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve

from warehouse import BatchError, InputError, Warehouse
from warehouse.quaternary import figures as quaternary
from warehouse.report import calibration
from warehouse.sites import figures as site_figures
from warehouse.sites.ranker.network import shipped_ranker
from warehouse.sites.search import page as matches

pytestmark = pytest.mark.xdist_group("report")


def text_of(path):
    return path.read_text(encoding="utf-8")


def figure(html, title):
    return next(part for part in html.split("<figure>")[1:] if f"<h3>{title}</h3>" in part)


def positions(atoms):
    return np.array([position for _, position, _ in atoms])


def test_the_figures_show_the_views_numbers(demo, demo_page):
    html = text_of(demo_page)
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
        section = list(quaternary.sections(session))[1]
    sweep, screen, scales = section.blocks[-3:]
    assert sweep.title == "The m sweep: A" and "grouped, chosen in training" in sweep.svg
    assert set(re.findall("<title>(.*?)</title>", screen.svg)) == {"A: 0.600", "B: 0.700"}
    assert scales.rows.rows() == [("B", 0.7, 0.7), ("A", 0.6, 0.6)]


def test_scenes_are_the_top_sites_with_their_weights_and_deviations(demo, demo_page, scenes_of):
    scenes = scenes_of(demo_page)
    expected = demo.sql(
        """
        select sites.*, deviations, weights
        from predicted_sites as sites
        join candidates using (candidate_id)
        join templates on sites.template_id = templates.template_id
        left join (
            select template_id, list(weight order by atom_number) as weights
            from atom_weights group by all
        ) as learned on sites.template_id = learned.template_id
        where sites.structure_id != source_structure_id
        order by is_confident desc, sites.probability desc, sites.rmsd, candidate_id
        """
    )
    assert len(scenes) == matches.MAX_MATCHES < len(expected)
    assert f"Only the first {len(scenes)} have a 3D view" in text_of(demo_page)
    for scene, row in zip(scenes, expected.to_dicts(), strict=False):
        assert (scene["structure"], scene["residues"]) == (row["structure_id"], row["residues"])
        assert scene["weights"] == pytest.approx(row["weights"], abs=1e-4)
        assert scene["deviations"] == pytest.approx(row["deviations"], abs=0.006)
        assert {text for text, _ in scene["labels"]} == set(row["residues"].split(", "))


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


def test_search_reports_its_hits_in_its_own_order(demo, run, tmp_path, scenes_of, monkeypatch):
    monkeypatch.setattr(matches, "MAX_ROWS", 3)
    monkeypatch.setattr(matches, "MAX_MATCHES", 2)
    page, options = tmp_path / "hits.html", ["--rank-by", "wmd", "--top", 5, "--format", "csv"]
    result = run(
        "search", "trypsin_triad", *options, "-j", 1, "--report", page, store=demo.store.root
    )
    rows = pl.read_csv(result.stdout.encode())
    assert [scene["structure"] for scene in scenes_of(page)] == rows["structure_id"][:2].to_list()
    assert "The first 3 of 5 rows" in text_of(page)


def test_scan_reports_the_good_files_and_names_the_bad(odd_store, tmp_path, scenes_of):
    (bad := tmp_path / "<b>`bad`.pdb").write_text("nothing")
    moved = builders.triad()
    builders.move_at_random(moved, seed=1)
    with pytest.raises(BatchError):
        good = builders.write(moved, tmp_path / "moved.cif")
        odd_store.scan(bad, good, top=1, report=tmp_path / "page.html")
    (scene,) = scenes_of(tmp_path / "page.html")
    gaps = positions(scene["templateAtoms"])[:, None] - positions(scene["siteAtoms"])
    assert np.linalg.norm(gaps, axis=2).min(axis=1).max() < 0.02
    assert scene["weights"] is None and scene["backbone"] == []
    assert "&lt;b&gt;`bad`.pdb" in text_of(tmp_path / "page.html")


def test_a_scene_has_only_the_matched_conformer(odd_store, tmp_path, scenes_of):
    structure = builders.triad()
    atom_count, serine = structure[0].count_atom_sites(), structure[0][0][2]
    oxygen = serine["OG"][0]
    oxygen.altloc, other = "B", oxygen.clone()
    other.altloc, other.pos = "A", other.pos + gemmi.Position(1.5, 0, 0)
    serine.add_atom(other, 0)
    odd_store.scan(builders.write(structure, tmp_path / "two.cif"), top=1, report=tmp_path / "page")
    (scene,) = scenes_of(tmp_path / "page")
    assert len(scene["siteAtoms"]) == atom_count
    assert np.linalg.norm(positions(scene["siteAtoms"]) - other.pos.tolist(), axis=1).min() > 0.5


def test_a_scan_without_hits_says_so(odd_store, tmp_path):
    odd_store.scan(builders.STRUCTURES / "1a8o.pdb.gz", report=tmp_path / "page.html")
    assert "No match was found" in text_of(tmp_path / "page.html")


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
    with pytest.raises(InputError, match="its folder does not exist"):
        odd_store.scan("no such structure", report=tmp_path / "nowhere" / "page.html")
    with pytest.raises(InputError, match="it is a folder"):
        odd_store.report(tmp_path)


def test_other_commands_do_not_import_the_reports_libraries():
    code = "import sys, warehouse.cli; sys.exit(bool({'matplotlib', 'jinja2'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
