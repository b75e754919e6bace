-- One row per stored protein, with its predicted state. A protein that has changed since the last
-- build has no row. protein_states sets this beside what is curated and observed.
--   model: Always recommended; quaternary_held_out has the paper's models
--   mixed_probability: Of being a part of a mixed complex; null if the model has seen none
--   homologue_state: The homologue's label in words
-- Example: select accession, predicted_state, probability, caveat from quaternary_predictions

with current as (
    from predicted_states
    semi join proteins using (accession, sequence_hash)
)

select accession, 'recommended' as model, * exclude (accession, sequence_hash, version)
from with_mixed('current')
