-- One row per stored protein: the recommended model's prediction of its number of subunits. A
-- protein that has changed since the last build has no row.

select
    accession,
    'recommended' as model,
    predicted_states.* exclude (accession, sequence_hash, version)
from predicted_states
semi join proteins using (accession, sequence_hash)
