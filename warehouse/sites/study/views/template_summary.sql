-- One row per template: its candidates and labels, how many of its family's complete sites the
-- search found (outside the structure it was cut from), and why it is not evaluable, if it is not.

with labels as (
    select
        template_id,
        count(*) as candidates,
        count(*) filter (is_positive) as positives,
        count(*) filter (not is_positive) as negatives
    from candidate_labels
    group by template_id
),

found as (
    select distinct template_id, structure_id, site_id
    from candidate_sites
    where is_positive
),

recall as (
    select templates.template_id, count(*) as family_sites, count(found.site_id) as found_sites
    from templates
    join annotated_sites as known
        on templates.family = known.family
        and templates.source_structure_id is distinct from known.structure_id
    left join found
        on templates.template_id = found.template_id
        and known.structure_id = found.structure_id
        and known.site_id = found.site_id
    where known.is_complete
    group by templates.template_id
),

counts as (
    select
        template_id,
        family,
        coalesce(columns(['candidates', 'positives', 'negatives', 'family_sites', 'found_sites']), 0)
            as "\0",
        template_id in (select template_id from site_ranks where analysis = 'single') as is_evaluable
    from templates
    left join labels using (template_id)
    left join recall using (template_id)
)

select
    *,
    found_sites / nullif(family_sites, 0) as recall,
    case
        when is_evaluable then null
        when positives = 0 then 'not evaluable: no positives'
        when negatives = 0 then 'not evaluable: no negatives'
        when found_sites = 0 then 'not evaluable: no positives outside its own structure'
        else 'not evaluable: no trial has positives and negatives on both sides'
    end as problem
from counts
