-- One row per confident site in a protein that UniProt or SIFTS lists without an EC number. A chain
-- that is not mapped yet is not among them: see ec_status in confident_sites.

select * exclude (protein_ec, ec_status)
from confident_sites
where ec_status = 'no EC'
