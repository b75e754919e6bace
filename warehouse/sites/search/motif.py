"""One template, and the versions of it that lack some residues."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from warehouse.basics.errors import WarehouseError
from warehouse.basics.residue_labels import residue_label
from warehouse.compute.search import Searcher, StructureBatch
from warehouse.compute.search.matches import Matches, set_keys
from warehouse.ingest.formats.templates.template import Limits
from warehouse.ingest.tables.sites import TEMPLATE_ATOMS, TEMPLATES
from warehouse.sites.matching.pipeline import prepared
from warehouse.sites.matching.templates import Templates
from warehouse.sites.methods.chance import Chance
from warehouse.store.settings import SearchSettings

MAX_VERSIONS = 500


class Motif:
    """Versions are numbered as in a `TemplateSet`: the whole template first, then ever less."""

    def __init__(
        self,
        template: Templates,
        settings: SearchSettings,
        missing: int = 0,
        of_parts: Limits | None = None,  # in place of the template's own limits
    ) -> None:
        self._of_parts = of_parts._asdict() if of_parts else {}
        (self.row,), self.settings = template.rows.to_pylist(), settings
        self.atoms = sorted(template.atoms.to_pylist(), key=lambda atom: atom["atom_number"])
        count = self.row["residue_count"]
        if not 0 <= missing <= count - 2:
            raise WarehouseError(
                f"a match needs two residues, so of the template's {count}, "
                f"0 to {count - 2} may be missing, not {missing}"
            )
        ways = [math.comb(count, size) for size in range(missing + 1)]
        if sum(ways) > MAX_VERSIONS:
            raise WarehouseError(
                f"{count} residues can lack {missing} in {sum(ways):,} ways, and the limit is "
                f"{MAX_VERSIONS}; let fewer be missing"
            )
        self.lacking = [
            lacking
            for size in range(missing + 1)
            for lacking in itertools.combinations(range(1, count + 1), size)
        ]
        rows, atoms = zip(*self._versions(), strict=True)
        self.templates = template._replace(
            rows=TEMPLATES.from_records(list(rows)),
            atoms=TEMPLATE_ATOMS.from_records([atom for own in atoms for atom in own]),
        )
        # Each version is one more try at a chance match.
        self._log_tries = np.log([ways[len(lacking)] for lacking in self.lacking])

    def _versions(self) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]]]]:
        for number, lacking in enumerate(self.lacking):
            name = {"template_id": self.row["template_id"] + f" {number:03}" * bool(number)}
            kept = [n for n in range(1, self.row["residue_count"] + 1) if n not in lacking]
            atoms = [
                atom | name | {"template_residue": kept.index(atom["template_residue"]) + 1}
                for atom in self.atoms
                if atom["template_residue"] in kept
            ]
            row = self.row | name | {"residue_count": len(kept), "atom_count": len(atoms)}
            yield row | (self._of_parts if lacking else {}), atoms

    def __getstate__(self) -> dict[str, Any]:
        """A worker prepares its own searcher."""
        return {name: value for name, value in vars(self).items() if name != "searcher"}

    @functools.cached_property
    def searcher(self) -> Searcher:
        return prepared(self.templates, self.settings)

    @functools.cached_property
    def _chance(self) -> Chance:
        return Chance(self.searcher.templates, self.searcher.abundance)

    def log_rate(self, version: np.ndarray, rmsd: np.ndarray) -> np.ndarray:
        """Of chance matches as close that lack as many residues, for each residue searched."""
        return self._chance.log_rate(version, rmsd) + self._log_tries[version]

    def missing_labels(self) -> list[str | None]:
        """For each version."""
        labels = {atom["template_residue"]: residue_label(atom) for atom in self.atoms}
        return [", ".join(labels[n] for n in lacking) or None for lacking in self.lacking]

    def fullest(self, matches: Matches, batch: StructureBatch) -> Matches:
        """Without the matches that are parts of others, and with one for each set of residues."""
        if len(self.lacking) == 1:
            return matches
        templates = self.searcher.templates
        residues = matches.residues(templates, batch)
        sizes, fewest = templates.residue_count[matches.template], templates.residue_count.min()
        parts = [
            set_keys(residues.row[sizes == size][:, chosen])
            for size in np.unique(sizes)
            for count in range(fewest, size)
            for chosen in itertools.combinations(range(size), count)
        ]
        is_part = np.isin(set_keys(residues.row), np.concatenate([np.zeros(0, np.uint64), *parts]))
        order = np.argsort(self.log_rate(matches.template, matches.rmsd(templates)), kind="stable")
        order = order[~is_part[order]]
        keys = set_keys((residues.row << 32) + residues.copy + 1)[order]
        return matches.take(np.sort(order[np.unique(keys, return_index=True)[1]]))
