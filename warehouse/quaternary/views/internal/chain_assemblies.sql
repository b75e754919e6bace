-- One row per chain that has an assembly: the first that its authors give, or else the first.

select
    * exclude (copies, has_partner),
    'assembly: ' || if(state = 0, 'with partners', coalesce(determined_by, 'unstated')) as evidence
from internal.assembly_members
where state is not null
qualify row_number() over (
    partition by structure_id, chain
    order by determined_by is not distinct from 'software', try_cast(assembly as integer), assembly
) = 1
