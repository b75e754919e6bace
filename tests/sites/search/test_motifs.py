"""Alternatives, ligands, missing residues, E-values, and what is said of each entry."""

import itertools

import builders
import gemmi
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from written import Written

from warehouse import WarehouseError
from warehouse.sites.search import compiling

TRIAD = "HIS 57 A, ASP 102 A, SER 195 A"
ZINC = "4at1: ZN 109 B, CYS 109 B, CYS 114 B"


def renamed(number, name, atoms):
    """Trypsin with one residue respelled, and its atoms where they were."""
    structure = builders.read()
    residue = structure[0][0][str(number)][0]
    residue.name = name
    for atom in residue:
        atom.name = atoms.get(atom.name, atom.name)
        atom.element = gemmi.Element(atom.name[0])
    return structure


@pytest.fixture
def variants(warehouse, tmp_path):
    structures = {
        "wild": builders.read(),
        "cys": renamed(195, "CYS", {"OG": "SG"}),
        "thr": renamed(195, "THR", {"OG": "OG1"}),
        "thr_methyl": renamed(195, "THR", {"OG": "CG2"}),
        "glu": renamed(102, "GLU", {"CB": "CG", "CG": "CD", "OD1": "OE2", "OD2": "OE1"}),
        "ala": builders.mutated(builders.read(), 195),
    }
    for name, structure in structures.items():
        builders.write(structure, tmp_path / "in" / f"{name}.pdb")
    warehouse.ingest_structures(tmp_path / "in")
    return warehouse


@pytest.mark.parametrize(
    ("residues", "exact"),
    [
        ("57, 102, SER/CYS 195 A", {"wild", "cys"}),
        ("57, 102, cys / ser A195", {"wild", "cys"}),
        ("57, Asp/Glu102, 195", {"wild", "glu"}),
        ("57, ASP/GLU 102 A, SER/CYS/THR 195 A", {"wild", "cys", "thr", "glu"}),
        ("57, 102, SER/ALA 195", {"wild", "ala"}),
        ("57, 102, SER/CYS 195 A main_chain", {"wild", "cys"}),
    ],
)
def test_alternatives_match_by_their_equivalent_atoms(variants, tmp_path, residues, exact):
    rows = variants.search("wild", residues=residues)
    assert set(rows.filter(pl.col("rmsd") < 0.01)["structure_id"]) == exact
    (tmp_path / "t.jess").write_text(variants.template("wild", residues=residues))
    shared = ["structure_id", "residues", "rmsd", "evalue", "probability"]
    again = variants.search(tmp_path / "t.jess")
    assert_frame_equal(again[shared].sort(shared[:2]), rows[shared].sort(shared[:2]))


def test_only_the_end_that_faces_the_motif_stands_for_a_single_atom(warehouse):
    lines = warehouse.template(builders.TRYPSIN, residues="HIS/CYS 57, 195").splitlines()
    assert [line[13:16] for line in lines if line.startswith("ATOM")] == ["NE2", "CB ", "OG "]


def test_stored_alternatives_are_cut_again_from_a_revised_structure(warehouse, tmp_path):
    path, structure = tmp_path / "s.pdb", builders.read()
    warehouse.ingest_structures(builders.write(structure, path))
    rows = "t,F,s,A,57,HIS,\nt,F,s,A,195,Ser/Cys,\n"
    (tmp_path / "t.csv").write_text(builders.TEMPLATE_HEADER + rows)
    warehouse.ingest_templates(tmp_path / "t.csv")
    builders.move_at_random(structure := renamed(195, "CYS", {"OG": "SG"}), 1)
    warehouse.ingest_structures(builders.write(structure, path))
    warehouse.build("candidates")
    query = "select distinct residue_name, other_residues from template_atoms where match_mode = 9"
    assert warehouse.sql(query).rows() == [("CYS", "SER")]


@pytest.mark.parametrize(
    ("residues", "message"),
    [
        ("57, CYS/THR 195", "is SER, not CYS/THR"),
        ("57, SER/CYZ 195", "all amino acids, in three letters, or all ligands"),
    ],
)
def test_bad_alternatives(warehouse, residues, message):
    with pytest.raises(WarehouseError, match=message):
        warehouse.template(builders.TRYPSIN, residues=residues)


