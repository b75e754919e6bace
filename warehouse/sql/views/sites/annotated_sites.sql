-- One row per annotated site in a stored structure. It is complete if it is declared so and all of
-- its residues agree with the structure.

select
    structure_id,
    site_id,
    any_value(family) as family,
    bool_and(is_complete and problem is null) as is_complete,
    min(evidence) as evidence,
    any_value(source_structure_id) as source_structure_id,
    list_sort(list_distinct(list(residue_index))) as residue_indexes
from site_residues
group by structure_id, site_id
