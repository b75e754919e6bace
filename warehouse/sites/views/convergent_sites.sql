-- One row per family and pair of chain types that have its site but share no CATH fold: a sign of
-- convergent evolution. Each side has its number of structures and its best site. One side is a
-- confident site. The other may have its residues in any order, if chance cannot explain the fit.
--   other_evidence: confident; catalytic, if it lies on another confident site; or geometry alone
--   other_rmsd: Of the other side's best site, from its template

with scale as (
    -- rmsds[n] is met by chance once in 2^n residues. 2^19 is a thousand proteins; a fit that has
    -- nothing else to speak for it must also be unexpected in the whole store, for all templates.
    select
        19 as on_a_site,
        least(greatest(ceil(log2(residues * (templates + 1) + 1))::int, on_a_site), 48) as anywhere
    from (select sum(length(sequence)) as residues from chains)
    cross join (select count(*) as templates from templates)
),

close_fits as (
    select
        structure_id,
        candidate_id,
        family,
        residues,
        residue_indexes,
        probability,
        sqrt(umd) as rmsd,
        is_confident and site_rank is not null as is_confident,
        rmsd <= rmsds[anywhere] as is_rare
    from internal.site_probabilities
    left join internal.template_rarity using (template_id)
    cross join scale
    where family is not null
        and ((is_confident and site_rank is not null) or rmsd <= rmsds[on_a_site])
        and coalesce(min_plddt, 100) >= 70
),

catalytic as (
    select structure_id, flatten(list(residue_indexes)) as catalytic_indexes
    from close_fits
    where is_confident
    group by structure_id
),

weighed as (
    select
        close_fits.*,
        residue_indexes[1] as residue_index,
        case
            when is_confident then 3
            when list_has_all(catalytic_indexes, residue_indexes) then 2
            when is_rare then 1
        end as strength
    from close_fits
    left join catalytic using (structure_id)
    where strength is not null
),

kinds as (
    select
        family,
        folds,
        count(distinct structure_id) as structure_count,
        arg_max(
            struct_pack(structure_id, residues := weighed.residues, probability, rmsd),
            (strength, if(is_confident, probability, -rmsd), candidate_id)
        ) as best,
        max(strength) as strength
    from weighed
    join residues using (structure_id, residue_index)
    join chain_folds using (structure_id, chain)
    group by family, folds
)

select
    family,
    own.folds,
    own.structure_count,
    own.best.structure_id,
    own.best.residues,
    own.best.probability,
    other.folds as other_folds,
    other.structure_count as other_structure_count,
    other.best.structure_id as other_structure_id,
    other.best.residues as other_residues,
    other.best.probability as other_probability,
    other.best.rmsd as other_rmsd,
    ['geometry', 'catalytic', 'confident'][other.strength] as other_evidence
from kinds as own
join kinds as other using (family)
where own.strength = 3
    and (own.strength, own.structure_count, own.folds)
    > (other.strength, other.structure_count, other.folds)
    and not list_has_any(own.folds, other.folds)
