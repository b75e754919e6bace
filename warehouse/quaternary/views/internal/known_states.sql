-- One row per accession of internal.state_claims, with the state that its evidence favours. A wrong
-- claim is taken to be any of three other states, so a lone claim's confidence is its reliability.

with claims as (
    from internal.state_claims
),

votes as (
    select *, share * ln(3 * reliability / (1 - reliability)) as vote
    from with_reliability('claims')
),

weighed as (
    select
        accession,
        is_chain,
        state,
        sum(vote).round(9) as weight,
        sum(vote) filter (dataset is null).round(9) as observed,
        count(dataset) > 0 as is_curated,
        list(distinct coalesce(dataset, 'assemblies')) as datasets
    from votes
    group by all
)

select
    accession,
    is_chain,
    arg_max(state, (weight, state)) as subunits,
    arg_max(if(is_curated, 'curated', 'observed'), (weight, state)) as basis,
    -- Sources copy each other, so that no number of them makes a state certain.
    least(exp(max(weight)) / (sum(exp(weight)) + greatest(4 - count(*), 0)), 0.99).round(2)
        as confidence,
    state_name(arg_max(state, (weight, state)) filter (is_curated)) as curated_state,
    state_name(arg_max(state, (observed, weight, state)) filter (observed > 0)) as observed_state,
    list_sort(arg_max(datasets, (weight, state))) as datasets
from weighed
group by accession, is_chain
