-- A UniProt accession less its isoform number; null for any other text.

(id) as nullif(regexp_extract(
    id, '^([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})(-\d+)?$', 1
), '')