def test_metals_and_their_alternatives(warehouse, tmp_path):
    structure = builders.read(builders.STRUCTURES / "4at1.pdb.gz")
    warehouse.ingest_structures(builders.write(structure, tmp_path / "4at1.pdb"))
    for site in structure[0].all():
        if site.residue.name == "ZN":
            site.residue.name = site.atom.name = "CA"  # as the alpha carbon is named
            site.atom.element = gemmi.Element("Ca")
    warehouse.ingest_structures(builders.write(structure, tmp_path / "calcium.pdb"))
    for motif, expected in (
        (ZINC, {"pdb_00004at1"}),
        (ZINC.replace("4at1: ZN", "calcium: CA"), {"calcium"}),
        (ZINC.replace("ZN", "ZN/CA"), {"pdb_00004at1", "calcium"}),
    ):
        assert set(warehouse.search(motif)["structure_id"]) == expected


def test_missing_residues_give_the_matches_of_each_part_that_no_fuller_one_holds(demo):
    residues, expected = [*TRIAD.split(", "), "CYS 42 A"], {}
    for size in (4, 3, 2):
        for kept in itertools.combinations(residues, size):
            rows = demo.search(f"1a0j_A: {', '.join(kept)}", tolerance=1)
            for name, found in rows.select("structure_id", "residues").rows():
                own, fuller = frozenset(found.split(", ")), expected.setdefault(name, {})
                if not any(own < other for other in fuller):
                    fuller[own] = ", ".join(r for r in residues if r not in kept) or None
    rows = demo.search(f"1a0j_A: {', '.join(residues)}", tolerance=1, missing=2)
    found = rows.select("structure_id", pl.col("residues").str.split(", "), "missing").rows()
    assert {(name, frozenset(own), missing) for name, own, missing in found} == {
        (name, own, missing) for name in expected for own, missing in expected[name].items()
    }
    assert rows["missing"].n_unique() > 4 and set(rows["template_id"]) == {"query"}
    assert len(rows) == sum(map(len, expected.values()))


def test_a_partial_match_can_be_seen(variants, tmp_path):
    files = {"superposed": tmp_path / "out", "report": tmp_path / "page.html"}
    rows = variants.search(f"wild: {TRIAD}", missing=1, top=6, **files)
    assert rows.filter(structure_id="ala").select("residues", "missing").row(0) == (
        "HIS 57 A, ASP 102 A",
        "SER 195 A",
    )
    template = gemmi.read_structure(str(next((tmp_path / "out").glob("*ala_template.cif"))))
    assert [residue.name for residue in template[0][0]] == ["HIS", "ASP"]
    assert any("Lacks" in row for row in Written(files["report"]).tables["Matches"].listed)


@pytest.mark.parametrize(
    ("residues", "missing", "message"),
    [(TRIAD, 2, "0 to 1 may be missing"), ("A42-56", 4, "the limit is 500")],
)
def test_too_many_missing(demo, residues, missing, message):
    with pytest.raises(WarehouseError, match=message):
        demo.search("1a0j_A", residues=residues, missing=missing)


@pytest.mark.parametrize(
    "options", [{}, {"missing": 1}, {"rank_by": "rmsd", "missing": 1}, {"min_probability": 0.9}]
)
def test_the_top_are_the_first_of_all(demo, options):
    rows = demo.search("trypsin_triad", tolerance=2, **options)
    for top in (1, 7):
        assert_frame_equal(
            demo.search("trypsin_triad", tolerance=2, top=top, **options), rows[:top]
        )


