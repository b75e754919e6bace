-- One row per confident site, with its protein. predicted_sites has the unlikely ones too.
--   ec: EC numbers of the template's enzyme, joined by commas
--   chain: The chain of its first residue
--   accession: The protein of the site's first residue
--   uniprot_positions: Of its residues, in that protein
--   protein_name: That protein's name
--   protein_ec: That protein's EC numbers, from UniProt and SIFTS
--   ec_status: has EC, no EC, or unknown when neither UniProt nor SIFTS is loaded for it
-- Example: select structure_id, family, residues, probability from confident_sites

with confident as (
    select
        * exclude (
            template_residue, residue_index, chain, residue_number, insertion_code, residue_name,
            accession, uniprot_position, symmetry_copy
        ),
        arg_min(chain, template_residue) as chain,
        arg_min(accession, template_residue) as mapped_accession,
        list((accession, uniprot_position) order by template_residue) as places
    from confident_site_residues
    group by all
),

only_proteins as (
    select structure_id, chain, any_value(accession) as accession
    from chain_proteins
    group by structure_id, chain
    having count(*) = 1
),

placed as (
    select
        confident.* exclude (mapped_accession, places),
        coalesce(mapped_accession, only_proteins.accession) as accession,
        [if(place[1] = mapped_accession, place[2], null) for place in places] as uniprot_positions
    from confident
    left join only_proteins using (structure_id, chain)
),

in_sifts as (
    select structure_id, chain, list(ec) as numbers
    from sifts_ec
    semi join structures using (structure_id)
    group by structure_id, chain
)

select
    placed.*,
    proteins.name as protein_name,
    all_ec(proteins.ec, numbers) as protein_ec,
    case
        when protein_ec is null then 'unknown'
        when protein_ec = [] then 'no EC'
        else 'has EC'
    end as ec_status
from placed
left join proteins using (accession)
left join in_sifts using (structure_id, chain)
