"""What the pages of `scan`, `search`, `check` and `predict` hold."""

import re

import builders
import gemmi
import numpy as np
import polars as pl
import pytest

from warehouse import BatchError
from warehouse.report import parts, wording
from warehouse.sites.pages import plots

TRIAD = "1a0j_A: HIS 57 A, ASP 102 A, SER 195 A"


def positions(atoms):
    return np.array([position for _, position, _ in atoms])


def labels(scene, part):
    return [text for text, _, own in scene["labels"] if own == part]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "page.html"


def test_a_scan_leads_with_the_enzyme_and_gives_its_evidence(demo, pages, read):
    page, (row,) = read(pages("enzyme")), demo.scan("4zhl").to_dicts()
    assert page.title == "U-plasminogen activator, with an intact site"
    assert "EC 3.4.21.73, over 99% sure." in page.text
    assert demo.sql("select title from structures where pdb_id = '4zhl'").item() in page.text
    (card,) = page.tables["Enzymes"].cards
    assert ", ".join(map(" ".join, card["Residues"])) == row["roles"]
    assert card["Closest relative"].startswith(f"{row['homologue']}, ")
    assert card["Shape"].endswith(f"RMSD {row['rmsd']:.2f} Å")
    assert page.tables["Enzymes"].scenes[0]["weights"] is None


def test_a_site_without_a_template_is_drawn_with_its_altered_residue(pages, read):
    page = read(pages("mutant"))
    assert page.title == "Serine endopeptidase, with an altered site"
    assert "Nucleophile SER 195 A is ALA. An altered site may be inactive." in page.text
    scene = page.tables["Enzymes"].scenes[0]
    assert labels(scene, "altered") == ["ALA 195 A, not SER"]
    assert labels(scene, "site") == ["HIS 57 A", "ASP 102 A"]
    assert (len(scene["altered"]), scene["template"]) == (5, [])


def test_a_pseudoenzyme_gets_no_name(demo, read, path):
    demo.scan("1fy1_A", report=path)
    assert read(path).title == "An altered site, of no enzyme that can be named"


def test_a_batch_opens_with_a_summary_and_lists_every_input(pages, read):
    page = read(pages("batch"))
    assert page.title == "Enzymes named in 4 of 5 inputs"
    assert "1 has an altered site, and may be inactive: 1mza_A." in page.text
    assert "Nothing was found in 1: pdb_00001a8o." in page.text
    assert "Enzyme classes Hydrolase (EC 3) 3 Oxidoreductase (EC 1) 1" in page.text
    table = page.tables["Enzymes"]
    assert [table.listed[end]["Input"] for end in (0, -1)] == ["1mza_A", "pdb_00001a8o"]
    assert table.listed[-1]["Enzyme"] == "Nothing found" and "CAPSID" in table.listed[-1]["Title"]
    for row, card in enumerate(table.cards[:-1]):
        drawn = labels(table.scenes[row], "ligands")
        assert sorted(drawn) == sorted(filter(None, card.get("Bound there", "").split(", ")))
    assert any(card.get("Bound there", "").startswith("ZN") for card in table.cards)


def test_a_template_of_the_scanned_entry_is_no_evidence(demo, read, path):
    demo.scan("1ldm_A", report=path)
    assert "this very entry" in read(path).tables["Enzymes"].cards[0]["Shape"]


def test_a_high_threshold_is_not_told_as_no_enzyme(demo, read, path):
    demo.scan("4zhl", min_probability=1, report=path)
    assert read(path).title == "Nothing has a probability of 1 or more"
    assert "Leave out --min-probability" in read(path).text


def test_a_scan_without_hits_names_its_library_and_limits_and_what_to_try(pages, read):
    page = read(pages("nothing"))
    assert page.title == "No enzyme found" and not page.tables
    for words in ("5 templates of the store's own", "within 6 Å", "probability of 0.5", "--top 5"):
        assert words in page.text
    assert "--library mcsa" in page.text and re.search(r"\d+ curated proteins", page.text)


def test_weak_matches_are_shown_but_are_no_answer(demo, read, path):
    query = (
        "select structure_id from predicted_sites anti join enzyme_predictions using (structure_id)"
    )
    rows = demo.scan(demo.sql(query)["structure_id"].min(), top=2, report=path)
    page = read(path)
    assert page.title == "No enzyme found" and len(rows)
    said = [(row["Enzyme"], row["Confident"]) for row in page.tables["Enzymes"].listed]
    assert said == [("Doubtful match", "no")] * len(rows)


