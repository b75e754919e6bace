"""The search against the definition, on small crowded structures."""

import itertools

import builders
import gemmi
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

SWAPS = {
    "ASP": [("OD1", "OD2")],
    "GLU": [("OE1", "OE2")],
    "ARG": [("NH1", "NH2")],
    "PHE": [("CD1", "CD2"), ("CE1", "CE2")],
    "TYR": [("CD1", "CD2"), ("CE1", "CE2")],
}
MAIN_CHAIN = ("N", "CA", "C", "O")


def crowded_structure(rng):
    """Real residues of a few kinds, thrown into a small box."""
    kinds = rng.choice(["ASP", "GLU", "ARG", "PHE", "TYR", "SER", "HIS"], 2, replace=False)
    pool = [residue for residue in builders.read()[0][0] if residue.name in kinds]
    structure, chain = gemmi.Structure(), gemmi.Chain("A")
    for number in range(1, 11):
        residue = pool[rng.integers(len(pool))].clone()
        residue.seqid = gemmi.SeqId(number, " ")
        builders.move(residue, np.eye(3), -np.array(residue[0].pos.tolist()))
        builders.move(residue, Rotation.random(rng=rng).as_matrix(), rng.uniform(0, 7, 3))
        chain.add_residue(residue)
    structure.add_model(gemmi.Model(1)).add_chain(chain)
    return structure


def atom_names(residue, role):
    is_wanted = {"catalytic": False, "main_chain": True}
    return [
        atom.name
        for atom in residue
        if atom.name != "OXT"
        and is_wanted.get(role, atom.name in MAIN_CHAIN) == (atom.name in MAIN_CHAIN)
    ]


def placements(wanted, role, residues):
    names = atom_names(wanted, role)
    swapped = {a: b for pair in SWAPS.get(wanted.name, []) for a, b in (pair, pair[::-1])}
    for residue in residues:
        if role == "main_chain" or residue.name == wanted.name:
            for spelling in {tuple(names), tuple(swapped.get(name, name) for name in names)}:
                yield residue.seqid.num, [residue[name][0].pos.tolist() for name in spelling]


def brute_force(residues, roles, tolerance, max_rmsd):
    chosen = list(zip(residues, roles, strict=False))
    template = np.array([r[n][0].pos.tolist() for r, role in chosen for n in atom_names(r, role)])
    best = {}
    for picks in itertools.product(*(placements(r, role, residues) for r, role in chosen)):
        numbers = frozenset(number for number, _ in picks)
        site = np.concatenate([points for _, points in picks])
        a, b = pdist(template), pdist(site)
        if len(numbers) < len(picks) or np.abs(a - b).max() > tolerance or b.min() < 0.5:
            continue
        centred = site - site.mean(axis=0)
        rotation, _ = Rotation.align_vectors(template - template.mean(axis=0), centred)
        deviations = np.linalg.norm(
            rotation.apply(centred) + template.mean(axis=0) - template, axis=1
        )
        rmsd, mean = np.sqrt(np.mean(deviations**2)), (a + b) / 2
        if rmsd <= max_rmsd and rmsd < best.get(numbers, [np.inf])[0]:
            best[numbers] = (
                rmsd,
                deviations,
                (0.2 - np.abs(a - b) / mean) * np.exp(-((mean / 20) ** 2)),
            )
    return best


@pytest.mark.parametrize("seed", range(10))
def test_finds_what_brute_force_does(warehouse, tmp_path, seed):
    rng = np.random.default_rng(seed)
    path = builders.write(crowded_structure(rng), tmp_path / "box.pdb")
    roles = rng.choice(["catalytic", "catalytic", "main_chain", "cofactor_binding"], 2 + seed % 2)
    rows = "".join(f"t,F,box,A,{number},,{role}\n" for number, role in enumerate(roles, start=1))
    (tmp_path / "t.csv").write_text(builders.TEMPLATE_HEADER + rows)
    tolerance, max_rmsd = rng.uniform(5, 8), rng.uniform(2.8, 3.8)
    warehouse.ingest_structures(path)
    warehouse.ingest_templates(tmp_path / "t.csv", tolerance=tolerance, max_rmsd=max_rmsd)
    warehouse.build("candidates")

    expected = brute_force(list(builders.read(path)[0][0]), roles, tolerance, max_rmsd)
    rows = warehouse.sql("from candidates").to_dicts()
    found = {frozenset(index + 1 for index in row["residue_indexes"]): row for row in rows}
    assert len(rows) == len(found) > 1
    assert found.keys() == expected.keys()
    for numbers, (rmsd, deviations, dali) in expected.items():
        row = found[numbers]
        assert (row["rmsd"], row["umd"]) == pytest.approx((rmsd, rmsd**2), abs=1e-6)
        assert row["deviations"] == pytest.approx(deviations, abs=1e-4)
        assert row["dali_scores"] == pytest.approx(dali, abs=1e-5)
        assert row["mds"] == pytest.approx(dali.mean(), abs=1e-5)
