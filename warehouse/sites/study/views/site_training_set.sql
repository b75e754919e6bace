-- One row per labelled candidate. site_splits says where it trains; elsewhere it is tested, if the
-- flag for that kind of split allows. A template is never tested on the structure it was cut from
-- nor, in grouped splits, on what is or could be a homologue of that.

select
    labels.candidate_id,
    labels.template_id,
    labels.structure_id,
    labels.is_positive,
    labels.structure_id is distinct from templates.source_structure_id as is_random_test,
    own_cluster.cluster_id is null
    and labels.template_id in (select template_id from template_clusters) as is_grouped_test
from candidate_labels as labels
join templates on labels.template_id = templates.template_id
left join structure_clusters on labels.structure_id = structure_clusters.structure_id
left join template_clusters as own_cluster
    on labels.template_id = own_cluster.template_id
    and structure_clusters.cluster_id = own_cluster.cluster_id
where labels.is_positive is not null
