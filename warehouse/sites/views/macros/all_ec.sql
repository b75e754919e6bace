-- The distinct EC numbers of two lists, in order; null if both lists are.

(stated, others) as if(
    stated is null and others is null,
    null,
    list_sort([number for number in list_distinct(list_concat(stated, others)) if number <> ''])
)
