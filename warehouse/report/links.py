"""The public databases that a page links to. It contacts none until a link is followed."""

from typing import NamedTuple

from warehouse.basics.ids import UNIPROT_ACCESSION


class Link(NamedTuple):
    site: str
    pattern: str  # a JavaScript expression; nothing but its first group goes into the address
    address: str


UNIPROT = Link("UniProt", rf"\b({UNIPROT_ACCESSION})\b", "https://www.uniprot.org/uniprotkb/$1")
ENZYME = Link("ENZYME", r"\b(\d(?:\.(?:n?\d+|-)){3})", "https://enzyme.expasy.org/EC/$1")
MCSA = Link("M-CSA", r"\bM(?=\d{4}\b)0*(\d+)", "https://www.ebi.ac.uk/thornton-srv/m-csa/entry/$1/")
PDB = Link("PDB", r"\bpdb_(?:0000)?([0-9a-z]{4,8})\b", "https://www.rcsb.org/structure/$1")
PDB_CHAIN = PDB._replace(pattern=r"^(\d[0-9a-z]{3}):\w+")
