-- One row per stored protein, with its predicted number of subunits. A protein that has changed
-- since the last build has no row.
--   model: Always recommended; quaternary_held_out has the paper's models
-- Example: select accession, predicted_state, probability, homologue from quaternary_predictions

select
    accession,
    'recommended' as model,
    predicted_states.* exclude (accession, sequence_hash, version)
from predicted_states
semi join proteins using (accession, sequence_hash)
