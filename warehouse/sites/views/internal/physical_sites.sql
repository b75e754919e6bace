-- One row per candidate that shares no residue with a more probable one.
--   rank: Place among the structure's sites, from 1

select * exclude (site_rank) replace (site_rank::bigint as rank)
from internal.predictions
where site_rank is not null
