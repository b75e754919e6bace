-- One row per residue of a candidate, with its UniProt position where known.

with matched as (
    select
        candidate_id,
        template_id,
        structure_id,
        generate_subscripts(residue_indexes, 1) as template_residue,
        unnest(residue_indexes) as residue_index,
        unnest(symmetry_copies) as symmetry_copy
    from internal.candidates
)

select matched.*, uniprot_residues.* exclude (structure_id, residue_index)
from matched
join uniprot_residues using (structure_id, residue_index)
