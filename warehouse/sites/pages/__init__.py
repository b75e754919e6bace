"""The pages of `search` and `check`, and the sites in the page of a store."""
