"""UniProtKB's XML, read an entry at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.files import open_text
from warehouse.ingest.formats.proteins.sequences import (
    MAX_ENTRY_CHARACTERS,
    Record,
    clean_sequence,
    long_entry,
)
from warehouse.ingest.formats.proteins.uniprot_text import (
    FEATURE_KINDS,
    Tagged,
    comment,
    evidence_tag,
    organism_name,
)

_AFTER_ENTRY = re.compile(r"(?<=</entry>)")


def read_entries(path: Path) -> Iterator[Record]:
    line = count = 0
    try:
        for line, entry in _entries(path):
            count += 1
            yield _record(entry) | {"line": line}
    except ParseError as error:
        raise InputError(path, f"truncated or malformed XML ({error})") from error
    except KeyError as error:
        cause = f"is not a whole UniProtKB entry: it has no {error}"
        raise InputError(path, f"the entry that ends on line {line} {cause}") from error
    except ValueError as error:
        raise InputError(path, f"the entry that ends on line {line} {error}") from error
    if not count:
        raise InputError(path, "it is XML, but holds no UniProtKB entry")


def _entries(path: Path) -> Iterator[tuple[int, Element]]:
    """Each entry, without namespaces, and the line on which it ends."""
    parser: Any = XMLPullParser(["end"])
    line, size = 1, 0
    with open_text(path) as stream:
        while block := stream.read(2**20):
            for piece in _AFTER_ENTRY.split(block):
                parser.feed(piece)
                line += piece.count("\n")
                if (size := size + len(piece)) > MAX_ENTRY_CHARACTERS:
                    raise InputError(path, long_entry(line))
                for _, element in parser.read_events():
                    element.tag = element.tag.rpartition("}")[2]
                    if element.tag == "entry":
                        yield line, element
                        element.clear()
                        size = 0
    parser.close()


def _record(entry: Element) -> Record:
    def texts(where: str) -> list[str]:
        return [element.text or "" for element in entry.iterfind(where)]

    def ids(where: str) -> list[str]:
        return [element.attrib["id"] for element in entry.iterfind(where)]

    accessions, sequence = texts("accession"), entry.find("sequence")
    if not accessions or sequence is None:
        raise ValueError("is not a UniProtKB entry: it has no accession, or no sequence")
    tags = {element.attrib["key"]: _tag(element) for element in entry.iterfind("evidence")}
    genes = [(name.get("type"), name.text) for name in entry.iterfind("gene/name")]
    taxa = ids("organism/dbReference[@type='NCBI Taxonomy']")
    features = [f for f in entry.iterfind("feature") if f.get("type") in FEATURE_KINDS]
    return {
        "accession": accessions[0],
        "secondary_accessions": accessions[1:],
        "entry_name": entry.findtext("name"),
        "name": entry.findtext("protein/*/fullName"),
        "origin": "swissprot",
        "is_reviewed": entry.get("dataset") == "Swiss-Prot",
        "is_fragment": "fragment" in sequence.attrib,
        "revised_on": entry.get("modified"),
        "gene_names": [name for kind, name in genes if kind in ("primary", "synonym")],
        "locus_tags": [name for kind, name in genes if kind in ("ordered locus", "ORF")],
        "organism": organism_name(texts("organism/name")),
        "taxon_id": int(taxa[0]) if taxa else None,
        "lineage": texts("organism/lineage/taxon"),
        "location": _comments(entry, "subcellular location", tags),
        "subunit_text": _comments(entry, "subunit", tags),
        "keywords": texts("keyword"),
        "ec": list(dict.fromkeys(texts("protein//ecNumber") or ids("dbReference[@type='EC']"))),
        "pdb_ids": list(dict.fromkeys(map(str.lower, ids("dbReference[@type='PDB']")))),
        "sequence": clean_sequence(sequence.text or ""),
        "features": [
            (accessions[0], number, *_feature(feature, tags))
            for number, feature in enumerate(features, start=1)
        ],
    }


def _tag(evidence: Element) -> str:
    source = _attributes(evidence, "source/dbReference")
    return evidence_tag(evidence.attrib["type"], source.get("type"), source.get("id"))


def _attributes(parent: Element, where: str) -> dict[str, str]:
    element = parent.find(where)
    return {} if element is None else element.attrib


def _tagged(element: Element, tags: dict[str, str]) -> Tagged:
    keys = element.get("evidence", "").split()
    return element.text or "", [tags[key] for key in keys if key in tags]


def _comments(entry: Element, topic: str, tags: dict[str, str]) -> str | None:
    lines = [
        comment(
            item.findtext("molecule"),
            ([_tagged(p, tags) for p in place] for place in item.iterfind("subcellularLocation")),
            [_tagged(text, tags) for text in item.iterfind("text")],
        )
        for item in entry.iterfind(f"comment[@type='{topic}']")
    ]
    return "\n".join(lines) or None


def _feature(feature: Element, tags: dict[str, str]) -> tuple:
    single = _attributes(feature, "location/position")
    ends = (single or _attributes(feature, f"location/{end}") for end in ("begin", "end"))
    return (
        FEATURE_KINDS[feature.attrib["type"]],
        _attributes(feature, "location").get("sequence"),
        *(int(end["position"]) if "position" in end else None for end in ends),
        feature.get("description") or None,
        feature.findtext("ligand/name"),
        _attributes(feature, "ligand/dbReference").get("id"),
        _tagged(feature, tags)[1],
    )
