-- internal.known_states with the hashes of the sequences. A chain goes by a name such as 1acb:E.

with names as (
    select
        sequence_hash,
        min(coalesce(pdb_id, structure_id) || ':' || chain) as name
    from internal.chain_sequences
    join structures using (structure_id)
    semi join assembly_chains using (structure_id, chain)
    group by sequence_hash
)

select
    coalesce(names.name, known.accession) as accession,
    coalesce(names.sequence_hash, proteins.sequence_hash, '') as sequence_hash,
    known.* exclude (accession)
from internal.known_states as known
left join proteins on not is_chain and known.accession = proteins.accession
left join names on is_chain and known.accession = names.sequence_hash
