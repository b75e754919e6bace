"""A batch of parsed entries as Arrow tables."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.ingest.formats.structures.assemblies import first_assemblies
from warehouse.ingest.formats.structures.header import UniprotSegment
from warehouse.ingest.formats.structures.model import NO_PARENT, PARENTS, Atoms, Residues, unpack
from warehouse.ingest.formats.structures.parsing import Entry
from warehouse.ingest.tables.structures import (
    ASSEMBLY_CHAINS,
    ASSEMBLY_SOURCES,
    ATOMS,
    CHAINS,
    RESIDUES,
    STRUCTURES,
    SYMMETRY_COPIES,
)
from warehouse.store import Table

# `NO_PARENT` is -1, so it picks the X.
_LETTERS = np.frombuffer(("".join(AMINO_ACIDS[p].letter for p in PARENTS) + "X").encode(), np.uint8)


def structure_tables(entries: Sequence[Entry]) -> dict[Table, pa.Table]:
    """The rows of one or more entries, by table."""
    ids = [entry.row["structure_id"] for entry in entries]
    atoms = Atoms(*map(np.concatenate, zip(*(entry.atoms for entry in entries), strict=True)))
    residues = Residues(*map(np.concatenate, zip(*(e.residues for e in entries), strict=True)))
    atom_owner, atom_index = _owners([len(entry.atoms.name) for entry in entries])
    residue_owner, residue_index = _owners([len(entry.residues.name) for entry in entries])
    atom_residue = np.flatnonzero(residue_index == 0).astype(np.int32)[atom_owner] + atoms.residue

    chain_rows: list[dict] = []
    accessions: dict[str, int] = {}
    sequence_position, accession, uniprot_position = np.concatenate(
        [_describe_chains(entry, chain_rows, accessions) for entry in entries], axis=1
    )
    identity = {
        "structure_id": _coded(residue_owner, ids),
        "chain": _names(residues.chain),
        "residue_number": pa.array(residues.number),
        "insertion_code": _names(residues.insertion),
    }
    plddt = np.concatenate([entry.plddt for entry in entries])
    residue_rows = identity | {
        "residue_index": residue_index,
        "residue_name": _names(residues.name),
        "parent_name": _coded(residues.parent, PARENTS),
        "sequence_position": pa.array(sequence_position, mask=sequence_position < 1),
        "uniprot_accession": _coded(accession, list(accessions)),
        "uniprot_position": pa.array(uniprot_position, mask=uniprot_position < 1),
        "plddt": pa.array(plddt, mask=np.isnan(plddt)),
    }
    atom_rows = {name: column.take(atom_residue) for name, column in identity.items()} | {
        "atom_index": atom_index,
        "residue_index": atoms.residue,
        "residue_name": _names(atoms.residue_name),
        "atom_name": _names(atoms.name),
        "element": _names(atoms.element, upper=True),
        "altloc": _names(atoms.altloc),
        **{axis: atoms.position[:, index].copy() for index, axis in enumerate("xyz")},
        "occupancy": atoms.occupancy,
        "b_factor": atoms.b_factor,
    }
    copies = [
        {"structure_id": structure_id, **copy._asdict()}
        for structure_id, entry in zip(ids, entries, strict=True)
        for copy in entry.copies
    ]
    members = [
        {"structure_id": structure_id, "assembly": name, "chain": unpack(chain), "copies": count}
        for structure_id, entry in zip(ids, entries, strict=True)
        for name, assembly in entry.assemblies.items()
        for chain, count in sorted(assembly.copies.items())
    ]
    assemblies = [
        {"structure_id": structure_id, "assembly": name, "determined_by": assembly.determined_by}
        for structure_id, entry in zip(ids, entries, strict=True)
        for name, assembly in entry.assemblies.items()
        if assembly.copies
    ]
    return {
        STRUCTURES: STRUCTURES.from_records([entry.row for entry in entries]),
        CHAINS: CHAINS.from_records(chain_rows),
        RESIDUES: pa.table(residue_rows),
        ATOMS: pa.table(atom_rows),
        SYMMETRY_COPIES: SYMMETRY_COPIES.from_records(copies),
        ASSEMBLY_SOURCES: ASSEMBLY_SOURCES.from_records(assemblies),
        ASSEMBLY_CHAINS: ASSEMBLY_CHAINS.from_records(members),
    }


def _describe_chains(
    entry: Entry, chain_rows: list[dict], accessions: dict[str, int]
) -> np.ndarray:
    """Add the entry's rows of `chains`.

    Returns each residue's sequence position, code in `accessions` and UniProt position, or -1.
    """
    residues, assemblies = entry.residues, first_assemblies(entry.assemblies)
    columns = np.full((3, len(residues.name)), -1, np.int32)
    for packed in dict.fromkeys(residues.chain[residues.is_in_protein].tolist()):
        members = np.flatnonzero(residues.is_in_protein & (residues.chain == packed))
        numbers = residues.number[members]
        columns[0, members] = np.arange(1, len(members) + 1)
        coverage: dict[str, int] = {}
        chain = unpack(packed)
        segments = [segment for segment in entry.uniprot if segment.chain == chain]
        for _, accession, first, last, uniprot_first, uniprot_last in segments:
            covered = members[(first <= numbers) & (numbers <= last)]
            coverage[accession] = coverage.get(accession, 0) + len(covered)
            columns[1, covered] = accessions.setdefault(accession, len(accessions))
            is_offset = last - first == uniprot_last - uniprot_first
            if is_offset and np.all(residues.insertion[covered] <= ord(" ")):
                columns[2, covered] = residues.number[covered] - first + uniprot_first
        assembly, copies = assemblies.get(packed, (None, None))
        deposited = entry.deposited.get(chain)
        chain_rows.append(
            {
                "structure_id": entry.row["structure_id"],
                "chain": chain,
                "sequence": _LETTERS[residues.parent[members]].tobytes().decode(),
                "uniprot_accession": max(coverage, key=coverage.__getitem__, default=None),
                "uniprot_accessions": sorted(name for name in coverage if coverage[name]),
                "deposited_sequence": deposited,
                "deposited_start": _deposited_start(deposited, segments),
                "assembly": assembly,
                "assembly_copies": copies,
            }
        )
    return columns


def _deposited_start(deposited: str | None, segments: list[UniprotSegment]) -> int | None:
    if not deposited or len(segments) != 1:
        return None
    *_, first, last = segments[0]
    return first if last - first + 1 == len(deposited) else None


def _owners(counts: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """For rows that come in runs of these lengths: each row's run, and its place in the run."""
    owner = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return owner, np.concatenate([np.arange(count, dtype=np.int32) for count in counts])


def _coded(codes: np.ndarray, names: Sequence[str]) -> pa.DictionaryArray:
    indices = pa.array(codes.astype(np.int32, copy=False), mask=codes == NO_PARENT)
    return pa.DictionaryArray.from_arrays(indices, pa.array(names, pa.string()), safe=False)


def _names(packed: np.ndarray, *, upper: bool = False) -> pa.DictionaryArray:
    encoded = pa.array(packed).dictionary_encode()
    names = [unpack(value) for value in encoded.dictionary.to_pylist()]
    distinct = pa.array([name.upper() if upper else name for name in names]).dictionary_encode()
    indices = encoded.indices
    if len(distinct.dictionary) < len(names):  # such as a blank and a zero byte
        indices = distinct.indices.take(indices)
    return pa.DictionaryArray.from_arrays(indices, distinct.dictionary, safe=False)
