-- One row per candidate and structure whose site, of the template's family, aligns to its residues.

with members as (
    select *, unnest(residue_indexes) as member
    from site_alignments
)

select candidates.candidate_id, members.source_structure_id, max(members.identity) as identity
from candidates
join templates on candidates.template_id = templates.template_id
join members
    on candidates.structure_id = members.structure_id
    and templates.family = members.family
    and candidates.residue_indexes[1] = members.member
where list_has_all(members.residue_indexes, candidates.residue_indexes)
group by all
