-- One row per Swiss-Prot entry of the kind that the paper studied: a whole, prokaryotic,
-- cytosolic homo-oligomer. Few entries state a location, so cytosolic means no sign of any other.

with exported as (
    select accession
    from protein_features
    where kind in ('SIGNAL', 'TRANSMEM')
),

described as (
    select
        accession,
        lower(lineage[1]) as superkingdom,
        lower(concat_ws(' ', location, array_to_string(keywords, ' '))) as places
    from proteins
    where not is_fragment
)

select accession, subunits, evidence
from oligomer_labels
inner join described using (accession)
anti join exported using (accession)
where
    dataset = 'swissprot'
    and subunits > 1
    -- The last three are the names of the 1990s.
    and superkingdom in ('bacteria', 'archaea', 'prokaryota', 'eubacteria', 'archaebacteria')
    and not regexp_matches(
        places, 'membrane|secreted|periplasm|extracellular|cell (wall|surface)|fimbri'
    )
