-- One row per annotated site in a stored structure. It is complete if it is declared so and all of
-- its residues agree with the structure. As in candidates, each residue has its symmetry copy.

with gathered as (
    select
        structure_id,
        site_id,
        any_value(family) as family,
        bool_and(is_complete and problem is null) as is_complete,
        min(evidence) as evidence,
        any_value(source_structure_id) as source_structure_id,
        list_sort(list_distinct(
            list(if(residue_index is null, null, [residue_index, symmetry_copy]))
        )) as members
    from site_residues
    group by structure_id, site_id
)

select
    * exclude (members),
    [member[1] for member in members] as residue_indexes,
    [member[2] for member in members] as symmetry_copies
from gathered
