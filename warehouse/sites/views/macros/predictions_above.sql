-- The rows of site_predictions with at least this probability. They also have residue_indexes.

(min_probability) as table
select * exclude (other_families, symmetry_copies, site_rank)
from internal.predictions
where probability >= min_probability
