"""Read any part of a file, compressed or not, at a cost that does not grow with the file.

Members are read in the order of their ids and by several processes, whereas a compressed stream can
only be read from its start. No file is kept open, since a batch may have thousands of archives.
"""

import functools
import io
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

from isal import isal_zlib

from warehouse.basics.errors import InputError

BLOCK_BYTES = 2**20
MAX_GZIP_BYTES = 64 * 2**30  # each process keeps about 4% of it in memory
MAX_REPACKED_BYTES = 4 * 2**30  # and about 25% of this

_GZIP_FORMAT = zlib.MAX_WBITS | 16
_INPUT_BYTES = 2**15


class Content(ABC):
    """A file's bytes, uncompressed."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def read(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes; none only at the end."""

    def open(self, start: int, size: int) -> IO[bytes]:
        return io.BufferedReader(_Window(self, start, size))


class Plain(Content):
    def read(self, offset: int, size: int) -> bytes:
        with self.path.open("rb", buffering=0) as stream:
            stream.seek(offset)
            return stream.read(size)


class _Compressed(Content):
    limit: int

    def read(self, offset: int, size: int) -> bytes:
        self._check_size(offset)
        index, start = divmod(offset, BLOCK_BYTES)
        return _recent_block(self, index)[start : start + size]

    def _check_size(self, size: int) -> None:
        if size > self.limit:
            raise InputError(
                self.path,
                f"larger than the limit of {self.limit >> 30:,} GB, uncompressed; "
                "a plain .tar or a .zip has no such limit",
            )

    @abstractmethod
    def block(self, index: int) -> bytes:
        """`BLOCK_BYTES` bytes, or fewer at the end."""


@functools.lru_cache(maxsize=4)
def _recent_block(content: _Compressed, index: int) -> bytes:
    return content.block(index)


class _Checkpoint(NamedTuple):
    offset: int  # in the compressed file
    decompressor: Any


class Gzipped(_Compressed):
    """Keeps the decompressor's state at the start of each block, to resume from there."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.limit = MAX_GZIP_BYTES
        self._checkpoints = {0: _Checkpoint(0, zlib.decompressobj(_GZIP_FORMAT))}

    def block(self, index: int) -> bytes:
        while index not in self._checkpoints:
            if len(self._inflate(len(self._checkpoints) - 1)) < BLOCK_BYTES:
                return b""
        return self._inflate(index)

    def _inflate(self, index: int) -> bytes:
        offset, decompressor = self._checkpoints[index]
        decompressor, block = decompressor.copy(), bytearray()
        with self.path.open("rb") as stream:
            while len(block) < BLOCK_BYTES:
                stream.seek(offset)
                packed = stream.read(_INPUT_BYTES)
                offset += len(packed)
                if decompressor.eof:  # another gzip stream may follow, or padding
                    if not packed:
                        return bytes(block)
                    if not (packed := packed.lstrip(b"\0")):
                        continue
                    decompressor = zlib.decompressobj(_GZIP_FORMAT)
                part = decompressor.decompress(packed, BLOCK_BYTES - len(block))
                if not (packed or part):
                    raise EOFError("its gzip data ends early")
                block += part
                offset -= len(decompressor.unused_data or decompressor.unconsumed_tail)
        self._checkpoints.setdefault(index + 1, _Checkpoint(offset, decompressor))
        return bytes(block)


class Repacked(_Compressed):
    """bzip2 and xz cannot resume, so their blocks are kept in memory, each packed on its own."""

    def __init__(self, path: Path, open_stream: Callable[[Path], io.BufferedIOBase]) -> None:
        super().__init__(path)
        self.limit = MAX_REPACKED_BYTES
        self._blocks: list[bytes] = []
        with open_stream(path) as stream:
            while block := stream.read(BLOCK_BYTES):
                self._check_size(len(self._blocks) * BLOCK_BYTES)
                self._blocks.append(isal_zlib.compress(block, 1))

    def block(self, index: int) -> bytes:
        return isal_zlib.decompress(self._blocks[index]) if index < len(self._blocks) else b""


class _Window(io.RawIOBase):
    """A stretch of some content, as a file."""

    def __init__(self, content: Content, start: int, size: int) -> None:
        self._content, self._start, self._size = content, start, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), self._size - self._position)
        found = self._content.read(self._start + self._position, size) if size > 0 else b""
        buffer[: len(found)] = found
        self._position += len(found)
        return len(found)
