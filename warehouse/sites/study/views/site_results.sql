-- One row per test set, analysis, kind of split and method: means over units, with 95% bootstrap
-- intervals over the positives' clusters.

with means as (
    select
        test_set, analysis, split_kind, method,
        avg(roc) as roc,
        avg(sensitivity) as sensitivity,
        avg(roc5) as roc5
    from site_roc
    group by all
),

-- A positive's weight in those means.
weighted as (
    select ranks.*, 1 / (trials.positives * units.trial_count) as weight
    from site_rank_scores as ranks
    join site_trial_roc as trials using (test_set, analysis, split_kind, method, unit, trial)
    join site_roc as units using (test_set, analysis, split_kind, method, unit)
),

by_cluster as (
    select
        test_set, analysis, split_kind, method,
        cluster_id,
        sum(weight) as weight,
        sum(weight * columns(['roc', 'sensitivity', 'roc5'])) as "\0"
    from weighted
    join structure_clusters using (structure_id)
    group by test_set, analysis, split_kind, method, cluster_id
),

replicates as (
    select
        test_set, analysis, split_kind, method,
        sum(times * columns(['roc', 'sensitivity', 'roc5'])) / sum(times * weight) as "\0"
    from by_cluster
    join cluster_draws using (cluster_id)
    group by test_set, analysis, split_kind, method, replicate
),

intervals as (
    select
        test_set, analysis, split_kind, method,
        quantile_cont(columns(['roc', 'sensitivity', 'roc5']), 0.025) as "\0_low",
        quantile_cont(columns(['roc', 'sensitivity', 'roc5']), 0.975) as "\0_high"
    from replicates
    group by test_set, analysis, split_kind, method
),

counts as (
    select
        test_set, analysis, split_kind, method,
        count(distinct template_id) as template_count,
        count(distinct structure_id) as structure_count
    from site_ranks
    group by all
)

select *
from means
join counts using (test_set, analysis, split_kind, method)
join intervals using (test_set, analysis, split_kind, method)
