-- One row per confident site and annotation that it goes against.
--   kind: ec: no family there has an EC class of the protein; active_site: it has no ACT_SITE residue
--   predicted: The template's EC numbers, or the site's UniProt positions
--   annotated: The protein's EC numbers, or the positions of its ACT_SITE features
-- Example: select kind, accession, structure_id, predicted, annotated from site_contradictions

with classes as (
    select family, list(distinct trim(number)[1]) as digits
    from (select family, unnest(string_split(ec, ',')) as number from templates)
    group by family
),

by_family as (
    select map(list(family), list(digits)) as digits_of from classes where family is not null
),

active_sites as (
    select accession, list_sort(list(first_position)) as positions
    from protein_features
    where kind = 'ACT_SITE' and isoform is null and first_position is not null
    group by accession
),

checked as (
    select structure_id, chain, accession, true as is_checked
    from chain_proteins
    where identity is not null
),

judged as (
    select
        *,
        ec_status = 'has EC' and ec is not null and not list_has_any(
            list_concat(
                [trim(number)[1] for number in string_split(ec, ',')],
                flatten([digits_of[other] for other in other_families])
            ),
            [number[1] for number in protein_ec]
        ) as has_other_class,
        is_checked
        and list_count(uniprot_positions) = len(uniprot_positions)
        and not list_has_any(uniprot_positions, positions) as lies_elsewhere
    from confident_sites
    cross join by_family
    left join active_sites using (accession)
    left join checked using (structure_id, chain, accession)
)

select
    kind,
    if(kind = 'ec', ec, array_to_string(list_sort(uniprot_positions), ',')) as predicted,
    if(kind = 'ec', array_to_string(protein_ec, ','), array_to_string(positions, ',')) as annotated,
    accession,
    protein_name,
    structure_id,
    pdb_id,
    family,
    residues,
    probability,
    candidate_id
from judged
cross join (values ('ec'), ('active_site')) as kinds (kind)
where if(kind = 'ec', has_other_class, lies_elsewhere)