def test_a_sequence_has_its_description_and_no_view(demo, read, path, tmp_path):
    sequence = demo.sql("select sequence from proteins where accession = 'P35033'").item()
    (fasta := tmp_path / "one.fasta").write_text(f">mine From a salmon\n{sequence}\n")
    demo.scan(fasta, report=path)
    page = read(path)
    assert page.title.startswith("Trypsin") and "Scan of mine: From a salmon" in page.text
    assert not page.tables["Enzymes"].scenes and "3Dmol" not in page.html


def test_scan_reports_the_good_files_and_names_the_bad(odd_store, tmp_path, read, path):
    (bad := tmp_path / "<b>`bad`.pdb").write_text("nothing")
    moved = builders.triad()
    builders.move_at_random(moved, seed=1)
    with pytest.raises(BatchError):
        odd_store.scan(bad, builders.write(moved, tmp_path / "moved.cif"), top=1, report=path)
    (scene,) = read(path).tables["Enzymes"].scenes.values()
    gaps = positions(scene["template"])[:, None] - positions(scene["site"])
    assert np.linalg.norm(gaps, axis=2).min(axis=1).max() < 0.02
    assert scene["backbone"] == [] and "&lt;b&gt;`bad`.pdb" in read(path).html
    with pytest.raises(BatchError):
        odd_store.scan(bad, report=path)
    assert read(path).title == "Nothing could be scanned" and "`bad`.pdb" in read(path).text


def test_a_scene_has_only_the_matched_conformer(odd_store, tmp_path, read, path):
    structure = builders.triad()
    atom_count, serine = structure[0].count_atom_sites(), structure[0][0][2]
    oxygen = serine["OG"][0]
    oxygen.altloc, other = "B", oxygen.clone()
    other.altloc, other.pos = "A", other.pos + gemmi.Position(1.5, 0, 0)
    serine.add_atom(other, 0)
    odd_store.scan(builders.write(structure, tmp_path / "two.cif"), top=1, report=path)
    (scene,) = read(path).tables["Enzymes"].scenes.values()
    assert len(scene["site"]) == atom_count
    assert np.linalg.norm(positions(scene["site"]) - other.pos.tolist(), axis=1).min() > 0.5


def test_a_search_names_its_motif_and_marks_its_match_to_itself(demo, pages, read):
    page, rows = read(pages("search")), demo.search(TRIAD)
    stored, found = demo.sql("select count(*) from structures").item(), rows["structure_id"]
    assert page.title == f"{len(rows)} matches, in {found.n_unique()} of {stored} structures"
    assert "Search for HIS 57 A, ASP 102 A and SER 195 A in 1a0j_A" in page.text
    assert (
        f"{(rows['evalue'] <= 0.01).sum() - 1} other matches are too close for chance" in page.text
    )
    table = page.tables["Matches"]
    assert [row["Structure"] for row in table.listed] == found.to_list()
    assert [row.get("Note") for row in table.listed].count("the motif itself") == 1
    first = table.listed[0]
    assert (first["Note"], first["RMSD (Å)"], first.get("E-value")) == (
        "the motif itself",
        "0.00",
        None,
    )
    assert "query" not in page.text + str(table) and f"not known ({len(rows) - 1})" in page.text


def test_search_reports_its_hits_in_its_own_order(demo, run, read, path, monkeypatch):
    monkeypatch.setattr(parts, "MAX_ROWS", 3)
    options = ["--rank-by", "wmd", "--top", 5, "--format", "csv", "-j", 1, "--report", path]
    result = run("search", "trypsin_triad", *options, store=demo.store.root)
    rows, page = pl.read_csv(result.stdout.encode()), read(path)
    assert [row["Structure"] for row in page.tables["Matches"].listed] == list(
        rows["structure_id"][:3]
    )
    assert "only the first 3 of 5 rows" in page.text and "-o rows.csv" in page.text
    assert "By RMSD and fold: the top 5 of" in page.text
    assert "the template trypsin_triad (family M0173)" in page.text


def test_one_match_and_none(demo, odd_store, read, path):
    demo.search(TRIAD, max_rmsd=0.01, report=path)
    assert read(path).title.startswith("1 match, in 1 of ")
    assert "That is the motif itself." in read(path).text
    odd_store.search(
        builders.STRUCTURES / "1ldm_A.pdb.gz", residues="A106, A166, A169, A193", report=path
    )
    assert read(path).title == "No match in 2 structures"
    assert "--tolerance 3 --max-rmsd 3, or with --missing 1" in read(path).text


