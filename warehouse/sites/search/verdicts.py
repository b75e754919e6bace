"""The rows of `check`: what is right or wrong with a structure's best match, in words."""

from collections import Counter
from typing import Any

import gemmi
import numpy as np
import pyarrow as pa

from warehouse.basics.chemistry import AMINO_ACIDS
from warehouse.basics.equivalents import EQUIVALENT
from warehouse.basics.residue_labels import residue_label
from warehouse.compute.search import StructureBatch
from warehouse.compute.search.matches import Matches
from warehouse.compute.search.matching import ANY_RESIDUE
from warehouse.sites.methods.chance import CONTACT
from warehouse.sites.search.motif import Motif

CONTACT_SHARE = 0.6  # of the tolerance; a hydrogen bond that is longer by all of it is none

NOT_CHECKED = "not checked"
# The columns of `candidates` that say where a match is.
PLACES = ("template_id", "atom_indexes", "residue_indexes", "symmetry_copies")

_HYDROXYLS = ("OG", "OG1", "OH")

Row = dict[str, Any]


class Verdicts:
    def __init__(self, motif: Motif, batch: StructureBatch) -> None:
        """`motif` has the limits that a structure must meet."""
        self._motif, self._batch = motif, batch
        self._residues = {atom["template_residue"]: atom for atom in motif.atoms}
        self._kinds = Counter(map(_kind, self._residues.values()))
        self._wanted = _distances(motif.searcher.templates.position)
        self._is_contact = _contacts(motif.atoms, self._wanted)

    def keep_contacts(self, matches: Matches) -> np.ndarray:
        """Whether each of these whole matches does."""
        return np.asarray(~self._is_broken(_distances(self._sites(matches))).any(axis=(1, 2)))

    def _is_broken(self, found: np.ndarray) -> np.ndarray:
        stretch = CONTACT_SHARE * self._motif.row["tolerance"]
        return self._is_contact & (found > self._wanted + stretch)

    def _sites(self, matches: Matches) -> np.ndarray:
        atoms = matches.atoms + self._batch.atom_offsets[matches.structure, None]
        return self._batch.positions(atoms.ravel(), matches.copies.ravel()).reshape(*atoms.shape, 3)

    def nothing(self, structure_id: str, missing: int) -> Row:
        needed = len(self._residues) - missing
        reason = f"no trace of the motif: no {needed} residues fit it"
        return {"structure_id": structure_id, "passes": False, "reason": reason}

    def of(self, tried: Motif, best: Matches) -> dict[str, Row]:
        """For one match of `tried` in each of some structures."""
        batch, templates = self._batch, tried.searcher.templates
        described = pa.concat_tables(tried.searcher.rows(batch, [best]))
        rows = described.select(["structure_id", "residues", "rmsd", *PLACES]).to_pylist()
        atoms = best.atoms + batch.atom_offsets[best.structure, None]
        sites = self._sites(best)
        members = best.residues(templates, batch).row
        plddt = np.where(members < 0, np.nan, batch.residues["plddt"].to_numpy()[members])
        for version in np.unique(best.template):
            own = slice(*templates.offsets[version : version + 2])
            wanted, places = (
                _distances(templates.position[own]),
                np.flatnonzero(best.template == version),
            )
            for place in places:
                row, found = rows[place], _distances(sites[place, : len(wanted)])
                row["passes"], row["worst_distance"] = (
                    tried is self._motif,
                    np.abs(found - wanted).max(),
                )
                if not np.isnan(lowest := np.fmin.reduce(plddt[place])):
                    row["min_plddt"] = lowest
                if tried.lacking[version]:
                    row["reason"] = "; ".join(map(self._absence, tried.lacking[version]))
                elif not row["passes"]:
                    row["reason"] = self._misfit(row, atoms[place], found)
        return {row["structure_id"]: row for row in rows}

    def _absence(self, residue: int) -> str:
        kind = _kind(atom := self._residues[residue])
        is_plain = self._kinds[kind] == 1 and atom["match_mode"] < ANY_RESIDUE
        return f"no {kind} within reach" + f" for {residue_label(atom)}" * (not is_plain)

    def _misfit(self, row: Row, atoms: np.ndarray, found: np.ndarray) -> str:
        """A broken contact or, if there is none, the distance that is most wrong for its length."""
        wanted, limits = self._wanted, self._motif.row
        errors = np.abs(found - wanted)
        faults = errors / (wanted + 1) * (errors > limits["tolerance"]) + 100 * self._is_broken(
            found
        )
        if not faults.any():
            return f"the RMSD is {row['rmsd']:.2f} Å, over {limits['max_rmsd']:g}"
        last, first = sorted(np.unravel_index(faults.argmax(), faults.shape), reverse=True)
        residues = [label.split() for label in row["residues"].split(", ")]
        ends = []
        for place in (last, first):
            name, number, *_ = residues[self._motif.atoms[place]["template_residue"] - 1]
            is_plain = sum(other[0] == name for other in residues) == 1
            atom = self._batch.kinds[self._batch.kind[atoms[place]]].name
            words = [_spelled(name), *[number] * (not is_plain), *[atom] * (atom != name)]
            ends.append(" ".join(words))
        return f"{' to '.join(ends)} is {found[last, first]:.1f} Å, not {wanted[last, first]:.1f}"


def _contacts(atoms: list[Row], distances: np.ndarray) -> np.ndarray:
    """Which pairs of a template's atoms may be hydrogen bonds, or bonds to a metal or a ligand."""
    residue = np.array([atom["template_residue"] for atom in atoms])
    is_polar = np.array([atom["element"] != "C" for atom in atoms])
    only_accepts = np.array(
        [
            atom["element"] == "O"
            and atom["residue_name"] in AMINO_ACIDS
            and atom["atom_name"] not in _HYDROXYLS
            for atom in atoms
        ]
    )
    is_near = np.outer(is_polar, is_polar) & (residue[:, None] != residue) & (distances < CONTACT)
    holds_metal = is_near & np.array([gemmi.Element(atom["element"]).is_metal for atom in atoms])
    # Two atoms around one metal are close without touching each other.
    return is_near & ~np.outer(only_accepts, only_accepts) & ~(holds_metal @ holds_metal.T)


def _distances(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[..., None, :] - points[..., None, :, :], axis=-1)


def _kind(atom: Row) -> str:
    """What can stand for the residue of a template's atom."""
    if atom["match_mode"] >= ANY_RESIDUE:
        return "main chain"
    others = atom["other_residues"].split("/") if atom["match_mode"] == EQUIVALENT else []
    return "/".join(map(_spelled, [atom["residue_name"], *others]))


def _spelled(name: str) -> str:
    return name.capitalize() if name in AMINO_ACIDS else name
