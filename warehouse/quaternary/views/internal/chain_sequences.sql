-- One row per chain, with all its residues if the file lists them, and else those that it shows.

select *, left(sha256(sequence), 32) as sequence_hash, length(sequence) < 30 as is_peptide
from (select structure_id, chain, coalesce(deposited_sequence, sequence) as sequence from chains)
