"""Readers, one module per source: a file goes in and Arrow rows come out."""
