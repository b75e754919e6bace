-- The rows of the named table, with the accession of the protein that uniprot_accession means.

(source) as table
select given.*, coalesce(known.accession, entries.accession, uniprot_accession) as accession
from query_table(source) as given
left join protein_ids as known on uniprot_accession = known.alias
left join protein_ids as entries on entry_of(uniprot_accession) = entries.alias
