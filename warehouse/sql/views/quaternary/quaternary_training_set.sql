-- One row per dataset, task, feature set and protein that a model can learn from.
-- The dimer task sets homodimers against other homo-oligomers, and so has no monomers.

with dimer_task as (
    select
        dataset,
        'dimer' as task,
        accession,
        subunits,
        case when subunits = 2 then 'homodimer' else 'other homo-oligomer' end as state
    from oligomer_labels
    where subunits > 1
),

-- Between an ingest and the next build, stored features can be those of an old sequence.
current_features as (
    select accession, feature_set, features
    from sequence_features
    semi join proteins using (accession, sequence_hash)
    where problem is null
)

select dataset, task, feature_set, accession, subunits, state, features
from dimer_task
inner join current_features using (accession)
