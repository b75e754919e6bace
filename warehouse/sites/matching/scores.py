"""The step `site_scores`: apply each template's current model to the candidates that lack it."""

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.columns import with_columns
from warehouse.compute.search import TemplateSet
from warehouse.sites.matching.rewriting import Part, rewrite
from warehouse.sites.matching.templates import Templates
from warehouse.sites.methods.models import MATCH_COLUMNS, learned_scores
from warehouse.sql import connect
from warehouse.store import Writer

_OUTDATED = """
    select distinct structure_id
    from internal.site_probabilities
    left join (from site_models where split_kind = 'all') as models using (template_id)
    where template_model_id is distinct from models.model_id
"""


def run(writer: Writer, jobs: int | None) -> str:
    with connect(writer.snapshot) as session:
        ids = [structure_id for (structure_id,) in session.rows(_OUTDATED)]
    return f"scored {rewrite(writer, ids, _score, jobs):,} candidates"


def _score(part: Part) -> pa.Table:
    rows = part.stored()
    templates = Templates.read(part.templates, rows["template_id"].unique().to_pylist())
    geometry = TemplateSet.from_tables(templates.rows, templates.atoms)
    scores = pa.concat_tables(
        with_columns(
            found.select(["candidate_id"]), **learned_scores(geometry, templates.models, found)
        )
        for found in part.candidates(["candidate_id", *MATCH_COLUMNS])
    )
    scores = scores.take(pc.index_in(rows["candidate_id"], scores["candidate_id"].combine_chunks()))
    return with_columns(rows, **dict(zip(scores.column_names, scores.columns, strict=True)))
