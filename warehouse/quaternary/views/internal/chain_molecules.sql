-- One row per chain, with what tells it from the other chains of its structure. Of a fusion, the
-- protein with the longest stretch gives the accession and the positions.

with mapped as (
    select
        structure_id,
        chain,
        list(accession) as accessions,
        arg_max(
            {'accession': accession, 'first': first_position, 'last': last_position},
            (coalesce(last_position - first_position, 0), accession)
        ) as main
    from chain_proteins
    group by structure_id, chain
)

select
    structure_id,
    chain,
    main.accession,
    accessions,
    main.first as first_position,
    main.last as last_position,
    coalesce(deposited_sequence, sequence) as letters,
    length(sequence) < 30 as is_peptide
from chains
left join mapped using (structure_id, chain)
