"""What a structure file says about itself."""

import functools
import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any, NamedTuple

import gemmi

from warehouse.ingest.formats.structures.origin import mmcif_origin, pdb_origin

# Apart, since a pattern is found ten times as fast if it starts with fixed text.
_PREDICTORS = [
    re.compile(pattern)
    for pattern in (rb"ALPHAFOLD \w+ V[\d.]+ PREDICTION", rb"\nPARENT N/A", rb"ESMFOLD V\d")
]
_DBREF = re.compile(rb"\nDBREF[ 12].*")
_REVDAT = re.compile(rb"\nREVDAT.{7}(\d\d-[A-Z]{3}-\d\d)")


class UniprotSegment(NamedTuple):
    chain: str
    accession: str
    first_number: int  # the author's
    last_number: int
    first_position: int  # UniProt's
    last_position: int


class Header(NamedTuple):
    fields: dict[str, Any]  # columns of the table `structures`
    uniprot: list[UniprotSegment]
    deposited: dict[str, str]  # each chain's whole sequence, with the residues that are not seen
    names_a_predictor: bool
    has_crystal: bool

    def is_predicted(self, structure_id: str, looks_like_plddt: Callable[[], bool]) -> bool:
        method = self.fields["method"] or ""
        if structure_id.startswith("AF-") or self.names_a_predictor or "THEORETICAL" in method:
            return True
        # AlphaFold's own output has no header at all.
        return not (method or self.has_crystal) and looks_like_plddt()


def read_header(structure: gemmi.Structure, block: gemmi.cif.Block | None, text: bytes) -> Header:
    if block is None:
        head = text[: max(text.find(b"\nATOM"), 0)]
        revisions = [_date(day.decode(), "%d-%b-%y") for day in _REVDAT.findall(head)]
        uniprot, origin = _pdb_references(head), pdb_origin(head)
        names_a_predictor = b"REVDAT" not in head and any(
            p.search(b"\n" + head) for p in _PREDICTORS
        )
    else:
        history = block.find_values("_pdbx_audit_revision_history.revision_date")
        revisions = [_date(day) for day in history]
        uniprot, origin = _mmcif_references(block), mmcif_origin(block)
        names_a_predictor = bool(block.find_values("_ma_qa_metric.id"))
    days = sorted(filter(None, revisions))
    fields = origin | {
        "title": _info(structure, "_struct.title"),
        "method": _info(structure, "_exptl.method"),
        "resolution": structure.resolution or None,
        "deposited_on": _date(
            _info(structure, "_pdbx_database_status.recvd_initial_deposition_date")
        ),
        "released_on": days[0] if days else None,
        "revised_on": days[-1] if days else None,
    }
    deposited = _deposited_sequences(structure, is_mmcif=block is not None)
    return Header(fields, uniprot, deposited, names_a_predictor, structure.cell.volume > 1000)


def _deposited_sequences(structure: gemmi.Structure, *, is_mmcif: bool) -> dict[str, str]:
    sequences = {
        name: sequence
        for entity in structure.entities
        if (sequence := gemmi.one_letter_code(entity.full_sequence))
        for name in (entity.subchains if is_mmcif else [entity.name])
    }
    if not is_mmcif:
        return sequences
    subchains = ((chain.name, chain[0].subchain) for chain in structure[0])
    return {chain: sequences[subchain] for chain, subchain in subchains if subchain in sequences}


def _info(structure: gemmi.Structure, tag: str) -> str | None:
    if tag not in structure.info:
        return None
    try:
        text = structure.info[tag]
    except UnicodeDecodeError as error:  # a stray byte in a title is no reason to refuse the atoms
        text = error.object.decode(errors="replace")
    return " ".join(text.split()) or None


@functools.cache
def _date(text: str | None, layout: str | None = None) -> date | None:
    try:
        return (
            datetime.strptime(text or "", layout).date()
            if layout
            else date.fromisoformat(text or "")
        )
    except ValueError:
        return None


def _pdb_references(head: bytes) -> list[UniprotSegment]:
    lines = [line[1:].decode("latin-1").ljust(80) for line in _DBREF.findall(b"\n" + head)]
    segments = []
    for line, following in zip(lines, [*lines[1:], " " * 80], strict=False):
        if line[5] != "2" and line[26:32].strip() in ("UNP", "SWS"):
            is_split = line[5] == "1"  # a long accession is on a second line
            accession = following[18:40] if is_split else line[33:41]
            span = (following[45:55], following[57:67]) if is_split else (line[55:60], line[62:67])
            segments += _segment(line[11:13], accession, line[14:18], line[20:24], *span)
    return segments


def _mmcif_references(block: gemmi.cif.Block) -> list[UniprotSegment]:
    databases = {row.str(0): row.str(1) for row in block.find("_struct_ref.", ["id", "db_name"])}
    tags = ["ref_id", "pdbx_strand_id", "pdbx_db_accession", "pdbx_auth_seq_align_beg"]
    tags += ["pdbx_auth_seq_align_end", "db_align_beg", "db_align_end"]
    return [
        segment
        for row in block.find("_struct_ref_seq.", tags)
        if databases.get(row.str(0)) == "UNP"
        for segment in _segment(*(row.str(column) for column in range(1, len(tags))))
    ]


def _segment(chain: str, accession: str, *numbers: str) -> list[UniprotSegment]:
    try:
        return [UniprotSegment(chain.strip(), accession.strip(), *map(int, numbers))]
    except ValueError:
        return []
