"""Describe a match in terms that mean the same for every template."""

import numpy as np
import pyarrow as pa

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.compute.columns import flatten, offsets_of
from warehouse.compute.jit import inlined, kernel
from warehouse.compute.search import StructureBatch, TemplateSet
from warehouse.compute.superposition import squared_distance
from warehouse.sites.methods.models import MATCH_COLUMNS, Matches
from warehouse.sites.ranker.environment import ENVIRONMENT, Environments

FEATURE_COLUMNS = ("structure_id", *MATCH_COLUMNS, "residue_indexes", "symmetry_copies")

_TEMPLATE = ("residues", "atoms_per_residue", "general_residues", "rarity", "radius")
_GEOMETRY = (
    "rmsd",
    "mds",
    "chance",
    "least_dali",
    "most_deviation",
    "best_half",
    "centre_rmsd",
    "mean_turn",
    "most_turn",
)
_SEQUENCE = ("spacing_odds", "worst_spacing", "in_order", "chain_changes", "chains", "span")
FEATURES = (*_TEMPLATE, *_GEOMETRY, *_SEQUENCE, *ENVIRONMENT, "least_within_14")


class Describer:
    """Gives the `FEATURES` of these templates' matches in one batch of structures."""

    def __init__(self, templates: TemplateSet, batch: StructureBatch) -> None:
        self._templates, self._batch = templates, batch
        self._first_atom = templates.first_atoms
        self._residue_offsets = offsets_of(templates.residue_count)
        self._of_template = _describe_templates(templates, self._first_atom, self._residue_offsets)
        self._environments = Environments(batch)

    def features(self, rows: pa.Table) -> np.ndarray:
        """From rows of `candidates`."""
        templates, batch = self._templates, self._batch
        matches = Matches.from_rows(rows, templates)
        counts = templates.residue_count[matches.template]
        offsets = offsets_of(counts)
        structure, residue, residue_row = batch.locate(rows)
        chain = batch.chain[residue_row] + (flatten(rows["symmetry_copies"]).astype(np.int64) << 32)

        features = np.empty((rows.num_rows, len(FEATURES)), np.float32)
        sizes = [len(group) for group in (_TEMPLATE, _GEOMETRY, _SEQUENCE, ENVIRONMENT)]
        template, geometry, sequence, environment, least = np.split(features, np.cumsum(sizes), 1)
        template[:] = self._of_template[matches.template]
        scratch = np.empty((counts.max(), 10)), np.empty(templates.atom_count.max())
        layout = templates.offsets, templates.position, templates.residue
        _describe_geometry(*layout, counts, matches, *scratch, geometry)
        # The log of how often chance matches this closely: each residue has three coordinates to
        # match, less the six of a rigid motion.
        closeness = np.log(geometry[:, _GEOMETRY.index("centre_rmsd")] + 0.3)
        rarity = template[:, _TEMPLATE.index("rarity")]
        geometry[:, _GEOMETRY.index("chance")] = np.maximum(3 * counts - 6, 1) * closeness - rarity
        cut_from = templates.chain[self._first_atom], templates.chain_position[self._first_atom]
        starts = self._residue_offsets[matches.template]
        _describe_sequence(starts, *cut_from, offsets, chain, residue, sequence)
        around = self._environments.of(structure, residue, residue_row)
        environment[:] = np.add.reduceat(around, offsets[:-1]) / counts[:, None]
        least[:, 0] = np.minimum.reduceat(around[:, ENVIRONMENT.index("within_14")], offsets[:-1])
        return features


