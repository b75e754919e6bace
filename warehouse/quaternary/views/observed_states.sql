-- One row per protein and biological assembly that a structure file gives it. subunits counts the
-- protein's copies, a cleaved one once. In a homomer, any other chain is under 30 residues long.

with members as (
    select
        structure_id,
        assembly_chains.assembly,
        chain,
        copies as assembly_copies,
        length(sequence) >= 30 as is_long,
        accession,
        coalesce(first_position, 0) as first_position,
        coalesce(last_position, 1000000) as last_position,
        (chain_proteins.first_position + chain_proteins.last_position) // 2 as middle
    from assembly_chains
    join chains using (structure_id, chain)
    left join chain_proteins using (structure_id, chain)
),

overlapping as (
    select own.structure_id, own.assembly, own.accession, sum(other.assembly_copies) as copies
    from members as own
    join members as other using (structure_id, assembly, accession)
    where coalesce(own.middle between other.first_position and other.last_position, true)
    group by own.structure_id, own.assembly, own.accession, own.chain
),

long_chains as (
    select structure_id, assembly, chain, list(accession) as accessions
    from members
    where is_long
    group by all
)

select
    accession,
    structure_id,
    assembly,
    max(copies)::integer as subunits,
    bool_and(coalesce(list_contains(accessions, accession), false)) as is_homomer
from overlapping
join long_chains using (structure_id, assembly)
group by accession, structure_id, assembly
