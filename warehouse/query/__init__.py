"""`scan` and `search`: matches found on demand, which change nothing in the store."""
