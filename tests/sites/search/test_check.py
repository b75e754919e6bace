import builders
import gemmi
import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist

from warehouse import BatchError, WarehouseError

TRIAD = "HIS 57 A, ASP 102 A, SER 195 A"
TEMPLATE = f"{builders.TRYPSIN}: {TRIAD}"


def atom(structure, number, name):
    return structure[0][0][str(number)][0][name][0]


def with_contact(length):
    """Trypsin with its serine drawn away from the histidine."""
    structure = builders.read()
    away = np.array((atom(structure, 195, "OG").pos - atom(structure, 57, "NE2").pos).tolist())
    shift = away * (length / np.linalg.norm(away) - 1)
    builders.move(structure[0][0]["195"][0], np.eye(3), shift)
    return structure


@pytest.fixture
def designs(tmp_path):
    predicted = builders.read()
    for index, residue in enumerate(predicted[0][0]):
        for each in residue:
            each.b_iso = 55 if residue.seqid.num == 102 else 91 + index / 50
    structures = {
        "reversed": builders.in_reverse(builders.read()),
        "broken": with_contact(4.2),
        "no_serine": builders.mutated(builders.read(), 195),
        "predicted": predicted,
        "empty": builders.read(keep={20, 21, 22}),
    }
    for name, structure in structures.items():
        builders.write(structure, tmp_path / "designs" / f"{name}.pdb")
    return tmp_path / "designs"


def test_one_row_for_every_design(warehouse, designs):
    rows = warehouse.check(TEMPLATE, designs).rows_by_key("structure_id", named=True, unique=True)
    trypsin = builders.read()
    contact = atom(trypsin, 195, "OG").pos.dist(atom(trypsin, 57, "NE2").pos)
    assert {name: (row["passes"], row["reason"]) for name, row in rows.items()} == {
        "reversed": (True, None),
        "predicted": (True, None),
        "broken": (False, f"Ser OG to His NE2 is 4.2 Å, not {contact:.1f}"),
        "no_serine": (False, "no Ser within reach"),
        "empty": (False, "no trace of the motif: no 2 residues fit it"),
    }
    assert (rows["broken"]["residues"], rows["no_serine"]["residues"]) == (TRIAD, TRIAD[:-11])
    assert rows["broken"]["worst_distance"] == pytest.approx(4.2 - contact, abs=0.01)
    assert rows["reversed"]["rmsd"] < 0.002
    assert (rows["predicted"]["min_plddt"], rows["broken"]["min_plddt"]) == (55, None)
    assert not warehouse.store.root.exists()


def test_the_limits_can_be_set(warehouse, designs):
    def verdict(**limits):
        return warehouse.check(TEMPLATE, designs / "broken.pdb", **limits).row(0, named=True)

    assert verdict(tolerance=2)["passes"]
    row = verdict(tolerance=2, max_rmsd=0.1)
    assert row["reason"] == f"the RMSD is {row['rmsd']:.2f} Å, over 0.1"


def test_a_stored_templates_own_wide_limits_do_not_count(demo, designs):
    rows = demo.check("trypsin_triad", designs / "broken.pdb", "1a0j_A")
    assert rows.select("structure_id", "passes").rows() == [("1a0j_A", True), ("broken", False)]


def test_verdicts_agree_with_the_distances(warehouse):
    def points(structure, swap):
        names = {57: "CB CG ND1 CD2 CE1 NE2", 102: f"CB CG {swap}", 195: "CB OG"}
        return [atom(structure, n, name).pos.tolist() for n in names for name in names[n].split()]

    wanted = pdist(points(builders.read(), "OD1 OD2"))
    rows = warehouse.check(TEMPLATE, builders.STRUCTURES.glob("1[a-e]*_A.pdb.gz"))
    rows = rows.filter(residues=TRIAD)
    for name, passes, worst in rows.select("structure_id", "passes", "worst_distance").rows():
        structure = builders.read(builders.STRUCTURES / f"{name}.pdb.gz")
        errors = [abs(pdist(points(structure, s)) - wanted).max() for s in ("OD1 OD2", "OD2 OD1")]
        assert min(abs(np.array(errors) - worst)) < 1e-6
        assert min(errors) <= 1 if passes else max(errors) > 0.6
    assert set(rows["passes"]) == {True, False}


