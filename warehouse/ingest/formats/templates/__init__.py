"""Templates, from Jess files, from the M-CSA library, and cut from structures."""
