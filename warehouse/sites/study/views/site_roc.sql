-- One row per test set, analysis, kind of split, method and unit: the means over the trials in which
-- the unit had a test positive and a test negative.

select
    test_set, analysis, split_kind, method, unit,
    avg(roc) as roc,
    avg(sensitivity) as sensitivity,
    avg(roc5) as roc5,
    count(*) as trial_count
from site_trial_roc
group by test_set, analysis, split_kind, method, unit
