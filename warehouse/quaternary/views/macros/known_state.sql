-- What with_answers needs of a row of internal.known_sequences; null if there is none.

(entry) as if(entry.basis is null, null, {
    'subunits': entry.subunits,
    'basis': entry.basis,
    'confidence': entry.confidence,
    'curated_state': entry.curated_state,
    'observed_state': entry.observed_state
})
