-- One row per residue of a confident site and Swiss-Prot feature on it, such as ACT_SITE or BINDING.

select
    structure_id,
    pdb_id,
    family,
    probability,
    chain,
    residue_number,
    insertion_code,
    residue_name,
    accession,
    uniprot_position,
    kind,
    description,
    ligand,
    evidence,
    candidate_id,
    symmetry_copy
from confident_site_residues
join protein_features using (accession)
-- A file's own positions may count in an older version of the sequence.
semi join (from chain_proteins where identity is not null) using (structure_id, chain, accession)
where uniprot_position between first_position and last_position
    and isoform is null
    and kind not in ('SIGNAL', 'TRANSMEM')
