"""What the FASTA headers of UniProt, the PDB and NCBI say about a protein."""

import re

from warehouse.ingest.formats.proteins.sequences import Record
from warehouse.ingest.formats.proteins.swissprot import parse_name

_GI = r"(?:gi\|\d+\|)?"
_UNIPROT_ID = re.compile(_GI + r"(sp|tr)\|(\w{6,10}(?=\.\d+\|)|[^|]+)[^|]*\|([^|]*)")
_UNIPROT_FIELD = re.compile(r" (OS|OX|GN|PE|SV)=")
_FRAGMENT = re.compile(r" \(Fragments?\)$")
_NCBI_ID = re.compile(_GI + r"(?:ref|gb|emb|dbj|tp[gde]|pir|prf)\|\|?([^|]+)\|?[^|]*")
_NCBI_ACCESSION = re.compile(r"(?:[A-Z]P_|[A-Z]{3})\d{5,}\.\d+")
_NCBI_ORGANISM = re.compile(r"(.*?) ?\[((?:[^\[\]]|\[[^\[\]]*\])+)\]")
_PDB_CHAIN = re.compile(
    _GI + r"pdb\|((?:pdb_\w{4})?\d\w{3})\|(\w+)|(\d\w{3}):(\w+)\|PDBID\|CHAIN\|SEQUENCE"
)
_CHAIN_WORDS = re.compile(r"^Chain \w+, |^(?:\w\w?(?: |$))+$")
_RCSB = re.compile(r"(\w+_\d+)\|Chains? [^|]*\|(.*?)(?:\|([^|]*))?")
_RCSB_TAXON = re.compile(r" \((\d{1,9})\)(?:, |$)")
_SEQRES = re.compile(r"mol:(\w+) length:\d+ ?(.*)")
_NUCLEIC_NAME = re.compile(r"[DR]NA|5'|\d-MER", re.IGNORECASE)


def parse_header(word: str, description: str) -> Record:
    """The columns that a header fills. The PDB's also give `is_nucleic` or `may_be_nucleic`."""
    if "|" in word:
        if uniprot := _UNIPROT_ID.fullmatch(word):
            return _uniprot(uniprot, description)
        if entity := _RCSB.fullmatch(f"{word} {description}"):
            return _rcsb(entity)
        if _PDB_CHAIN.fullmatch(word):
            name = _CHAIN_WORDS.sub("", description)
            return {"accession": accession_in(word), "name": name or None}
        word = accession_in(word)
    if chain := _SEQRES.fullmatch(description):
        return {"accession": word, "name": chain[2] or None, "is_nucleic": chain[1] == "na"}
    if _NCBI_ACCESSION.fullmatch(word) and (parts := _NCBI_ORGANISM.fullmatch(description)):
        return {"accession": word, "name": parts[1] or None, "organism": parts[2]}
    return {"accession": word, "name": description or None}


def accession_in(name: str) -> str:
    """`P00722` for `sp|P00722|BGAL_ECOLI`, and so for the others. Any other id stays whole."""
    if "|" not in name:
        return name
    if uniprot := _UNIPROT_ID.fullmatch(name):
        return uniprot[2]
    if chain := _PDB_CHAIN.fullmatch(name):
        return "_".join(filter(None, chain.groups()))
    found = _NCBI_ID.fullmatch(name) or re.match(r"(\w+_\d+)\|Chains?\b", name)
    return found[1] if found else name


def _uniprot(ids: re.Match[str], description: str) -> Record:
    name, *rest = _UNIPROT_FIELD.split(" " + description)
    name = name[1:]
    fields = dict(zip(rest[::2], rest[1::2], strict=True))
    taxon = re.match(r"\d{1,9}\b", fields.get("OX", ""))
    if name.startswith("RecName: "):  # NCBI's copy of the entry
        name = parse_name(name + ";") or ""
    fragment = _FRAGMENT.search(name)
    return {
        "accession": ids[2],
        "entry_name": ids[3] or None,
        "name": (name[: fragment.start()] if fragment else name) or None,
        "is_reviewed": ids[1] == "sp",
        "is_fragment": bool(fragment),
        "gene_names": [fields["GN"]] if "GN" in fields else None,
        "organism": fields.get("OS"),
        "taxon_id": int(taxon[0]) if taxon else None,
    }


def _rcsb(entity: re.Match[str]) -> Record:
    accession, name, organisms = entity.groups("")
    organism, *taxa = _RCSB_TAXON.split(organisms)  # a fusion protein has several
    return {
        "accession": accession,
        "name": name or None,
        "organism": None if organism in ("", "null") else organism,
        "taxon_id": int(taxa[0]) if taxa else None,
        "may_be_nucleic": bool(_NUCLEIC_NAME.search(name)),
    }
