-- One row per residue of a row of enzyme_predictions, with its UniProt position where known.
--   structure_id: The structure; for a protein, its accession
--   pdb_id: Four-character PDB id, where the entry has one
--   rank: Its row of enzyme_predictions
--   chain: Author's chain id; null in a protein
--   residue_number: Author's residue number; in a protein, its position
--   role: What it does, or would do if it were not altered
--   expected_name: If it is altered, the residue that belongs there
--   accession: The protein that it belongs to
--   uniprot_position: Its position in that protein
--   symmetry_copy: 1 in the file's own chain; chain_label(chain, symmetry_copy) gives A-2
-- Example: select residue_name, residue_number, role, accession, uniprot_position
-- from catalytic_residues where pdb_id = '4zhl'

with in_structures as (
    select
        structure_id, rank::bigint as rank, ec, site_state,
        unnest(residue_indexes) as residue_index,
        unnest(residue_roles) as role,
        unnest(expected_names) as expected_name,
        unnest(symmetry_copies) as symmetry_copy
    from internal.structure_enzymes
),

placed as (
    select
        structure_id, pdb_id, rank, ec, site_state, chain, residue_number, insertion_code,
        residue_name, role, expected_name, uniprot_accession, uniprot_position, symmetry_copy,
        residue_index
    from in_structures
    join residues using (structure_id, residue_index)
    join structures using (structure_id)
),

in_proteins as (
    select
        accession as structure_id, accession, rank, ec, site_state,
        unnest(residue_indexes) + 1 as residue_number,
        unnest(residue_names) as residue_name,
        unnest(residue_roles) as role,
        unnest(expected_names) as expected_name
    from internal.protein_enzymes
)

select * rename (uniprot_accession as accession) from with_positions('placed')
union all by name
select *, '' as insertion_code, residue_number as uniprot_position, 1 as symmetry_copy
from in_proteins
