-- One row per chain, with all its residues if the file lists them, and else those that it shows.

select
    structure_id,
    chain,
    coalesce(deposited_sequence, chains.sequence) as sequence,
    left(sha256(coalesce(deposited_sequence, chains.sequence)), 32) as sequence_hash,
    length(coalesce(deposited_sequence, chains.sequence)) < 30 as is_peptide
from chains
