"""The study of Kato & Nagano (2011): labels, splits, learned scores and their accuracy."""
