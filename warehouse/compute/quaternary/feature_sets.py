"""The paper's five feature sets, each with the kernel width that it was given there."""

from typing import NamedTuple


class FeatureSet(NamedTuple):
    name: str
    index_id: str | None  # the AAindex scale whose autocorrelations follow the composition
    lags: int
    gamma: float


FEATURE_SETS = (
    FeatureSet("COMP", None, 0, 0.044),
    FeatureSet("FASG", "FASG760104", 14, 0.026),
    FeatureSet("NISK", "NISK860101", 26, 0.024),
    FeatureSet("WOLS", "WOLS870101", 24, 0.022),
    FeatureSet("KYTJ", "KYTJ820101", 21, 0.032),
)
