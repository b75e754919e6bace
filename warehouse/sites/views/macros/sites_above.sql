-- The rows of predicted_sites with at least this probability. They also have residue_indexes.

(min_probability) as table
select * exclude (symmetry_copies)
from internal.physical_sites
where probability >= min_probability
