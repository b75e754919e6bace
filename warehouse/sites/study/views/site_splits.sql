-- One row per kind of split, trial and annotated structure. Half of the structures train: drawn one
-- by one (random), or by whole clusters of homologues (grouped). As in the paper, a few more are
-- moved to that side so that every template has a training positive.

with members as (
    select 'random' as split_kind, structure_id, structure_id as unit
    from annotated_structures
    union all
    select 'grouped', structure_id, cluster_id
    from annotated_structures
    join structure_clusters using (structure_id)
),

draws as (
    select
        split_kind,
        trial::integer as trial,
        unit,
        size,
        md5(concat_ws('/', settings.splits.seed, trial, unit)) as draw
    from (select split_kind, unit, count(*) as size from members group by all)
    cross join settings
    cross join unnest(generate_series(1, settings.sites.trials)) as trials (trial)
),

halves as (
    select
        *,
        2 * sum(size) over (partition by split_kind, trial order by draw) - size
        <= sum(size) over (partition by split_kind, trial) as is_train
    from draws
),

positive_units as (
    select
        split_kind,
        template_id,
        unit,
        bool_or(structure_id is not distinct from source_structure_id) as is_source
    from candidate_sites
    join members using (structure_id)
    join templates using (template_id)
    where is_positive
    group by all
),

-- The template's own structure goes first, since the template is never tested there.
moved as (
    select distinct split_kind, trial, first(unit order by is_source desc, draw) as unit
    from positive_units
    join halves using (split_kind, unit)
    group by split_kind, trial, template_id
    having not bool_or(is_train)
)

select
    split_kind,
    trial,
    members.structure_id,
    halves.is_train or moved.unit is not null as is_train
from members
join halves using (split_kind, unit)
left join moved using (split_kind, trial, unit)
