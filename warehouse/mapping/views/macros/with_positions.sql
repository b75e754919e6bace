-- The rows of the named table of residues, with uniprot_accession and uniprot_position as mapped.

(source) as table
select given.* replace (
    if(mapped.structure_id is null, uniprot_accession, segments.accession) as uniprot_accession,
    if(mapped.structure_id is null, uniprot_position, first_position + residue_index - first_index)
        as uniprot_position
)
from query_table(source) as given
left join (select distinct structure_id from chain_mappings) as mapped
    on given.structure_id = mapped.structure_id
left join mapped_segments as segments
    on given.structure_id = segments.structure_id
    and residue_index between first_index and last_index
