"""The page of `predict`, and the assemblies in the page of a store."""
