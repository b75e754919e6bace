"""Why a prediction is in doubt, or holds only on a condition."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from warehouse.basics.oligomers import MIXED

MIN_KNOWN_RESIDUES = 30
# A model cannot rule out a kind of state that it has seen less often, as all are common in nature.
MIN_EXAMPLES, MIN_SHARE = 10, 0.05

# By the kinds that are lacking, where 2 stands for all homo-oligomers. The words before the colon
# become a part of the answer.
_CONDITIONS = {
    (MIXED,): "if not in a mixed complex: the model has seen too few parts of those",
    (1,): "if not a monomer: the model has seen too few of those",
    (2,): "if not a homo-oligomer: the model has seen too few of those",
    (MIXED, 1): "if a homo-oligomer: the model has seen too few monomers and mixed complexes",
    (MIXED, 2): "if on its own: the model has seen little but monomers",
    (1, 2): "if in a mixed complex: the model has seen little else",
}


class Caveats(NamedTuple):
    texts: np.ndarray  # or None
    is_unjudged: np.ndarray  # where the probabilities mean nothing, and are withheld


def lacking_kinds(subunits: np.ndarray) -> tuple[int, ...]:
    counts = np.bincount(np.minimum(subunits, 2), minlength=3)
    return tuple(np.flatnonzero(counts < max(MIN_EXAMPLES, MIN_SHARE * len(subunits))).tolist())


def condition(subunits: np.ndarray) -> str | None:
    """What a model of these labels has to assume."""
    return _CONDITIONS.get(lacking_kinds(subunits))


def find_caveats(
    sequences: Sequence[str],
    is_familiar: np.ndarray,
    probabilities: np.ndarray,
    trained_on: np.ndarray,
) -> Caveats:
    known = np.array([len(sequence) - sequence.count("X") for sequence in sequences])
    is_short = known < MIN_KNOWN_RESIDUES
    is_mostly_unknown = 2 * known < np.array([len(sequence) for sequence in sequences])
    kinds = np.minimum(np.unique(trained_on), 2)[probabilities.argmax(axis=1)]
    assumed = condition(trained_on)
    is_conditional = ~np.isin(kinds, lacking_kinds(trained_on)) & bool(assumed)
    is_unlikely, doubt = probabilities.max(axis=1) < 0.5, "no state is more likely than not"

    texts = np.full(len(sequences), None, object)
    texts[is_unlikely] = doubt
    texts[is_conditional] = assumed
    texts[is_conditional & is_unlikely] = f"{assumed}; {doubt}"
    texts[~is_familiar] = "unlike the training set, and without a close homologue in it"
    texts[is_mostly_unknown] = "most residues are unknown"
    texts[is_short] = f"fewer than {MIN_KNOWN_RESIDUES} known residues"
    return Caveats(texts, is_short | is_mostly_unknown | ~is_familiar)
