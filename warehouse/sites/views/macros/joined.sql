-- The distinct texts of a list, in order and joined by commas; null if it has none.

(texts) as nullif(
    array_to_string([text for text in list_sort(list_distinct(texts)) if text not in ('', '?')], ', '),
    ''
)
