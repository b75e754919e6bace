-- One row per dataset, task, kind of split, model and feature set: means and standard deviations
-- over the repeats. A dataset that is not evaluable has null figures, and the reason in problem.

with over_repeats as (
    select
        evaluation_id,
        avg(accuracy order by repeat) as accuracy,
        avg(tpr order by repeat) as tpr,
        avg(fpr order by repeat) as fpr,
        avg(mcc order by repeat) as mcc,
        stddev_samp(accuracy order by repeat) as accuracy_sd,
        stddev_samp(tpr order by repeat) as tpr_sd,
        stddev_samp(fpr order by repeat) as fpr_sd,
        stddev_samp(mcc order by repeat) as mcc_sd,
        max(majority_accuracy) as majority_accuracy,
        count(*) as repeat_count
    from quaternary_metrics
    group by evaluation_id
)

select
    dataset,
    task,
    split_kind,
    model,
    feature_set,
    over_repeats.* exclude (evaluation_id),
    protein_count,
    problem
from quaternary_evaluations
left join over_repeats using (evaluation_id)
order by dataset, task, split_kind, model, feature_set
