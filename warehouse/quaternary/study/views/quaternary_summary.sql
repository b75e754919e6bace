-- One row per dataset, task, kind of split, model and feature set: means and standard deviations
-- over the repeats, and 95% intervals over clusters. A dataset that is not evaluable has null
-- figures, and the reason in problem.

select * exclude (study, subset, choices)
from quaternary_results
where study = 'cross_validation'
order by dataset, task, split_kind, model, feature_set
