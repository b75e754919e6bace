import builders
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from warehouse.ingest.formats.templates.template import LimitOptions
from warehouse.sites.methods.chance import DENSITY, Chance
from warehouse.sites.search.motif import Motif
from warehouse.sites.search.templates import find_template


@pytest.mark.parametrize("residues", ["57, 195", "57, 229"])
def test_the_volume_agrees_with_residues_thrown_at_random(warehouse, residues):
    store, rng, throws, side = warehouse.store, np.random.default_rng(0), 150_000, 16
    found = find_template(store.snapshot(), builders.TRYPSIN, residues, LimitOptions())
    searcher = Motif(found, store.settings().search).searcher
    wanted, is_second = searcher.templates.position, searcher.templates.residue == 1
    own = wanted[is_second] - (centre := wanted[is_second].mean(axis=0))
    sites = np.tile(wanted, (throws, 1, 1))
    turned = own @ Rotation.random(throws, rng=rng).as_matrix()
    sites[:, is_second] = turned + centre + rng.uniform(-side / 2, side / 2, (throws, 1, 3))
    a, b = sites - sites.mean(axis=1, keepdims=True), wanted - wanted.mean(axis=0)
    covariance = a.transpose(0, 2, 1) @ b
    singular = np.linalg.svd(covariance, compute_uv=False)
    singular[:, 2] *= np.sign(np.linalg.det(covariance))
    rmsds = np.sqrt(((a**2).sum(axis=(1, 2)) + (b**2).sum() - 2 * singular.sum(axis=1)) / len(b))

    (curve,) = Chance(searcher.templates, searcher.abundance).curves
    shares = 0.024 * (0.06 if "195" in residues else 0.056)
    for rmsd in (0.5, 0.7):
        thrown = (rmsds < rmsd).mean() * side**3 * DENSITY * shares
        expected = np.exp(np.interp(np.log(rmsd), curve.log_rmsd, curve.log_random))
        assert 0.5 < thrown / expected < 2
