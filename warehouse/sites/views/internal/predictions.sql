-- One row per candidate: all that site_predictions and predicted_sites show, and what places it.
--   enzyme_name: Name of the enzyme that the template was cut from
--   ec: EC numbers of that enzyme, joined by commas
--   rmsd: RMSD from the template in Å, after the best proper rotation

select
    structure_id,
    pdb_id,
    rank::bigint as rank,
    ranked.family,
    enzyme_name,
    ec,
    residues,
    probability,
    is_confident,
    min_plddt,
    sqrt(umd) as rmsd,
    umd,
    mds,
    wmd,
    dsds,
    dsds_probability,
    wmd_pints,
    template_id,
    candidate_id,
    model_id,
    template_model_id,
    residue_indexes,
    other_families,
    symmetry_copies,
    site_rank
from internal.site_probabilities as ranked
join templates using (template_id)
