-- One row per biological assembly, chain in it and protein in that, if any. Its partners are the
-- other proteins there, less peptides; antibodies are partners only of each other. The pieces of a
-- cleaved protein are one molecule. state is its copies, 0 with partners, or null for a peptide.

with members as not materialized (
    select
        structure_id,
        assembly,
        chain,
        copies,
        sequence,
        is_peptide,
        is_antibody(sequence) as is_antibody,
        accession,
        first_position,
        last_position
    from assembly_chains
    join internal.chain_sequences using (structure_id, chain)
    left join chain_proteins using (structure_id, chain)
),

compared as (
    select
        structure_id,
        assembly,
        own.chain,
        own.accession,
        own.is_antibody,
        own.is_peptide,
        other.chain as other_chain,
        other.copies as other_copies,
        other.is_peptide as is_other_peptide,
        own.is_antibody = other.is_antibody as may_be_partner,
        own.sequence = other.sequence
        or coalesce(own.accession = other.accession, are_alike(own.sequence, other.sequence))
            as is_kin,
        case
            when not is_kin then false
            when own.accession = other.accession and own.last_position + other.last_position > 0
                then (own.first_position + own.last_position) // 2
                between other.first_position and other.last_position
            else are_alike(own.sequence, other.sequence)
        end as is_copy
    from members as own
    join members as other using (structure_id, assembly)
),

-- Any protein of a fusion can make it kin.
pairs as (
    select * exclude (is_kin, is_copy), bool_or(is_kin) as is_kin, bool_or(is_copy) as is_copy
    from compared
    group by all
),

counted as (
    select
        structure_id,
        assembly,
        chain,
        accession,
        is_antibody,
        is_peptide,
        min(other_chain) filter (is_kin) as molecule,
        sum(other_copies) filter (is_copy and is_peptide = is_other_peptide) as own_copies,
        bool_and(is_other_peptide) filter (is_kin) as is_only_peptide,
        bool_or(may_be_partner and not is_kin and not is_other_peptide) as has_partner
    from pairs
    group by all
)

select
    * exclude (is_peptide, own_copies, is_only_peptide),
    arg_max(own_copies::integer, (not is_peptide, own_copies)) over (
        partition by structure_id, assembly, accession, molecule
    ) as copies,
    case when is_only_peptide then null when has_partner then 0 else copies end as state
from counted
