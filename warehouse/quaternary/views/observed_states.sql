-- One row per protein and biological assembly that a structure file gives it. Peptides of under 30
-- residues are no partners, nor are antibodies.
--   subunits: The protein's copies, a cleaved one once
--   is_homomer: Whether it has no partners
--   state: hetero-oligomer, monomer, homodimer and so on; null for a peptide
--   stoichiometry: The copies of it and of each partner, such as A2B2
--   determined_by: author, software, or author and software; null if that is not known

select
    chain_proteins.accession,
    structure_id,
    assembly,
    max(copies) as subunits,
    not bool_or(has_partner) as is_homomer,
    state_name(min(state)) as state,
    max(stoichiometry) as stoichiometry,
    determined_by
from internal.assembly_members
join chain_proteins using (structure_id, chain)
group by all
having count(state) > 0 or not is_homomer
