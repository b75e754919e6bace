-- One row per protein chain, with how it assembles. The answer is that of its protein if curators
-- know that, or else its own assembly, or else what other structures show, or else a prediction.
--   state: hetero-oligomer, monomer, homodimer and so on; a prediction may add a condition
--   basis: curated, observed or predicted
--   confidence: How likely the state is to be right
--   curated_state: From its protein's SUBUNIT comment or labels; null for a fragment
--   observed_state: In this structure or, if that gives it no assembly, in others
--   stoichiometry: Of this structure's assembly, such as A2B2
--   determined_by: Who gave that assembly: author, software, or author and software
--   mixed_probability: Predicted, of being a part of a mixed complex
--   homologue_state: The homologue's label in words
-- Example: select structure_id, chain, state, basis, stoichiometry from chain_states limit 10

with assemblies as (
    select structure_id, chain, state, stoichiometry, determined_by, evidence
    from internal.chain_assemblies
    left join internal.assembly_formulas using (structure_id, assembly, is_antibody)
),

predicted as (
    from internal.predicted_chains
),

both_sides as (
    select
        structure_id,
        chain,
        molecules.accession,
        own.stoichiometry,
        own.determined_by,
        predictions.* exclude (structure_id, chain, content_hash, probabilities, version),
        coalesce(known_state(protein), twin.known) as elsewhere,
        {
            'subunits': own.state,
            'basis': 'observed',
            'confidence': own.reliability,
            'curated_state': null::varchar,
            'observed_state': state_name(own.state)
        } as here
    from internal.chain_molecules as molecules
    left join with_reliability('assemblies') as own using (structure_id, chain)
    left join with_mixed('predicted') as predictions using (structure_id, chain)
    left join internal.known_sequences as protein
        on molecules.accession = protein.accession and not (protein.is_chain or is_fragment)
        -- Other structures of a protein of unknown length may show quite another part of it.
        and (molecules.has_protein or protein.curated_state is not null)
    left join internal.known_by_sequence as twin on molecules.sequence_hash = twin.sequence_hash
),

joined as (
    select
        * exclude (here, elsewhere),
        case
            when here.subunits is null then elsewhere
            when elsewhere.curated_state is null then here
            else struct_update(elsewhere, observed_state := here.observed_state)
        end as known
    from both_sides
)

select
    structure_id,
    chain,
    accession,
    state,
    basis,
    confidence,
    curated_state,
    observed_state,
    * exclude (
        structure_id, chain, accession, state, basis, confidence, curated_state, observed_state
    )
from with_answers('joined')
