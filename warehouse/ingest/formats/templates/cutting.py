"""Cut a template from a structure by the rule of Kato & Nagano (2011).

    catalytic, modified    the side chain
    cofactor_binding       all heavy atoms
    main_chain             N, CA, C and O, which then match any amino acid

Glycine has only a main chain. A modified residue gives its parent's atoms, and a ligand all.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from warehouse.basics.chemistry import (
    AMINO_ACIDS,
    HYDROGENS,
    MAIN_CHAIN,
    NAME_OF_LETTER,
    parent_atom_name,
)
from warehouse.basics.residue_labels import chain_label, without_copy
from warehouse.ingest.formats.sites import Rows, residue_key
from warehouse.ingest.formats.templates.alternatives import with_alternatives
from warehouse.ingest.formats.templates.template import Template, TemplateAtom
from warehouse.ingest.tables.structures import ATOMS, RESIDUES, SYMMETRY_COPIES
from warehouse.store import Table

# Jess match modes. An atom and its twin, as OD1 and OD2, are all that share their position.
_BY_NAME, _BY_POSITION, _BY_NAME_IN_ANY_RESIDUE = 0, 8, 100
_IDENTITY = ["structure_id", "chain", "residue_number", "insertion_code"]

AtomsByResidue = Mapping[tuple, Rows]


def atoms_by_residue(tables: Mapping[Table, pa.Table], wanted: Sequence[dict]) -> AtomsByResidue:
    """The heavy atoms of the `wanted` residues, with their `parent_name` and `chain_position`.

    A chain written `A-2` is the file's chain of that name, or else a symmetry copy of A.
    """
    originals = [row | {"chain": without_copy(row["chain"])} for row in wanted]
    found = _own_atoms(tables[ATOMS], tables[RESIDUES], [*wanted, *originals])
    motions = {
        (copy["structure_id"], chain_label(copy["chain"], copy["symmetry_copy"])): copy["motion"]
        for copy in tables[SYMMETRY_COPIES].to_pylist()
    }
    copies = {}
    for row, original in zip(wanted, originals, strict=True):
        if motion := motions.get((row["structure_id"], row["chain"])):
            atoms = found.get(_identity(original), [])
            copies[_identity(row)] = [_moved(atom, motion, row["chain"]) for atom in atoms]
    return {**copies, **found}


def _identity(residue: dict[str, Any]) -> tuple:
    return residue["structure_id"], *residue_key(residue)


def _moved(atom: dict[str, Any], motion: list[float], chain: str) -> dict[str, Any]:
    x, y, z = (np.reshape(motion, (3, 4)) @ [*(atom[axis] for axis in "xyz"), 1]).tolist()
    return atom | {"chain": chain, "x": x, "y": y, "z": z}


def _own_atoms(atoms: pa.Table, residues: pa.Table, wanted: Sequence[dict]) -> AtomsByResidue:
    """Where a ligand or a water is numbered like a residue of the protein, its atoms come last."""
    as_text = pl.col(pl.Categorical).cast(pl.String)
    schema = dict.fromkeys(_IDENTITY, pl.String) | {"residue_number": pl.Int32}
    # Counted in the file's residues, as the ranker counts the gaps of a match.
    index = pl.col("residue_index")
    chosen = (
        pl.DataFrame(residues)
        .with_columns(as_text)
        .with_columns(chain_position=index - index.min().over("structure_id", "chain") + 1)
        .join(pl.DataFrame(wanted, schema=schema), on=_IDENTITY, how="semi")
        .select(
            "structure_id", "residue_index", "parent_name", "sequence_position", "chain_position"
        )
    )
    found = (
        pl.DataFrame(atoms)
        .with_columns(as_text)
        .join(chosen, on=["structure_id", "residue_index"])
        .filter(~pl.col("element").is_in(HYDROGENS))
        .sort("structure_id", pl.col("sequence_position").is_null(), "atom_index")
    )
    return found.rows_by_key(_IDENTITY, named=True, include_key=True)


def cut_template(template_id: str, residues: Rows, atoms: AtomsByResidue) -> Template:
    """Cut the template whose `residues` are rows of a template table."""
    cut: dict[tuple, TemplateAtom] = {}
    ordinals: dict[tuple, int] = {}
    alternatives: dict[int, list[str]] = {}
    for residue in residues:
        conformer = _first_conformer(residue, atoms.get(_identity(residue), []))
        key = residue["chain"], conformer[0]["residue_index"]
        ordinal = ordinals.setdefault(key, len(ordinals) + 1)
        names, role = (residue["residue_name"] or "").split("/"), residue["role"]
        if len(names) > 1:
            own = _parent(conformer[0]) or conformer[0]["residue_name"]
            if others := sorted({*names} - {own, conformer[0]["residue_name"]}):
                alternatives[ordinal], role = others, "main_chain" if "GLY" in others else role
        chosen = [atom for row in conformer if (atom := _cut_atom(row, role, ordinal))]
        if not chosen:
            raise ValueError(
                f"{_label(residue)} has no coordinates for its {residue['role']} atoms"
            )
        for atom in chosen:
            cut.setdefault((ordinal, atom.atom_name), atom)
    first = residues[0]
    details = {name: first.get(name) for name in ("family", "enzyme_name", "ec")}
    details |= {"source_structure_id": first["structure_id"], "origin": "residues"}
    in_order = sorted(cut.values(), key=lambda atom: atom.template_residue)
    return Template(template_id, with_alternatives(in_order, alternatives), details)


def _label(residue: dict[str, Any]) -> str:
    chain, number, code = residue_key(residue)
    return f"residue {number}{code} of chain {chain!r} in {residue['structure_id']}"


def _first_conformer(residue: dict[str, Any], atoms: Rows) -> Rows:
    if not atoms:
        raise ValueError(f"there is no {_label(residue)}")
    name = residue["residue_name"] or atoms[0]["residue_name"]
    named = [atom for atom in atoms if {*name.split("/")} & {*_names(atom)}]
    if not named:
        raise ValueError(f"{_label(residue)} is {atoms[0]['residue_name']}, not {name}")
    named = [atom for atom in named if atom["residue_index"] == named[0]["residue_index"]]
    altloc = next((atom["altloc"] for atom in named if atom["altloc"]), "")
    return [atom for atom in named if atom["altloc"] in ("", altloc)]


def _names(atom: dict[str, Any]) -> tuple[str | None, ...]:
    """A table's reader takes K, the name of potassium, for lysine."""
    return atom["residue_name"], _parent(atom), NAME_OF_LETTER.get(atom["residue_name"])


