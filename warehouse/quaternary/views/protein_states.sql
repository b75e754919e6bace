-- One row per protein with a predicted, annotated or observed number of subunits. A tie between
-- observed numbers goes to the one that more files list first, which is usually the authors' own.
--   predicted_subunits: The likeliest number; null if the model cannot judge
--   state_probability: Calibrated probability of that number
--   annotated_subunits: As read from its SUBUNIT comment
--   observed_subunits: The commonest among its homomeric assemblies
--   all_observed_subunits: Those of all its homomeric assemblies
-- Example: select accession, predicted_subunits, annotated_subunits from protein_states

with counted as (
    select
        accession,
        subunits,
        count(distinct structure_id) as structure_count,
        count(distinct firsts.structure_id) as first_count
    from observed_states
    left join (select distinct structure_id, assembly from chains) as firsts
        using (structure_id, assembly)
    where is_homomer
    group by accession, subunits
),

observed as (
    select
        accession,
        arg_max(subunits, (structure_count, first_count, subunits)) as observed_subunits,
        list_sort(list(subunits)) as all_observed_subunits
    from counted
    group by accession
),

predicted as (
    select
        accession,
        predicted_state,
        subunits as predicted_subunits,
        probability as state_probability,
        is_uncertain,
        is_held_out
    from quaternary_predictions
),

annotated as (
    select accession, subunits as annotated_subunits
    from subunit_readings
    where subunits is not null
)

from predicted
full join annotated using (accession)
full join observed using (accession)
