-- One row per residue of a supposedly complete site that disagrees with the stored structure.
-- Such a site gives no positive labels.

select structure_id, site_id, chain, residue_number, insertion_code, problem, symmetry_copy
from site_residues
where is_complete and problem is not null
