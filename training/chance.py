"""Fit the factors that turn the chance of a match among random residues into that in proteins.

python -m training.chance WORK

Motifs are drawn from the curated sites of half of the families. Each is searched with wide limits,
and its closest matches among non-sites say how many matches chance gives at their RMSDs.
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import QuantileRegressor

from benchmarks.non_sites import NonSites
from warehouse.sites.methods.chance import FEATURES, PARAMETERS, Chance

MOTIFS = 600
RANKS = (1, 2, 4, 8, 16)


def main(work: Path) -> None:
    non_sites, features, excesses = NonSites(work), [], []
    for motif in non_sites.motifs(MOTIFS, held_out=False):
        rmsds, residues = non_sites.closest(motif)
        (curve,) = Chance(motif.searcher.templates, motif.searcher.abundance).curves
        for rank in (rank for rank in RANKS if rank <= len(rmsds)):
            columns = np.column_stack([curve.log_random, curve.features]).T
            log_random, *row = (
                np.interp(np.log(rmsds[rank - 1]), curve.log_rmsd, c) for c in columns
            )
            features.append(row)
            # The median of the expected count at which the rank-th event comes.
            excesses.append(np.log((rank - 1 / 3) / residues) - log_random)
    # The median, since some non-sites are true sites that nobody has annotated.
    fit = QuantileRegressor(alpha=0, fit_intercept=False).fit(features, excesses)
    weights = dict(zip(FEATURES, fit.coef_.round(3).tolist(), strict=True))
    PARAMETERS.write_text(json.dumps(weights, indent=1) + "\n")
    print(weights, f"median error {np.median(np.abs(fit.predict(features) - excesses)):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
