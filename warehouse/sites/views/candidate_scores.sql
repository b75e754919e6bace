-- One row per candidate whose template has a model, which was fitted on all labels. model_id is
-- that model's row in site_models.

select
    structure_id, candidate_id, template_id, wmd, dsds, dsds_probability, wmd_pints,
    template_model_id as model_id
from internal.site_probabilities
where template_model_id is not null
