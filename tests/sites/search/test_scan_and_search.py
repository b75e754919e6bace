import builders
import gemmi
import numpy as np
import pytest
from polars.testing import assert_frame_equal

from warehouse import BatchError, Warehouse, WarehouseError
from warehouse.sites.search import command as commands
from warehouse.sites.search import matches

TRIAD = "HIS 57 A, ASP 102 A, SER 195 A"


def test_scan_needs_no_store(warehouse):
    pytest.importorskip("enzymm")
    rows = warehouse.scan(builders.TRYPSIN, builders.STRUCTURES / "5mdh_A.pdb.gz").to_dicts()
    assert [row["structure_id"] for row in rows] == ["1a0j_A", "5mdh_A"]
    assert set(TRIAD.split(", ")) <= set(rows[0]["residues"].split(", "))
    assert rows[0]["ec"].startswith("3.4.21.") and rows[1]["ec"].startswith("1.1.1.")
    assert min(row["probability"] for row in rows) > 0.9
    assert not warehouse.store.root.exists()


def test_scan_of_a_file_equals_scan_of_its_id_and_the_stored_view(demo):
    number = demo.store.snapshot().number
    by_id = demo.scan("1a0j_A", top=5)
    assert_frame_equal(by_id, demo.scan(builders.TRYPSIN, top=5))
    stored = demo.sql("from predicted_sites where structure_id = '1a0j_A' order by rank limit 5")
    shared = ["residues", "probability", "rmsd", "template_id", "wmd", "dsds"]
    shared += ["structure_id", "rank", "is_confident", "min_plddt", "dsds_probability", "wmd_pints"]
    assert_frame_equal(by_id[shared], stored[shared])
    assert demo.store.snapshot().number == number


def test_one_row_per_physical_site(demo):
    sites = demo.sql(
        "from predicted_sites join candidate_residues using (candidate_id, structure_id)"
    )
    assert sites.select("structure_id", "residue_index", "symmetry_copy").is_unique().all()
    best = demo.sql("select candidate_id from site_predictions where rank = 1")["candidate_id"]
    assert set(best) <= set(sites["candidate_id"])


def test_scan_says_when_there_is_nothing_and_what_a_batch_may_get_wrong(demo, run):
    result = run("scan", builders.STRUCTURES / "1a8o.pdb.gz", store=demo.store.root)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "No site found with a probability of 0.5 or more" in result.stderr
    expected = (1 - demo.scan("1a0j_A", "5mdh_A", top=2)["probability"]).sum()
    assert (
        f"false hits: {expected:.1f}"
        in run("scan", "1a0j_A", "5mdh_A", "--top", 2, store=demo.store.root).stderr
    )


@pytest.mark.parametrize(("plddt", "shown"), [(90, 1), (60, 0)])
def test_a_site_with_low_plddt_is_not_confident(demo, tmp_path, plddt, shown):
    structure = builders.read()
    for index, residue in enumerate(structure[0][0]):
        for atom in residue:
            atom.b_iso = plddt if residue.seqid.num == 102 else 91 + index / 50
    path = builders.write(structure, tmp_path / "ranked_0.pdb")
    assert len(demo.scan(path).filter(residues=TRIAD)) == shown
    assert demo.scan(path)["enzyme_name"].to_list() == ["Trypsin"]
    rows = demo.scan(path, top=1)
    assert rows["enzyme_name"].item() == "Trypsin"
    assert rows.select("residues", "min_plddt", "is_confident").row(0) == (
        TRIAD,
        plddt,
        bool(shown),
    )


@pytest.mark.parametrize("name", ["model.pdb", "1npm.pdb"])
@pytest.mark.parametrize(("slope", "is_predicted"), [(0, True), (-1, True), (1, False)])
def test_plddt_is_told_from_b_factors(warehouse, tmp_path, name, slope, is_predicted):
    structure = builders.read()
    for index, residue in enumerate(structure[0][0]):
        for place, atom in enumerate(residue):
            atom.b_iso = 40 + index / 20 + slope * place
    warehouse.ingest_structures(builders.write(structure, tmp_path / name))
    assert warehouse.sql("select is_predicted from structures").item() is is_predicted


def test_one_bad_file_does_not_hide_the_others(demo, tmp_path):
    (tmp_path / "empty.pdb").touch()
    with pytest.raises(BatchError, match=r"empty\.pdb: the file is empty") as caught:
        demo.scan(tmp_path / "empty.pdb", "1a0j_A", "nowhere")
    assert "nowhere: no such file" in str(caught.value)
    assert caught.value.rows["structure_id"].to_list() == ["1a0j_A"]


