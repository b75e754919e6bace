-- One row per residue of a confident site, with its UniProt position where known.

with members as materialized (
    select
        candidate_id,
        structure_id,
        generate_subscripts(residue_indexes, 1) as template_residue,
        unnest(residue_indexes) as residue_index
    from candidates
    where probability >= 0.5
)

select
    sites.*,
    template_residue,
    chain,
    residue_number,
    insertion_code,
    residue_name,
    uniprot_accession as accession,
    uniprot_position
from (from sites_above(0.5) where is_confident) as sites
join members using (structure_id, candidate_id)
join uniprot_residues using (structure_id, residue_index)
