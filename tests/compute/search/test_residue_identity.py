"""What counts as a residue: conformers, modifications, chains and symmetry copies."""

import builders
import gemmi
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from warehouse import BatchError
from warehouse.compute.search import engine

TRIAD = "HIS 57 A, ASP 102 A, SER 195 A"


@pytest.fixture
def matches(warehouse, tmp_path):
    """The residues that the trypsin triad matches in a structure, under some settings."""
    builders.store_triad_template(warehouse, tmp_path, tolerance=0.5, max_rmsd=0.5)

    def search(structure, settings=""):
        (warehouse.store.root / "warehouse.toml").write_text(f"[search]\n{settings}")
        warehouse.ingest_structures(builders.write(structure, tmp_path / "query.cif"))
        warehouse.build("candidates")
        query = "select residues from candidates where structure_id = 'query' order by all"
        return warehouse.sql(query)["residues"].to_list()

    return search


def test_rigid_motion_and_chain_names_change_nothing(warehouse, tmp_path):
    builders.store_triad_template(warehouse, tmp_path, tolerance=6, max_rmsd=4)
    for seed, chain in enumerate(["1", "a", "WXYZ"]):
        structure = builders.read()
        builders.move_at_random(structure, seed)
        structure[0][0].name = chain
        warehouse.ingest_structures(builders.write(structure, tmp_path / f"moved{seed}.cif"))
    warehouse.build("candidates")
    rows = warehouse.sql("from candidates order by residue_indexes").partition_by("structure_id")
    assert len(rows) == 4 and len(rows[0]) > 3
    for other in rows[1:]:
        assert other["residue_indexes"].to_list() == rows[0]["residue_indexes"].to_list()
        for column, tolerance in (("rmsd", 0.002), ("mds", 0.001), ("probability", 0.01)):
            assert other[column].to_numpy() == pytest.approx(
                rows[0][column].to_numpy(), abs=tolerance
            )


def test_equal_numbers_in_two_chains_and_insertion_codes(matches):
    structure = builders.triad()
    his, asp, ser = (residue.clone() for residue in structure[0][0])
    his.seqid, asp.seqid, ser.seqid = (
        gemmi.SeqId(-6, " "),
        gemmi.SeqId(-6, "A"),
        gemmi.SeqId(-6, " "),
    )
    del structure[0][0]
    for name, residues in (("AA", [his, asp]), ("BA", [ser])):
        structure[0].add_chain(name).append_residues(residues)
    for chain in structure[0]:
        for residue in chain:
            residue.subchain = chain.name
    assert matches(structure) == ["HIS -6 AA, ASP -6A AA, SER -6 BA"]


@pytest.mark.parametrize(("right_ones", "expected"), [("BB", [TRIAD]), ("AB", [])])
def test_conformers_of_a_residue_are_never_mixed(matches, right_ones, expected):
    structure = builders.triad()
    serine = structure[0][0][2]
    for name, right in zip(("CB", "OG"), right_ones, strict=True):
        wrong = serine[name][0].clone()
        serine[name][0].altloc, wrong.altloc = right, "A" if right == "B" else "B"
        wrong.pos += gemmi.Position(4, 4, 4)
        serine.add_atom(wrong, 0)
    assert matches(structure) == expected


def test_a_modified_residue_matches_as_its_parent(matches):
    structure = builders.triad()
    structure[0][0][2].name, structure[0][0][2].het_flag = "SEP", "H"
    assert matches(structure) == ["HIS 57 A, ASP 102 A, SEP 195 A"]
    assert matches(structure, "modified_residues = false") == []


def with_assembly(structure, motions):
    generator = gemmi.Assembly.Gen()
    structure.setup_entities()
    generator.subchains = sorted({residue.subchain for residue in structure[0][0]})
    for number, (matrix, shift) in enumerate(motions, start=1):
        operator = gemmi.Assembly.Operator()
        operator.name = str(number)
        operator.transform.mat.fromlist(matrix.tolist())
        operator.transform.vec.fromlist(list(shift))
        generator.operators.append(operator)
    assembly = gemmi.Assembly("1")
    assembly.generators.append(generator)
    structure.assemblies.append(assembly)
    return structure


