-- One row per candidate, with its scores and its rank in its structure. probability is the
-- recommended score. wmd, dsds, dsds_probability and wmd_pints are null for a template with no
-- model.

select * exclude (residue_indexes)
from predictions_above(0)
