-- One row per residue of a site that `build site_templates` cuts a template from: one complete site
-- of two or more residues per family and structure. Sites known only by homology are left to test
-- on, unless their family has no other; then its first one is used.

with usable as (
    select *, coalesce(evidence, '') in ('homology', 'alignment') as is_inferred
    from annotated_sites
    where is_complete and len(residue_indexes) > 1
),

chosen as (
    select structure_id, site_id
    from usable
    qualify if(
        is_inferred,
        row_number() over (partition by family order by is_inferred, structure_id, site_id),
        row_number() over (partition by family, structure_id order by is_inferred, site_id)
    ) = 1
)

select
    family || '_' || coalesce(structures.pdb_id, structure_id) || '_site' as template_id,
    residue_index,
    role,
    family,
    structure_id,
    chain,
    residue_number,
    insertion_code,
    residue_name,
    symmetry_copy
from site_residues
semi join chosen using (structure_id, site_id)
join structures using (structure_id)
