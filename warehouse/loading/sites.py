"""Load annotated sites."""

import logging
import os
from collections.abc import Iterable

from warehouse.errors import InputError
from warehouse.ingest.files import Source
from warehouse.ingest.mcsa import is_mcsa_file, read_mcsa
from warehouse.ingest.sites import Rows, read_sites
from warehouse.ingest.tabular import TABLE_SUFFIXES
from warehouse.loading.batch import Batch
from warehouse.sql import connect
from warehouse.store import Writer
from warehouse.store.tables.sites import SITES

logger = logging.getLogger(__name__)


def load_sites(writer: Writer, paths: Iterable[str | os.PathLike[str]]) -> Batch:
    """Add new sites, and replace those that the store has under the same ids."""
    batch = Batch.find("sites", paths, (*TABLE_SUFFIXES, ".json"))
    sites: dict[tuple[str, str], tuple[str, Rows]] = {}
    for source, found in batch.read_each(_read):
        if clash := next((k for k in found if k in sites and sites[k][1] != found[k]), None):
            cause = f"site {clash[1]} of {clash[0]} differs from the one in {sites[clash][0]}"
            batch.failures.append(InputError(source.path, cause))
        else:
            sites |= {key: (str(source.path), rows) for key, rows in found.items()}
    rows = SITES.from_records([row for _, site in sites.values() for row in site])
    batch.count(writer.merge(SITES, rows, by=SITES.key[:2]))
    writer.commit()
    _warn_of_mismatches(writer, sorted({structure_id for structure_id, _ in sites}))
    return batch


def _read(source: Source) -> dict[tuple[str, str], Rows]:
    sites = read_mcsa(source.path) if is_mcsa_file(source.path) else read_sites(source.path)
    names = SITES.column_names
    return {key: [{n: row.get(n) for n in names} for row in rows] for key, rows in sites.items()}


def _warn_of_mismatches(writer: Writer, structure_ids: list[str]) -> None:
    query = """
        select count(*) over (), structure_id, site_id, problem from site_problems
        where structure_id in (select unnest($1::varchar[])) order by all limit 5
    """
    with connect(writer.snapshot) as session:
        problems = session.rows(query, [structure_ids])
    for _, structure_id, site_id, problem in problems:
        logger.warning("site %s of %s gives no labels: %s", site_id, structure_id, problem)
    if problems and problems[0][0] > len(problems):
        logger.warning("the view site_problems lists all %d such rows", problems[0][0])
