"""Fit all of the paper's learned scores for one template."""

import numpy as np

from warehouse.compute.search import TemplateSet
from warehouse.sites.methods.dsds import fit_dsds
from warehouse.sites.methods.models import DEVIATIONS, SCORES, Matches, score_one_template
from warehouse.sites.methods.postprocessing import fit_logistic, fit_pints
from warehouse.sites.methods.wmd import fit_wmd


def fit_template(
    templates: TemplateSet,
    matches: Matches,
    positives: np.ndarray,
    negatives: np.ndarray,
    structure_count: int,
    negative_share: float,
) -> dict | None:
    """The learned columns of `site_models`, or None if the negatives are too few.

    `matches` are all of one template, and `positives` and `negatives` index its training rows,
    which come from `structure_count` structures and include `negative_share` of their negatives.
    """
    template, count = matches.template[0], len(matches.template)
    position = templates.position[templates.offsets[template] : templates.offsets[template + 1]]
    sites, dali = matches.coordinates.reshape(count, -1, 3), matches.dali_scores.reshape(count, -1)
    weights = fit_wmd(position, sites[positives], sites[negatives])
    coefficients, bias = fit_dsds(dali[positives], dali[negatives])
    good, bad = (np.empty((len(rows), len(SCORES))) for rows in (positives, negatives))
    for rows, scores in ((positives, good), (negatives, bad)):
        score_one_template(matches, rows, position, weights, coefficients, bias, scores)
    lines = [fit_logistic(good[:, column], bad[:, column]) for column in range(len(SCORES))]
    for column in range(DEVIATIONS):
        if (line := fit_pints(bad[:, column], structure_count)) is None:
            return None
        lines.append(line)
    intercepts, slopes = np.array(lines).T
    # Fewer negatives raise the odds of a positive, and lower the number of chance matches.
    intercepts += np.log(negative_share) * np.repeat([1, -1], [len(SCORES), DEVIATIONS])
    return {
        "atom_weights": weights,
        "pair_coefficients": coefficients,
        "dsds_bias": bias,
        "intercepts": intercepts,
        "slopes": slopes,
    }
