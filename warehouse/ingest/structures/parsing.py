"""One file's content as arrays of atoms and residues."""

import codecs
import re
from pathlib import Path
from typing import Any, NamedTuple

import gemmi
import numpy as np

from warehouse.errors import InputError
from warehouse.hashing import hash_bytes
from warehouse.ids import archive_id, to_pdb_id
from warehouse.ingest.files import Source, strip_suffixes
from warehouse.ingest.structures.assemblies import SymmetryCopy, assembly_members, symmetry_copies
from warehouse.ingest.structures.header import UniprotSegment, read_header
from warehouse.ingest.structures.model import Atoms, Residues, first_model

STRUCTURE_SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif")
MAX_ATOMS = 10_000_000

_MMCIF_START = re.compile(rb"(?:\s*#[^\n]*\n)*\s*data_", re.IGNORECASE)
_SHORTEST_RECORD = 30  # bytes; a smaller file than so many is not worth counting in
_ATOM_RECORDS = (b"ATOM", b"HETATM", b"ANISOU")


class Entry(NamedTuple):
    row: dict[str, Any]  # of the table `structures`
    atoms: Atoms
    residues: Residues
    plddt: np.ndarray  # per residue; NaN unless the structure is predicted
    uniprot: list[UniprotSegment]
    deposited: dict[str, str]  # as in `Header`
    copies: list[SymmetryCopy]
    assemblies: dict[int, tuple[str, int]]  # by packed chain: its assembly, and its copies there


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
        raise InputError(path, "a chain, residue or atom name is not ASCII text") from error
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(path, " ".join(str(error).split())) from error
    is_predicted = header.is_predicted(structure_id, lambda: _is_plddt(atoms, residues))
    plddt = residues.confidence(atoms) if is_predicted else None
    if plddt is None:
        plddt = np.full(len(residues.number), np.nan, np.float32)
    geometry = [
        *(atoms.position, atoms.name, atoms.element, atoms.altloc, atoms.residue_name),
        *(atoms.residue, residues.chain, residues.number, residues.insertion, residues.parent),
        repr(copies).encode(),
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


def _parse(text: bytes) -> tuple[gemmi.Structure, gemmi.cif.Block | None]:
    is_mmcif = bool(_MMCIF_START.match(text))
    _check_not_truncated(text, is_mmcif)
    if len(text) > MAX_ATOMS * _SHORTEST_RECORD:  # refuse before gemmi takes many times the memory
        _check_atom_count(
            text.startswith(_ATOM_RECORDS) + text.count(b"\nATOM") + text.count(b"\nHETATM")
        )
    block = None
    try:
        if is_mmcif:
            block = gemmi.cif.read_string(text)[0]
            structure = gemmi.make_structure_from_block(block)
        else:
            # Entries of the 1990s have their id and a line number where the element now is.
            is_legacy = text.startswith(b"HEADER") and text[62:66] == text[72:76] != b"    "
            structure = gemmi.read_pdb_string(text, max_line_length=72 if is_legacy else 0)
    except (RuntimeError, ValueError) as error:
        kind = "mmCIF" if is_mmcif else "PDB"
        detail = re.sub(r"^(?:string|data):(\d+)\S* ?", r"line \1: ", str(error))
        raise ValueError(f"truncated or malformed {kind} file ({detail})") from error
    count = structure[0].count_atom_sites() if len(structure) else 0
    if count == 0:
        if is_mmcif or text.startswith((b"HEADER", b"REMARK", b"CRYST1", b"TITLE")):
            raise ValueError("no atoms: the file is truncated, or holds no macromolecular model")
        raise ValueError("not a PDB or mmCIF file: it has no ATOM records and no data_ block")
    _check_atom_count(count)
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


def _is_plddt(atoms: Atoms, residues: Residues) -> bool:
    """Whether the B-factors behave as pLDDT does, and as refined ones hardly ever do."""
    values, starts = atoms.b_factor, residues.first_atom
    if residues.confidence(atoms) is None or len(values) <= 2 * len(starts):
        return False
    if len(np.unique(values)) <= len(starts) ** 0.5:
        return False
    # AlphaFold 2 gives a residue one value. Later predictors are less sure of a side chain's tip
    # than of the main chain, whereas a tip's B-factor is the higher one.
    ends = np.append(starts[1:], len(values)) - 1
    is_long = ends - starts >= 6
    is_falling = values[ends[is_long]] < values[starts[is_long] + 1]
    is_shared = np.array_equal(values[starts][atoms.residue], values)
    return is_shared or (len(is_falling) >= 20 and is_falling.mean() >= 0.85)
