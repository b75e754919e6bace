-- One row per protein and biological assembly that holds it, unless that has only peptides.

select
    accession,
    structure_id,
    assembly,
    max(copies) as subunits,
    not bool_or(has_partner) as is_homomer,
    state_name(min(members.state)) as state,
    bool_or(is_antibody) as is_antibody
from internal.assembly_members as members
where accession is not null
group by accession, structure_id, assembly
having count(members.state) > 0 or not is_homomer
