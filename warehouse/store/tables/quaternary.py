"""Tables of the quaternary-structure analysis."""
