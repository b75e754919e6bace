-- One row per row of an annotation table, with its ids resolved against what is stored now. An
-- isoform that is not stored resolves to its entry.

with resolved as (
    select
        annotation_rows.*,
        coalesce(proteins.accession, known.accession, entries.accession) as stored_accession,
        structures.structure_id as stored_structure_id
    from annotation_rows
    left join proteins on protein_key = proteins.accession
    left join protein_ids as known on alias_of(protein_key) = known.alias
    left join protein_ids as entries on entry_of(upper(protein_key)) = entries.alias
    left join structures on structure_key = structures.structure_id
)

select
    name,
    row_number,
    protein_key,
    coalesce(stored_accession, entry_of(upper(protein_key))) as accession,
    stored_accession is not null as has_protein,
    structure_key,
    coalesce(stored_structure_id, archive_id, structure_key) as structure_id,
    if(archive_id like 'pdb_0000%', right(archive_id, 4), null) as pdb_id,
    chain,
    coalesce(stored_structure_id, archive_id, '') in (select structure_id from structures)
        as has_structure,
    cells
from resolved
