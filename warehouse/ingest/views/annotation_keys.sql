-- One row per row of an annotation table, with its ids resolved against what is stored now. An
-- isoform that is not stored resolves to its entry, and a gene's name to its only protein in the
-- row's organism.

with organism_columns as (
    select name, min(position) as organism_position
    from annotation_columns
    where column_name ~ '(given_)?(organism|species|(ncbi_)?tax(on|onomy)?)(_?(id|name))?'
    group by name
),

resolved as (
    select
        annotation_rows.*,
        coalesce(cells[organism_position], '') as given_organism,
        coalesce(proteins.accession, known.accession, entries.accession) as by_id,
        structures.structure_id as stored_structure_id
    from annotation_rows
    left join organism_columns using (name)
    left join proteins on protein_key = proteins.accession
    left join protein_ids as known on alias_of(protein_key) = known.alias
    left join protein_ids as entries on entry_of(upper(protein_key)) = entries.alias
    left join structures on structure_key = structures.structure_id
),

genes as (
    select protein_key, given_organism, arg_min(accession, (is_synonym, accession)) as by_gene
    from (select distinct protein_key, given_organism from resolved where by_id is null)
    join internal.gene_names on upper(protein_key) = gene
    where given_organism = '' or is_organism(given_organism, organism, taxon_id, entry_name)
    group by protein_key, given_organism
    having count(distinct coalesce(organism, '')) = 1
        and by_gene = arg_max(accession, (not is_synonym, accession))
)

select
    name,
    row_number,
    protein_key,
    coalesce(by_id, entry_of(upper(protein_key)), by_gene) as accession,
    coalesce(by_id, if(entry_of(upper(protein_key)) is null, by_gene, null)) is not null
        as has_protein,
    structure_key,
    coalesce(stored_structure_id, archive_id, structure_key) as structure_id,
    if(archive_id like 'pdb_0000%', right(archive_id, 4), null) as pdb_id,
    chain,
    coalesce(stored_structure_id, archive_id, '') in (select structure_id from structures)
        as has_structure,
    cells
from resolved
left join genes using (protein_key, given_organism)
