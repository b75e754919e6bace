-- One row per evaluation of any study and stratum: its figures by identity to the nearest training
-- sequence, and by the evidence for the label.

select
    study, dataset, subset, task, split_kind, model, feature_set, lags,
    breakdown,
    stratum,
    figures.protein_count,
    accuracy,
    majority_accuracy,
    mcc,
    calibration_error
from quaternary_figures as figures
inner join quaternary_evaluations using (evaluation_id)
where breakdown != 'all'
order by all
