"""Apply the paper's learned scores to matches."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.columns import encode, flatten, offsets_of
from warehouse.compute.jit import kernel
from warehouse.compute.network import logistic
from warehouse.compute.search import TemplateSet
from warehouse.compute.superposition import least_squares, moments
from warehouse.sites.methods.postprocessing import log_deviation

SCORES = ("UMD", "WMD", "MDS", "DSDS")
DEVIATIONS = 2  # the first scores, which alone have a PINTS line
LINES = len(SCORES) + DEVIATIONS  # of a model: LR on each score, then PINTS
COMBINATIONS = (
    *(f"{score}-Direct" for score in SCORES),
    *(f"{score}-LR" for score in SCORES),
    *(f"{score}-PINTS" for score in SCORES[:DEVIATIONS]),
)
MATCH_COLUMNS = ("template_id", "umd", "mds", "coordinates", "dali_scores")

_SIGNS = np.array([-1.0, -1.0, 1.0, 1.0])  # deviations are best when low


class Matches(NamedTuple):
    """Rows of `candidates`, of any templates."""

    template: np.ndarray  # index in a `TemplateSet`
    umd: np.ndarray
    mds: np.ndarray
    coordinates: np.ndarray  # (atoms of all rows, 3)
    atom_offsets: np.ndarray
    dali_scores: np.ndarray
    pair_offsets: np.ndarray

    @classmethod
    def from_rows(cls, rows: pa.Table, templates: TemplateSet) -> "Matches":
        template = np.array(
            pc.index_in(rows["template_id"].cast(pa.string()), templates.ids).to_numpy()
        )
        atoms = templates.atom_count[template]
        return cls(
            template=template,
            umd=np.array(rows["umd"].to_numpy()),
            mds=np.array(rows["mds"].to_numpy()),
            coordinates=flatten(rows["coordinates"]).reshape(-1, 3),
            atom_offsets=offsets_of(atoms),
            dali_scores=flatten(rows["dali_scores"]),
            pair_offsets=offsets_of(atoms * (atoms - 1) // 2),
        )


class Models(NamedTuple):
    """One model, at most, for each template of a `TemplateSet`."""

    is_fitted: np.ndarray
    atom_weights: np.ndarray  # lined up with the set's atoms
    pair_coefficients: np.ndarray
    pair_offsets: np.ndarray
    dsds_bias: np.ndarray
    intercepts: np.ndarray  # (templates, LINES)
    slopes: np.ndarray

    @classmethod
    def from_rows(cls, rows: pa.Table, templates: TemplateSet) -> "Models":
        """From rows of `site_models`."""
        rows = rows.sort_by("template_id")
        atoms, count = templates.atom_count, len(templates.ids)
        is_fitted = np.array(pc.is_in(templates.ids, rows["template_id"].combine_chunks()))
        weights, bias = np.zeros(atoms.sum()), np.zeros(count)
        intercepts, slopes = np.zeros((count, LINES)), np.zeros((count, LINES))
        weights[np.repeat(is_fitted, atoms)] = flatten(rows["atom_weights"])
        bias[is_fitted] = rows["dsds_bias"].to_numpy()
        intercepts[is_fitted] = flatten(rows["intercepts"]).reshape(-1, LINES)
        slopes[is_fitted] = flatten(rows["slopes"]).reshape(-1, LINES)
        offsets = offsets_of(is_fitted * atoms * (atoms - 1) // 2)
        return cls(
            is_fitted,
            weights,
            flatten(rows["pair_coefficients"]),
            offsets,
            bias,
            intercepts,
            slopes,
        )


def raw_scores(
    templates: TemplateSet, models: Models, matches: Matches, rows: np.ndarray
) -> np.ndarray:
    """The four `SCORES` of `rows`, whose templates must have models."""
    scores = np.empty((len(rows), len(SCORES)))
    _score(templates.offsets, templates.position, models, matches, rows, scores)
    return scores


def combined_scores(models: Models, template: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """The ten `COMBINATIONS`, all turned so that higher is better."""
    lines = np.column_stack([raw, log_deviation(raw[:, :DEVIATIONS])])
    lines = lines * models.slopes[template] + models.intercepts[template]
    log_odds, log_chance_matches = np.hsplit(lines, [len(SCORES)])
    return np.column_stack([raw * _SIGNS, log_odds, -log_chance_matches])


def learned_scores(
    templates: TemplateSet, models: pa.Table, candidates: pa.Table
) -> dict[str, pa.Array]:
    """Columns of `site_probabilities`; null for the candidates whose templates have no model."""
    template, ids = encode(candidates["template_id"])
    model = pc.index_in(pa.array(ids, pa.string()), models["template_id"].combine_chunks())
    model = model.take(template)
    is_missing = np.asarray(model.is_null())
    combined = np.zeros((len(candidates), len(COMBINATIONS)))
    if len(rows := np.flatnonzero(~is_missing)):
        fitted = Models.from_rows(models, templates)
        matches = Matches.from_rows(candidates, templates)
        raw = raw_scores(templates, fitted, matches, rows)
        combined[rows] = combined_scores(fitted, matches.template[rows], raw)
    by_name = dict(zip(COMBINATIONS, combined.T, strict=True))
    scores = {
        "wmd": -by_name["WMD-Direct"],
        "dsds": by_name["DSDS-Direct"],
        "dsds_probability": logistic(by_name["DSDS-LR"]),
        "wmd_pints": -by_name["WMD-PINTS"],
    }
    columns = {name: pa.array(values, mask=is_missing) for name, values in scores.items()}
    return columns | {"template_model_id": models["model_id"].combine_chunks().take(model)}


@kernel
def score_one_template(
    matches: Matches,
    rows: np.ndarray,
    position: np.ndarray,
    weights: np.ndarray,
    coefficients: np.ndarray,
    bias: float,
    scores: np.ndarray,
) -> None:
    """Fill `scores`, (rows, `SCORES`), for `rows` that all match the template at `position`."""
    for place, row in enumerate(rows):
        site = matches.coordinates[matches.atom_offsets[row] :]
        sums, _, _ = moments(site, position, weights, len(position))
        dali = matches.dali_scores[matches.pair_offsets[row] :]
        even = odd = 0.0  # two sums run side by side
        for pair in range(0, len(coefficients) - 1, 2):
            even += coefficients[pair] * dali[pair]
            odd += coefficients[pair + 1] * dali[pair + 1]
        if len(coefficients) % 2:
            even += coefficients[-1] * dali[len(coefficients) - 1]
        scores[place, 0], scores[place, 1] = matches.umd[row], least_squares(sums)
        scores[place, 2], scores[place, 3] = matches.mds[row], even + odd + bias


@kernel
def _score(
    offsets: np.ndarray,
    position: np.ndarray,
    models: Models,
    matches: Matches,
    rows: np.ndarray,
    scores: np.ndarray,
) -> None:
    for place in range(len(rows)):
        template = matches.template[rows[place]]
        start, stop = offsets[template], offsets[template + 1]
        pairs = models.pair_offsets[template], models.pair_offsets[template + 1]
        score_one_template(
            matches,
            rows[place : place + 1],
            position[start:stop],
            models.atom_weights[start:stop],
            models.pair_coefficients[pairs[0] : pairs[1]],
            models.dsds_bias[template],
            scores[place : place + 1],
        )
