-- One row per dataset, kind of split and AAindex scale, from `build scale_screen`. The best row was
-- picked on its own test folds; the row `chosen` is for the scale that each training set picks.

select
    dataset, split_kind, feature_set as index_id, lags, accuracy, tpr, fpr, mcc, mcc_low, mcc_high,
    protein_count, problem, choices
from quaternary_results
where study = 'scale_screen'
order by dataset, split_kind, mcc desc, index_id
