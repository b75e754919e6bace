-- The named table has the columns of a prediction, and `known`. This adds the answer: the known
-- state or else the predicted one, with any condition on which that holds.

(source) as table
select
    given.* exclude (known),
    coalesce(
        state_name(known.subunits),
        predicted_state || if(caveat like 'if %', ', ' || split_part(caveat, ':', 1), '')
    ) as state,
    coalesce(known.basis, if(predicted_state is null, null, 'predicted')) as basis,
    coalesce(known.confidence, probability) as confidence,
    known.curated_state,
    known.observed_state
from query_table(source) as given
