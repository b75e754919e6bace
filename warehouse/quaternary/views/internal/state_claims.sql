-- One row per protein, kind of evidence and state that this gives it; 0 is a mixed complex. Each
-- kind has one vote, of which a state has a share. A fragment says nothing of its protein. It has
-- rows of its own under its sequence's hash, as has any chain whose protein is not stored.

with observed as (
    from internal.chain_assemblies
),

claims as (
    select
        accession,
        false as is_chain,
        if(dataset = 'swissprot', 'comment: ' || evidence, 'dataset: ' || dataset) as evidence,
        dataset,
        coalesce(subunits, 0) as state,
        null as structure_id
    from oligomer_labels
    union all
    select accession, false, evidence, null, state, structure_id
    from observed
    where accession is not null and not is_fragment
    union all
    select sequence_hash, true, evidence, null, state, structure_id
    from observed
    where (is_fragment or not has_protein) and not is_peptide
)

select
    accession,
    is_chain,
    evidence,
    dataset,
    state,
    count(distinct structure_id) as structure_count,
    greatest(structure_count, 1) / sum(greatest(structure_count, 1)) over (
        partition by accession, is_chain, dataset
    ) as share
from claims
group by accession, is_chain, evidence, dataset, state
