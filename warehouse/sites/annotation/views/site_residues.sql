-- One row per row of sites whose structure is stored: its residue there, or the problem with it.
-- chain and symmetry_copy are the structure's, and given_chain is as given_sites has it.

with copies as (
    select structure_id, chain_label(chain, symmetry_copy) as given_chain, chain, symmetry_copy
    from symmetry_copies
    -- A file of an assembly has chains of its own with names like A-2.
    where (structure_id, chain_label(chain, symmetry_copy)) not in (
        select (structure_id, chain) from chains where chain like '%-%'
    )
),

placed as (
    select
        given.* exclude (given_chain) replace (
            coalesce(mcsa_chains.chain, copies.chain, given.chain) as chain
        ),
        coalesce(mcsa_chains.symmetry_copy, copies.symmetry_copy, 1) as symmetry_copy,
        given_chain
    from (
        select *, chain as given_chain from given_sites semi join structures using (structure_id)
    ) as given
    left join mcsa_chains using (structure_id, site_id, given_chain)
    left join copies using (structure_id, given_chain)
)

select
    placed.* exclude (symmetry_copy, given_chain),
    residues.residue_index,
    case
        when residues.residue_index is null
            then format(
                'the structure has no residue {}{} in chain ''{}''',
                placed.residue_number, placed.insertion_code, placed.chain
            )
        when placed.residue_name not in (residues.residue_name, coalesce(residues.parent_name, ''))
            -- Potassium and the nucleotides have names that a table's reader takes for amino acids.
            and (residues.residue_name, placed.residue_name) not in (
                ('K', 'LYS'), ('A', 'ALA'), ('C', 'CYS'), ('G', 'GLY')
            )
            and placed.residue_name is not null
            then format(
                'residue {}{} of chain ''{}'' is {}, not {}',
                placed.residue_number, placed.insertion_code, placed.chain,
                residues.residue_name, placed.residue_name
            )
    end as problem,
    symmetry_copy,
    given_chain
from placed
left join residues using (structure_id, chain, residue_number, insertion_code)
-- Some programs number waters and ligands like the protein's residues.
qualify row_number() over (
    partition by structure_id, site_id, given_chain, residue_number, insertion_code, placed.role
    order by problem is not null, residues.sequence_position nulls last, residues.residue_index
) = 1
