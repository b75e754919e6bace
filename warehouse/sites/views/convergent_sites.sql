-- One row per family and pair of chain types that have its confident site but share no CATH fold: a
-- sign of convergent evolution. Each side has its number of structures and its best site.

with placed as (
    select family, folds, structure_id, candidate_id, residues, probability
    from confident_site_residues
    join chain_folds using (structure_id, chain)
    where template_residue = 1
),

kinds as (
    select
        family,
        folds,
        count(distinct structure_id) as structure_count,
        arg_max(structure_id, (probability, candidate_id)) as structure_id,
        arg_max(residues, (probability, candidate_id)) as residues,
        max(probability) as probability
    from placed
    group by family, folds
)

select
    own.*,
    other.folds as other_folds,
    other.structure_count as other_structure_count,
    other.structure_id as other_structure_id,
    other.residues as other_residues,
    other.probability as other_probability
from kinds as own
join kinds as other using (family)
where (own.structure_count, own.folds) > (other.structure_count, other.folds)
    and not list_has_any(own.folds, other.folds)
