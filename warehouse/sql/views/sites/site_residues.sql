-- One row per row of sites whose structure is stored: its residue there, or the problem with it.

select
    sites.*,
    residues.residue_index,
    case
        when residues.residue_index is null
            then format(
                'the structure has no residue {}{} in chain ''{}''',
                sites.residue_number, sites.insertion_code, sites.chain
            )
        when sites.residue_name not in (residues.residue_name, coalesce(residues.parent_name, ''))
            then format(
                'residue {}{} of chain ''{}'' is {}, not {}',
                sites.residue_number, sites.insertion_code, sites.chain,
                residues.residue_name, sites.residue_name
            )
    end as problem
from sites
semi join structures using (structure_id)
left join residues using (structure_id, chain, residue_number, insertion_code)
-- Some programs number waters and ligands like the protein's residues.
qualify row_number() over (
    partition by structure_id, site_id, chain, residue_number, insertion_code, sites.role
    order by residues.sequence_position nulls last, residues.residue_index
) = 1
