"""Choose the sample's structures and strip them down."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import gemmi

from ._alignment import align
from ._packages import read_text

BIOPYTHON = "doc/python-biopython-doc/Tests/PDB"
EMBOSS = "EMBOSS/test/data/structure"
T_COFFEE = "doc/t-coffee/examples"
THESEUS = "doc/theseus/examples"

# Source file and fold. Labels are transferred by alignment only within a fold.
WHOLE_ENTRIES = {
    f"{BIOPYTHON}/4ZHL.cif.gz": "trypsins",
    f"{BIOPYTHON}/7DDO.pdb.gz": None,
    f"{EMBOSS}/pdb/1cs4.ent": None,
    f"{EMBOSS}/pdb/4at1.ent": None,
    # The rest are not enzymes.
    f"{BIOPYTHON}/1A7G.cif.gz": None,
    f"{BIOPYTHON}/1A8O.pdb.gz": None,
    f"{BIOPYTHON}/1LCD.pdb.gz": None,
    f"{BIOPYTHON}/2BEG.pdb.gz": None,
    f"{BIOPYTHON}/3JQH.cif.gz": None,
    f"{BIOPYTHON}/4CUP.cif.gz": None,
    f"{BIOPYTHON}/6WQA.cif.gz": None,
    f"{EMBOSS}/2hhb.ent": None,
    f"{THESEUS}/1adz.pdb.gz": None,
    f"{THESEUS}/1s40.pdb.gz": None,
    f"{THESEUS}/2sdf.pdb.gz": None,
}
NON_ENZYME_CHAINS = {
    "1kyo_W": f"{THESEUS}/cytochromes/d1kyow_.pdb.gz",
    "1lfm_A": f"{THESEUS}/cytochromes/d1lfma_.pdb.gz",
    "2pcb_B": f"{THESEUS}/cytochromes/d2pcbb_.pdb.gz",
    "3v2u_A": f"{T_COFFEE}/3V2U.pdb.gz",
}
# THESEUS folder: how many chains to take, and those that labels or templates start from.
FOLDS = {
    "trypsins": (42, ("1a0j_A", "1xvm_A", "1qrz_A")),
    "ldh": (29, ("1ceq_A", "1emd_A", "1ldm_A")),
}
MIN_FOLD_RESIDUES = 190


@dataclass(frozen=True)
class Entry:
    """One structure file of the sample."""

    id: str
    extension: str
    text: str
    fold: str | None

    @property
    def file_name(self) -> str:
        return f"{self.id}.{self.extension}.gz"

    @cached_property
    def chains(self) -> dict[str, list[gemmi.Residue]]:
        """The amino acids of each chain, as a reader of the written file sees them."""
        structure = gemmi.read_structure_string(self.text)
        structure.setup_entities()
        return {
            chain.name: [
                residue
                for residue in chain.first_conformer()
                if residue.entity_type == gemmi.EntityType.Polymer
                and gemmi.find_tabulated_residue(residue.name).is_amino_acid()
            ]
            for chain in structure[0]
        }

    @cached_property
    def longest_chain(self) -> str:
        return max(self.chains, key=lambda name: len(self.chains[name]))

    @cached_property
    def sequence(self) -> str:
        """The observed sequence of the longest chain."""
        names = [residue.name for residue in self.chains[self.longest_chain]]
        return re.sub("[^ACDEFGHIKLMNPQRSTVWY]", "X", gemmi.one_letter_code(names))


def collect(share: Path) -> list[Entry]:
    entries = [_whole_entry(share / path, fold) for path, fold in WHOLE_ENTRIES.items()]
    entries += [_chain(name, share / path, None) for name, path in NON_ENZYME_CHAINS.items()]
    for fold, (count, required) in FOLDS.items():
        entries += _diverse(_fold_chains(share / THESEUS / fold), count, required)
    return sorted(entries, key=lambda entry: entry.id)


def _fold_chains(folder: Path) -> list[Entry]:
    """Read the first chain of each PDB entry in a folder, leaving out fragments."""
    first: dict[str, Path] = {}
    for path in sorted(folder.glob("????_?.pdb.gz")):
        first.setdefault(path.name[:4].lower(), path)
    chains = [_chain(f"{code}_{path.name[5]}", path, folder.name) for code, path in first.items()]
    return [chain for chain in chains if len(chain.sequence) >= MIN_FOLD_RESIDUES]


def _diverse(pool: list[Entry], count: int, required: tuple[str, ...]) -> list[Entry]:
    """Keep adding the chain that is least identical to any chain already taken."""
    left = {entry.id: entry for entry in pool}
    nearest = dict.fromkeys(left, 0.0)
    taken: list[Entry] = []
    for index in range(count):
        name = required[index] if index < len(required) else min(left, key=nearest.__getitem__)
        taken.append(left.pop(name))
        for other in left.values():
            identity = align(taken[-1].sequence, other.sequence).identity
            nearest[other.id] = max(nearest[other.id], identity)
    return taken


def _chain(name: str, path: Path, fold: str | None) -> Entry:
    return Entry(name, "pdb", _pdb_atoms(_pdb_lines(path), chain=name[5:]), fold)


def _whole_entry(path: Path, fold: str | None) -> Entry:
    code = path.name[:4].lower()
    if ".cif" in path.suffixes:
        return Entry(code, "cif", _stripped_mmcif(path), fold)
    lines = _pdb_lines(path)
    header = takewhile(lambda line: not line.startswith(("MODEL", "ATOM", "HETATM")), lines)
    kept = "".join(line.rstrip() + "\n" for line in header if not line.startswith("NUMMDL"))
    return Entry(code, "pdb", kept + _pdb_atoms(lines), fold)


def _pdb_lines(path: Path) -> list[str]:
    """Read a PDB file, less the line numbers that old entries have in columns 73-80."""
    lines = read_text(path).splitlines()
    is_numbered = any(x.startswith("ATOM") and x[78:80].isdigit() for x in lines)
    return [line[:72] for line in lines] if is_numbered else lines


def _pdb_atoms(lines: list[str], chain: str | None = None) -> str:
    """Write the first model's heavy atoms, without waters."""
    records = ("ATOM", "HETATM", "TER", "MODEL", "ENDMDL")
    structure = gemmi.read_pdb_string("\n".join(x for x in lines if x.startswith(records)))
    del structure[1:]
    structure.remove_hydrogens()
    structure.remove_waters()
    for part in structure[0]:
        if chain not in (None, part.name):
            del part[:]
        for residue in part:
            residue.segment = ""  # THESEUS keeps a model number here
    structure.remove_empty_chains()
    structure.setup_entities()
    options = gemmi.PdbWriteOptions(minimal=True, cryst1_record=False, end_record=True)
    return "".join(x.rstrip() + "\n" for x in structure.make_pdb_string(options).splitlines())


def _stripped_mmcif(path: Path) -> str:
    """Drop waters, hydrogens and anisotropic B factors, and keep every other category."""
    document = gemmi.cif.read_string(read_text(path))
    block = document.sole_block()
    block.find_mmcif_category("_atom_site_anisotrop.").erase()
    atoms = block.find("_atom_site.", ["label_comp_id", "type_symbol"])
    for index in reversed(range(len(atoms))):
        if atoms[index][0] == "HOH" or atoms[index][1] in ("H", "D"):
            atoms.remove_row(index)
    return document.as_string()