@pytest.mark.parametrize(
    "residues",
    [
        TRIAD,
        "A57,A102,A195",
        "A:57 + A:102 + A:195",
        "57/A; 102/A; 195/A",
        "his57, Asp102, 195 catalytic",
        "57A,102A,195A",
    ],
)
def test_residues_as_people_type_them(demo, residues):
    rows = demo.search(f"1a0j_A:{residues}", top=1, rank_by="rmsd")
    assert rows.select("structure_id", "residues").row(0) == ("1a0j_A", TRIAD)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("1a0j_A: TRP 57 A, ASP 102 A", "is HIS, not TRP"),
        ("1a0j_A: 57, 9999", "'9999' is not a residue"),
        ("1a0j_A: 57", "at least two residues"),
        ("4at1: 54, 105", "needs a chain"),
        ("nothing", "not a stored template"),
        ("nothing: 1, 2", "no stored structure"),
    ],
)
def test_bad_templates(demo, template, message):
    with pytest.raises(WarehouseError, match=message):
        demo.search(template)


def test_search_gives_the_stored_candidates_also_by_way_of_a_jess_file(demo, tmp_path):
    stored = demo.sql(
        "from site_predictions where template_id = 'trypsin_triad' order by dsds desc"
    )
    columns = ["structure_id", "residues", "rmsd", "probability"]
    assert_frame_equal(
        demo.search("trypsin_triad", rank_by="dsds")[[*columns, "dsds"]], stored[[*columns, "dsds"]]
    )
    (tmp_path / "triad.pdb").write_text(demo.template("trypsin_triad"))
    again = demo.search(tmp_path / "triad.pdb", tolerance=6, max_rmsd=4)
    assert_frame_equal(again[columns], stored[columns], check_row_order=False)
    assert set(again["family"]) == {"M0173"}


def test_superposed_files_reproduce_the_rmsd(demo, tmp_path):
    rmsd = demo.search("trypsin_oxyanion", top=3, superposed=tmp_path)["rmsd"][2]
    site, template = (
        gemmi.read_structure(str(next(tmp_path.glob(f"m3_*_{part}.cif"))))[0][0]
        for part in ("site", "template")
    )
    squares = [
        atom.pos.dist(matched[atom.name][0].pos) ** 2
        for residue, matched in zip(template, site, strict=True)
        for atom in residue
    ]
    assert np.sqrt(np.mean(squares)) == pytest.approx(rmsd, abs=0.002)
    for script in ("view.pml", "view.cxc"):
        assert all(path.name in (tmp_path / script).read_text() for path in tmp_path.glob("*.cif"))


def test_the_size_of_tasks_changes_nothing(demo, monkeypatch):
    names = [*sorted(builders.STRUCTURES.glob("1a*")), "5mdh_A", "1ldm_A", "1cs4", "2hhb"]
    scanned, found = demo.scan(*names, top=3), demo.search(f"1a0j_A: {TRIAD}")
    monkeypatch.setattr(matches, "TASK_WORK", 3_000_000)
    assert len(scanned) > 10 and len(found) > 10
    assert_frame_equal(demo.scan(*names, top=3), scanned)
    assert_frame_equal(demo.search(f"1a0j_A: {TRIAD}"), found)


@pytest.mark.parametrize(
    "options", [{"library": "mcsa"}, {"library": "enzymm"}, {"library": "mcsa", "tolerance": 1.5}]
)
def test_scan_and_the_stored_view_agree_on_any_stored_library(warehouse, tmp_path, options):
    pytest.importorskip("enzymm")
    paths = sorted(builders.STRUCTURES.glob("1[e-g]*"))
    warehouse.ingest_structures(paths)
    warehouse.ingest_templates(**options)
    warehouse.build("candidates")
    columns = ["structure_id", "template_id", "residues", "probability"]
    stored = warehouse.sql("from confident_sites order by structure_id, rank")[columns]
    assert_frame_equal(warehouse.scan(paths)[columns], stored)
    without_store = Warehouse(tmp_path / "none", jobs=1).scan(paths)[columns]
    assert len(stored) > 1 and without_store.equals(stored) == (options == {"library": "mcsa"})


def test_equal_rmsds_are_ranked_by_the_best_mds(demo, monkeypatch):
    scored = commands._with_evalues
    monkeypatch.setattr(commands, "_with_evalues", lambda *a: scored(*a).with_columns(rmsd=1.0))
    mds = demo.search("trypsin_triad", rank_by="rmsd")["mds"]
    assert mds.n_unique() > 10 and mds.is_sorted(descending=True)


def test_paths_come_one_by_one_or_as_any_kind_of_list(demo, warehouse):
    ids = demo.sql("select structure_id from structures where structure_id ~ '1a.*_A'").to_series()
    expected = demo.scan(*ids)
    for listed in (list(ids), tuple(ids), ids, ids.to_numpy(), iter(ids)):
        assert_frame_equal(demo.scan(listed), expected)
    assert warehouse.ingest_structures(builders.STRUCTURES.glob("1a*_A*")).added == len(ids)
    assert warehouse.remove("structures", ids) == len(ids)
    with pytest.raises(WarehouseError, match="expected a path or a name"):
        demo.scan([57])
