-- One row per structure that has met every template.

select structure_id
from searches
where template_revision >= (select max(revision) from templates)
