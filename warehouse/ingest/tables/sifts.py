"""SIFTS' tables, which tie the PDB's chains to UniProt, EC and CATH, and CATH's own classes."""

from warehouse.ingest.tables.structures import CHAIN, STRUCTURE_ID
from warehouse.store import Column, Table

# They cover the whole archive, so none of them declares a reference to structures.
_ACCESSION = Column("uniprot_accession", "varchar", "UniProt entry that the chain belongs to")
_DOMAIN = Column("cath_domain", "varchar", "CATH domain, such as 1acbE01")

SIFTS_UNIPROT = Table(
    "sifts_uniprot",
    "One row per stretch of a PDB chain that SIFTS maps to a UniProt entry.",
    ("structure_id", "chain", "uniprot_accession", "first_index", "first_position"),
    STRUCTURE_ID,
    CHAIN,
    _ACCESSION,
    Column("first_index", "integer", "First residue, counted in the deposited sequence"),
    Column("last_index", "integer", "Last residue, counted in the deposited sequence"),
    Column("first_number", "integer", "Author's number of the first; null if it is not seen"),
    Column("last_number", "integer", "Author's number of the last; null if it is not seen"),
    Column("first_position", "integer", "First position in the UniProt sequence"),
    Column("last_position", "integer", "Last position in the UniProt sequence"),
    remedy="repeat your ingest or fetch of SIFTS",
)

SIFTS_EC = Table(
    "sifts_ec",
    "One row per PDB chain, UniProt entry and EC number.",
    ("structure_id", "chain", "uniprot_accession", "ec"),
    STRUCTURE_ID,
    CHAIN,
    _ACCESSION,
    Column("ec", "varchar", "EC number; empty when SIFTS says that the entry has none"),
    remedy="repeat your ingest or fetch of SIFTS",
)

SIFTS_CATH = Table(
    "sifts_cath",
    "One row per PDB chain, UniProt entry and CATH domain.",
    ("structure_id", "chain", "uniprot_accession", "cath_domain"),
    STRUCTURE_ID,
    CHAIN,
    _ACCESSION,
    _DOMAIN,
    remedy="repeat your ingest or fetch of SIFTS",
)

CATH_DOMAINS = Table(
    "cath_domains",
    "One row per domain in CATH's domain list.",
    ("cath_domain",),
    _DOMAIN,
    Column("fold", "varchar", "Class, architecture and topology, such as 2.40.10"),
    Column("superfamily", "varchar", "Homologous superfamily, such as 2.40.10.10"),
    remedy="repeat your ingest or fetch of SIFTS",
)
