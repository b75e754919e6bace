-- One row per protein and name of its gene. The first name goes before the synonyms.

select
    upper(unnest(gene_names)) as gene,
    generate_subscripts(gene_names, 1) > 1 as is_synonym,
    accession,
    organism,
    taxon_id,
    entry_name
from proteins
