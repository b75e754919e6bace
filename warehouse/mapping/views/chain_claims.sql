-- One row per chain and protein that some source puts in it, which `build uniprot_mapping` then
-- checks. given_accessions are the sources' spellings, secondary and isoform ones included.

with in_sifts as (
    select structure_id, chain, uniprot_accession from sifts_uniprot
    union all
    select structure_id, chain, uniprot_accession from sifts_ec
    union all
    select structure_id, chain, uniprot_accession from sifts_cath
),

named as (
    select *, 1 as precedence from in_sifts semi join chains using (structure_id, chain)
    union
    select structure_id, chain, unnest(uniprot_accessions), 2 from chains
),

claims as (
    select structure_id, chain, accession, uniprot_accession, precedence
    from with_accessions('named')
    where uniprot_accession not in ('', '?')
    union all
    select structure_id, chain, accession, null, 3
    from (select accession, unnest(pdb_ids) as pdb_id from proteins)
    join structures using (pdb_id)
    join chains using (structure_id)
    union all
    select structure_id, chain, any_value(accession), null, 4
    from chains
    join proteins using (sequence)
    group by structure_id, chain
    having count(*) = 1
)

select
    structure_id,
    chain,
    accession,
    ['sifts', 'file', 'uniprot', 'sequence'][min(precedence)] as source,
    list_sort(list_distinct(list(uniprot_accession))) as given_accessions
from claims
group by structure_id, chain, accession
