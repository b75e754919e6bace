-- One row per biological assembly, and again for its antibodies: the copies of each molecule.

with molecules as (
    select structure_id, assembly, is_antibody, max(copies) as copies
    from internal.assembly_members
    where state is not null
    group by structure_id, assembly, is_antibody, molecule
)

select
    structure_id,
    assembly,
    is_antibody,
    array_to_string([
        repeat(chr(65 + (n::integer - 1) % 26), (n + 25) // 26) || if(size > 1, size::text, '')
        for size, n in list(copies order by copies desc)
    ], '') as stoichiometry
from molecules
group by structure_id, assembly, is_antibody
