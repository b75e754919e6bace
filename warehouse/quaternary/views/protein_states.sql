-- One row per protein with a curated, observed or predicted state. One that is not stored has the
-- prediction for its longest chain; chain_states has a row for each chain.
--   predicted_subunits: The likeliest number; null if uncertain or a hetero-oligomer
--   state_probability: Calibrated probability of predicted_state
--   annotated_subunits: As read from its SUBUNIT comment
--   observed_subunits: The commonest among its homomeric assemblies; on a tie, the authors' first
--   all_observed_subunits: Those of all its homomeric assemblies
--   state: The answer: the state that the evidence favours, or else the predicted one
--   basis: curated, observed or predicted
--   confidence: How likely the state is to be right
--   curated_state: From its SUBUNIT comment or labels
--   observed_state: From its structures; state_evidence has each side
--   is_disputed: Whether those two differ
-- Example: select accession, state, basis, confidence, caveat from protein_states

with counted as (
    select
        accession,
        subunits,
        count(distinct structure_id) as structure_count,
        count(distinct firsts.structure_id) as first_count
    from internal.protein_assemblies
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

of_chains as (
    select accession, predicted_chains.*
    from chain_proteins
    anti join proteins using (accession)
    join internal.predicted_chains using (structure_id, chain)
    join chains using (structure_id, chain)
    qualify row_number() over (
        partition by accession
        order by len(uniprot_accessions) > 1, length(sequence) desc, structure_id, chain
    ) = 1
),

predicted as (
    select accession, predicted_state, subunits, probability, is_uncertain, is_held_out, caveat
    from (from quaternary_predictions union all by name from of_chains)
),

annotated as (
    select accession, subunits as annotated_subunits
    from subunit_readings
    where subunits is not null
),

curated_or_observed as (
    select accession, known_state(entry) as known
    from internal.known_sequences as entry
    where not is_chain
),

-- With full joins instead, a filter on one protein would not reach the assemblies.
accessions as (
    select accession from proteins
    union
    select accession from chain_proteins
    union
    select accession from oligomer_labels
),

joined as (
    select
        accession,
        predicted.* exclude (accession),
        annotated_subunits,
        observed.* exclude (accession),
        coalesce(own.known, twin.known) as known
    from accessions
    left join predicted using (accession)
    left join annotated using (accession)
    left join observed using (accession)
    left join curated_or_observed as own using (accession)
    left join proteins using (accession)
    left join internal.known_by_sequence as twin using (sequence_hash)
)

select
    * exclude (caveat) rename (subunits as predicted_subunits, probability as state_probability),
    curated_state != observed_state as is_disputed,
    caveat
from with_answers('joined')
where state is not null or annotated_subunits > 0 or observed_subunits > 0
