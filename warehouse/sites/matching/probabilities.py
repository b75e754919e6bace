"""The step `site_probabilities`: follow a new ranker, and templates that went or changed family.

New candidates need nothing of it: the search scores them while it has their structures at hand.
"""

import pyarrow as pa

from warehouse.basics.lazy import lazily
from warehouse.ingest.tables.sites import TEMPLATES
from warehouse.sites import ranker
from warehouse.sites.matching.ranking import ranked
from warehouse.sites.matching.rewriting import Part, rewrite
from warehouse.sites.matching.templates import Templates
from warehouse.sites.tables import CANDIDATES
from warehouse.sql import connect
from warehouse.store import Writer

with lazily():
    from warehouse.sites.matching import pipeline

_STATES = """
    with kept as (
        select
            structure_id,
            count(*) as size,
            bool_and(model_id = $1) as has_this_ranker,
            size = max(rival_count) and bool_and(own.family is not distinct from templates.family)
                as is_ranked
        from internal.site_probabilities as own
        join templates using (template_id)
        group by structure_id
    )
    select structure_id, coalesce(has_this_ranker and size = found, false) as is_scored
    from (select structure_id, count(*) as found from internal.candidates group by structure_id)
    left join kept using (structure_id)
    where not (is_scored and is_ranked)
"""


def run(writer: Writer, jobs: int | None) -> str:
    if not writer.snapshot.row_count(CANDIDATES):
        return "up to date"
    with connect(writer.snapshot) as session:
        states = session.rows(_STATES, [ranker.model_id()])
    scored = rewrite(writer, [name for name, is_scored in states if not is_scored], _score, jobs)
    moved = rewrite(writer, [name for name, is_scored in states if is_scored], _rank, jobs)
    return f"scored {scored:,} candidates, and ranked {moved:,} more" if states else "up to date"


def _score(part: Part) -> pa.Table:
    templates = Templates.read(part.templates)
    batch = pipeline.read_batch(part.snapshot, part.ids, part.settings)
    matcher = pipeline.Matcher(templates, batch, part.settings)
    scored = map(matcher.score, part.candidates(CANDIDATES.column_names))
    return ranked(pa.concat_tables(scored), templates.rows)


def _rank(part: Part) -> pa.Table:
    return ranked(part.stored(), part.templates.read(TEMPLATES, ["template_id", "family"]))