def _describe_templates(
    templates: TemplateSet, first_atom: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    # The percentage of residues that each class of atom can lie in.
    frequency = np.array(
        [
            100.0
            if names is None
            else max(sum(AMINO_ACIDS[n].frequency for n in names if n in AMINO_ACIDS), 1)
            for names, *_ in templates.classes
        ]
    )
    is_general = np.array([names is None or "ANY" in names for names, *_ in templates.classes])
    classes, atoms = templates.atom_class[first_atom], templates.atom_count
    centres = np.add.reduceat(templates.position, templates.offsets[:-1]) / atoms[:, None]
    squares = ((templates.position - np.repeat(centres, atoms, axis=0)) ** 2).sum(axis=1)
    return np.column_stack(
        [
            templates.residue_count,
            atoms / templates.residue_count,
            np.add.reduceat(is_general[classes].astype(int), offsets[:-1]),
            np.add.reduceat(-np.log(frequency[classes] / 100), offsets[:-1]),
            np.sqrt(np.add.reduceat(squares, templates.offsets[:-1]) / atoms),
        ]
    )


@kernel
def _describe_geometry(
    offsets: np.ndarray,
    position: np.ndarray,
    residue: np.ndarray,
    counts: np.ndarray,
    matches: Matches,
    sums: np.ndarray,
    squares: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fill in `_GEOMETRY` but for `chance`. A turn is 1 - cos of a residue's angle of rotation."""
    for row, template in enumerate(matches.template):
        wanted = position[offsets[template] : offsets[template + 1]]
        site = matches.coordinates[matches.atom_offsets[row] :]
        sums[:] = 0  # per residue: atoms, Σa, Σb, Σa·b, Σa², Σb², about the template's first atom
        for atom in range(len(wanted)):
            totals = sums[residue[offsets[template] + atom]]
            totals[0] += 1
            for axis in range(3):
                a, b = wanted[atom, axis] - wanted[0, axis], site[atom, axis] - wanted[0, axis]
                totals[1 + axis] += a
                totals[4 + axis] += b
                totals[7] += a * b
                totals[8] += a * a
                totals[9] += b * b
            squares[atom] = squared_distance(site, atom, wanted, atom)
        shift = turns = most_turn = 0.0
        for totals in sums[: counts[row]]:
            ab, aa, bb = totals[7], totals[8], totals[9]
            for axis in range(3):
                a, b = totals[1 + axis], totals[4 + axis]
                ab, aa, bb = ab - a * b / totals[0], aa - a * a / totals[0], bb - b * b / totals[0]
                shift += ((a - b) / totals[0]) ** 2
            turn = 1 - ab / np.sqrt(aa * bb) if aa * bb > 1e-6 else 0.0
            turns, most_turn = turns + turn, max(most_turn, turn)
        worst = inverse = 0.0
        for square in squares[: len(wanted)]:
            worst, inverse = max(worst, square), inverse + 1 / (1 + square)
        least_dali = 1.0
        for score in matches.dali_scores[matches.pair_offsets[row] : matches.pair_offsets[row + 1]]:
            least_dali = min(least_dali, score)
        found = features[row]
        found[0], found[1], found[3] = np.sqrt(matches.umd[row]), matches.mds[row], least_dali
        found[4], found[5], found[6] = (
            np.sqrt(worst),
            inverse / len(wanted),
            np.sqrt(shift / counts[row]),
        )
        found[7], found[8] = turns / counts[row], most_turn


@inlined
def _spacing_odds(wanted: int, found: int) -> float:
    """Log odds that a gap of `found` residues is a homologue's version of one of `wanted`."""
    spread = 0.3 + 0.15 * wanted
    homologue = np.exp(-abs(found - wanted) / spread) * np.tanh(0.5 / spread)
    chance = 0.1 / (abs(found) + 3)
    return np.log(0.05 + homologue / chance)


@kernel
def _describe_sequence(
    starts: np.ndarray,
    template_chain: np.ndarray,
    template_place: np.ndarray,
    offsets: np.ndarray,
    chain: np.ndarray,
    place: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fill in `_SEQUENCE`, from each template residue and the next one along its chain.

    Gaps are counted in residues, since numbers may follow a family's convention, or none.
    """
    for row, start in enumerate(starts):
        first, count = offsets[row], offsets[row + 1] - offsets[row]
        odds, worst, ordered, gaps, changes, chains = 0.0, 10.0, 0, 0, 0, 0
        span = 0
        for i in range(count):
            following, wanted, is_new_chain = -1, 1 << 30, True
            for j in range(count):
                gap = template_place[start + j] - template_place[start + i]
                is_together = template_chain[start + j] == template_chain[start + i]
                if is_together and 0 < gap < wanted:
                    following, wanted = j, gap
                if j < i:
                    changes += is_together != (chain[first + j] == chain[first + i])
                    is_new_chain &= chain[first + j] != chain[first + i]
            chains += is_new_chain
            if following >= 0:
                gaps, span = gaps + 1, span + wanted
                if chain[first + following] == chain[first + i]:
                    found = place[first + following] - place[first + i]
                    score = _spacing_odds(wanted, found)
                    odds, worst, ordered = odds + score, min(worst, score), ordered + (found > 0)
        described = features[row]
        described[0], described[1] = odds, worst if worst < 10 else 0.0
        described[2] = ordered / gaps if gaps else 0.5
        described[3], described[4] = changes / (count * (count - 1) / 2), chains
        described[5] = np.log(span + 3)
