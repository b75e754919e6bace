-- One row per chain, with the protein that it is. Of a fusion, that is the one with the longest
-- stretch. A protein's chains are a fragment if they have under two fifths of its residues. One
-- that is not stored has at least as many as its highest mapped position.

with mapped as (
    select
        structure_id,
        chain,
        arg_max(
            {'accession': accession, 'last_position': last_position},
            (coalesce(last_position - first_position, 0), accession)
        ) as main
    from chain_proteins
    group by structure_id, chain
),

named as (
    select
        chain_sequences.*,
        main.accession,
        sum(distinct length(sequence)) over protein as residues,
        max(main.last_position) over protein as reach
    from internal.chain_sequences
    left join mapped using (structure_id, chain)
    window protein as (partition by structure_id, main.accession)
)

select
    named.* exclude (residues, reach),
    proteins.length is not null as has_protein,
    residues < coalesce(0.4 * proteins.length, greatest(0.4 * reach, 30)) as is_fragment
from named
left join proteins using (accession)
