"""The reference as a folder of arrays, which readers map into memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np

from warehouse.basics.errors import StoreError
from warehouse.compute.columns import offsets_of
from warehouse.compute.homology import index_files
from warehouse.compute.homology.index import Shard, search_index
from warehouse.compute.homology.sequences import Packed, encode
from warehouse.enzymes.methods.curated import Curated, Homologues

# Proteins without and with catalytic residues are sought apart, or the first would crowd out all.
HIT_LIMITS = (28, 12)
MAX_EVALUE = 100.0  # so weak a hit counts only if it has the catalytic residues in place

TASK_RESIDUES = 150_000  # of the sequences that share one pass over the index

_DECODER = msgspec.msgpack.Decoder(Curated)


def write_reference(folder: Path, proteins: Iterable[tuple[Curated, str]]) -> None:
    codes, records = bytearray(), bytearray()
    lengths, sizes, has_site = [], [], []
    for entry, sequence in proteins:
        codes += encode(sequence).data
        records += (record := msgspec.msgpack.encode(entry))
        lengths.append(len(sequence))
        sizes.append(len(record))
        has_site.append(bool(entry.residues))
    sequences = Packed(np.frombuffer(codes, np.uint8), offsets_of(np.array(lengths, np.int64)))
    index_files.save_index(folder, sequences)
    arrays = {
        "records": np.frombuffer(records, np.uint8),
        "record_starts": offsets_of(np.array(sizes, np.int64)),
        "has_site": np.array(has_site, np.int8),
    }
    for name, array in arrays.items():
        np.save(folder / name, array)


class Reference:
    """The folder of `write_reference`; or None, for no proteins at all."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder

    def __len__(self) -> int:
        return len(self._load("starts")) - 1 if self.folder else 0

    @property
    def has_site(self) -> np.ndarray:
        return self._load("has_site")

    def homologues(self, sequences: Sequence[str]) -> Iterator[Homologues]:
        if not self:
            return (Homologues.none(encode(sequence)) for sequence in sequences)
        return self.search(sequences, HIT_LIMITS, self.has_site)

    def search(
        self, sequences: Sequence[str], limits: Sequence[int], groups: np.ndarray
    ) -> Iterator[Homologues]:
        """With `limits` and `groups` as for `search_index`."""
        queries = list(map(encode, sequences))
        assert self.folder
        with self._reading():
            targets = index_files.load_sequences(self.folder)
        records, starts = self._load("records"), self._load("record_starts")
        found = search_index(
            queries,
            targets,
            self._shards(targets),
            groups=groups,
            limits=limits,
            max_evalue=MAX_EVALUE,
        )
        for query, hits in zip(queries, found, strict=True):
            spans = zip(starts[hits.target].tolist(), starts[hits.target + 1].tolist(), strict=True)
            with self._reading():
                entries = [_DECODER.decode(records.data[start:stop]) for start, stop in spans]
            yield Homologues(query, hits, entries)

    def _shards(self, targets: Packed) -> Iterator[Shard]:
        assert self.folder
        with self._reading():
            yield from index_files.load_shards(self.folder, targets)

    def _load(self, name: str) -> np.ndarray:
        assert self.folder
        with self._reading():
            return index_files.load_array(self.folder, name)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (*index_files.UNREADABLE, msgspec.DecodeError) as error:
            raise StoreError(
                f"{self.folder}: the index cannot be read ({error}); "
                "delete that folder, and run `warehouse build enzymes`"
            ) from error
