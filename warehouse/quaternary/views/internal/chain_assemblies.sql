-- One row per chain that has an assembly: the first that its authors give, or else the first.

select
    molecules.*,
    assembly,
    is_antibody,
    state,
    determined_by,
    'assembly: ' || if(state = 0, 'with partners', coalesce(determined_by, 'unstated')) as evidence
from internal.chain_molecules as molecules
join internal.assembly_members as members using (structure_id, chain)
left join assembly_sources using (structure_id, assembly)
where state is not null and molecules.accession is not distinct from members.accession
qualify row_number() over (
    partition by structure_id, chain
    order by determined_by is not distinct from 'software', try_cast(assembly as integer), assembly
) = 1
