-- One row per residue of a confident site, with its UniProt position where known.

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
    uniprot_position
from members
join uniprot_residues using (structure_id, residue_index)
