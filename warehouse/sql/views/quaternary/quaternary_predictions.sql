-- One row per dataset, task, kind of split, model, feature set and protein: its prediction in the
-- first repeat of the cross-validation. In the dimer task, probability is that of predicted_state
-- given that the protein is a homo-oligomer.

with first_repeat as (
    select *
    from quaternary_scores
    where repeat = 1
)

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
    true as is_held_out,
    model_id
from first_repeat
inner join quaternary_evaluations using (evaluation_id)
