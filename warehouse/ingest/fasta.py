"""Protein FASTA, with UniProt's headers or any others."""

import re

from warehouse.ingest.sequences import Record, typed_sequence

ENTRY_START = ">"

_UNIPROT_ID = re.compile(r"(sp|tr)\|([^|]+)\|([^|]*)")
_UNIPROT_FIELD = re.compile(r"(?:^| )(OS|OX|GN|PE|SV)=")
_COMMENT = re.compile(r"\n[;#].*")
_FRAGMENT = re.compile(r" \(Fragments?\)$")


def parse_entry(text: str) -> Record:
    """One record, from its `>` to the end of its sequence."""
    header = text.partition("\n")[0]
    words = header.removeprefix(ENTRY_START).split()
    if not words:
        raise ValueError("the header has no id")
    try:
        sequence = typed_sequence(_COMMENT.sub("", text[len(header) :]))
    except ValueError as error:
        raise ValueError(f"{words[0][:60]} {error}") from error
    description = " ".join(words[1:])
    record: Record = {"accession": words[0], "name": description or None}
    if uniprot := _UNIPROT_ID.fullmatch(words[0]):
        record = _uniprot_header(uniprot, description)
    return record | {"origin": "fasta", "sequence": sequence}


def _uniprot_header(ids: re.Match[str], description: str) -> Record:
    name, *rest = _UNIPROT_FIELD.split(description)
    fields = dict(zip(rest[::2], rest[1::2], strict=True))
    taxon = re.match(r"\d{1,9}\b", fields.get("OX", ""))
    return {
        "accession": ids[2],
        "entry_name": ids[3] or None,
        "name": _FRAGMENT.sub("", name) or None,
        "is_reviewed": ids[1] == "sp",
        "is_fragment": bool(_FRAGMENT.search(name)),
        "gene_names": [fields["GN"]] if "GN" in fields else None,
        "organism": fields.get("OS"),
        "taxon_id": int(taxon[0]) if taxon else None,
    }
