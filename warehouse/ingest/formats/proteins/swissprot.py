"""Swiss-Prot and TrEMBL flat files, in every layout since Release 34.

Most of an entry is citations and cross-references that are not stored. The parser jumps to the
blocks that it needs, and never loops over the other lines.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from warehouse.ingest.formats.proteins.sequences import Record, clean_sequence

ENTRY_START = "ID   "

# METAL, NP_BIND and CA_BIND were folded into BINDING in 2022.
FEATURE_KINDS = ("ACT_SITE", "BINDING", "METAL", "NP_BIND", "CA_BIND", "SITE", "SIGNAL", "TRANSMEM")

_END_OF_HEAD = re.compile(r"\n(?:RN|CC|DR|PE|KW|FT|SQ)   ")
_COMMENT = re.compile(r"-!- (SUBUNIT|SUBCELLULAR LOCATION):(.*(?:\nCC    .*)*)")
_PDB_ID = re.compile(r"\nDR   PDB; (\w+);")
_KEYWORDS = re.compile(r"\nKW   (.*(?:\nKW   .*)*)")
_FEATURE = re.compile(rf"\nFT   ({'|'.join(FEATURE_KINDS)}) +(.*(?:\nFT    .*)*)")
_TERMINATOR = re.compile(r"//(?<=\n//)")  # slashes are rarer than line breaks
_STATED_LENGTH = re.compile(r"SQ   SEQUENCE +(\d+) AA")

_WRAP_AT_HYPHEN = re.compile(r"(?<=\S-)\n(?!(?:and|or|to)\b)", re.I)
_TAGS = re.compile(r" ?\{(ECO:[^}]*)\}")
_DATE = re.compile(r"(\d\d)-([A-Z]{3})-(\d{4})")
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
EC_NUMBER = re.compile(r"EC[= ](\d+(?:\.(?:n?\d+|-)){3})")
_FULL_NAME = re.compile(r"Full=(.*?);(?: |$)")
FRAGMENT = re.compile(r"Flags:.*Fragment|\((?:Fragment|FRAGMENT)[sS]?\)")
_GENE_FIELD = re.compile(r"(Name|Synonyms|OrderedLocusNames|ORFNames)=(.*?);(?: |$)")
_TAXON = re.compile(r"NCBI_TaxID=(\d{1,9})")
_PLACE = re.compile(r"(?:([\w-]+):)?[<>?]?(\d{0,9})(?:(?:\.\.| +)[<>?]?(\d{0,9}))?(?: |$)")
_QUALIFIER = re.compile(r'/(\w+)="([^"]*)"')


def parse_entry(text: str) -> Record:
    """One entry, from its ID line to its `//`."""
    id_line = text[: text.find("\n")]
    entry_name = "".join(id_line.split()[1:2])[:60]
    if id_line.rstrip().endswith("BP."):
        raise ValueError("an EMBL nucleotide entry, not a Swiss-Prot one")
    try:
        sequence_start, sequence = _sequence(text)
        head_end = _END_OF_HEAD.search(text)
        assert head_end  # the SQ line, at the latest
        record = _head(text[: head_end.start()])
    except ValueError as error:
        raise ValueError(f"{entry_name} {error}") from error
    record.update(_body(text[head_end.start() : sequence_start], record["accession"]))
    is_reviewed = "Reviewed;" in id_line or "STANDARD;" in id_line
    record.update(
        entry_name=entry_name, origin="swissprot", is_reviewed=is_reviewed, sequence=sequence
    )
    return record


def _sequence(text: str) -> tuple[int, str]:
    """Where the SQ block starts, and its residues."""
    if not (terminator := _TERMINATOR.search(text)):
        raise ValueError("is truncated: it does not end with //")
    end = terminator.start() - 1
    if rest := _stray_text(text[terminator.end() :]):
        raise ValueError(f"is followed by text that is no entry: {rest[:40]!r}")
    start = text.rfind("\nSQ   ", 0, end)
    heading, _, residues = text[start + 1 : end].partition("\n")
    if not (stated := _STATED_LENGTH.match(heading)):
        raise ValueError("has no SQ line")
    sequence = clean_sequence(residues)
    if len(sequence) != int(stated[1]):
        raise ValueError(f"has {len(sequence)} residues, but its SQ line says {stated[1]}")
    return start, sequence


def _stray_text(text: str) -> str:
    return " ".join(line for line in text.split("\n") if line.strip() and line[0] != "#")


def _head(text: str) -> Record:
    """What the lines above the citations say."""
    lines = defaultdict(list)
    for line in text.split("\n"):
        lines[line[:2]].append(line[5:].strip())
    accessions = " ".join(lines["AC"]).replace(";", " ").split()
    if not accessions:
        raise ValueError("has no AC line")
    description = _untagged(_unwrap(lines["DE"]))
    gene_names, locus_tags = _genes(_untagged(_unwrap(lines["GN"])))
    return {
        "accession": accessions[0],
        "secondary_accessions": accessions[1:],
        "revised_on": _date(lines["DT"][-1]) if lines["DT"] else None,
        "name": parse_name(description),
        "is_fragment": bool(FRAGMENT.search(description)),
        "ec": list(dict.fromkeys(EC_NUMBER.findall(description))),
        "gene_names": gene_names,
        "locus_tags": locus_tags,
        **_organism(tuple(lines["OS"]), tuple(lines["OC"]), "".join(lines["OX"])),
    }


@functools.lru_cache(maxsize=2**14)  # about as many as Swiss-Prot has
def _organism(names: Sequence[str], lineage: Sequence[str], taxonomy: str) -> Record:
    taxon = _TAXON.match(taxonomy)
    return {
        "organism": _untagged(_unwrap(names)).removesuffix(".") or None,
        "taxon_id": int(taxon[1]) if taxon else None,
        "lineage": _items(_unwrap(lineage)),
    }


def _body(text: str, accession: str) -> Record:
    """What the comments, cross-references, keywords and feature table say."""
    # Each search starts at its own block, since the citations can be most of the entry.
    comments_start = max(text.find("\nCC"), 0)
    references_start = max(text.find("\nDR", comments_start), 0)
    comments = defaultdict(list)
    for topic, block in _COMMENT.findall(text, comments_start, references_start or len(text)):
        comments[topic].append(_unwrap_block(block, "CC"))
    keywords = _KEYWORDS.search(text, references_start)
    features_start = keywords.end() if keywords else references_start
    pdb_ids = _PDB_ID.findall(text, references_start, features_start if keywords else len(text))
    return {
        "subunit_text": "\n".join(comments["SUBUNIT"]) or None,
        "location": "\n".join(comments["SUBCELLULAR LOCATION"]) or None,
        "pdb_ids": list(dict.fromkeys(map(str.lower, pdb_ids))),
        "keywords": _items(_untagged(_unwrap_block(keywords[1], "KW"))) if keywords else [],
        "features": [
            parse_feature(accession, number, kind, _unwrap_block(block, "FT"))
            for number, (kind, block) in enumerate(_FEATURE.findall(text, features_start), start=1)
        ],
    }


def parse_feature(accession: str, number: int, kind: str, text: str) -> tuple:
    """A row of `protein_features`, as a tuple because that is faster to hash and convert.

    `text` is `57..59 /note="Note"` or, before 2019, `57  59  Note. {evidence}.`
    """
    if not (place := _PLACE.match(text)):
        raise ValueError(f"{accession} has a {kind} at no readable position: {text[:40]!r}")
    isoform, first, last = place.groups()
    last = first if last is None else last
    note, ligand, ligand_id, tags = _describe_feature(text[place.end() :])
    first, last = int(first) if first else None, int(last) if last else None
    return accession, number, kind, isoform, first, last, note, ligand, ligand_id, tags


@functools.lru_cache(maxsize=256)  # neighbours often differ only in their position
def _describe_feature(text: str) -> tuple:
    """Its note, ligand, ligand id and evidence tags."""
    ligand = ligand_id = None
    if '="' in text:
        qualifiers = dict(_QUALIFIER.findall(text))
        note, evidence = qualifiers.get("note"), qualifiers.get("evidence")
        ligand, ligand_id = qualifiers.get("ligand"), qualifiers.get("ligand_id")
    else:
        pieces = _TAGS.split(text)
        note, evidence = "".join(pieces[::2]).strip(". "), ", ".join(pieces[1::2])
    tags = evidence.split(", ") if evidence else []
    return note or None, ligand, ligand_id and ligand_id.removeprefix("ChEBI:"), tags


def parse_name(description: str) -> str | None:
    if full := _FULL_NAME.search(description):
        return full[1]
    # Before 2008: the name, and then its synonyms and parts in brackets.
    return re.split(r" [(\[]", description)[0].removesuffix(".") or None


def _genes(text: str) -> tuple[list[str], list[str]]:
    """Gene names and locus tags."""
    names: list[str] = []
    locus_tags: list[str] = []
    for field, values in _GENE_FIELD.findall(text):
        (names if field in ("Name", "Synonyms") else locus_tags).extend(values.split(", "))
    if text and "=" not in text:
        # Before 2004: `(A OR B) AND C.`, with names and locus tags alike.
        for gene in text.removesuffix(".").split(" AND "):
            is_group = gene.startswith("(") and gene.endswith(")")
            names += (gene[1:-1] if is_group else gene).split(" OR ")
    return names, locus_tags


@functools.lru_cache(maxsize=2**14)
def _date(line: str) -> str:
    try:
        day, month, year = _DATE.findall(line)[0]
        return date(int(year), _MONTHS.index(month) + 1, int(day)).isoformat()
    except (IndexError, ValueError) as error:
        raise ValueError(
            f"has a DT line with no date such as 21-JUL-1986: {line[:40]!r}"
        ) from error


def _items(text: str) -> list[str]:
    return text.removesuffix(".").split("; ") if text else []


def _untagged(text: str) -> str:
    return _TAGS.sub("", text) if "{" in text else text


def _unwrap_block(block: str, code: str) -> str:
    if "\n" not in block:
        return block.strip()
    return _unwrap([line.strip() for line in block.split("\n" + code)])


def _unwrap(lines: Sequence[str]) -> str:
    """Join wrapped lines. A break after a hyphen splits a word, unless as in `homo- and`."""
    text = "\n".join(lines)
    if "-\n" in text:
        text = _WRAP_AT_HYPHEN.sub("", text)
    return text.replace("\n", " ").strip()
