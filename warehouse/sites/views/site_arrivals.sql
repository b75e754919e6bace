-- One row per confident site, with the snapshot that first had its match. What is new since snapshot
-- N has `snapshot > N`. A structure whose coordinates were revised arrives again.

select
    sites.* exclude (residue_indexes, symmetry_copies, is_confident),
    searches.snapshots[
        list_position([reached >= revision for reached in template_revisions], true)
    ] as snapshot
from internal.physical_sites as sites
join templates using (template_id)
join searches using (structure_id)
where is_confident
