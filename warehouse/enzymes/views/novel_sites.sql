-- One row per confident site in a protein that is listed without an EC number. A chain that neither
-- UniProt nor SIFTS covers is not among them: see ec_status in confident_sites.
-- Example: select accession, structure_id, family, ec, probability from novel_sites

select * exclude (protein_ec, ec_status)
from confident_sites
where ec_status = 'no EC'
