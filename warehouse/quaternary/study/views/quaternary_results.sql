-- One row per evaluation of any study, with its figures over all proteins. One that could not be
-- run has null figures, and the reason in problem.

with overall as (
    select * exclude (breakdown, stratum, protein_count), 1 - fpr as specificity
    from quaternary_figures
    where breakdown = 'all'
)

select
    study, dataset, subset, task, split_kind, model, feature_set, lags,
    overall.* exclude (evaluation_id),
    protein_count,
    problem,
    choices,
    evaluation_id
from quaternary_evaluations
left join overall using (evaluation_id)
