-- Whether a user's text means a protein's organism: as 83333, ECOLI, human, or E. coli K-12.

(given, organism, taxon_id, entry_name) as coalesce(
    trim(given) = taxon_id::varchar
    or upper(trim(given)) = split_part(entry_name, '_', 2)
    or contains(lower(organism), '(' || lower(trim(given)) || ')')
    or (
        len(words_in(given)) > 1
        and words_in(given)[1] in (words_in(organism)[1], left(lower(organism), 1))
        and words_in(given)[2] = words_in(organism)[2]
        and (
            list_has_all(words_in(organism), words_in(given)[2:])
            or list_has_all(list_append(words_in(given), 'strain'), words_in(organism))
        )
    ),
    false
)
