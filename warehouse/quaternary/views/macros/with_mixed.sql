-- The stored predictions of the named table, with the columns that speak of mixed complexes.

(source) as table
select
    given.*,
    probabilities[list_position(states, 0)] as mixed_probability,
    if(homologue is null, null, state_name(coalesce(homologue_subunits, 0))) as homologue_state
from query_table(source) as given
left join (select model_id, states from quaternary_models) using (model_id)
