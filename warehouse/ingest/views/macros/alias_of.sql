-- How protein_ids spells an id: in capitals, and a locus tag without the _ before its number.

(name) as regexp_replace(upper(name), '^([A-Z]+)_(\d)', '\1\2')
