-- The rows of predicted_sites with at least this probability, without comparing all the others.
-- They also have residue_indexes.

(min_probability) as table
with predictions as materialized (
    from predictions_above(least(min_probability, 0.5))
),

best as (
    select
        structure_id,
        min(rank) as rank,
        list(family) filter (probability >= 0.5) as families
    from (
        select structure_id, rank, family, probability, unnest(residue_indexes) as residue_index
        from predictions
    )
    group by structure_id, residue_index
),

leads as (
    select
        structure_id,
        rank,
        count(*) as residues_led,
        list_distinct(flatten(list(coalesce(families, [])))) as families
    from best
    group by structure_id, rank
)

select
    structure_id,
    pdb_id,
    rank() over (partition by structure_id order by predictions.rank) as rank,
    predictions.* exclude (structure_id, pdb_id, rank),
    list_sort([name for name in families if name is distinct from family]) as other_families
from predictions
join leads using (structure_id, rank)
where residues_led = list_unique(residue_indexes) and probability >= min_probability
