-- One row per protein that the recommended model learns from: those of quaternary.training_dataset
-- or, by default, of every dataset. A protein on which two datasets disagree is left out.

with chosen as (
    select quaternary_labels.*
    from quaternary_labels
    cross join settings
    where quaternary.training_dataset in ('', dataset)
)

select
    accession,
    min(subunits) as subunits,
    min(sequence_hash) as sequence_hash,
    list(dataset order by dataset) as datasets
from chosen
group by accession
having min(subunits) = max(subunits)
