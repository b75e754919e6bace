-- One row per atom of a template: its WMD weight, learned from all labelled candidates.

with weights as (
    select
        template_id,
        model_id,
        generate_subscripts(atom_weights, 1) as atom_number,
        unnest(atom_weights) as weight
    from site_models
    where split_kind = 'all'
)

select
    template_id,
    atom_number,
    chain,
    residue_number,
    insertion_code,
    residue_name,
    atom_name,
    weights.weight,
    model_id
from weights
join template_atoms using (template_id, atom_number)
