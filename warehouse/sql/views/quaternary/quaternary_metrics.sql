-- One row per evaluation and repeat: its confusion matrix over all folds, and the rates that
-- follow. Homodimers are the positive class.

with outcomes as (
    select
        evaluation_id,
        repeat,
        state = 'homodimer' as is_positive,
        state = predicted_state as is_right
    from quaternary_scores
),

confusion as (
    select
        evaluation_id,
        repeat,
        count(*) filter (is_positive and is_right) as tp,
        count(*) filter (is_positive and not is_right) as fn,
        count(*) filter (not is_positive and is_right) as tn,
        count(*) filter (not is_positive and not is_right) as fp
    from outcomes
    group by evaluation_id, repeat
)

select
    *,
    (tp + tn) / (tp + fn + tn + fp) as accuracy,
    greatest(tp + fn, tn + fp) / (tp + fn + tn + fp) as majority_accuracy,
    tp / (tp + fn) as tpr,
    fp / (fp + tn) as fpr,
    -- A model that always gives the same answer has an MCC of 0.
    (tp * tn - fp * fn)
    / greatest(sqrt((tp + fp)::double * (tp + fn) * (tn + fp) * (tn + fn)), 1) as mcc
from confusion
