-- One row per confident site and annotation that it goes against. kind is `ec` when no family that
-- matches there shares an EC class (the first digit) with the protein, and `active_site` when the
-- site has none of the protein's ACT_SITE residues.

with confident as materialized (
    from confident_sites
),

classes as (
    select family, list(distinct trim(number)[1]) as digits
    from (select family, unnest(string_split(ec, ',')) as number from templates)
    group by family
),

other_classes as (
    select candidate_id, flatten(list(digits)) as digits
    from (select candidate_id, unnest(other_families) as family from confident)
    join classes using (family)
    group by candidate_id
),

active_sites as (
    select accession, list_sort(list(first_position)) as positions
    from protein_features
    where kind = 'ACT_SITE' and isoform is null and first_position is not null
    group by accession
),

conflicts as (
    select candidate_id, 'ec' as kind, ec as predicted, array_to_string(protein_ec, ',') as annotated
    from confident
    left join other_classes using (candidate_id)
    where ec_status = 'has EC' and ec is not null and not list_has_any(
        list_concat([trim(number)[1] for number in string_split(ec, ',')], digits),
        [number[1] for number in protein_ec]
    )
    union all
    select
        candidate_id,
        'active_site',
        array_to_string(list_sort(uniprot_positions), ','),
        array_to_string(positions, ',')
    from confident
    join active_sites using (accession)
    semi join (from chain_proteins where identity is not null)
        using (structure_id, chain, accession)
    where list_count(uniprot_positions) = len(uniprot_positions)
        and not list_has_any(uniprot_positions, positions)
)

select
    kind,
    predicted,
    annotated,
    accession,
    protein_name,
    structure_id,
    pdb_id,
    family,
    residues,
    probability,
    candidate_id
from conflicts
join confident using (candidate_id)
