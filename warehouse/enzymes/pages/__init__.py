"""The page of `scan`, and the enzymes in the page of a store."""
