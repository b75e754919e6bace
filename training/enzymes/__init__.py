"""Fits the two networks that name enzymes. See docs/methods.md."""
