-- The rows of quaternary_training_set, with their sequences.

with sequences as (
    select accession, sequence_hash, sequence, false as is_chain
    from proteins
    where is_fragment is not true
    union all
    select distinct null, sequence_hash, sequence, true
    from internal.chain_sequences
    anti join proteins using (sequence_hash)
),

claims as (
    select accession, state, dataset, 'dataset: ' || dataset as evidence
    from internal.dataset_labels
    where dataset = (select quaternary.training_dataset from settings)
),

labels as (
    select accession, sequence_hash, is_chain, subunits, confidence, datasets
    from internal.known_with_sequences
    where (select quaternary.training_dataset from settings) = '' and confidence >= 0.6
    union all
    select accession, sequence_hash, false, state, reliability, [dataset]
    from with_reliability('claims')
    join proteins using (accession)
)

select
    labels.accession,
    nullif(subunits, 0) as subunits,
    sequence_hash,
    datasets,
    confidence,
    sequence
from labels
join sequences using (sequence_hash, is_chain)
where is_chain or labels.accession = sequences.accession
-- A user may have named a protein as we name a chain.
qualify row_number() over (partition by labels.accession order by is_chain) = 1
