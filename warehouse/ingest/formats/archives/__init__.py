"""Zip and tar archives, read in place. A member's path is its archive's, and then its own name."""
