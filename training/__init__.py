"""Fits the ranker whose parameters ship in the package. See docs/methods.md."""
