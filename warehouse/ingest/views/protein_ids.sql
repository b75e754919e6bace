-- One row per id that means exactly one stored protein: its accession, a secondary accession, its
-- entry name or a locus tag. Look an id up with `alias = alias_of(id)`.

with spellings as (
    select accession, 1 as precedence, accession as id from proteins
    union all
    select accession, 2, unnest(secondary_accessions) from proteins
    union all
    select accession, 3, entry_name from proteins where entry_name is not null
    union all
    select accession, 4, unnest(locus_tags) from proteins
    union all
    -- Exports and old entries have their locus tags among the gene names.
    select accession, 4, unnest([name for name in gene_names if name ~ '.*\d{4}.*']) from proteins
)

select alias_of(id) as alias, arg_min(accession, (precedence, accession)) as accession
from spellings
group by alias
-- At the best precedence, the first accession is also the last.
having arg_min(accession, (precedence, accession)) = arg_max(accession, (-precedence, accession))
