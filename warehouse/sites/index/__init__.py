"""The motif index: a packed copy of the geometry, from which a search takes only what can match."""
