"""Templates as arrays."""

import functools
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.compute.columns import encode, encode_rows, offsets_of, positions
from warehouse.compute.search.matching import AtomClass, atom_class, branch


@dataclass(frozen=True)
class TemplateSet:
    """Template `t` has the atoms from `offsets[t]` up to `offsets[t + 1]`, in its own order."""

    ids: pa.Array
    offsets: np.ndarray
    residue_count: np.ndarray
    limits: np.ndarray  # tolerance, max_tolerance and max_rmsd of each template
    classes: list[AtomClass]
    atom_class: np.ndarray  # this and the rest are per atom
    residue: np.ndarray  # from 0, within the template
    position: np.ndarray
    weight: np.ndarray
    branch: np.ndarray  # 1 or 2 for an atom that has a twin, else 0
    chain: np.ndarray  # codes; this and the position say where the residue was cut from
    chain_position: np.ndarray

    @classmethod
    def from_tables(cls, templates: pa.Table, atoms: pa.Table) -> "TemplateSet":
        """From rows of `templates`, and of `template_atoms`, which may hold other templates too."""
        templates = templates.sort_by("template_id")
        ids = templates["template_id"].combine_chunks()
        owner = pc.index_in(atoms["template_id"], ids).fill_null(len(ids)).to_numpy()
        order = np.lexsort((atoms["atom_number"].to_numpy(), owner))
        # Long ids are most of the table's bytes, so they are not moved.
        atoms = atoms.drop_columns("template_id").take(order[: np.count_nonzero(owner < len(ids))])
        columns = ("match_mode", "atom_name", "element", "residue_name", "other_residues")
        spelling, spellings = encode_rows([encode(atoms[column]) for column in columns])
        classes: dict[AtomClass, int] = {}
        class_of = [classes.setdefault(atom_class(*row), len(classes)) for row in spellings]
        branches = np.array([branch(name) for _, name, *_ in spellings], np.int8)
        limits = [templates[name].to_numpy() for name in ("tolerance", "max_tolerance", "max_rmsd")]
        offsets = offsets_of(templates["atom_count"].to_numpy())
        return cls(
            ids=ids,
            offsets=offsets,
            residue_count=np.array(templates["residue_count"].to_numpy()),
            limits=np.column_stack(limits),
            classes=list(classes),
            atom_class=np.array(class_of, np.int32)[spelling],
            residue=atoms["template_residue"].to_numpy() - 1,
            position=positions(atoms),
            weight=np.array(atoms["weight"].to_numpy()),
            branch=branches[spelling] * atoms["is_paired"].to_numpy(),
            chain=np.array(encode(atoms["chain"])[0]),
            chain_position=_chain_positions(atoms, offsets),
        )

    @functools.cached_property
    def atom_count(self) -> np.ndarray:
        return np.diff(self.offsets)

    @functools.cached_property
    def first_atoms(self) -> np.ndarray:
        """The first atom of each residue, template after template."""
        starts = np.repeat(offsets_of(self.residue_count)[:-1], self.atom_count)
        return np.unique(starts + self.residue, return_index=True)[1]

    @functools.cached_property
    def leading(self) -> np.ndarray:
        """The same as places in each template, in rows that are padded with -1."""
        places = np.full((len(self.ids), self.residue_count.max(initial=0)), -1)
        within = self.first_atoms - np.repeat(self.offsets[:-1], self.residue_count)
        places[np.arange(places.shape[1]) < self.residue_count[:, None]] = within
        return places


def _chain_positions(atoms: pa.Table, offsets: np.ndarray) -> np.ndarray:
    """Numbers stand in for all of a template's positions if it lacks any: the two do not mix."""
    known = atoms["chain_position"]
    lacking = np.diff(offsets_of(known.is_null().to_numpy())[offsets]) > 0
    is_numbered = np.repeat(lacking, np.diff(offsets))
    return np.where(is_numbered, atoms["residue_number"].to_numpy(), known.fill_null(0).to_numpy())
