"""The steps of the quaternary-structure analysis."""

from warehouse.steps.step import Step

STEPS: tuple[Step, ...] = ()