@pytest.mark.parametrize("group", ["C2", "C3", "I"])
def test_a_site_across_symmetry_copies_is_found_once(matches, group):
    matrices = sorted(Rotation.create_group(group).as_matrix(), key=lambda m: -np.trace(m))
    structure = builders.triad()
    builders.move(structure[0], np.eye(3), np.array([40.0, 25.0, 10.0]))
    builders.move(structure[0][0][2], matrices[1].T, np.zeros(3))  # the serine's copy is in place
    with_assembly(structure, [(matrix, np.zeros(3)) for matrix in matrices])
    (found,) = matches(structure)
    assert found.startswith("HIS 57 A, ASP 102 A, SER 195 A-")
    assert matches(structure, "assemblies = false") == []


def test_images_of_one_site_are_one_candidate(warehouse, tmp_path):
    """Either aspartate of a pair can be the pivot, which finds the site in two copies."""
    (tmp_path / "pair.csv").write_text(
        builders.TEMPLATE_HEADER + "t,F,1a0j_A,A,189,,\nt,F,1a0j_A,A,194,,\n"
    )
    matrices = sorted(Rotation.create_group("C3").as_matrix(), key=lambda m: -np.trace(m))
    structure = builders.read(keep={189, 194})
    builders.move(structure[0], np.eye(3), np.array([40.0, 25.0, 10.0]))
    builders.move(structure[0][0][1], matrices[1].T, np.zeros(3))
    with_assembly(structure, [(matrix, np.zeros(3)) for matrix in matrices])
    warehouse.ingest_structures(builders.TRYPSIN, builders.write(structure, tmp_path / "query.cif"))
    warehouse.ingest_templates(tmp_path / "pair.csv", tolerance=6, max_rmsd=4)
    warehouse.build("candidates")
    rows = warehouse.sql(
        "select residues, rmsd from candidates where structure_id = 'query'"
    ).rows()
    assert [rmsd for _, rmsd in rows] == pytest.approx([0], abs=0.002)
    assert rows[0][0] in ("ASP 189 A, ASP 194 A-2", "ASP 189 A-3, ASP 194 A")


def test_a_copy_on_top_of_the_file_is_not_searched(matches):
    assert matches(
        with_assembly(builders.triad(), [(np.eye(3), [0, 0, 0]), (np.eye(3), [0.2, 0, 0])])
    ) == [TRIAD]


def test_far_flung_atoms(matches):
    structure = builders.triad()
    far = structure[0][0].clone()
    far.name = "B"
    builders.move(far, np.eye(3), np.array([9000.0, -900.0, 9000.0]))
    for residue in far:
        residue.subchain = "B"
    structure[0].add_chain(far)
    assert matches(structure) == [TRIAD, TRIAD.replace(" A,", " B,")[:-1] + "B"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_CANDIDATES", 2), ("MAX_STEPS", 3)])
def test_a_limit_names_the_template_and_the_structure(
    warehouse, tmp_path, monkeypatch, limit, value
):
    builders.store_triad_template(warehouse, tmp_path, tolerance=6, max_rmsd=4)
    with (
        monkeypatch.context() as patch,
        pytest.raises(BatchError, match=r"1a0j_A .* template triad"),
    ):
        patch.setattr(engine, limit, value)
        warehouse.build("candidates")
    assert warehouse.sql("from candidates").is_empty()
    assert "searched 1 of 1" in warehouse.build("candidates")["outcome"][0]


def test_very_many_kinds_of_atom(matches):
    structure = builders.triad()
    ligands = gemmi.Chain("L")
    for number in range(200):
        residue = gemmi.Residue()
        residue.name, residue.seqid = f"{number:03d}", gemmi.SeqId(number, " ")
        for place in range(100):
            atom = gemmi.Atom()
            atom.name, atom.element = f"C{place}", gemmi.Element("C")
            atom.pos = gemmi.Position(number, place, 90)
            residue.add_atom(atom)
        ligands.add_residue(residue)
    structure[0].add_chain(ligands, pos=0)
    assert matches(structure) == matches(builders.triad()) != []
