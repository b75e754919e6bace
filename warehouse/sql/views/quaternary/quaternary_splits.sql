-- One row per dataset, kind of split, repeat and labelled protein with a sequence: its fold.
-- Random folds are stratified by the number of subunits.

with labelled as (
    select dataset, accession, subunits
    from oligomer_labels
    semi join proteins using (accession)
),

repeats as (
    select
        unnest(range(1, quaternary.repeats + 1))::integer as repeat,
        quaternary.folds as fold_count,
        splits.seed as seed
    from settings
),

-- Monomers are dealt last, so that they never move a protein of the dimer task.
shuffled as (
    select
        dataset,
        repeat,
        accession,
        fold_count,
        row_number() over (
            partition by dataset, repeat
            order by subunits desc, md5(concat_ws(':', seed, repeat, accession))
        ) as place
    from labelled
    cross join repeats
)

select
    dataset,
    'random' as split_kind,
    repeat,
    accession,
    ((place - 1) % fold_count + 1)::integer as fold
from shuffled
