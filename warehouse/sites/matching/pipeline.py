"""Search and score a batch of structures. `build`, `scan` and `search` all come through here."""

from collections.abc import Collection, Iterator, Mapping

import pyarrow as pa

from warehouse.compute.columns import with_columns
from warehouse.compute.search import SEARCHED_COLUMNS, Searcher, StructureBatch, TemplateSet
from warehouse.ingest.tables.structures import ATOMS, RESIDUES, SYMMETRY_COPIES
from warehouse.sites.matching.ranking import described
from warehouse.sites.matching.templates import Templates
from warehouse.sites.methods.models import learned_scores
from warehouse.sites.ranker.features import Describer
from warehouse.sites.ranker.network import shipped_ranker
from warehouse.store import Snapshot, Table
from warehouse.store.settings import SearchSettings

BATCH_COLUMNS = {
    ATOMS: SEARCHED_COLUMNS["atoms"],
    RESIDUES: (*SEARCHED_COLUMNS["residues"], "plddt"),
    SYMMETRY_COPIES: SYMMETRY_COPIES.column_names,
}


def read_batch(
    snapshot: Snapshot, ids: Collection[str], settings: SearchSettings
) -> StructureBatch:
    """Stored structures, ready to be searched."""
    tables = {
        table: snapshot.read(
            table, columns, keys=ids, encoded=() if table is SYMMETRY_COPIES else table.text_columns
        )
        for table, columns in BATCH_COLUMNS.items()
    }
    return as_batch(tables, settings)


def as_batch(tables: Mapping[Table, pa.Table], settings: SearchSettings) -> StructureBatch:
    copies = tables[SYMMETRY_COPIES].slice(0, None if settings.assemblies else 0)
    return StructureBatch(tables[ATOMS], tables[RESIDUES], copies)


class Matcher:
    """Some templates, set against one batch of structures."""

    def __init__(
        self, templates: Templates, batch: StructureBatch, settings: SearchSettings
    ) -> None:
        self.searcher = prepared(templates, settings)
        self._describer = Describer(self.searcher.templates, batch)
        self._models, self._batch = templates.models, batch

    def search(self, failures: list) -> Iterator[pa.Table]:
        """Rows of `candidates`. A structure past a limit adds to `failures` instead."""
        return self.searcher.search(self._batch, failures)

    def score(self, candidates: pa.Table) -> pa.Table:
        """Their rows of `site_probabilities`, but for what `ranked` adds."""
        ranker = shipped_ranker()
        probability = pa.array(ranker.probabilities(self._describer.features(candidates)))
        *_, rows = self._batch.locate(candidates)
        return with_columns(
            described(candidates, probability, self._batch.residues["plddt"].take(rows).to_numpy()),
            model_id=pa.repeat(ranker.model_id, len(candidates)),
            **learned_scores(self.searcher.templates, self._models, candidates),
        )


_MOST_PREPARED = 4  # as many as `check` needs
_prepared: dict[tuple, Searcher] = {}


def prepared(templates: Templates, settings: SearchSettings) -> Searcher:
    """A worker prepares the templates once, for all of its tasks."""
    columns = ("template_id", "geometry_hash", "tolerance", "max_tolerance", "max_rmsd")
    modified_residues = settings.modified_residues
    places = templates.atoms["chain_position"].to_numpy().tobytes()  # not in geometry_hash
    key = (modified_residues, places, *(tuple(templates.rows[n].to_pylist()) for n in columns))
    if (searcher := _prepared.get(key)) is None:
        if len(_prepared) >= _MOST_PREPARED:
            _prepared.clear()
        chosen = TemplateSet.from_tables(templates.rows, templates.atoms)
        searcher = _prepared[key] = Searcher(chosen, modified_residues=modified_residues)
    return searcher
