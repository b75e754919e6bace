-- One row per test set, analysis, split, method and unit: a template in the single-template
-- analysis, a structure in the multiple-template one. Sensitivity is at 95% specificity, and roc5 is
-- the area up to the fifth false positive.

select
    test_set, analysis, split_kind, method, unit,
    trial,
    avg(roc) as roc,
    avg(sensitivity) as sensitivity,
    avg(roc5) as roc5,
    count(*) as positives,
    any_value(negatives) as negatives
from site_rank_scores
group by test_set, analysis, split_kind, method, unit, trial
