-- A chain as it is written in `candidates.residues` and in `sites`: A, or A-2 for a symmetry copy.

(chain, symmetry_copy) as if(symmetry_copy = 1, chain, chain || '-' || symmetry_copy)
