-- One row per candidate and site in site_alignments, of the template's family, that aligns to its
-- residues.

with members as (
    select *, unnest(residue_indexes) as member
    from site_alignments
)

select
    candidates.candidate_id,
    candidates.structure_id,
    candidates.template_id,
    members.source_structure_id,
    members.source_site_id,
    max(members.identity) as identity
from internal.candidates
join templates on candidates.template_id = templates.template_id
join members
    on candidates.structure_id = members.structure_id
    and templates.family = members.family
    and candidates.residue_indexes[1] = members.member
where list_has_all(members.residue_indexes, candidates.residue_indexes)
group by all
