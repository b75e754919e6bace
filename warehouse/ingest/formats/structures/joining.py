"""One structure from a file of several parts: joined files, or the frames of a trajectory."""

from collections.abc import Sequence

import gemmi
import numpy as np


def has_atoms(structure: gemmi.Structure) -> bool:
    return len(structure) > 0 and len(structure[0]) > 0


def join_parts(parts: Sequence[gemmi.Structure]) -> gemmi.Structure:
    """The first part, with the chains of the others.

    If all have the same protein they are models, of which only the first is ever stored; unless
    the second lies beside the first, as the subunits of a complex do.
    """
    whole, *others = parts
    if not others:
        return whole
    residues = _amino_acids(whole)
    is_repeated = residues and all(_is_repeat(part, whole, residues) for part in others)
    if is_repeated and _overlaps(whole, others[0]):
        return whole
    for number, part in enumerate(others, start=2):
        added = _amino_acids(part)
        if clash := next((place for place in added if place in residues), None):
            raise ValueError(
                f"it joins {len(parts):,} structures, and number {number:,} has residue {clash[1]} "
                f"of chain {clash[0]!r} again; give each chain its own id, or each model its "
                "own MODEL record"
            )
        residues |= added
        for chain in part[0]:
            for residue in chain:
                residue.subchain = ""  # the first part's header may use the name for another chain
            whole[0].add_chain(chain)
        whole.mod_residues = [*whole.mod_residues, *part.mod_residues]
    return whole


def _amino_acids(structure: gemmi.Structure) -> dict[tuple[str, str], str]:
    """Their names, by chain and number."""
    return {
        (chain.name, str(residue.seqid)): residue.name
        for chain in structure[0]
        for residue in chain
        if residue.get_ca()
    }


def _is_repeat(
    part: gemmi.Structure, first: gemmi.Structure, residues: dict[tuple[str, str], str]
) -> bool:
    return (
        part[0].count_atom_sites() == first[0].count_atom_sites() and _amino_acids(part) == residues
    )


def _overlaps(first: gemmi.Structure, second: gemmi.Structure) -> bool:
    """Whether the centres of their proteins are closer than the radius of gyration."""
    own, other = (
        np.array([ca.pos.tolist() for chain in part[0] for r in chain if (ca := r.get_ca())])
        for part in (first, second)
    )
    return bool(np.sum((own.mean(axis=0) - other.mean(axis=0)) ** 2) <= own.var(axis=0).sum())