def test_a_residue_of_any_kind_is_put_in_words(demo, read, path, tmp_path):
    text = demo.template(f"{TRIAD}, GLY 193 A main_chain").replace("GLY", "ANY")
    (motif := tmp_path / "motif.pdb").write_text(text)
    demo.search(motif, missing=1, report=path)
    page = read(path)
    assert "and any residue at 193 A in 1a0j_A" in page.text
    fit = page.tables["Matches"].scenes[0]["fit"]
    assert ["CA of GLY 193 A", "CA of any residue at 193 A", "0.00"] in fit
    assert "ANY" not in page.text + str(page.tables)


def test_the_histogram_colours_the_folds_of_the_close_matches():
    folds = ["rare"] * 2 + ["common"] * 9 + [None] * 3
    rows = pl.DataFrame(
        {"fold": folds, "rmsd": np.linspace(0.1, 2, 14), "evalue": np.arange(14) * 0.6}
    )
    legend = re.findall(r">([a-z ]+ \(\d+\))<", plots.rmsd_by_fold(rows))
    assert legend == ["rare (2)", "other folds (9)", "fold not known (3)"]


def test_a_check_shows_each_verdict_and_the_near_misses(demo, run, read, path, tmp_path):
    (bad := tmp_path / "bad.pdb").write_text("nothing")
    inputs = ["4zhl", "1mza_A", builders.STRUCTURES / "1a8o.pdb.gz", bad]
    result = run(
        "check", TRIAD, *inputs, "--report", path, "--format", "csv", store=demo.store.root
    )
    rows, page = pl.read_csv(result.stdout.encode()), read(path)
    assert result.exit_code == 1 and page.title == "1 of 4 structures holds the motif"
    table = page.tables["Structures"]
    assert [row["Verdict"] for row in table.listed] == ["passes", "fails", "fails", "not checked"]
    said = {row["Structure"]: row.get("Reason") for row in table.listed}
    assert said == dict(rows.select("structure_id", "reason").rows())
    assert sum("Title" in row for row in table.listed) == 2  # one stored, and one in a file
    assert 0 in table.scenes and 3 not in table.scenes
    for row, scene in table.scenes.items():
        assert set(labels(scene, "site")) == set(table.listed[row]["Residues"].split(", "))
        gaps = np.array([float(gap) for *_, gap in scene["fit"]])
        rmsd = float(table.listed[row]["RMSD (Å)"])
        assert np.sqrt(np.mean(gaps**2)) == pytest.approx(rmsd, abs=0.011)


def test_a_check_of_one_says_what_is_wrong(demo, read, path):
    (reason,) = demo.check(TRIAD, "1mza_A", report=path)["reason"]
    assert read(path).title == "1mza_A does not hold the motif" and reason[1:] in read(path).text


def test_predict_leads_with_the_state_and_its_basis(demo, run, pages, read, path):
    assert run("predict", "P00722", "--report", path, store=demo.store.root).exit_code == 0
    page = read(path)
    assert page.title == "Homotetramer" and "Curators or your labels say so." in page.text
    assert "that is no test" in page.tables["States"].cards[0]["Predicted as"]
    rows, listed = (
        demo.predict("P00722", "4zhl", "1mza_A"),
        read(pages("predict")).tables["States"].listed,
    )
    assert [(row["State"], row["Basis"]) for row in listed] == rows.select("state", "basis").rows()
    assert listed[-1]["Input"].startswith("pdb_00004zhl ") and listed[-1]["Name"]


def test_predict_leads_with_the_state_of_a_structures_chains(demo, read, path):
    demo.predict("4zhl", report=path)
    states = demo.predict("4zhl")["state"].unique()
    assert all(state in read(path).title.lower() for state in states)


def test_predict_says_why_it_cannot_judge(demo, read, path, tmp_path):
    (fasta := tmp_path / "short.fasta").write_text(">short\nMKVLAAGIW\n")
    demo.predict(fasta, report=path)
    assert read(path).title == "Its state is uncertain" and "Fewer than 30" in read(path).text


def test_numbers_are_written_for_people():
    values = [1.7e-16, 9.6e-4, 0.0123, 3.14, 12345.6, 0.0]
    expected = ["2×10⁻¹⁶", "1×10⁻³", "0.012", "3.1", "12,346", "<1×10⁻⁹⁹"]
    assert list(map(wording.magnitude, values)) == expected
    assert list(map(wording.chance, [0.0, 0.956, 1.0])) == ["<0.001", "0.956", ">0.999"]
    assert (wording.identity(0.998), wording.plain(-1.7e-16)) == ("99%", "0.000")
    assert [wording.some("abcde"[:n], 2) for n in (1, 3, 5)] == [
        "a",
        "a, b and c",
        "a, b and 3 more",
    ]
