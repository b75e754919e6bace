-- One row per residue: the table residues, with uniprot_accession and uniprot_position as `build`
-- has mapped them from the file, SIFTS and alignment. Until then they are the file's own.

with every_residue as (from residues)

from with_positions('every_residue')
