-- One row per dataset and protein that has a whole sequence and a number of identical subunits.
-- The paper's selection is the dataset swissprot_paper. Of a dataset past quaternary.max_proteins,
-- a fixed draw is_evaluated.

with labels as (
    select dataset, accession, state as subunits, evidence
    from internal.dataset_labels
    where state > 0
),

whole as (
    select accession, sequence_hash
    from proteins
    where is_fragment is not true
)

select
    dataset,
    accession,
    subunits,
    evidence,
    sequence_hash,
    row_number() over (partition by dataset order by md5(accession))
    <= (select quaternary.max_proteins from settings) as is_evaluated
from labels
inner join whole using (accession)
