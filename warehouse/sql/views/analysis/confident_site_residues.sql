-- One row per residue of a confident site, with its UniProt position where known. The residue
-- is in the file's own chain if symmetry_copy is 1; chain_label(chain, symmetry_copy) gives A-2.

with members as (
    select
        * exclude (residue_indexes, is_confident),
        generate_subscripts(residue_indexes, 1) as template_residue,
        unnest(residue_indexes) as residue_index
    from sites_above(0.5)
    where is_confident
)

select
    members.*,
    chain,
    residue_number,
    insertion_code,
    residue_name,
    uniprot_accession as accession,
    uniprot_position,
    copies[template_residue] as symmetry_copy
from members
join (
    select candidate_id, symmetry_copies as copies from candidates where probability >= 0.5
) using (candidate_id)
join uniprot_residues using (structure_id, residue_index)
