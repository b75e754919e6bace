"""Protein sequences and their annotation: FASTA, and UniProt's four formats."""
