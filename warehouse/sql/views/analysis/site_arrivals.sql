-- One row per confident site, with the snapshot that first had its match. What is new since snapshot
-- N has `snapshot > N`. A structure whose coordinates were revised arrives again.

select
    sites.* exclude (residue_indexes, is_confident),
    searches.snapshots[
        list_position([reached >= revision for reached in template_revisions], true)
    ] as snapshot
from sites_above(0.5) as sites
join templates using (template_id)
join searches using (structure_id)
where is_confident
