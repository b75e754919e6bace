-- One row per complete site that was not itself transferred, and the first site that is identical
-- to it: of the same family, at the same positions of the same sequences. Only that one is aligned.

with members as (
    select
        structure_id,
        site_id,
        annotated_sites.family,
        dense_rank() over (
            partition by structure_id, site_id order by residues.chain, sites.symmetry_copy
        ) as place,
        sites.symmetry_copy > 1 as is_copy,
        md5(chains.sequence) as sequence,
        residues.sequence_position,
        residues.parent_name,
        sites.role
    from site_residues as sites
    join annotated_sites using (structure_id, site_id)
    join residues using (structure_id, residue_index)
    join chains on residues.structure_id = chains.structure_id and residues.chain = chains.chain
    where annotated_sites.is_complete and sites.source_structure_id is null
        and residues.sequence_position is not null
),

described as (
    select
        structure_id,
        site_id,
        family,
        list_sort(list((place, is_copy, sequence, sequence_position, parent_name, role))) as members
    from members
    group by all
)

select
    structure_id,
    site_id,
    first_value(structure_id) over twins as first_structure_id,
    first_value(site_id) over twins as first_site_id
from described
window twins as (partition by family, members order by structure_id, site_id)
