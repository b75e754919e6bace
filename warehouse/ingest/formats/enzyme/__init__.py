"""EC nomenclature: the shipped list of numbers, and the files of ENZYME."""
