"""One file's content as arrays of atoms and residues."""

import codecs
import re
from pathlib import Path
from typing import Any, NamedTuple

import gemmi
import numpy as np

from warehouse.basics.errors import InputError
from warehouse.basics.hashing import hash_bytes
from warehouse.basics.ids import archive_id, to_pdb_id
from warehouse.ingest.formats.files import Source, format_suffix, strip_suffixes
from warehouse.ingest.formats.structures.assemblies import (
    Assemblies,
    SymmetryCopy,
    assembly_members,
    symmetry_copies,
)
from warehouse.ingest.formats.structures.confidence import looks_like_plddt, residue_plddt
from warehouse.ingest.formats.structures.header import UniprotSegment, read_header
from warehouse.ingest.formats.structures.joining import join_parts
from warehouse.ingest.formats.structures.mmcif import read_mmcif
from warehouse.ingest.formats.structures.model import Atoms, Residues, first_model
from warehouse.ingest.formats.structures.pdb import read_pdb
from warehouse.ingest.formats.unread_formats import UNREAD_FORMATS, not_read

MMCIF_SUFFIXES = (".cif", ".mmcif")
STRUCTURE_SUFFIXES = (".pdb", ".ent", *MMCIF_SUFFIXES)
MAX_ATOMS = 10_000_000

_MMCIF_START = re.compile(rb"(?:\s*#[^\n]*\n)*\s*data_", re.IGNORECASE)
_SHORTEST_RECORD = 30  # bytes; a smaller file than so many is not worth counting in
_BINARY_OPENING = 512  # bytes, in which a zip, a tar and UTF-16 all have a zero
_ATOM_RECORDS = (b"ATOM", b"HETATM", b"ANISOU")


class Entry(NamedTuple):
    row: dict[str, Any]  # of the table `structures`
    atoms: Atoms
    residues: Residues
    plddt: np.ndarray  # per residue; NaN unless the structure is predicted
    uniprot: list[UniprotSegment]
    deposited: dict[str, str]  # as in `Header`
    copies: list[SymmetryCopy]
    assemblies: Assemblies


def structure_id_of(source: Source) -> str:
    name = strip_suffixes(source.name, STRUCTURE_SUFFIXES)
    return archive_id(name.rpartition("/")[2]) or name


def parse_structure(structure_id: str, path: Path, content: bytes) -> Entry:
    """Parse the content of a PDB or mmCIF file, whatever its name says that it is."""
    try:
        text = content.removeprefix(codecs.BOM_UTF8)
        if b"\n" not in text:
            text = text.replace(b"\r", b"\n")
        structure, block = _parse(text)
        atoms, residues = first_model(structure)
        header = read_header(structure, block, text)
        copies = symmetry_copies(structure, atoms, residues)
        assemblies = assembly_members(structure, residues)
    except UnicodeDecodeError as error:
        raise _refusal(path, "a chain, residue or atom name is not ASCII text") from error
    except (RuntimeError, ValueError, IndexError) as error:
        raise _refusal(path, " ".join(str(error).split())) from error
    is_predicted = header.is_predicted(structure_id, lambda: looks_like_plddt(atoms, residues))
    plddt = residue_plddt(atoms, residues) if is_predicted else None
    if plddt is None:
        plddt = np.full(len(residues.number), np.nan, np.float32)
    geometry = [
        *(atoms.position, atoms.name, atoms.element, atoms.altloc, atoms.residue_name),
        *(atoms.residue, residues.chain, residues.number, residues.insertion, residues.parent),
        repr(copies).encode(),
        *[plddt] * is_predicted,
    ]
    row = header.fields | {
        "structure_id": structure_id,
        "pdb_id": to_pdb_id(structure_id),
        "origin": "file",
        "is_predicted": is_predicted,
        "atom_count": len(atoms.name),
        "source_path": str(path),
        "geometry_hash": hash_bytes(*geometry),
    }
    return Entry(row, atoms, residues, plddt, header.uniprot, header.deposited, copies, assemblies)


def _refusal(path: Path, cause: str) -> InputError:
    if (suffix := format_suffix(path.name)) in UNREAD_FORMATS:
        cause = f"it is {not_read(suffix)}; give it as PDB or mmCIF"
    return InputError(path, cause)


def _parse(text: bytes) -> tuple[gemmi.Structure, gemmi.cif.Block | None]:
    is_mmcif = bool(_MMCIF_START.match(text))
    if b"\0" in text[:_BINARY_OPENING]:
        raise ValueError("not a PDB or mmCIF file: it is binary, or text that is not UTF-8")
    _check_not_truncated(text, is_mmcif)
    if len(text) > MAX_ATOMS * _SHORTEST_RECORD:  # refuse before gemmi takes many times the memory
        _check_atom_count(
            text.startswith(_ATOM_RECORDS) + text.count(b"\nATOM") + text.count(b"\nHETATM")
        )
    parts, block = read_mmcif(text) if is_mmcif else (read_pdb(text), None)
    if not parts:
        if is_mmcif or text.startswith((b"HEADER", b"REMARK", b"CRYST1", b"TITLE")):
            raise ValueError("no atoms: the file is truncated, or holds no macromolecular model")
        raise ValueError("not a PDB or mmCIF file: it has no ATOM records and no data_ block")
    structure = join_parts(parts)
    _check_atom_count(structure[0].count_atom_sites())
    return structure, block


def _check_atom_count(count: int) -> None:
    if count > MAX_ATOMS:
        raise ValueError(f"{count:,} atoms, which is over the limit of {MAX_ATOMS:,}")


def _check_not_truncated(text: bytes, is_mmcif: bool) -> None:
    """Many programs stop after the last atom, but the archive's files never do."""
    tail = text[-1000:]
    *before, last = tail.rstrip().splitlines() or [b""]
    if not last or not any(record.startswith(last[:4]) for record in _ATOM_RECORDS):
        return
    if tail.replace(b"\r", b"").endswith(b"\n\n"):  # whatever wrote a blank line had finished
        return
    if is_mmcif:
        if b"_pdbx_database_status." in text and re.search(rb"# ?\r?\nloop_\s+_atom_site\.", text):
            raise ValueError("the file is truncated: it ends inside the list of atoms")
    elif text.startswith(b"HEADER") and b"\nSEQRES" in text:
        raise ValueError("the file is truncated: it ends among the atoms, with no TER or END")
    elif before and not tail.endswith(b"\n") and len(last) < min(len(before[-1].rstrip()), 77):
        raise ValueError("the file is truncated: its last atom record stops short")
