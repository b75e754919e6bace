-- One row per candidate and other structure whose site, of the template's family, aligns to its
-- residues.

select aligned.candidate_id, twins.structure_id as source_structure_id, max(identity) as identity
from aligned_candidates as aligned
join site_twins as twins
    on aligned.source_structure_id = twins.first_structure_id
    and aligned.source_site_id = twins.first_site_id
where twins.structure_id != aligned.structure_id
group by all
