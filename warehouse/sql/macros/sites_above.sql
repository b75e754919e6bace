-- The rows of predicted_sites with at least this probability, without comparing all the others.

(min_probability) as table
with members as (
    select
        structure_id,
        candidate_id,
        template_id,
        probability,
        rmsd,
        list_unique(residue_indexes) as size,
        unnest(residue_indexes) as residue_index
    from candidates
    where probability >= least(min_probability, 0.5)
),

best as (
    select
        arg_min(candidate_id, (-probability, rmsd, candidate_id)) as candidate_id,
        arg_min(size, (-probability, rmsd, candidate_id)) as size,
        list(family) filter (probability >= 0.5) as families
    from members
    join templates using (template_id)
    group by structure_id, residue_index
),

leaders as (
    select candidate_id, list_distinct(flatten(list(coalesce(families, [])))) as families
    from best
    group by candidate_id
    having count(*) = any_value(size)
)

select
    structure_id,
    pdb_id,
    rank() over (partition by structure_id order by predictions.rank) as rank,
    predictions.* exclude (structure_id, pdb_id, rank),
    list_sort([name for name in families if name is distinct from family]) as other_families
from predictions_above(min_probability) as predictions
join leaders using (candidate_id)
