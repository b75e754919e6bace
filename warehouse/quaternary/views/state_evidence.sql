-- One row per protein, kind of evidence and state that this gives it. A structure gives its
-- authors' assembly before software's, and one of a fragment gives none.
--   evidence: Such as comment: experiment, dataset: NAME or assembly: author
--   state: hetero-oligomer, monomer, homodimer and so on
--   structure_count: The structures that show it
--   reliability: How often this kind of evidence is right; see evidence_weights

with claims as (
    from internal.state_claims
    where not is_chain
)

select accession, evidence, state_name(state) as state, structure_count, reliability
from with_reliability('claims')
