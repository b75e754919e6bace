-- One row per candidate and other structure whose site, of the template's family, aligns to its
-- residues.

with sources as (
    select
        aligned.candidate_id,
        aligned.structure_id,
        -- Before a build, a stored site need not be the first of its twins.
        coalesce(twins.structure_id, aligned.source_structure_id) as source_structure_id,
        aligned.identity
    from aligned_candidates as aligned
    left join site_twins as twins
        on aligned.source_structure_id = twins.first_structure_id
        and aligned.source_site_id = twins.first_site_id
)

select candidate_id, source_structure_id, max(identity) as identity
from sources
where source_structure_id != structure_id
group by all
