-- One row per kind of split, method and false-positive rate in the single-template analysis: the
-- median and quartiles, over templates, of the true-positive rate averaged over trials.

with rates as (
    select unnest([0, 0.001, 0.002, 0.005] || [step / 100 for step in range(1, 10)]
        || [step / 20 for step in range(2, 21)])::double as fpr
),

by_trial as (
    select
        split_kind,
        method,
        template_id,
        trial,
        fpr,
        avg(case
            when fpr * negatives >= negatives_above + negatives_tied then 1
            when fpr * negatives <= negatives_above then 0
            else (fpr * negatives - negatives_above) / negatives_tied
        end) as tpr
    from site_ranks
    cross join rates
    where analysis = 'single' and test_set = 'all'
    group by split_kind, method, template_id, trial, fpr
),

by_template as (
    select split_kind, method, template_id, fpr, avg(tpr) as tpr
    from by_trial
    group by all
)

select
    split_kind,
    method,
    fpr,
    quantile_cont(tpr, 0.25) as lower_quartile,
    quantile_cont(tpr, 0.5) as median,
    quantile_cont(tpr, 0.75) as upper_quartile
from by_template
group by all
