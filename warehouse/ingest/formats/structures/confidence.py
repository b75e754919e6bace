"""pLDDT, which predictors write in place of B-factors."""

import numpy as np

from warehouse.basics.chemistry import HYDROGENS
from warehouse.ingest.formats.structures.model import Atoms, Residues, is_standard, pack

# Values that never rise above this are errors in Å, as RoseTTAFold writes, or else pLDDT up to 1.
LOWEST_PEAK = 15


def residue_plddt(atoms: Atoms, residues: Residues) -> np.ndarray | None:
    """Each residue's mean B-factor on pLDDT's scale, unless the protein's cannot be pLDDT."""
    is_rated = _is_rated(atoms)
    starts = residues.first_atom
    counts = np.maximum(np.add.reduceat(is_rated, starts, dtype=np.int64), 1)
    means = np.add.reduceat(np.where(is_rated, atoms.b_factor, 0), starts) / counts
    is_judged = residues.is_in_protein | ~residues.is_in_protein.any()
    values = atoms.b_factor[is_rated & is_judged[atoms.residue]]
    if len(values) == 0 or values.min() == values.max():  # a filler
        return None
    lowest, highest = means[is_judged].min(), means[is_judged].max()
    if not (lowest >= 0 and (highest <= 1 or LOWEST_PEAK <= highest <= 100.001)):
        return None
    means *= 100 if highest <= 1 else 1
    return np.where(is_judged | ((means > 0) & (means <= 100.001)), means, np.nan).astype("f4")


def looks_like_plddt(atoms: Atoms, residues: Residues) -> bool:
    """Whether the B-factors behave as pLDDT does, and as refined ones hardly ever do.

    Only standard residues count: a ligand or a modified residue has a value for each atom.
    """
    is_counted = residues.is_in_protein & is_standard(residues)
    is_rated = _is_rated(atoms)
    counted = np.flatnonzero(is_rated & is_counted[atoms.residue])
    values, residue = atoms.b_factor[counted], atoms.residue[counted]
    is_inner = residue[1:] == residue[:-1]
    bounds = np.concatenate([[0], np.flatnonzero(~is_inner) + 1, [len(values)]])
    starts, ends = bounds[:-1], bounds[1:] - 1
    if len(values) <= 2 * len(starts):
        return False
    # AlphaFold 2 gives a residue one value. Later predictors are less sure of a side chain's tip
    # than of the main chain, whereas a tip's B-factor is the higher one.
    is_long = ends - starts >= 6
    is_falling = values[ends[is_long]] < values[starts[is_long] + 1]
    is_shared = not (is_inner & (values[1:] != values[:-1])).any()
    return bool(
        (is_shared or (len(is_falling) >= 20 and is_falling.mean() >= 0.85))
        and len(np.unique(values)) > len(starts) ** 0.5
        and not is_rated[atoms.residue_name == pack("HOH")].any()  # only refinement rates water
        and residue_plddt(atoms, residues) is not None
    )


def _is_rated(atoms: Atoms) -> np.ndarray:
    """Hydrogens and atoms at 0 were added afterwards, as in preparing a simulation."""
    is_rated = atoms.b_factor != 0
    for element in HYDROGENS:
        is_rated &= atoms.element != ord(element)
    return is_rated
