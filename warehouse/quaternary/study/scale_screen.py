"""The step `scale_screen`: try every AAindex scale, built in or ingested."""

from warehouse.quaternary.methods.feature_sets import FeatureSet
from warehouse.quaternary.scales import adjusted, read_scales
from warehouse.quaternary.steps import SCREEN_STEP
from warehouse.quaternary.study.selection import run_selection
from warehouse.store import Writer


def run(writer: Writer, jobs: int | None) -> str:
    scales = read_scales(writer)
    candidates = [
        adjusted(FeatureSet.of_scale(index_id), writer.settings.quaternary)
        for index_id in sorted(filter(None, scales))
    ]
    return run_selection(writer, SCREEN_STEP, candidates, scales, jobs)
