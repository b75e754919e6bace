-- One row per candidate. It is positive in a complete site of its template's family, and unknown
-- (null) in any other annotated site or in a structure that has no complete site.

with in_sites as (
    select candidate_id, bool_or(is_positive) as is_positive
    from candidate_sites
    group by candidate_id
)

select
    candidate_id,
    candidates.template_id,
    candidates.structure_id,
    case
        when annotated_structures.structure_id is null then null
        when in_sites.is_positive then true
        when in_sites.is_positive is null or settings.sites.unknown_is_negative then false
    end as is_positive
from internal.candidates
left join in_sites using (candidate_id)
left join annotated_structures on candidates.structure_id = annotated_structures.structure_id
cross join settings
