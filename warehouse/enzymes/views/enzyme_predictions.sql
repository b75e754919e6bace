-- One row per site, or per enzyme whose site is not known: what `scan` says of each stored
-- structure and uncurated protein. One in which nothing is found has no row.
--   structure_id: The structure; for a protein, its accession
--   pdb_id: Four-character PDB id, where the entry has one
--   accession: The protein; for a structure, that of the chain where it is known
--   rank: Place among the rows of its structure or protein, from 1
-- Example: select structure_id, enzyme_name, ec, site_state, changes from enzyme_predictions

with only_proteins as (
    select structure_id, chain, any_value(accession) as accession
    from chain_proteins
    group by structure_id, chain
    having count(*) = 1
),

answers as (
    select structure_id, pdb_id, accession, own.* exclude (structure_id)
    from internal.structure_enzymes as own
    join structures using (structure_id)
    left join only_proteins using (structure_id, chain)
    union all by name
    select accession as structure_id, * from internal.protein_enzymes
)

select * exclude (
    residue_indexes, symmetry_copies, residue_names, residue_roles, expected_names, input_hash
) replace (rank::bigint as rank)
from answers
where rank > 0
