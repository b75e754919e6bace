-- One row per match of a template to a structure, with all its scores. probability is the
-- recommended one. wmd, dsds, dsds_probability and wmd_pints are null for a template with no model.
-- Example: select rank, family, residues, probability from site_predictions where pdb_id = '4zhl'

select * exclude (residue_indexes, other_families, symmetry_copies, site_rank)
from internal.predictions
