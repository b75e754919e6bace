-- One row per physical site: a candidate that shares no residue with a more probable one. Other
-- families that match the same residues with a probability of 0.5 or more are listed beside it.

select * exclude (residue_indexes)
from sites_above(0)
