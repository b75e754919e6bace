-- One row per template and cluster that the structure it was cut from belongs to. If that structure
-- is not stored, clusters are found by its UniProt accession.

select templates.template_id, structure_clusters.cluster_id
from templates
join structure_clusters on templates.source_structure_id = structure_clusters.structure_id
union
select templates.template_id, structure_clusters.cluster_id
from templates
join chains using (uniprot_accession)
join structure_clusters on chains.structure_id = structure_clusters.structure_id
