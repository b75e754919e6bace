-- One row per confident site and annotation that it goes against. Every digit of an EC number that
-- both sides state is compared. A site states those on which its families' templates agree.
--   kind: ec: a digit differs from the protein's; active_site: it has no ACT_SITE residue
--   predicted: The template's EC numbers, or the site's UniProt positions
--   annotated: The protein's EC numbers, or the positions of its ACT_SITE features
-- Example: select kind, accession, structure_id, predicted, annotated from site_contradictions

with family_numbers as (
    select family, list(distinct number) as numbers
    from (select family, unnest(string_split(ec, ',')) as number from templates)
    where family is not null
    group by family
),

successors as (
    select ec, list(successor) as numbers from internal.ec_transfers group by ec
),

maps as (
    select
        (select map(list(family), list(numbers)) from family_numbers) as numbers_of,
        (select map(list(ec), list(numbers)) from successors) as transfers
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
        current_digits(
            list_concat(
                string_split(ec, ','),
                flatten([numbers_of[name] for name in list_prepend(family, other_families)])
            ),
            transfers
        ) as guesses,
        current_digits(protein_ec, transfers) as known,
        coalesce(
            list_min([
                place - 1 for place in range(2, 5)
                if list_unique([guess[:place] for guess in guesses if len(guess) >= place]) > 1
            ]),
            4
        ) as depth,
        ec_status = 'has EC' and ec is not null and not list_bool_or(flatten([
            [guess[:least(depth, len(own))] = own[:least(depth, len(guess))] for own in known]
            for guess in guesses
        ])) as has_other_number,
        is_checked
        and list_count(uniprot_positions) = len(uniprot_positions)
        and not list_has_any(uniprot_positions, positions) as lies_elsewhere
    from confident_sites
    cross join maps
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
where if(kind = 'ec', has_other_number, lies_elsewhere)
