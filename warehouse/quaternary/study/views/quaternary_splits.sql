-- One row per dataset, kind of split, repeat and evaluated protein: its fold. Random folds are
-- stratified by the number of subunits, grouped folds keep each cluster whole, and the jackknife
-- gives each protein a fold of its own.

with labelled as (
    select dataset, accession, subunits, cluster_id
    from quaternary_labels
    left join protein_clusters using (dataset, accession)
    where is_evaluated
),

repeats as (
    select
        unnest(range(1, quaternary.repeats + 1))::integer as repeat,
        quaternary.folds as fold_count,
        splits.seed as seed
    from settings
),

-- Monomers are dealt last, so that they never move a protein of the dimer task.
dealt as (
    select
        dataset,
        repeat,
        accession,
        (row_number() over shuffled - 1) % fold_count + 1 as fold
    from labelled
    cross join repeats
    window shuffled as (
        partition by dataset, repeat
        order by subunits desc, md5(concat_ws(':', seed, repeat, accession))
    )
),

-- Clusters are laid end to end, and each goes to the fold in which it starts.
cut as (
    select
        dataset,
        repeat,
        accession,
        (rank() over shuffled - 1) * fold_count // count(*) over (partition by dataset, repeat)
        + 1 as fold
    from labelled
    cross join repeats
    where cluster_id is not null
    window shuffled as (
        partition by dataset, repeat
        order by md5(concat_ws(':', seed, repeat, cluster_id))
    )
)

select dataset, 'random' as split_kind, repeat, accession, fold::integer as fold from dealt
union all
select dataset, 'grouped', repeat, accession, fold::integer from cut
union all
select
    dataset,
    'jackknife',
    1,
    accession,
    row_number() over (partition by dataset order by accession)::integer
from labelled
