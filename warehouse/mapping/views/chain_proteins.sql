-- One row per chain and protein in it. A fusion has several. Until `build` has mapped a structure,
-- it has the accessions that its file names.
--   identity: Of the mapped residues; null if they were not checked against a stored sequence
-- Example: select structure_id, chain, identity from chain_proteins where accession = 'P00749'

select * exclude (is_accepted, content_hash, input_hash)
from chain_mappings
where is_accepted
union all by name
select structure_id, chain, uniprot_accession as accession, 'file' as source
from chains
anti join chain_mappings using (structure_id)
where uniprot_accession is not null
