-- One row per structure with a complete site. Only these give labels: unknown is not negative.

select distinct structure_id
from annotated_sites
where is_complete
