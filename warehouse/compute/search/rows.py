"""Matches as rows of the table `candidates`."""

import string
from collections.abc import Sequence
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.columns import encode, list_array, offsets_of
from warehouse.compute.jit import kernel
from warehouse.compute.search.hits import mix
from warehouse.compute.search.matches import Matches
from warehouse.compute.search.scores import score_matches
from warehouse.compute.search.structures import StructureBatch
from warehouse.compute.search.templates import TemplateSet

_DIGITS = np.frombuffer((string.digits + string.ascii_letters).encode(), np.uint8)
_ID_START = ord("c")
_ID_LENGTH = 12  # the longest text that DuckDB holds inline, which makes joins fast


def candidate_rows(templates: TemplateSet, batch: StructureBatch, matches: Matches) -> pa.Table:
    atom_count = templates.atom_count[matches.template]
    residue_count = templates.residue_count[matches.template]
    is_atom = np.arange(matches.atoms.shape[1]) < atom_count[:, None]
    owner = np.repeat(matches.structure, atom_count)
    atoms = matches.atoms[is_atom] + batch.atom_offsets[owner]
    sites = batch.positions(atoms, matches.copies[is_atom])
    scores = score_matches(templates, matches.template, sites)

    residues = matches.residues(templates, batch)
    rows, leading, copy = (column[residues.row >= 0] for column in residues)
    structure = np.repeat(matches.structure, residue_count)
    copies = np.append(batch.columns.copy_number, np.int32(1))[copy]  # `OWN` picks the 1
    labels, residue_keys = _describe_residues(batch, structure, rows, leading, copies)

    used, template_code = np.unique(matches.template, return_inverse=True)
    template_ids = templates.ids.take(used)
    ids = np.empty((len(matches.template), _ID_LENGTH), np.uint8)
    seeds = (
        _hashes(batch.ids, "s")[matches.structure]
        ^ _hashes(template_ids.to_pylist(), "t")[template_code]
    )
    _write_ids(seeds, offsets_of(residue_count), residue_keys, _DIGITS, ids)
    return pa.table(
        {
            "structure_id": pa.DictionaryArray.from_arrays(matches.structure, batch.ids),
            "candidate_id": pa.array(ids.view(f"S{_ID_LENGTH}")[:, 0]).cast(pa.string()),
            "template_id": pa.DictionaryArray.from_arrays(
                template_code.astype(np.int32), template_ids
            ),
            "residues": pc.binary_join(list_array(labels, residue_count), ", "),
            "rmsd": np.sqrt(scores.umd),
            "umd": scores.umd,
            "mds": scores.mds,
            "deviations": list_array(scores.deviations, atom_count),
            "dali_scores": list_array(scores.dali_scores, atom_count * (atom_count - 1) // 2),
            "coordinates": list_array(scores.coordinates.ravel(), 3 * atom_count),
            "atom_indexes": list_array(batch.stored_indexes(owner, atoms)[0], atom_count),
            "residue_indexes": list_array(
                batch.stored_indexes(structure, leading)[1], residue_count
            ),
            "symmetry_copies": list_array(copies, residue_count),
        }
    )


def _describe_residues(
    batch: StructureBatch,
    structure: np.ndarray,
    rows: np.ndarray,
    atoms: np.ndarray,
    copies: np.ndarray,
) -> tuple[pa.Array, np.ndarray]:
    """For the residue of each atom: a label such as `HIS 57 A`, and numbers that identify it."""
    names = pa.array([kind.residue_name for kind in batch.kinds]).take(batch.kind[atoms])
    number = batch.residues["residue_number"].to_numpy()[rows]
    code, codes = encode(batch.residues["insertion_code"].take(rows))
    chain = batch.chain[rows]
    endings = pa.array(["", "", *(f"-{copy}" for copy in range(2, copies.max() + 1))])
    labels = pc.binary_join_element_wise(
        names,
        " ",
        pa.array(number).cast(pa.string()),
        pa.array(codes).take(code),
        " ",
        pa.array(batch.chains).take(chain),
        endings.take(copies),
        "",
    )
    namesakes = batch.namesakes(structure, rows)
    keys = np.column_stack(
        [
            _hashes(batch.chains, "c")[chain] ^ _hashes(codes, "i")[code],
            *(column.astype(np.uint64) for column in (number, copies, namesakes)),
        ]
    )
    return pc.ascii_rtrim_whitespace(labels), keys


def _hashes(names: Sequence[str | None], salt: str) -> np.ndarray:
    digests = b"".join([sha256(f"{salt}{name}".encode()).digest() for name in names])
    return np.frombuffer(digests, ">u8")[::4].astype(np.uint64)


@kernel
def _write_ids(
    seeds: np.ndarray, offsets: np.ndarray, keys: np.ndarray, digits: np.ndarray, ids: np.ndarray
) -> None:
    """Hash each match's seed and residues, in any order, to `c` and 11 letters or digits."""
    base = np.uint64(len(digits))
    for match in range(len(seeds)):
        total = np.uint64(0)
        for residue in range(offsets[match], offsets[match + 1]):
            value = seeds[match]
            for key in keys[residue]:
                value = mix(value ^ key)
            total += value
        ids[match, 0] = _ID_START
        for place in range(1, ids.shape[1]):
            ids[match, place] = digits[total % base]
            total //= base
