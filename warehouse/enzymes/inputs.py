"""Tell the sequences among the inputs of a `scan` from the structures."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warehouse.basics.errors import InputError, WarehouseError
from warehouse.basics.lazy import lazily
from warehouse.ingest.formats.files import find_files, format_suffix, is_file, is_path, open_text
from warehouse.ingest.formats.structures import STRUCTURE_SUFFIXES
from warehouse.ingest.loading.targets import Target, Titles, find_targets
from warehouse.store import Snapshot

with lazily():
    from warehouse.ingest.loading import sequences as sequence_files

FASTA_SUFFIXES = (".fasta", ".fa", ".faa", ".fas", ".pep")

Name = str | os.PathLike[str]


class Inputs(NamedTuple):
    structures: list[Target]
    sequences: dict[str, str]  # by id
    descriptions: Titles  # of the sequences
    sequence_files: list[Name]
    failures: list[WarehouseError]


def find_inputs(snapshot: Snapshot, names: Sequence[Name], jobs: int | None) -> Inputs:
    """A folder's FASTA counts only if it has no structure: predictors leave their input there."""
    fasta = [name for name in names if _is_fasta(name)]
    targets, failures = find_targets(snapshot, [name for name in names if name not in fasta], jobs)
    folders = [failure for failure in failures if _holds_only_fasta(failure.path)]
    fasta += [failure.path for failure in folders]
    failures = [failure for failure in failures if failure not in folders]
    if not fasta:
        return Inputs(targets, {}, {}, [], [*failures])
    rows, bad = sequence_files.read_sequences(fasta, FASTA_SUFFIXES)
    sequences, descriptions = (
        dict(rows.select("accession", c).rows()) for c in ("sequence", "name")
    )
    return Inputs(targets, sequences, descriptions, fasta, [*failures, *bad])


def _is_fasta(name: Name) -> bool:
    suffix = format_suffix(Path(name).name)
    if suffix in STRUCTURE_SUFFIXES or not is_file(name):
        return False
    with contextlib.suppress(InputError), open_text(Path(name).expanduser()) as stream:
        if stream.read(4096).lstrip().startswith((">", ";")):
            return True
    return suffix in FASTA_SUFFIXES


def _holds_only_fasta(name: str) -> bool:
    if not is_path(name) or find_files([name], STRUCTURE_SUFFIXES)[0]:
        return False
    return bool(find_files([name], FASTA_SUFFIXES)[0])