@pytest.mark.parametrize("name", ["theozyme.pdb", "theozyme.cif"])
def test_a_theozyme_is_a_structure_of_the_motif_alone(warehouse, designs, tmp_path, name):
    theozyme = builders.write(builders.triad(), tmp_path / name)
    assert warehouse.check(theozyme, designs).equals(warehouse.check(TEMPLATE, designs))
    with pytest.raises(WarehouseError, match="choose the motif's with --residues"):
        warehouse.check(builders.TRYPSIN, designs)


def test_a_theozymes_waters_are_left_out_and_its_residues_named(run, designs, tmp_path):
    structure, water = builders.triad(), gemmi.Residue()
    water.name, water.seqid = "WAT", gemmi.SeqId(900, " ")
    water.add_atom(atom(structure, 195, "O"))
    structure[0][0].add_residue(water)
    result = run("check", builders.write(structure, tmp_path / "t.pdb"), designs / "reversed.pdb")
    assert f"The motif is {TRIAD}." in result.stderr and "1 of 1 pass" in result.stderr


def test_atoms_around_a_metal_are_no_contact(warehouse, tmp_path):
    def site(name, apart, reach=2.1):
        height = np.sqrt(reach**2 - (apart / 2) ** 2)
        atoms = [
            ("ZN", "ZN", 0, 0),
            ("HIS", "NE2", apart / 2, height),
            ("CYS", "SG", -apart / 2, height),
        ]
        lines = [
            f"HETATM{n:5} {atom:>3}  {residue:>3} A{n:4}    {x:8.3f}{y:8.3f}{0:8.3f}  1.00  0.00"
            f"{atom[:2] if n == 1 else atom[0]:>12}\n"
            for n, (residue, atom, x, y) in enumerate(atoms, start=1)
        ]
        (path := tmp_path / f"{name}.pdb").write_text("".join(lines))
        return path

    rows = warehouse.check(site("motif", 3.0), site("wider", 3.8), site("loose", 3.0, reach=2.9))
    assert rows["passes"].to_list() == [False, True]
    assert rows["reason"][0].startswith(("His NE2 to ZN is 2.9", "Cys SG to ZN is 2.9"))


def test_two_spellings_of_an_id_are_one_input(demo):
    assert len(demo.check("trypsin_triad", "4zhl", "4ZHL", "pdb_00004zhl")) == 1


def test_residues_of_one_kind_are_told_apart(warehouse, tmp_path):
    structure = builders.mutated(builders.read(), 214)
    path = builders.write(structure, tmp_path / "s.pdb")
    reason = warehouse.check(f"{TEMPLATE}, SER 214 A", path)["reason"].item()
    assert reason == "no Ser within reach for SER 214 A"


def test_an_unreadable_design_has_a_row_too(warehouse, designs, run, tmp_path):
    (designs / "cut.pdb").touch()
    with pytest.raises(BatchError, match=r"cut\.pdb: the file is empty") as caught:
        warehouse.check(TEMPLATE, designs, "nowhere")
    assert len(caught.value.rows) == 7
    assert run("check", TEMPLATE, designs / "broken.pdb").exit_code == 0
    result = run("check", TEMPLATE, designs, "-o", tmp_path / "out.csv", "-j", 1)
    assert result.exit_code == 1 and "2 of 6 pass" in result.stderr
    row = pl.read_csv(tmp_path / "out.csv").filter(structure_id="cut").row(0, named=True)
    assert (row["passes"], row["reason"]) == (False, "not checked: the file is empty")
