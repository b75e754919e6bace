"""Tables of macromolecular structures. Only a file's first model is stored."""

from warehouse.store import Column, Table

STRUCTURE_ID = Column("structure_id", "varchar", "pdb_00001abc for a PDB entry, else a file's name")
CHAIN = Column("chain", "varchar", "Author's chain id")
RESIDUE_INDEX = Column("residue_index", "integer", "Position among the file's residues, from 0")
RESIDUE_NAME = Column("residue_name", "varchar", "Residue name, such as HIS")
RESIDUE_IDENTITY = (
    CHAIN,
    Column("residue_number", "integer", "Author's residue number"),
    Column("insertion_code", "varchar", "Insertion code; empty when there is none"),
)
POSITION = tuple(Column(axis, "float", "Coordinate in Å") for axis in "xyz")
UNIPROT_ACCESSION = Column("uniprot_accession", "varchar", "UniProt entry that the file names")
_REMEDY = "see the rows of structures"

STRUCTURES = Table(
    "structures",
    "One row per structure.",
    ("structure_id",),
    STRUCTURE_ID,
    Column("pdb_id", "varchar", "Four-character PDB id, where the entry has one"),
    Column("origin", "varchar", "file for a user's own; pdb or alphafold if it was fetched"),
    Column("is_predicted", "boolean", "Whether it is a predicted model"),
    Column("title", "varchar", "Title"),
    Column("method", "varchar", "Experimental method"),
    Column("resolution", "double", "Resolution in Å"),
    Column("deposited_on", "date", "Date of deposition"),
    Column("released_on", "date", "Date of the first release"),
    Column("revised_on", "date", "Date of the latest revision"),
    Column("atom_count", "integer", "Number of stored atoms"),
    Column("source_path", "varchar", "The file or address that it was read from"),
    Column("content_hash", "varchar", "Hash of the file's uncompressed content"),
    Column("geometry_hash", "varchar", "Hash of all that the site search reads"),
    Column(
        "organism", "varchar", "The organisms that the file names, joined by commas", is_late=True
    ),
    Column("taxon_ids", "integer[]", "Their NCBI taxonomy ids", is_late=True),
    Column(
        "has_mutations",
        "boolean",
        "Whether the file notes engineered mutations; null if it cannot say",
        is_late=True,
    ),
    remedy=_REMEDY,
    example="select pdb_id, title, resolution from structures order by resolution limit 10",
)

CHAINS = Table(
    "chains",
    "One row per protein chain.",
    ("structure_id", "chain"),
    STRUCTURE_ID,
    CHAIN,
    Column("sequence", "varchar", "The residues that have coordinates, as one-letter codes"),
    UNIPROT_ACCESSION,
    Column("uniprot_accessions", "varchar[]", "All that it names, as for a fusion protein"),
    Column("deposited_sequence", "varchar", "All residues, seen or not: the file's SEQRES"),
    Column("deposited_start", "integer", "Its UniProt position, if it is one unbroken stretch"),
    Column("assembly", "varchar", "The file's first biological assembly that holds the chain"),
    Column("assembly_copies", "integer", "How many times the chain occurs in that assembly"),
    references=(STRUCTURES,),
    remedy=_REMEDY,
)

RESIDUES = Table(
    "residues",
    "One row per residue, ligands and waters included.",
    ("structure_id", "residue_index"),
    STRUCTURE_ID,
    RESIDUE_INDEX,
    *RESIDUE_IDENTITY,
    RESIDUE_NAME,
    Column("parent_name", "varchar", "The standard amino acid that it is or derives from"),
    Column("sequence_position", "integer", "Position in chains.sequence, from 1"),
    UNIPROT_ACCESSION,
    Column("uniprot_position", "integer", "Position in that entry, where known"),
    Column("plddt", "float", "Confidence from 0 to 100, in predicted models"),
    references=(STRUCTURES,),
    remedy=_REMEDY,
)

ATOMS = Table(
    "atoms",
    "One row per atom and conformer.",
    ("structure_id", "atom_index"),
    STRUCTURE_ID,
    Column("atom_index", "integer", "Position among the file's atoms, from 0"),
    RESIDUE_INDEX,
    *RESIDUE_IDENTITY,
    RESIDUE_NAME,
    Column("atom_name", "varchar", "Atom name, such as NE2"),
    Column("element", "varchar", "Element symbol, in capitals"),
    Column("altloc", "varchar", "Conformer label; empty when there is only one"),
    *POSITION,
    Column("occupancy", "float", "Occupancy"),
    Column("b_factor", "float", "B-factor, or pLDDT in predicted models"),
    references=(RESIDUES,),
    remedy=_REMEDY,
)

SYMMETRY_COPIES = Table(
    "symmetry_copies",
    "One row per copy of a chain that the biological assembly adds to the file's own chains.",
    ("structure_id", "symmetry_copy", "chain"),
    STRUCTURE_ID,
    Column("symmetry_copy", "integer", "Number of the motion, from 2; the file itself is 1"),
    CHAIN,
    Column("motion", "double[]", "Three rows of (rotation, translation), row after row"),
    references=(STRUCTURES,),
    remedy=_REMEDY,
)

ASSEMBLY = Column("assembly", "varchar", "The assembly's name in the file")

ASSEMBLY_SOURCES = Table(
    "assembly_sources",
    "One row per biological assembly that a file gives, if version 0.7.0 or later read the file.",
    ("structure_id", "assembly"),
    STRUCTURE_ID,
    ASSEMBLY,
    Column("determined_by", "varchar", "author, software, or author and software; else null"),
    references=(STRUCTURES,),
    remedy=_REMEDY,
)

ASSEMBLY_CHAINS = Table(
    "assembly_chains",
    "One row per biological assembly that a file gives, and protein chain in it.",
    ("structure_id", "assembly", "chain"),
    STRUCTURE_ID,
    ASSEMBLY,
    CHAIN,
    Column("copies", "integer", "How many times the chain occurs in it"),
    references=(STRUCTURES,),
    remedy=_REMEDY,
)

ASSEMBLY_TABLES = (ASSEMBLY_SOURCES, ASSEMBLY_CHAINS)
STRUCTURE_TABLES = (STRUCTURES, CHAINS, RESIDUES, ATOMS, SYMMETRY_COPIES, *ASSEMBLY_TABLES)
GEOMETRY_TABLES = (ATOMS, RESIDUES, SYMMETRY_COPIES)
