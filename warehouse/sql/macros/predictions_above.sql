-- The rows of site_predictions with at least this probability, without ranking all the others.
-- They also have residue_indexes.

(min_probability) as table
with likely as not materialized (
    from candidates where probability >= min_probability
),

confidence as (
    select candidate_id, min(plddt) as min_plddt
    from (
        select candidate_id, structure_id, unnest(residue_indexes) as residue_index
        from likely
        where structure_id in (select structure_id from structures where is_predicted)
    )
    join (from residues where plddt is not null) using (structure_id, residue_index)
    group by candidate_id
)

select
    candidates.structure_id,
    structures.pdb_id,
    rank() over (
        partition by candidates.structure_id
        order by candidates.probability desc, candidates.rmsd, candidate_id
    ) as rank,
    templates.family,
    templates.enzyme_name,
    templates.ec,
    candidates.residues,
    candidates.probability,
    candidates.probability >= 0.5 and coalesce(min_plddt >= 70, true) as is_confident,
    min_plddt,
    candidates.rmsd,
    candidates.umd,
    candidates.mds,
    learned.wmd,
    learned.dsds,
    learned.dsds_probability,
    learned.wmd_pints,
    candidates.template_id,
    candidate_id,
    candidates.model_id,
    learned.model_id as template_model_id,
    candidates.residue_indexes
from likely as candidates
join structures on candidates.structure_id = structures.structure_id
join templates on candidates.template_id = templates.template_id
left join candidate_scores as learned using (candidate_id)
left join confidence using (candidate_id)
