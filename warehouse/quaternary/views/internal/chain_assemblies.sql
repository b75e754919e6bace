-- One row per chain that has an assembly: the first that its authors give, or else the first.
-- A chain is whole unless its molecule has under two fifths of its stored protein's residues.

select
    members.*,
    coalesce(molecule_length >= 0.4 * proteins.length, true) as is_whole,
    proteins.length is not null as has_protein,
    case
        when not is_whole then 'assembly of a fragment'
        when state = 0 then 'assembly with partners'
        else 'assembly by ' || coalesce(determined_by, 'author')
    end as evidence
from internal.assembly_members as members
left join proteins using (accession)
where state is not null
qualify row_number() over (
    partition by structure_id, chain
    order by determined_by is not distinct from 'software', try_cast(assembly as integer), assembly
) = 1
