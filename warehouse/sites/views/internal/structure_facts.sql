-- One row per structure, with what `search` says of each of its chains. Several values, as for a
-- fusion or a chain of several domains, are joined by commas.

with of_proteins as (
    select
        structure_id,
        chain,
        list(accession) as accessions,
        list(organism) as organisms,
        flatten(list(ec)) as numbers
    from chain_proteins
    left join (select accession, organism, ec from proteins) using (accession)
    group by structure_id, chain
),

in_sifts as (
    select structure_id, chain, list(uniprot_accession) as accessions, list(ec) as numbers
    from sifts_ec
    semi join structures using (structure_id)
    group by structure_id, chain
),

described as (
    select
        structure_id,
        sum(length(sequence)) as residue_count,
        list({
            chain: chain,
            ec: joined(all_ec(of_proteins.numbers, in_sifts.numbers)),
            fold: joined(folds),
            accession: joined(coalesce(of_proteins.accessions, in_sifts.accessions)),
            organism: joined(organisms)
        }) as chains
    from chains
    left join of_proteins using (structure_id, chain)
    left join in_sifts using (structure_id, chain)
    left join chain_folds using (structure_id, chain)
    group by structure_id
)

select structure_id, title, coalesce(residue_count, 0)::integer as residue_count, chains
from structures
left join described using (structure_id)