def test_evalues_follow_the_geometry_and_the_size_of_the_store(warehouse, tmp_path):
    warehouse.ingest_structures(builders.STRUCTURES / "2fmj_A.pdb.gz")
    motif = f"{builders.TRYPSIN}: {TRIAD}"
    alone = warehouse.search(motif, tolerance=6)
    assert alone["evalue"].is_sorted() and alone["rmsd"].is_sorted() and len(alone) > 1
    assert alone["evalue"][0] < 1e-6 and alone["evalue"][-1] > 0.01
    reversed_chain = builders.in_reverse(builders.read(builders.STRUCTURES / "2fmj_A.pdb.gz"))
    warehouse.ingest_structures(builders.write(reversed_chain, tmp_path / "reversed.pdb"))
    both = warehouse.search(motif, top=2)
    assert both["evalue"].to_list() == pytest.approx([2 * alone["evalue"][0]] * 2)
    assert np.ptp(both["probability"].to_numpy()) > 0.5


def test_rows_say_what_is_known_of_the_matched_chain(warehouse, tmp_path):
    structure = builders.read()
    structure.info["_struct.title"] = "A trypsin"
    other = builders.read(builders.STRUCTURES / "5mdh_A.pdb.gz")[0][0]
    builders.move(other, np.eye(3), np.full(3, 200))
    other.name = "B"
    structure[0].add_chain(other, pos=0)
    warehouse.ingest_structures(builders.write(structure, tmp_path / "9try.cif"))
    warehouse.build()
    sequence = warehouse.sql("select sequence from chains where chain = 'A'").item()
    files = {
        "p.tsv": "Entry\tOrganism\tEC number\tSequence\n"
        f"P35033\tSalmo salar\t3.4.21.4\t{sequence}\n",
        "ec.csv": "PDB,CHAIN,ACCESSION,EC_NUMBER\n9try,B,P11708,1.1.1.37\n",
        "cath.csv": "PDB,CHAIN,SP_PRIMARY,CATH_ID\n9try,A,P35033,9tryA01\n9try,B,P11708,9tryB01\n",
        "list.txt": "9tryA01 2 40 10 10 1 1 1 1 1 99 2.0\n9tryB01 3 40 50 720 1 1 1 1 1 99 2.0\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    warehouse.ingest_sifts(tmp_path / name for name in list(files)[1:])
    facts = ["title", "organism", "ec", "accession", "fold"]
    before_build = warehouse.search(f"9try: {TRIAD}")[facts].row(0)
    assert before_build == ("A trypsin", None, None, None, "2.40.10")
    warehouse.ingest_proteins(tmp_path / "p.tsv")
    warehouse.build("uniprot_mapping", "motif_index")
    known = ("A trypsin", "Salmo salar", "3.4.21.4", "P35033", "2.40.10")
    assert warehouse.search(f"9try: {TRIAD}")[facts].row(0) == known


@pytest.mark.parametrize("command", [("scan", "1a0j_A"), ("search", "trypsin_triad")])
def test_the_first_compilation_is_announced(demo, run, monkeypatch, command):
    usual = run(*command, store=demo.store.root)
    assert "Compiling" not in run(*command, store=demo.store.root).stderr
    monkeypatch.setattr(compiling, "is_compiled", lambda _: False)
    first = run(*command, store=demo.store.root)
    assert "Compiling" in first.stderr and first.stdout == usual.stdout


def test_a_site_in_another_order_and_fold_is_convergent(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path, tolerance=6)
    names = {"1aaa": builders.read(), "2bbb": builders.in_reverse(builders.read())}
    names["3ccc"] = builders.mutated(builders.read(), 195)  # has only loose matches
    warehouse.ingest_structures(builders.write(s, tmp_path / f"{n}.pdb") for n, s in names.items())
    chains = "".join(f"{name},A,P00001,{name}A01\n" for name in names)
    (tmp_path / "cath.csv").write_text(f"PDB,CHAIN,SP_PRIMARY,CATH_ID\n{chains}")
    domains = (f"{name}A01 {name[0]} 40 10 10 1 1 1 1 1 99 2.0\n" for name in names)
    (tmp_path / "list.txt").write_text("".join(domains))
    warehouse.ingest_sifts(tmp_path / "cath.csv", tmp_path / "list.txt")
    warehouse.build("template_rarity")
    query = (
        "select folds, other_folds, other_evidence, other_probability < 0.5 from convergent_sites"
    )
    assert warehouse.sql(query).rows() == [(["1.40.10"], ["2.40.10"], "geometry", True)]
