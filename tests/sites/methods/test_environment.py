import builders
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from warehouse.basics.chemistry import AMINO_ACIDS, MAIN_CHAIN
from warehouse.sites.matching.pipeline import read_batch
from warehouse.sites.ranker.environment import ENVIRONMENT, RADII, Environments


def test_against_all_distances_in_an_assembly(warehouse):
    warehouse.ingest_structures(path := builders.STRUCTURES / "1a7g.cif.gz")
    batch = read_batch(
        warehouse.store.snapshot(), ["pdb_00001a7g"], warehouse.store.settings().search
    )
    residues = [(c.name, r) for c in builders.read(path)[0] for r in c if r.name in AMINO_ACIDS]
    centres = np.array(
        [
            np.average(
                [atom.pos.tolist() for atom in residue],
                axis=0,
                weights=[1e-3 if atom.name in MAIN_CHAIN else 1 for atom in residue],
            )
            for _, residue in residues
        ]
    ).round(2)
    chains, everywhere = np.array([chain for chain, _ in residues]), [centres]
    for chain, motion in warehouse.sql("select chain, motion from symmetry_copies").rows():
        motion = np.reshape(motion, (3, 4))
        everywhere.append(centres[chains == chain] @ motion[:, :3].T + motion[:, 3])
    everywhere, first = np.concatenate(everywhere), centres[chains == chains[0]]
    rows = np.arange(len(first))
    found = dict(zip(ENVIRONMENT, Environments(batch).of(0 * rows, rows, rows).T, strict=True))
    distances = cdist(first, everywhere)
    assert len(everywhere) == 2 * len(centres)
    for radius in RADII:
        assert np.mean(found[f"within_{radius:.0f}"] == (distances < radius).sum(axis=1)) > 0.97
    near = distances < RADII[-1]
    offsets = near @ everywhere / near.sum(axis=1, keepdims=True) - first
    assert np.median(abs(found["lopsidedness"] - np.linalg.norm(offsets, axis=1))) < 1e-4
    squares = ((first - first.mean(axis=0)) ** 2).sum(axis=1)
    assert found["centrality"] == pytest.approx(np.sqrt(squares / (squares.mean() + 1)), abs=1e-3)
