"""`scan`, `search` and `predict`: results found on demand, which change nothing in the store."""
