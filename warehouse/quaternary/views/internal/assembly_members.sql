-- One row per biological assembly and chain in it. A chain's partners are the other proteins there,
-- less peptides; antibodies are partners only of each other. state is 0 if it has partners, and
-- else its copies. The pieces of a cleaved protein count once.

with members as (
    select
        *,
        is_antibody(letters) as is_antibody,
        (first_position + last_position) // 2 as middle,
        -- Finds a chain's copies, whichever loops they lack, where positions are not known.
        [letters[length(letters) * n // 4 - 5:length(letters) * n // 4 + 6] for n in [1, 2, 3]]
            as probes
    from assembly_chains
    join internal.chain_molecules using (structure_id, chain)
),

pairs as (
    select
        own.*,
        other.chain as other_chain,
        other.copies as other_copies,
        other.is_peptide as is_other_peptide,
        length(other.letters) as other_length,
        len([probe for probe in own.probes if contains(other.letters, probe)]) >= 2
        or own.chain = other.chain as is_alike,
        coalesce(list_has_any(own.accessions, other.accessions), is_alike) as is_kin,
        is_kin and coalesce(
            if(
                own.accession = other.accession,
                own.middle between other.first_position and other.last_position,
                null
            ),
            is_alike
        ) as is_copy
    from members as own
    join members as other using (structure_id, assembly)
    where own.is_antibody = other.is_antibody or is_kin
),

counted as (
    select
        structure_id,
        assembly,
        chain,
        accession,
        is_antibody,
        min(other_chain) filter (is_kin) as molecule,
        sum(other_copies) filter (is_copy and is_peptide = is_other_peptide) as own_copies,
        sum(other_copies * other_length) filter (is_kin) as kin_length,
        bool_and(is_other_peptide) filter (is_kin) as is_only_peptide,
        bool_or(not is_kin and not is_other_peptide) as has_partner,
        is_peptide
    from pairs
    group by all
),

molecules as (
    select
        structure_id,
        assembly,
        molecule,
        any_value(is_antibody order by chain) as is_antibody,
        arg_max(own_copies, (not is_peptide, own_copies))::integer as copies,
        bool_and(is_only_peptide) as is_only_peptide
    from counted
    group by structure_id, assembly, molecule
),

formulas as (
    select
        structure_id,
        assembly,
        is_antibody,
        array_to_string(
            [
                repeat(chr(65 + (n::integer - 1) % 26), (n + 25) // 26) || if(size > 1, size::text, '')
                for size, n in list(copies order by copies desc)
            ],
            ''
        ) as stoichiometry
    from molecules
    where not is_only_peptide
    group by structure_id, assembly, is_antibody
)

select
    structure_id,
    assembly,
    chain,
    accession,
    copies,
    has_partner,
    if(molecules.is_only_peptide, null, if(has_partner, 0, copies)) as state,
    if(molecules.is_only_peptide, null, stoichiometry) as stoichiometry,
    kin_length // copies as molecule_length,
    determined_by
from (from counted select * exclude (is_antibody))
join molecules using (structure_id, assembly, molecule)
left join formulas using (structure_id, assembly, is_antibody)
left join assembly_sources using (structure_id, assembly)
