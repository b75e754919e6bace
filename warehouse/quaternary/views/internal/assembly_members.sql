-- One row per biological assembly and chain in it. A chain's partners are the other proteins there,
-- less peptides; antibodies are partners only of each other. The pieces of a cleaved protein count
-- once. state is 0 for a chain with partners, null for a peptide, and else its copies.

with members as (
    select
        *,
        is_antibody(sequence) as is_antibody,
        (first_position + last_position) // 2 as middle,
        -- These find its copies, whichever loops they lack, where positions are not known.
        [substring(sequence, length(sequence) * n // 4 - 5, 12) for n in [1, 2, 3]] as probes
    from assembly_chains
    join internal.chain_molecules using (structure_id, chain)
),

pairs as (
    select
        structure_id,
        assembly,
        own.chain,
        own.is_antibody,
        own.is_peptide,
        other.chain as other_chain,
        other.copies as other_copies,
        other.is_peptide as is_other_peptide,
        len([probe for probe in own.probes if contains(other.sequence, probe)]) > 1 as is_alike,
        coalesce(list_has_any(own.accessions, other.accessions), is_alike) as is_kin,
        own.middle between other.first_position and other.last_position as is_overlapping,
        is_kin and coalesce(if(own.accession = other.accession, is_overlapping, null), is_alike)
            as is_copy
    from members as own
    join members as other using (structure_id, assembly)
    where own.is_antibody = other.is_antibody or is_kin
),

counted as (
    select
        structure_id,
        assembly,
        chain,
        is_antibody,
        is_peptide,
        min(other_chain) filter (is_kin) as molecule,
        sum(other_copies) filter (is_copy and is_peptide = is_other_peptide) as copies,
        bool_or(not is_kin and not is_other_peptide) as has_partner
    from pairs
    group by all
),

molecules as (
    select
        structure_id,
        assembly,
        molecule,
        bool_or(is_antibody) as is_antibody,
        bool_and(is_peptide) as is_peptide,
        arg_max(copies, (not is_peptide, copies))::integer as copies
    from counted
    group by all
),

formulas as (
    select
        structure_id,
        assembly,
        is_antibody,
        is_peptide,
        array_to_string([
            repeat(chr(65 + (n::integer - 1) % 26), (n + 25) // 26) || if(size > 1, size::text, '')
            for size, n in list(copies order by copies desc)
        ], '') as stoichiometry
    from molecules
    where not is_peptide
    group by all
)

select
    structure_id,
    assembly,
    chain,
    copies,
    has_partner,
    case when is_peptide then null when has_partner then 0 else copies end as state,
    stoichiometry,
    determined_by
from (select structure_id, assembly, chain, molecule, has_partner from counted)
join molecules using (structure_id, assembly, molecule)
left join formulas using (structure_id, assembly, is_antibody, is_peptide)
left join assembly_sources using (structure_id, assembly)
