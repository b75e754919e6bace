-- One row per dataset, kind of split and number of lags, from `build lag_sweep`. The feature set
-- `chosen` is for the number that each training set picks.

select
    dataset, split_kind, feature_set, lags, accuracy, tpr, fpr, mcc, mcc_low, mcc_high,
    protein_count, problem, choices
from quaternary_results
where study = 'lag_sweep'
order by dataset, split_kind, lags
