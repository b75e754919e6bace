"""Load annotated sites."""

import logging
import os
from collections import Counter
from collections.abc import Iterable

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.files import Source
from warehouse.ingest.formats.mcsa import read_mcsa
from warehouse.ingest.formats.sites import Rows, read_sites
from warehouse.ingest.formats.spreadsheets.tabular import TABLE_SUFFIXES
from warehouse.ingest.loading.batch import Batch, why_not_removed
from warehouse.ingest.tables.sites import SITES
from warehouse.sql import connect
from warehouse.store import Writer

Claims = dict[tuple[str, str], tuple[str, Rows]]  # each site's file and rows

logger = logging.getLogger(__name__)


def load_sites(writer: Writer, paths: Iterable[str | os.PathLike[str]], *, replace: bool) -> Batch:
    """Add new sites, and replace those that the store has under the same ids."""
    batch = Batch.find("sites", paths, (*TABLE_SUFFIXES, ".json"))
    sites: Claims = {}
    for source, found in batch.read_each(_read):
        if clash := next((k for k in found if k in sites and sites[k][1] != found[k]), None):
            cause = f"site {clash[1]} of {clash[0]} differs from the one in {sites[clash][0]}"
            batch.failures.append(InputError(source.path, cause))
        else:
            sites |= {key: (str(source.path), rows) for key, rows in found.items()}
    if not replace:
        _refuse_excerpts(writer, batch, sites)
    failed = batch.failed_paths
    sites = {key: site for key, site in sites.items() if site[0] not in failed}
    rows = SITES.from_records([row for _, site in sites.values() for row in site])
    batch.count(writer.merge(SITES, rows, by=SITES.key[:2]))
    writer.commit()
    _warn_of_mismatches(writer, sorted({structure_id for structure_id, _ in sites}))
    return batch


def _refuse_excerpts(writer: Writer, batch: Batch, sites: Claims) -> None:
    """Fail the files whose sites, together, have far fewer residues than the stored ones."""
    stored = writer.snapshot.read(SITES, SITES.key[:2], keys={name for name, _ in sites})
    lost: Counter[str] = Counter()
    for key, size in Counter(zip(*stored.to_pydict().values(), strict=True)).items():
        if key in sites:
            lost[sites[key][0]] += max(size - len(sites[key][1]), 0)
    held = writer.snapshot.row_count(SITES)
    if cause := why_not_removed(SITES.name, lost.total(), held, writer.operation):
        batch.failures += [InputError(path, cause) for path in +lost]


def _read(source: Source) -> dict[tuple[str, str], Rows]:
    sites = read_mcsa(source.path) or read_sites(source.path)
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
