-- One row per residue: the table residues, with uniprot_accession and uniprot_position as `build`
-- has mapped them from the file, SIFTS and alignment. Until then they are the file's own.

with segments as (
    from mapped_segments semi join structures using (structure_id, content_hash)
),

mapped as (
    select distinct structure_id
    from chain_mappings
    semi join structures using (structure_id, content_hash)
)

select residues.* replace (
    if(mapped.structure_id is null, uniprot_accession, segments.accession) as uniprot_accession,
    if(mapped.structure_id is null, uniprot_position, first_position + residue_index - first_index)
        as uniprot_position
)
from residues
left join mapped on residues.structure_id = mapped.structure_id
left join segments
    on residues.structure_id = segments.structure_id
    and residue_index between first_index and last_index
