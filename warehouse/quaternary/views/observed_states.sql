-- One row per protein and biological assembly that a structure file gives it. Peptides of under 30
-- residues are no partners, nor are antibodies.
--   subunits: The protein's copies, a cleaved one once
--   is_homomer: Whether it has no partners
--   state: hetero-oligomer, monomer, homodimer and so on; null for a peptide
--   stoichiometry: The copies of it and of each partner, such as A2B2
--   determined_by: author, software, or author and software; null if that is not known

select
    protein_assemblies.* exclude (is_antibody),
    if(state is null, null, stoichiometry) as stoichiometry,
    determined_by
from internal.protein_assemblies
left join internal.assembly_formulas using (structure_id, assembly, is_antibody)
left join assembly_sources using (structure_id, assembly)
