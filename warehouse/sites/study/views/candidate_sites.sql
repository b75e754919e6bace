-- One row per candidate and annotated site that holds all of its residues, in the site's symmetry
-- copies or in an image of them. A site that names no copy may have left them out, so it also holds
-- a candidate in other copies, which is then not positive.

with members as (
    select *, unnest(list_distinct(residue_indexes)) as member
    from annotated_sites
),

held as materialized (
    select
        candidates.candidate_id,
        candidates.template_id,
        candidates.structure_id,
        members.site_id,
        members.is_complete and members.family is not distinct from templates.family as is_of_family,
        candidates.residue_indexes,
        candidates.symmetry_copies as copies,
        members.residue_indexes as site_indexes,
        members.symmetry_copies as site_copies,
        list_max(site_copies) = 1 as names_no_copy,
        names_no_copy and list_max(copies) = 1 as is_plain
    from internal.candidates
    join members
        on candidates.structure_id = members.structure_id
        and candidates.residue_indexes[1] = members.member
    join templates on candidates.template_id = templates.template_id
    where list_has_all(members.residue_indexes, candidates.residue_indexes)
),

pairs as (
    select *, unnest(site_indexes) as site_index, unnest(site_copies) as site_copy
    from (
        select
            *,
            generate_subscripts(copies, 1) as place,
            unnest(residue_indexes) as own_index,
            unnest(copies) as own_copy
        from held
        where not is_plain
    )
),

motions as (
    select distinct structure_id, symmetry_copy, motion from symmetry_copies
),

-- The motion from a site's residue to the candidate's is known by where it takes an arbitrary point.
images as (
    select
        candidate_id,
        site_id,
        place,
        len(copies) as size,
        moved(own.motion, moved_back(site.motion, [310, 570, -830]::double[])) as image
    from pairs
    left join motions as own
        on pairs.structure_id = own.structure_id and own_copy = own.symmetry_copy
    left join motions as site
        on pairs.structure_id = site.structure_id and site_copy = site.symmetry_copy
    where own_index = site_index
),

congruent as (
    select distinct candidate_id, site_id, true as is_congruent
    from images as leading_residue
    join images using (candidate_id, site_id, size)
    where leading_residue.place = 1 and list_distance(leading_residue.image, images.image) < 2
    group by candidate_id, site_id, size, leading_residue.image
    having count(distinct images.place) = size
)

select
    candidate_id,
    template_id,
    structure_id,
    site_id,
    is_of_family and (is_plain or is_congruent is not null) as is_positive
from held
left join congruent using (candidate_id, site_id)
where names_no_copy or is_congruent
