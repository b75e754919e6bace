-- One row per chain, with the protein that it is. Of a fusion, that is the one with the longest
-- stretch. A protein's chains are a fragment if they have under two fifths of its residues.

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
),

named as (
    select
        chain_sequences.*,
        main.accession,
        accessions,
        main.first as first_position,
        main.last as last_position,
        sum(distinct length(sequence)) over (partition by structure_id, main.accession) as residues
    from internal.chain_sequences
    left join mapped using (structure_id, chain)
)

select
    named.* exclude (residues),
    proteins.length is not null as has_protein,
    residues < coalesce(0.4 * proteins.length, 30) as is_fragment
from named
left join proteins using (accession)
