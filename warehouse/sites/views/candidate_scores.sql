-- One row per candidate whose template has a model, which was fitted on all labels.
--   model_id: That model's row in site_models
-- Example: select candidate_id, wmd, dsds from candidate_scores where structure_id = 'pdb_00004zhl'

select
    structure_id, candidate_id, template_id, wmd, dsds, dsds_probability, wmd_pints,
    template_model_id as model_id
from internal.site_probabilities
where template_model_id is not null
