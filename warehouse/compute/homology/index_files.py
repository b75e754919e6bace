"""Sequences and their seeds as files, which readers map into memory."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from warehouse.compute.homology.index import Shard, make_shards
from warehouse.compute.homology.index_kernels import SHARD_RESIDUES
from warehouse.compute.homology.sequences import Packed

UNREADABLE = (OSError, ValueError, EOFError)  # what a missing or cut file raises


def save_index(folder: Path, sequences: Packed) -> None:
    for name, array in sequences._asdict().items():
        np.save(folder / name, array)
    for offset, bounds, seeds in make_shards(sequences):
        np.save(folder / f"bounds_{offset}", bounds)
        np.save(folder / f"seeds_{offset}", seeds)


def load_array(folder: Path, name: str) -> np.ndarray:
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


def load_sequences(folder: Path) -> Packed:
    return Packed(*(load_array(folder, name) for name in Packed._fields))


def load_shards(folder: Path, sequences: Packed) -> Iterator[Shard]:
    for offset in range(0, len(sequences.codes), SHARD_RESIDUES):
        yield Shard(offset, *(load_array(folder, f"{name}_{offset}") for name in Shard._fields[1:]))
