-- One row per protein whose predicted number of subunits has no caveat, and yet differs from its
-- SUBUNIT comment or from each of its homomeric assemblies.

select
    *,
    predicted_subunits <> annotated_subunits as contradicts_comment,
    not list_contains(all_observed_subunits, predicted_subunits) as contradicts_assemblies
from protein_states
where not is_uncertain and (contradicts_comment or contradicts_assemblies)
