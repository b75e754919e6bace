-- One row per candidate and annotated site that holds all of its residues.

with members as (
    select *, unnest(residue_indexes) as member
    from annotated_sites
)

select
    candidates.candidate_id,
    candidates.template_id,
    candidates.structure_id,
    members.site_id,
    members.is_complete and members.family is not distinct from templates.family as is_positive
from candidates
join members
    on candidates.structure_id = members.structure_id
    and candidates.residue_indexes[1] = members.member
join templates on candidates.template_id = templates.template_id
where list_has_all(members.residue_indexes, candidates.residue_indexes)
