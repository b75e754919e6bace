"""Search batches of structures with a set of templates."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from warehouse.basics.errors import WarehouseError
from warehouse.compute.columns import offsets_of
from warehouse.compute.search import walk
from warehouse.compute.search.hits import Hits
from warehouse.compute.search.matching import AtomKind, Matcher, branch
from warehouse.compute.search.plan import make_plan
from warehouse.compute.search.rows import Matches, candidate_rows
from warehouse.compute.search.structure_kernels import Structure
from warehouse.compute.search.structures import StructureBatch
from warehouse.compute.search.sweep import Kinds, next_with_hits
from warehouse.compute.search.symmetry import distinct_under_symmetry
from warehouse.compute.search.templates import TemplateSet

MAX_CANDIDATES = 2**19  # in one structure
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
        self._matcher = Matcher(templates.classes, modified_residues=modified_residues)
        self._plan = make_plan(templates, self._matcher.abundance())
        self._is_anchor_class = np.isin(np.arange(len(templates.classes)), self._plan.shell_class)
        self._atom_count = templates.atom_count
        self._most_atoms = int(self._atom_count.max(initial=1))

    def search(self, batch: StructureBatch, failures: list[SearchLimitError]) -> Iterator[pa.Table]:
        """Yield rows of `candidates`. A structure past a limit adds to `failures` instead."""
        per_part = max(PAIRS_PER_PART // self._most_atoms**2 * 2, 1)
        found: list[Matches] = []
        waiting = 0
        for index, structure, hits in self._structures_with_hits(batch, failures):
            template, atoms = self._distinct(structure, hits)
            for start in range(0, len(template), per_part):
                part = slice(start, start + per_part)
                found.append(
                    Matches.of(index, structure, self._atom_count, template[part], atoms[part])
                )
                waiting += len(found[-1].template)
                if waiting >= per_part:
                    yield candidate_rows(self.templates, batch, found)
                    found, waiting = [], 0
        if found:
            yield candidate_rows(self.templates, batch, found)

    def _structures_with_hits(
        self, batch: StructureBatch, failures: list[SearchLimitError]
    ) -> Iterator[tuple[int, Structure, Hits]]:
        kinds = self._describe(batch.kinds)
        scratch = walk.Scratch(
            frames=np.zeros(self._most_atoms, walk.FRAME),
            site=np.zeros((self._most_atoms, 3)),
            ones=np.ones(self._most_atoms),
            screened=np.empty(len(self._atom_count) + 1, np.int32),
        )
        index = -1
        while index < len(batch.ids) - 1:
            index, structure, hits, status, culprit = next_with_hits(
                batch.columns, index + 1, kinds, self._plan, scratch, MAX_CANDIDATES, MAX_STEPS
            )
            if status == walk.DONE:
                yield index, structure, hits
                continue
            excess = f"needs over {MAX_STEPS:,} steps around one atom"
            if status == walk.TABLE_FULL:
                culprit = int(np.bincount(hits.template).argmax())
                excess = f"takes it past the limit of {MAX_CANDIDATES:,} candidates"
            template_id = self.templates.ids[culprit].as_py()
            failures.append(SearchLimitError(batch.ids[index], template_id, excess))

    def _describe(self, kinds: Sequence[AtomKind]) -> Kinds:
        accepts = self._matcher.table(kinds)
        anchors, classes = np.nonzero(accepts & self._is_anchor_class)
        return Kinds(
            accepts=accepts,
            is_wanted=np.asarray(accepts.any(axis=1)),
            branch=np.array([branch(kind.name) for kind in kinds], np.uint8),
            anchor_offsets=offsets_of(np.bincount(anchors, minlength=len(kinds))),
            anchor_classes=classes.astype(np.int32),
        )

    def _distinct(self, structure: Structure, hits: Hits) -> tuple[np.ndarray, np.ndarray]:
        """The template and atoms of each match, by template and then by RMSD."""
        count = hits.used[0]
        order = np.lexsort((hits.squares[:count], hits.template[:count]))
        template, atoms = hits.template[order], hits.atoms[order]
        if structure.own_count < len(structure.kind):
            keep = distinct_under_symmetry(structure, self.templates, template, atoms)
            return template[keep], atoms[keep]
        return template, atoms
