-- The words of an organism's name, in lower case. K-12 is one word.

(name) as regexp_extract_all(replace(lower(name), '-', ''), '[a-z0-9]+')
