-- One row per residue of a confident site, with its UniProt position where known.
--   template_residue: Position of its residue in the template, from 1
--   accession: The protein that it belongs to
--   uniprot_position: Its position in that protein
--   symmetry_copy: 1 in the file's own chain; chain_label(chain, symmetry_copy) gives A-2
-- Example: select family, residue_name, residue_number, accession, uniprot_position
-- from confident_site_residues where pdb_id = '4zhl'

with members as (
    select
        * exclude (residue_indexes, symmetry_copies, is_confident),
        generate_subscripts(residue_indexes, 1) as template_residue,
        unnest(residue_indexes) as residue_index,
        unnest(symmetry_copies) as symmetry_copy
    from internal.physical_sites
    where is_confident
),

placed as (
    select
        members.* exclude (symmetry_copy),
        chain,
        residue_number,
        insertion_code,
        residue_name,
        uniprot_accession,
        uniprot_position,
        symmetry_copy
    from members
    join residues using (structure_id, residue_index)
)

select * rename (uniprot_accession as accession)
from with_positions('placed')
