-- One row per dataset, task, kind of split, model, feature set and protein: its prediction in the
-- first repeat of the cross-validation. In the dimer task, probability is that of predicted_state
-- given that the protein is a homo-oligomer.

select
    accession,
    dataset,
    task,
    split_kind,
    model,
    feature_set,
    predicted_state,
    probability,
    score,
    state as labelled_state,
    nearest_identity,
    model_id
from quaternary_scores
inner join quaternary_evaluations using (evaluation_id)
where repeat = 1 and study = 'cross_validation'
