-- One row per protein, with its best site and its number of subunits. It is stored, or a chain maps
-- to it.
--   name: The protein's name
--   ec: Its EC numbers, from UniProt and SIFTS; null if neither is loaded for it
--   structure_count: The stored structures that it is in
--   searched_count: Those that have met every template
--   site_status: no structure, not searched, nothing found or found
--   site_count: Its confident sites, in all structures
--   structure_id: The structure of the most probable one
--   family: That site's family
--   residues: That site's residues
--   site_probability: That site's probability
--   accession: UniProt's primary accession, or the user's own id
-- Example: select accession, name, site_status, family, predicted_state from protein_summary

with coverage as (
    select
        accession,
        count(distinct structure_id) as structure_count,
        count(distinct searched.structure_id) as searched_count
    from chain_proteins
    left join internal.searched_structures as searched using (structure_id)
    group by accession
),

listed as (
    select distinct uniprot_accession, ec from sifts_ec
),

in_sifts as (
    select accession, list(distinct ec) as numbers from with_accessions('listed') group by all
),

found as (
    select
        accession,
        count(*) as site_count,
        arg_max(
            {'structure_id': structure_id, 'family': family, 'residues': residues},
            (probability, candidate_id)
        ) as best,
        max(probability) as site_probability
    from confident_sites
    group by accession
)

select
    accession,
    name,
    organism,
    all_ec(proteins.ec, numbers) as ec,
    coalesce(structure_count, 0) as structure_count,
    coalesce(searched_count, 0) as searched_count,
    case
        when found.site_count > 0 then 'found'
        when coverage.structure_count is null then 'no structure'
        when coverage.searched_count < coverage.structure_count then 'not searched'
        else 'nothing found'
    end as site_status,
    coalesce(site_count, 0) as site_count,
    best.structure_id,
    best.family,
    best.residues,
    site_probability,
    protein_states.* exclude (accession)
from (select accession from proteins union select accession from chain_proteins)
left join proteins using (accession)
left join coverage using (accession)
left join in_sifts using (accession)
left join found using (accession)
left join protein_states using (accession)
