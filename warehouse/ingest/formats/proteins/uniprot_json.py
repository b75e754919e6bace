"""The JSON of UniProt's REST service: one entry, a list of them, or a page of results."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warehouse.basics.errors import InputError
from warehouse.ingest.formats.files import read_text
from warehouse.ingest.formats.proteins.sequences import Record, clean_sequence, left_out
from warehouse.ingest.formats.proteins.uniprot_text import (
    FEATURE_KINDS,
    Tagged,
    comment,
    evidence_tag,
    organism_name,
)

MAX_JSON_BYTES = 2**29  # it is parsed whole; flat files and XML have no such limit


def read_entries(path: Path) -> Iterator[Record]:
    """JSON has no lines to speak of, so an entry's `line` is its place in the list."""
    try:
        content = json.loads(read_text(path, MAX_JSON_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(path, f"truncated or malformed JSON ({error})") from error
    entries = content.get("results", [content]) if isinstance(content, dict) else content
    if not entries or not isinstance(entries, list):
        raise InputError(path, "it is JSON, but holds no UniProtKB entry")
    for number, entry in enumerate(entries, start=1):
        try:
            # The ID mapping service wraps each entry.
            yield _record(entry.get("to", entry)) | {"line": number}
        except KeyError as error:
            cause = f"entry {number} is not a whole UniProtKB entry: it has no {error}"
            raise InputError(path, cause) from error
        except (TypeError, AttributeError) as error:
            raise InputError(path, f"entry {number} is not a UniProtKB entry") from error
        except ValueError as error:
            raise InputError(path, f"entry {number} {error}") from error


def _record(entry: dict[str, Any]) -> Record:
    accession = entry["primaryAccession"]
    if entry.get("entryType") == "Inactive" or "inactiveReason" in entry:
        return left_out(accession, _why_inactive(entry.get("inactiveReason", {})))
    description, organism = entry.get("proteinDescription", {}), entry.get("organism", {})
    names = [organism[key] for key in ("scientificName", "commonName") if organism.get(key)]
    titles = [description.get(key) for key in ("recommendedName", "submissionNames")]
    references = entry.get("uniProtKBCrossReferences", [])
    features = [f for f in entry.get("features", []) if f["type"].lower() in FEATURE_KINDS]
    return {
        "accession": accession,
        "secondary_accessions": entry.get("secondaryAccessions", []),
        "entry_name": entry.get("uniProtkbId"),
        "name": next(_values(titles, "fullName"), None),
        "origin": "swissprot",
        "is_reviewed": "Swiss-Prot" in entry.get("entryType", ""),
        "is_fragment": "Fragment" in description.get("flag", ""),
        "revised_on": entry.get("entryAudit", {}).get("lastAnnotationUpdateDate"),
        "gene_names": list(_values(entry.get("genes"), "geneName", "synonyms")),
        "locus_tags": list(_values(entry.get("genes"), "orderedLocusNames", "orfNames")),
        "organism": organism_name([*names, *organism.get("synonyms", [])]),
        "taxon_id": _whole(organism.get("taxonId")),
        "lineage": organism.get("lineage", []),
        "location": _comments(entry, "SUBCELLULAR LOCATION"),
        "subunit_text": _comments(entry, "SUBUNIT"),
        "keywords": [keyword["name"] for keyword in entry.get("keywords", [])],
        # A reply that was asked for some fields only says nothing about the others.
        "ec": list(dict.fromkeys(_values(description, "ecNumbers"))) if description else None,
        "pdb_ids": [ref["id"].lower() for ref in references if ref["database"] == "PDB"],
        "sequence": clean_sequence(entry["sequence"]["value"]),
        "features": [
            (accession, number, *_feature(feature))
            for number, feature in enumerate(features, start=1)
        ],
    }


def _why_inactive(reason: dict[str, Any]) -> str:
    successors = " and ".join(reason.get("mergeDemergeTo", []))
    kind = reason.get("inactiveReasonType", "inactive").lower()
    return f"{kind} into {successors}" if successors else kind


def _whole(value: Any) -> int | None:
    if value is not None and not re.fullmatch(r"\d{1,9}(?:\.0)?", str(value)):
        raise ValueError(f"has {str(value)[:40]!r} where a whole number belongs")
    return value if value is None else int(float(value))


def _values(node: Any, *keys: str) -> Iterator[str]:
    """The `value` of everything that is under one of `keys`, at any depth."""
    if isinstance(node, list):
        for item in node:
            yield from _values(item, *keys)
    elif isinstance(node, dict):
        for child in (node[key] for key in keys if key in node):
            yield from (item["value"] for item in (child if isinstance(child, list) else [child]))
        yield from _values(list(node.values()), *keys)


def _tagged(node: dict[str, Any]) -> Tagged:
    tags = [
        evidence_tag(item["evidenceCode"], item.get("source"), item.get("id"))
        for item in node.get("evidences", [])
    ]
    return node.get("value", ""), tags


def _comments(entry: dict[str, Any], topic: str) -> str | None:
    lines = [
        comment(
            item.get("molecule"),
            (list(map(_tagged, place.values())) for place in item.get("subcellularLocations", [])),
            list(map(_tagged, item.get("note", item).get("texts", []))),
        )
        for item in entry.get("comments", [])
        if item["commentType"] == topic
    ]
    return "\n".join(lines) or None


def _feature(feature: dict[str, Any]) -> tuple:
    location, ligand = feature["location"], feature.get("ligand", {})
    return (
        FEATURE_KINDS[feature["type"].lower()],
        location.get("sequence"),
        *(_whole(location[end].get("value")) for end in ("start", "end")),
        feature.get("description") or None,
        ligand.get("name"),
        ligand.get("id", "").removeprefix("ChEBI:") or None,
        _tagged(feature)[1],
    )
