-- One row per analysis, kind of split and method. Quote the grouped rows. recommended is tested only
-- on structures that it was not fitted on; site_results has the other methods on those too.

select * exclude (test_set)
from site_results
where test_set = 'all'
order by analysis desc, split_kind, roc desc, method
