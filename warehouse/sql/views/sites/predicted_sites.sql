-- One row per physical site: a candidate that shares no residue with a more probable one. Other
-- families that match the same residues with a probability of 0.5 or more are listed beside it.

with members as (
    select
        structure_id,
        candidate_id,
        template_id,
        probability,
        rmsd,
        unnest(residue_indexes) as residue_index
    from candidates
),

best as (
    select
        structure_id,
        arg_min(candidate_id, (-probability, rmsd, candidate_id)) as candidate_id,
        residue_index,
        list(distinct family) filter (probability >= 0.5) as families
    from members
    join templates using (template_id)
    group by structure_id, residue_index
),

leaders as (
    select candidate_id, list_distinct(flatten(list(coalesce(families, [])))) as families
    from best
    join candidates using (structure_id, candidate_id)
    group by candidate_id
    having count(*) = any_value(list_unique(residue_indexes))
)

select
    structure_id,
    pdb_id,
    rank() over (partition by structure_id order by site_predictions.rank) as rank,
    site_predictions.* exclude (structure_id, pdb_id, rank),
    list_sort([name for name in families if name is distinct from family]) as other_families
from site_predictions
join leaders using (candidate_id)