def _parent(atom: dict[str, Any]) -> str | None:
    return atom["residue_name"] if atom["residue_name"] in AMINO_ACIDS else atom["parent_name"]


def _cut_atom(atom: dict[str, Any], role: str, ordinal: int) -> TemplateAtom | None:
    parent, name, element = _parent(atom), atom["atom_name"], atom["element"]
    if parent:
        name = parent_atom_name(parent, name)
        element = name and name[0]
    if parent == "GLY":
        role = "main_chain"
    # A ligand has no side chain, and calcium is named CA.
    is_ligand = not (parent or atom["sequence_position"] or role == "main_chain")
    is_whole = role == "cofactor_binding" or is_ligand
    is_taken = is_whole or (name in MAIN_CHAIN) == (role == "main_chain")
    if not is_taken or name in (None, "OXT"):
        return None
    is_paired = parent is not None and name in AMINO_ACIDS[parent].paired
    mode = (
        _BY_NAME_IN_ANY_RESIDUE if role == "main_chain" else _BY_POSITION if is_paired else _BY_NAME
    )
    return TemplateAtom(
        ordinal,
        *residue_key(atom),
        residue_name=parent or atom["residue_name"],
        role=role,
        atom_name=name,
        element=element,
        match_mode=mode,
        other_residues="",
        is_paired=is_paired,
        weight=0.0,
        **{axis: round(atom[axis], 3) for axis in "xyz"},
        chain_position=atom["chain_position"],
    )
