"""The active-site sections of a store's page."""

import polars as pl

from warehouse.ingest.loading.targets import stored_targets
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURES
from warehouse.report.parts import MAX_ROWS, Block, Column, Missing, Section, Table
from warehouse.sites.matching.templates import Templates
from warehouse.sites.pages import accuracy, columns
from warehouse.sites.pages.scenes import Scenes, make_scenes
from warehouse.sites.search.superposed import MAX_MATCHES
from warehouse.sites.tables import CANDIDATES
from warehouse.sql import Session

COUNTED = (STRUCTURES, TEMPLATES)

_ORDER = f"is_confident desc, rmsd < {columns.ITSELF}, probability desc, rmsd, candidate_id"
_SITES = f"""
    with shown as materialized (
        select structure_id, candidate_id, template_id, family, enzyme_name, residues, probability,
            is_confident, min_plddt, rmsd, wmd, dsds, count(*) over () as total
        from predicted_sites
        order by {_ORDER}
        limit {MAX_ROWS}
    )
    select
        shown.*,
        title,
        case when structure_id = source_structure_id then 'the template''s source' end as note,
        case
            when is_positive and is_confident then 'rightly found'
            when is_positive then 'missed'
            when not is_positive and is_confident then 'not annotated'
            when not is_positive then 'rightly rejected'
        end as annotation
    from shown
    join (select structure_id, title from structures) using (structure_id)
    join (select template_id, source_structure_id from templates) using (template_id)
    join (select candidate_id, is_positive from candidate_labels) using (candidate_id)
    order by {_ORDER}
"""
_PLACES = """
    select candidate_id, template_id, atom_indexes, residue_indexes, symmetry_copies
    from internal.candidates
    where structure_id in $1 and candidate_id in $2
"""
_ANNOTATION = Column(
    "By annotation",
    "annotation",
    meaning="The prediction against the annotated sites; empty where the truth is unknown. "
    "`missed` is an annotated site that is not confident, and `not annotated` a confident match "
    "outside them. This is no test: the models may have learned from these structures.",
    tones={"missed": "bad", "not annotated": "bad"},
)
_ABOUT = (
    columns.PROBABILITY,
    columns.IS_CONFIDENT,
    columns.RMSD,
    _ANNOTATION,
    columns.RESIDUES,
    columns.FAMILY,
    Column("Template's enzyme", "enzyme_name", is_clipped=True),
    Column("Template", "template_id", is_clipped=True),
    Column("Note", "note"),
    columns.PLDDT,
    *columns.LEARNED,
)


def sections(session: Session) -> list[Section]:
    with session.frugal(session.snapshot.row_count(CANDIDATES)):
        return [Section("Matches", "", [_sites(session)]), accuracy.section(session)]


def stored_scenes(session: Session, rows: pl.DataFrame, *, is_weighted: bool) -> Scenes:
    """For the first `rows` of a view, whose `candidate_id` says which atoms match, if any do."""
    rows = rows.head(MAX_MATCHES).drop("template_id")
    ids = [rows[name].drop_nulls().unique().to_list() for name in ("structure_id", "candidate_id")]
    places = session.frame(_PLACES, ids)
    rows = rows.join(places, on="candidate_id", how="left", maintain_order="left")
    templates = Templates.read(session.snapshot, set(places["template_id"]))
    templates = templates if is_weighted else templates.unweighted()
    return make_scenes(session.snapshot, stored_targets(session.snapshot, ids[0]), templates, rows)


def _sites(session: Session) -> Block:
    rows = session.frame(_SITES)
    if rows.is_empty():
        commands = ["warehouse ingest structures PATH", "warehouse ingest templates PATH"]
        return Missing("Matches", "No template has a match yet.", [*commands, accuracy.BUILD])
    return Table(
        "Matches",
        "One row per physical site, however unlikely, from `predicted_sites`. The confident ones "
        "come first, by probability.",
        rows,
        (columns.STRUCTURE, *_ABOUT, columns.TITLE),
        (columns.STRUCTURE, columns.TITLE, *_ABOUT),
        stored_scenes(session, rows, is_weighted=True),
        f"from predicted_sites order by {_ORDER}",
        rows["total"][0],
    )
