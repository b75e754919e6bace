"""Tables of proteins, EC numbers, amino-acid scales and oligomer labels."""

from warehouse.store import Column, Table

ACCESSION = Column("accession", "varchar", "UniProt's primary accession, or the user's own id")
DATASET = Column("dataset", "varchar", "The name that the labels were ingested under")
SEQUENCE_HASH = Column("sequence_hash", "varchar", "Hash of the protein's sequence")
VERSION = Column("version", "integer", "Version of the step that made the row")

# The datasets that `build` reads from SUBUNIT comments: all labels, and the paper's selection.
TEXT_DATASET, PAPER_DATASET = "swissprot", "swissprot_paper"

PROTEINS = Table(
    "proteins",
    "One row per protein. What its source does not state is null.",
    ("accession",),
    ACCESSION,
    Column("entry_name", "varchar", "UniProt's entry name, such as BGAL_ECOLI"),
    Column("name", "varchar", "Recommended name, or a FASTA header's description"),
    Column("origin", "varchar", "swissprot (a whole entry), table (an export), fasta or labels"),
    Column("is_reviewed", "boolean", "True for Swiss-Prot, false for TrEMBL"),
    Column("is_fragment", "boolean", "Whether the sequence is incomplete"),
    Column("revised_on", "date", "Date of the entry's latest revision"),
    Column("secondary_accessions", "varchar[]", "Accessions of entries merged into this one"),
    Column("gene_names", "varchar[]", "Gene names, each followed by its synonyms"),
    Column("locus_tags", "varchar[]", "Ordered locus names and ORF names, such as b0344"),
    Column("organism", "varchar", "Source organism"),
    Column("taxon_id", "integer", "NCBI taxonomy id; the first, if there are several"),
    Column("lineage", "varchar[]", "Taxa from the top down, as the entry spells them"),
    Column("location", "varchar", "SUBCELLULAR LOCATION comments, one a line, with evidence"),
    Column("subunit_text", "varchar", "SUBUNIT comments, one a line, with evidence"),
    Column("keywords", "varchar[]", "UniProt keywords, such as Cytoplasm"),
    Column("ec", "varchar[]", "EC numbers, such as 3.2.1.23 or 3.4.-.-"),
    Column("pdb_ids", "varchar[]", "PDB entries that the entry refers to, in lower case"),
    Column("length", "integer", "Number of residues"),
    Column("sequence", "varchar", "One-letter codes in upper case"),
    SEQUENCE_HASH,
    Column("content_hash", "varchar", "Hash of all that was read about the protein"),
    remedy="repeat your ingests and fetches of proteins, and of labels with sequences",
    example="select accession, name, organism from proteins where '3.2.1.23' in ec",
)

PROTEIN_FEATURES = Table(
    "protein_features",
    "One row per site, signal peptide or membrane span in a protein's Swiss-Prot feature table.",
    ("accession", "feature_number"),
    ACCESSION,
    Column("feature_number", "integer", "Position among the protein's stored features, from 1"),
    Column("kind", "varchar", "Feature key, such as ACT_SITE, BINDING or TRANSMEM"),
    Column("isoform", "varchar", "The isoform that the positions count in; usually null"),
    Column("first_position", "integer", "First residue, from 1; null when unknown"),
    Column("last_position", "integer", "Last residue, inclusive; null when unknown"),
    Column("description", "varchar", "The feature's note, such as Proton acceptor"),
    Column("ligand", "varchar", "What binds; entries before 2022 have it in description"),
    Column("ligand_id", "varchar", "The ligand in ChEBI, such as CHEBI:29105"),
    Column("evidence", "varchar[]", "Evidence tags, such as ECO:0000269|PubMed:1304358"),
    references=(PROTEINS,),
    remedy="repeat your ingests and fetches of proteins, and of labels with sequences",
)

ENZYME_NUMBERS = Table(
    "enzyme_numbers",
    "One row per ingested EC number or class of numbers.",
    ("ec",),
    Column("ec", "varchar", "A number, such as 3.4.21.4, or a class, such as 3.4.21.-"),
    Column("name", "varchar", "Accepted name; null if the number was transferred or deleted"),
    Column("replaced_by", "varchar[]", "The numbers that it was transferred to; usually empty"),
    remedy="repeat your ingest or fetch of ENZYME",
)

AAINDEX = Table(
    "aaindex",
    "One row per ingested amino-acid scale and amino acid.",
    ("index_id", "amino_acid"),
    Column("index_id", "varchar", "AAindex accession, such as KYTJ820101"),
    Column("amino_acid", "varchar", "One-letter code"),
    Column("value", "double", "The scale's value; null where AAindex has NA"),
    Column("description", "varchar", "What the scale measures"),
    remedy="repeat your ingest or fetch of AAindex",
)

# It declares no reference to proteins, because a label may arrive before its sequence.
OLIGOMER_LABELS = Table(
    "oligomer_labels",
    "One row per dataset and protein with a known state.",
    ("dataset", "accession"),
    DATASET,
    ACCESSION,
    Column("subunits", "integer", "Identical subunits; 1 for a monomer, null in a mixed complex"),
    Column("evidence", "varchar", "How the number is known"),
    remedy="repeat your ingests of labels, if any, and build",
)
