-- One row per curated site of M-CSA and chain that it names: the structure's chain and symmetry
-- copy that is meant. M-CSA may give mmCIF's label for a chain, or an assembly's, in place of the
-- author's name, and it numbers copies in its own order.

with listed as (
    select *, count(*) over (partition by structure_id, site_id, given_chain) as size
    from (
        select distinct
            structure_id, site_id, chain as given_chain, residue_number, insertion_code, residue_name
        from given_sites
        where evidence = 'literature' and site_id = family and family similar to 'M\d{4}|CSA_.+'
    )
),

own_residues as materialized (
    select
        structure_id, residue_index, chain, residue_number, insertion_code, residue_name, parent_name
    from residues
    where structure_id in (select structure_id from listed)
),

-- mmCIF labels the chains A, B, C in the file's order.
lettered as (
    select
        structure_id,
        chain,
        chr(64 + (row_number() over (partition by structure_id order by min(residue_index)))::integer)
            as letter
    from own_residues
    group by structure_id, chain
),

-- The chains that have most of the residues, likeliest first.
holders as (
    select
        structure_id,
        site_id,
        given_chain,
        chain,
        size,
        list(residue_index) as residue_indexes,
        given_chain like '%-%' as is_copy,
        row_number() over (
            partition by structure_id, site_id, given_chain
            order by chain = given_chain desc, count(*) desc, letter = given_chain desc, letter
        ) as preference
    from listed
    join own_residues as own using (structure_id, residue_number, insertion_code)
    join lettered using (structure_id, chain)
    where listed.residue_name in (own.residue_name, own.parent_name)
    group by structure_id, site_id, given_chain, chain, size, letter
    having 2 * count(*) > size
),

-- The part with most residues is placed by its name, and the others around it.
anchors as (
    from holders
    where preference = 1
    qualify 1 = row_number() over (
        partition by structure_id, site_id
        order by is_copy, size desc, chain = given_chain desc, given_chain
    )
),

others as (
    from holders anti join anchors using (structure_id, site_id, given_chain)
),

points as materialized (
    select structure_id, site_id, given_chain, members.chain, [x, y, z]::double[] as point
    from (
        select *, unnest(residue_indexes) as residue_index
        from holders semi join others using (structure_id, site_id)
    ) as members
    join (
        from atoms where structure_id in (select distinct structure_id from others)
    ) using (structure_id, residue_index)
),

options as (
    select structure_id, site_id, given_chain, chain, symmetry_copy, motion
    from others
    join symmetry_copies using (structure_id, chain)
    union all
    select structure_id, site_id, given_chain, chain, 1, null
    from others
    -- A file that lacks its assembly cannot show whether a copy would fit better.
    where not is_copy or (structure_id, site_id, chain) not in (
        select (structure_id, site_id, chain)
        from anchors anti join symmetry_copies using (structure_id, chain)
    )
),

gaps as (
    select
        structure_id,
        site_id,
        options.given_chain,
        options.chain,
        symmetry_copy,
        options.chain = anchor_chain and symmetry_copy = 1 as is_anchor,
        min(list_distance(moved(motion, point), anchor_point)) as gap
    from options
    join points using (structure_id, site_id, given_chain, chain)
    join (
        select structure_id, site_id, chain as anchor_chain, point as anchor_point
        from points semi join anchors using (structure_id, site_id, given_chain, chain)
    ) using (structure_id, site_id)
    group by all
)

select structure_id, site_id, given_chain, chain, 1 as symmetry_copy
from anchors
union all
select structure_id, site_id, given_chain, chain, symmetry_copy
from gaps
where gap <= 15
qualify 1 = row_number() over (
    partition by structure_id, site_id, given_chain
    order by is_anchor, chain = given_chain and symmetry_copy = 1 desc, gap, chain, symmetry_copy
)
