-- One row per confident site that needs two chains, and chain of it that is predicted to be a
-- monomer. One of the two predictions is then wrong. Chains that are mapped to different parts of
-- one protein are taken for its pieces, and so for one chain.
--   chains: Those that the site needs, where A-2 is a symmetry copy of A
--   site_probability: The site's
--   monomer_probability: The chain's
--   state: What is known of the chain's state, or else predicted

with members as (
    select confident_site_residues.*, first_position, last_position
    from confident_site_residues
    left join chain_proteins using (structure_id, chain, accession)
),

shared as (
    select
        structure_id,
        candidate_id,
        own.family,
        own.residues,
        own.probability as site_probability,
        own.chain,
        list_sort(list_distinct(flatten(list([
            chain_label(own.chain, own.symmetry_copy), chain_label(other.chain, other.symmetry_copy)
        ])))) as chains
    from members as own
    join members as other using (structure_id, candidate_id)
    where own.symmetry_copy != other.symmetry_copy or own.chain != other.chain and coalesce(
        own.accession != other.accession
        or (own.first_position + own.last_position) // 2
        between other.first_position and other.last_position,
        true
    )
    group by all
)

select shared.*, accession, monomer_probability, caveat, state, basis
from shared
join chain_states using (structure_id, chain)
where predicted_state = 'monomer'
