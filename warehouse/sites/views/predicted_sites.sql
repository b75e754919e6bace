-- One row per physical site, however unlikely. It is the most probable match on its residues.
-- Example: select rank, family, residues, probability from predicted_sites where pdb_id = '4zhl'

select * exclude (residue_indexes, symmetry_copies)
from internal.physical_sites
