"""DIAMOND's best hit, and our own search, on a reference from which relatives are hidden."""

import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from training.enzymes.corpus import Corpus
from warehouse.basics.hashing import hash_values
from warehouse.enzymes.methods.curated import Homologues
from warehouse.enzymes.reference.index import HIT_LIMITS, Reference

_FIELDS = (
    "qseqid",
    "sseqid",
    "pident",
    "bitscore",
    "qstart",
    "sstart",
    "qseq_gapped",
    "sseq_gapped",
)


class Hit(NamedTuple):
    accession: str
    identity: float
    bits: float
    query_start: int
    start: int
    query_text: str
    text: str

    def carry(self, positions: Collection[int]) -> set[int]:
        """The query's positions that face these of the hit, all from 0."""
        found, i, j = set(), self.query_start - 1, self.start - 1
        for own, other in zip(self.query_text, self.text, strict=True):
            if own != "-" and other != "-" and j in positions:
                found.add(i)
            i, j = i + (own != "-"), j + (other != "-")
        return found


def write_fasta(path: Path, sequences: Mapping[str, str]) -> Path:
    path.write_text("".join(f">{name}\n{letters}\n" for name, letters in sequences.items()))
    return path


def diamond(*arguments: object) -> list[str]:
    if not shutil.which("diamond"):
        sys.exit("This needs DIAMOND; on Debian, install diamond-aligner.")
    return ["diamond", *map(str, arguments), "--quiet"]


def all_hits(corpus: Corpus, sequences: Collection[str]) -> dict[str, list[Hit]]:
    """For each sequence, best first, with `--very-sensitive`."""
    ordered = sorted(set(sequences))
    result = corpus.work / f"diamond-{hash_values(ordered)}.tsv"
    if not result.exists():
        targets = dict(corpus.proteins.select("accession", "sequence").rows())
        search = diamond(
            *("blastp", "--very-sensitive", "-k", 0, "--outfmt", 6, *_FIELDS),
            *(
                "-q",
                write_fasta(corpus.work / "queries.fa", {str(n): s for n, s in enumerate(ordered)}),
            ),
            *("-d", write_fasta(corpus.work / "targets.fa", targets), "-o", corpus.work / "draft"),
        )
        subprocess.run(search, check=True)
        (corpus.work / "draft").replace(result)
    found = defaultdict(list)
    for line in result.read_text().splitlines():
        query, name, percent, bits, first, start, *texts = line.split("\t")
        hit = Hit(name, float(percent) / 100, float(bits), int(first), int(start), *texts)
        found[ordered[int(query)]].append(hit)
    return found


class Hiding(Reference):
    """Each sequence meets the reference less what either program finds `ceiling` identical to it.

    `also` hides further proteins from some sequences.
    """

    def __init__(
        self,
        whole: Reference,
        corpus: Corpus,
        hits: Mapping[str, list[Hit]],
        ceiling: float,
        also: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        super().__init__(whole.folder)
        self._hits, self._ceiling, self._also = hits, ceiling, also or {}
        self._row = {name: row for row, name in enumerate(corpus.proteins["accession"])}
        self._hidden: dict[str, set[str]] = {}

    def homologues(self, sequences: Sequence[str]) -> Iterator[Homologues]:
        return map(self._visible, sequences)

    def visible_hits(self, sequence: str) -> list[Hit]:
        """DIAMOND's, once the sequence has been searched."""
        return [hit for hit in self._hits[sequence] if hit.accession not in self._hidden[sequence]]

    def _visible(self, sequence: str) -> Homologues:
        hidden = self._hidden[sequence] = set(self._also.get(sequence, ()))
        near = {hit.accession for hit in self._hits[sequence] if hit.identity >= self._ceiling}
        while True:
            hidden |= near
            groups = np.array(self.has_site)
            groups[[self._row[name] for name in hidden]] = len(HIT_LIMITS)
            (found,) = self.search([sequence], [*HIT_LIMITS, 0], groups)
            is_near = found.is_significant & (found.hits.identity >= self._ceiling)
            if not (near := {found.entries[hit].accession for hit in np.flatnonzero(is_near)}):
                return found
