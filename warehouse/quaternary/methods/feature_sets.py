"""The paper's feature sets, each with the kernel width that it was given there."""

from typing import NamedTuple

from warehouse.quaternary.methods.features import (
    AMINO_ACIDS,
    Features,
    Scale,
    Sequences,
    feature_matrix,
    histogram_matrix,
)

# For a scale of which the paper says nothing: about the middle of its own choices.
OTHER_LAGS, OTHER_GAMMA = 20, 0.025


class FeatureSet(NamedTuple):
    name: str
    index_id: str | None  # the AAindex scale whose autocorrelations follow the composition
    lags: int
    gamma: float
    bins: int = 0  # if any, the features are a histogram of the scale instead

    @classmethod
    def of_scale(cls, index_id: str) -> "FeatureSet":
        return cls(index_id, index_id, OTHER_LAGS, OTHER_GAMMA)

    @property
    def width(self) -> int:
        return self.bins or len(AMINO_ACIDS) + self.lags

    def compute(self, sequences: Sequences, scale: Scale | None) -> Features:
        if self.bins and scale:
            return histogram_matrix(sequences, scale, self.bins)
        return feature_matrix(sequences, scale, self.lags)


COMP = FeatureSet("COMP", None, 0, 0.044)
FASG = FeatureSet("FASG", "FASG760104", 14, 0.026)
SDDV = FeatureSet("SDDV", "KYTJ820101", 0, 0.2, bins=10)

FEATURE_SETS = (
    COMP,
    FASG,
    FeatureSet("NISK", "NISK860101", 26, 0.024),
    FeatureSet("WOLS", "WOLS870101", 24, 0.022),
    FeatureSet("KYTJ", "KYTJ820101", 21, 0.032),
    SDDV,
)
