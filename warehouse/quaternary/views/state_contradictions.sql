-- One row per protein whose predicted state has no caveat, and yet differs from its SUBUNIT comment
-- or from each of its homomeric assemblies. A part of a mixed complex may well be studied alone, so
-- those assemblies do not contradict a hetero-oligomer.

with commented as (
    select accession, state_name(coalesce(subunits, 0)) as commented_state
    from oligomer_labels
    where dataset = 'swissprot'
)

select
    protein_states.* exclude (
        state, basis, confidence, curated_state, observed_state, is_disputed, caveat
    ),
    predicted_state != commented_state as contradicts_comment,
    not list_contains(all_observed_subunits, predicted_subunits) as contradicts_assemblies,
    curated_state,
    observed_state
from protein_states
left join commented using (accession)
where not is_uncertain and (contradicts_comment or contradicts_assemblies)
