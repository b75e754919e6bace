-- One row per pair of a template's atoms: its DSDS coefficient, learned from all labelled candidates.

with fitted as (
    select template_id, model_id, atom_count, pair_coefficients
    from site_models
    join templates using (template_id)
    where split_kind = 'all'
)

select
    template_id,
    i::integer as first_atom,
    j::integer as second_atom,
    pair_coefficients[(i - 1) * atom_count - i * (i - 1) // 2 + j - i] as coefficient,
    model_id
from fitted
cross join unnest(range(1, atom_count)) as firsts (i)
cross join unnest(range(i + 1, atom_count + 1)) as seconds (j)
