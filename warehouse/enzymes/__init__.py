"""Which enzyme a protein is, going by its sites."""
