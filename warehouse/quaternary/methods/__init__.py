"""Quaternary structure from sequence, after Zhang et al. (2003), Bioinformatics 19:2390."""
