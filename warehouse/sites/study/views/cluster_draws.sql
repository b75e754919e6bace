-- One row per bootstrap replicate and cluster of structures: how many times it is drawn.

with numbered as (
    select cluster_id, row_number() over (order by cluster_id) - 1 as place, count(*) over () as total
    from (select distinct cluster_id from structure_clusters)
),

draws as (
    select replicate, md5_number_lower(concat(replicate, '/', cluster_id)) % total::ubigint as place
    from numbered
    cross join range(1, 201) as replicates (replicate)
)

select replicate, cluster_id, count(*) as times
from draws
join numbered using (place)
group by all
