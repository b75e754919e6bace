"""Search batches of structures with a set of templates."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from warehouse.basics.errors import WarehouseError
from warehouse.compute.columns import offsets_of
from warehouse.compute.search import walk
from warehouse.compute.search.hits import empty_hits
from warehouse.compute.search.matches import Matches
from warehouse.compute.search.matching import AtomKind, Matcher, branch
from warehouse.compute.search.plan import make_plan
from warehouse.compute.search.rows import candidate_rows
from warehouse.compute.search.structures import StructureBatch
from warehouse.compute.search.sweep import Kinds, sweep
from warehouse.compute.search.symmetry import distinct_under_symmetry
from warehouse.compute.search.templates import TemplateSet

MAX_CANDIDATES = 2**19  # in one structure
FIRST_CAPACITY = 2**12  # of the table of hits, which grows if a structure needs more
MAX_STEPS = 50_000_000  # of one template, around one pivot atom
PAIRS_PER_PART = 4_000_000  # DALI scores in one table of results, which bounds memory


class SearchLimitError(WarehouseError):
    """A template matches a structure in too many ways."""

    def __init__(self, structure_id: str, template_id: str, excess: str) -> None:
        super().__init__(structure_id, template_id, excess)
        self.structure_id = structure_id

    def __str__(self) -> str:
        structure_id, template_id, excess = self.args
        return (
            f"{structure_id} was not searched: template {template_id} {excess}; "
            "lower its tolerance or max_rmsd, or make its atoms more specific"
        )


class Searcher:
    """A set of templates, prepared for any number of searches."""

    def __init__(self, templates: TemplateSet, *, modified_residues: bool = True) -> None:
        self.templates = templates
        self.matcher = Matcher(templates.classes, modified_residues=modified_residues)
        self.abundance = self.matcher.abundance()
        self.plan = make_plan(templates, self.abundance)
        self._is_anchor_class = np.isin(
            np.arange(len(templates.classes)), [*self.plan.group_class, *self.plan.shell_class]
        )
        self._most_atoms = int(templates.atom_count.max(initial=1))

    def search(self, batch: StructureBatch, failures: list[SearchLimitError]) -> Iterator[pa.Table]:
        """Yield rows of `candidates`. A structure past a limit adds to `failures` instead."""
        return self.rows(batch, self.matches(batch, failures))

    def rows(self, batch: StructureBatch, found: Iterable[Matches]) -> Iterator[pa.Table]:
        """Score and describe matches, in tables of a bounded size."""
        per_part = max(PAIRS_PER_PART // self._most_atoms**2 * 2, 1)
        waiting: list[Matches] = []
        for matches in found:
            for start in range(0, len(matches.template), per_part):
                waiting.append(matches.take(slice(start, start + per_part)))
                if sum(len(part.template) for part in waiting) >= per_part:
                    yield candidate_rows(self.templates, batch, Matches.joined(waiting))
                    waiting = []
        if waiting:
            yield candidate_rows(self.templates, batch, Matches.joined(waiting))

    def matches(
        self,
        batch: StructureBatch,
        failures: list[SearchLimitError],
        only: np.ndarray | None = None,
    ) -> Iterator[Matches]:
        """Each part has all the matches of some structures. `only` marks those to search."""
        only = np.ones(len(batch.ids), bool) if only is None else only
        kinds = self._describe(batch.kinds)
        scratch = walk.Scratch(
            frames=np.zeros(self._most_atoms, walk.FRAME),
            site=np.zeros((self._most_atoms, 3)),
            ones=np.ones(self._most_atoms),
            screened=np.empty(len(self.templates.ids) + 1, np.int32),
        )
        index, capacity = 0, min(FIRST_CAPACITY, MAX_CANDIDATES)
        while index < len(batch.ids):
            hits = empty_hits(capacity, self._most_atoms)
            index, status, culprit = sweep(
                batch.columns, index, only, kinds, self.plan, scratch, hits, MAX_STEPS
            )
            if hits.used[0]:
                yield distinct_under_symmetry(Matches.of(hits), self.templates, batch)
            if status == walk.TOO_MANY_STEPS:
                excess = f"needs over {MAX_STEPS:,} steps around one atom"
            elif status == walk.TABLE_FULL and capacity == MAX_CANDIDATES and not hits.used[0]:
                culprit = int(np.bincount(hits.template).argmax())
                excess = f"takes it past the limit of {MAX_CANDIDATES:,} candidates"
            else:
                capacity = min(capacity * (8 if status == walk.TABLE_FULL else 1), MAX_CANDIDATES)
                continue
            template_id = self.templates.ids[culprit].as_py()
            failures.append(SearchLimitError(batch.ids[index], template_id, excess))
            index += 1

    def _describe(self, kinds: Sequence[AtomKind]) -> Kinds:
        accepts = self.matcher.table(kinds)
        anchors, classes = np.nonzero(accepts & self._is_anchor_class)
        return Kinds(
            accepts=accepts,
            is_wanted=np.asarray(accepts.any(axis=1)),
            branch=np.array([branch(kind.name) for kind in kinds], np.uint8),
            anchor_offsets=offsets_of(np.bincount(anchors, minlength=len(kinds))),
            anchor_classes=classes.astype(np.int32),
        )
