-- One row per dataset, kind of split and database, from `build homology_study`: R is the whole
-- dataset, B its proteins under 50% identity, and A the mean of five draws with B's class sizes.

select
    dataset,
    split_kind,
    if(subset = 'all', 'R', subset[1]) as "database",
    avg(accuracy order by subset) as accuracy,
    avg(tpr order by subset) as tpr,
    avg(fpr order by subset) as fpr,
    avg(mcc order by subset) as mcc,
    max(protein_count) as protein_count,
    max(problem) as problem
from quaternary_results
where study = 'homology_study'
group by all
order by all
