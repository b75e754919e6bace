"""The small real sample behind `warehouse demo`; installed as `warehouse.sample`."""
