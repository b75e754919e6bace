-- One row per confident site that needs two chains, in a chain that is predicted to be a monomer.
-- One of the two predictions is then wrong, unless the chains are the pieces of a cleaved protein,
-- which is left out.
--   chains: Those that the site needs, where A-2 is a symmetry copy of A
--   site_probability: The site's
--   monomer_probability: The chain's
--   state: What is known of the chain's state, or else predicted

with members as (
    select
        confident_site_residues.* exclude (accession, uniprot_position),
        chain_label(chain, symmetry_copy) as label,
        chain_molecules.accession,
        (first_position + last_position) // 2 as middle,
        first_position,
        last_position
    from confident_site_residues
    join internal.chain_molecules using (structure_id, chain)
),

shared as (
    select
        own.structure_id,
        own.candidate_id,
        own.family,
        own.residues,
        own.probability as site_probability,
        arg_min(own.chain, own.template_residue) as chain,
        list_sort(list(distinct own.label)) as chains
    from members as own
    join members as other using (structure_id, candidate_id)
    where own.label != other.label and (
        own.symmetry_copy != other.symmetry_copy
        or own.accession is distinct from other.accession
        or coalesce(own.middle between other.first_position and other.last_position, true)
    )
    group by all
)

select shared.*, accession, monomer_probability, caveat, state, basis
from shared
join chain_states using (structure_id, chain)
where predicted_state = 'monomer'
