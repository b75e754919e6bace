"""The enzymes in a store's page."""

from warehouse.enzymes.pages.table import enzyme_table, tallies
from warehouse.enzymes.reference.build import read_nomenclature
from warehouse.report.parts import Missing, Section
from warehouse.sites.pages.stored import stored_scenes
from warehouse.sql import Session

COUNTED = ()

_ORDER = (
    "is_confident desc, chain is null, site_state is distinct from 'altered', structure_id, rank"
)
# A protein's rows have no chain, and its accession may be a structure's id too.
_ENZYMES = f"""
    with titles as (
        select structure_id, true as has_chain, title from structures
        union all
        select accession, false, name from proteins
    )
    select answers.*, title, source, residue_indexes, symmetry_copies, expected_names
    from (select *, chain is not null as has_chain from enzyme_predictions) as answers
    left join titles using (structure_id, has_chain)
    left join (select template_id, source_structure_id as source from templates) using (template_id)
    left join (
        select structure_id, rank, chain, residue_indexes, symmetry_copies, expected_names
        from internal.structure_enzymes
    ) as places using (structure_id, rank, chain)
    order by {_ORDER}
"""
_LOOKED_AT = """
    select (select count(distinct structure_id) from internal.structure_enzymes)
        + (select count(distinct accession) from internal.protein_enzymes)
"""


def sections(session: Session) -> list[Section]:
    rows = session.frame(_ENZYMES)
    if rows.is_empty():
        commands = ["warehouse fetch reference", "warehouse build enzymes"]
        return [Section("Enzymes", "", [Missing("Enzymes", "None has been found yet.", commands)])]
    [(inputs,)] = session.rows(_LOOKED_AT)
    nomenclature = read_nomenclature(session.snapshot)
    scenes = stored_scenes(session, rows, is_weighted=False)
    table = enzyme_table(rows, scenes, nomenclature, f"from enzyme_predictions order by {_ORDER}")
    introduction = (
        "What `scan` says of each stored structure and uncurated protein, from "
        "`enzyme_predictions`. Altered sites come first. An input with nothing has no row."
    )
    return [Section("Enzymes", introduction, [tallies(rows, inputs, nomenclature), table])]
