-- One row per chain and protein in it; a fusion has several. Until `build` has mapped a structure,
-- it has the accessions that its file names. identity is null when the positions have not been
-- checked against a stored sequence.

with mapped as (
    from chain_mappings semi join structures using (structure_id, content_hash)
)

select * exclude (is_accepted, content_hash, input_hash)
from mapped
where is_accepted
union all by name
select structure_id, chain, uniprot_accession as accession, 'file' as source
from chains
anti join mapped using (structure_id)
where uniprot_accession is not null
