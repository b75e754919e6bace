"""PDB files, with the liberties that simulation programs and `cat` take."""

import itertools
import re
from collections import Counter

import gemmi

from warehouse.ingest.formats.structures.force_fields import FOUR_LETTER_NAMES
from warehouse.ingest.formats.structures.joining import has_atoms
from warehouse.ingest.formats.structures.model import is_entry

# If a file's last line has no line ending, the next file's first record follows on it.
_END = re.compile(rb"^END(?!MDL|ROOT|BRANCH)(?: *(?=[A-Z]{4})|.*\n?)", re.MULTILINE)
_ATOM = rb"^(?:ATOM..|HETATM).{11}"
_RESIDUE = re.compile(_ATOM + rb"(.{4})(.)(.{4})", re.MULTILINE)  # name, chain, number
_FOUR_LETTER_NAME = re.compile(rb"(?m)(" + _ATOM + rb")(.{3}\S)")


def read_pdb(text: bytes) -> list[gemmi.Structure]:
    """The file's parts that have atoms. Each ends at an END record, where gemmi would stop."""
    last_atom = max(text.rfind(b"\nATOM"), 0)
    last_atom = max(text.rfind(b"\nHETATM", last_atom), last_atom)
    texts = _END.split(text) if text.rfind(b"\nEND", 0, last_atom) >= 0 else [text]
    parts, lines_before = [], 0
    for part in texts[:-1]:
        parts.append(_read_part(part, lines_before))
        lines_before += part.count(b"\n") + 1
    parts.append(_read_part(texts[-1], lines_before))
    return list(filter(has_atoms, parts))


def _read_part(text: bytes, lines_before: int) -> gemmi.Structure:
    structure = _read(text, lines_before)
    if is_entry(structure):
        return structure
    if _may_have_four_letter_names(structure[0], text) and _has_four_letter_names(text):
        structure = _read_four_letter_names(text, lines_before)
    if _has_segments_in_a_chain(structure[0]):
        _split_segments(structure[0])
    return structure


def _read(text: bytes, lines_before: int) -> gemmi.Structure:
    # Entries of the 1990s have their id and a line number where the element now is.
    is_legacy = text.startswith(b"HEADER") and text[62:66] == text[72:76] != b"    "
    try:
        return gemmi.read_pdb_string(text, max_line_length=72 if is_legacy else 0)
    except (RuntimeError, ValueError) as error:
        detail = re.sub(r"(?<=in line )\d+", lambda n: str(int(n[0]) + lines_before), str(error))
        raise ValueError(f"truncated or malformed PDB file ({detail})") from error


def _may_have_four_letter_names(model: gemmi.Model, text: bytes) -> bool:
    """gemmi takes a name's fourth letter for the chain id, or for the start of it."""
    if any(len(chain.name) != 1 for chain in model):
        return True
    last = _RESIDUE.match(text, text.rfind(b"\nATOM") + 1)  # lipids and solvent come last
    return bool(last and last[2] == b" ")


def _has_four_letter_names(text: bytes) -> bool:
    """Column 21 ends a residue's name in simulations, and starts a chain id in large complexes."""
    residues = [
        (name.decode("latin-1"), chain, number)
        for (name, chain, number), _ in itertools.groupby(_RESIDUE.findall(text))
    ]
    long = {(name, chain) for name, chain, _ in residues if name[3] != " "}
    if any(chain == b" " for _, chain in long):
        return True
    unknown = {name[:3] for name, _ in long if name not in FOUR_LETTER_NAMES}
    is_standard = [gemmi.find_tabulated_residue(name.strip()).is_standard() for name in unknown]
    if not any(is_standard) and any(name in FOUR_LETTER_NAMES for name, _ in long):
        return True
    # Any other name shows by standing in the middle of a chain.
    return any(
        before[0][3] == after[0][3] == " " != name[3]
        and before[1] == chain == after[1]
        and before[2].strip().isdigit()
        and after[2] == b"%4d" % (int(before[2]) + 2)
        for before, (name, chain, _), after in zip(
            residues, residues[1:], residues[2:], strict=False
        )
    )


def _read_four_letter_names(text: bytes, lines_before: int) -> gemmi.Structure:
    """gemmi reads three letters, so it is given a stand-in for each name."""
    stand_ins: dict[bytes, bytes] = {}

    def shorten(match: re.Match[bytes]) -> bytes:
        return match[1] + stand_ins.setdefault(match[2], b"~%02x " % len(stand_ins))

    structure = _read(_FOUR_LETTER_NAME.sub(shorten, text), lines_before)
    if len(stand_ins) > 0x100:
        raise ValueError("over 256 residue names of four letters; are the columns shifted?")
    for name, stand_in in stand_ins.items():
        structure.rename_residues(stand_in.decode().strip(), name.decode().strip())
    return structure


def _has_segments_in_a_chain(model: gemmi.Model) -> bool:
    segments = {(chain.name, chain[end].segment) for chain in model for end in (0, -1)}
    # Theseus writes each residue's position in an alignment there, as in 0057.
    named = [pair for pair in segments if not (len(pair[1]) == 4 and pair[1].isdigit())]
    return len(named) > len(dict(named))


def _split_segments(model: gemmi.Model) -> None:
    """Name chains after their segments, where only those tell molecules apart, as in CHARMM."""
    numbers: dict[str, dict[str, set[str]]] = {}
    for chain in model:
        segments = numbers.setdefault(chain.name, {})
        for residue in chain:
            segments.setdefault(residue.segment, set()).add(str(residue.seqid))
    shared = {
        name
        for name, segments in numbers.items()
        if len(segments) > 1
        and (not name or sum(map(len, segments.values())) > len(set().union(*segments.values())))
    }
    if not shared:
        return
    uses = Counter(name for own in numbers for name in (numbers[own] if own in shared else [own]))
    chains = []
    for chain in model:
        if chain.name not in shared:
            chains.append(chain.clone())
            continue
        for segment, residues in itertools.groupby(chain, lambda residue: residue.segment):
            chains.append(
                gemmi.Chain(segment if segment and uses[segment] == 1 else chain.name + segment)
            )
            for residue in residues:
                # What followed the first segment's TER record was taken for ligands.
                residue.entity_type = gemmi.EntityType.Unknown
                chains[-1].add_residue(residue)
    del model[:]
    for chain in chains:
        model.add_chain(chain)
