"""Which protein each chain is, and which UniProt position each residue has."""

from warehouse.ingest.tables.sequences import ACCESSION
from warehouse.ingest.tables.structures import CHAIN, STRUCTURE_ID, STRUCTURES
from warehouse.store import Column, Table

# Rows with this column go when their structure is revised in any way.
_CONTENT_HASH = Column("content_hash", "varchar", "The structure's content when it was mapped")

CHAIN_MAPPINGS = Table(
    "chain_mappings",
    "One row per chain and protein that may be in it. Query chain_proteins instead.",
    ("structure_id", "chain", "accession"),
    STRUCTURE_ID,
    CHAIN,
    ACCESSION,
    Column("is_accepted", "boolean", "Whether the protein is taken to be in the chain"),
    Column("source", "varchar", "What names the protein: sifts, file, uniprot or sequence"),
    Column("method", "varchar", "What gave the positions: sifts, file or alignment"),
    Column("identity", "double", "Of the mapped residues, if the protein is stored"),
    Column("first_position", "integer", "The lowest mapped position"),
    Column("last_position", "integer", "The highest mapped position"),
    _CONTENT_HASH,
    Column("input_hash", "varchar", "Hash of all that the structure's mapping was made from"),
    references=(STRUCTURES,),
)

MAPPED_SEGMENTS = Table(
    "mapped_segments",
    "One row per run of residues with consecutive positions. Query uniprot_residues instead.",
    ("structure_id", "first_index"),
    STRUCTURE_ID,
    Column("first_index", "integer", "residues.residue_index of the first residue"),
    Column("last_index", "integer", "residues.residue_index of the last residue"),
    ACCESSION,
    Column("first_position", "integer", "The first residue's position in the protein"),
    _CONTENT_HASH,
    references=(STRUCTURES,),
    built_with=CHAIN_MAPPINGS,
)
