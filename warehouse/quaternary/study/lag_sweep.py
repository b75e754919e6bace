"""The step `lag_sweep`: vary the number of autocorrelations of FASG, or of the settings' scale."""

from warehouse.quaternary.methods.feature_sets import FASG, FeatureSet
from warehouse.quaternary.scales import adjusted, read_scales
from warehouse.quaternary.steps import SWEEP_STEP
from warehouse.quaternary.study.selection import run_selection
from warehouse.store import Writer

LAGS = range(5, 66)


def run(writer: Writer, jobs: int | None) -> str:
    settings = writer.settings.quaternary
    entry = adjusted(FeatureSet.of_scale(settings.scale) if settings.scale else FASG, settings)
    candidates = [entry._replace(lags=lags) for lags in LAGS]
    return run_selection(writer, SWEEP_STEP, candidates, read_scales(writer), jobs)
