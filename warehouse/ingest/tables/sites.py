"""Tables of annotated sites, and of templates."""

from warehouse.ingest.tables.structures import (
    POSITION,
    RESIDUE_IDENTITY,
    RESIDUE_NAME,
    STRUCTURE_ID,
)
from warehouse.store import Column, Table

TEMPLATE_ID = Column("template_id", "varchar", "The template")
FAMILY = Column("family", "varchar", "Enzyme family or reaction class, such as M0798")
ROLE = Column("role", "varchar", "catalytic, cofactor_binding, modified or main_chain")
_CHAIN, *_PLACE = RESIDUE_IDENTITY
_RESIDUE_OR_COPY = (_CHAIN._replace(meaning="Chain id as given; A-2 is a symmetry copy"), *_PLACE)

SITES = Table(
    "sites",
    "One row per residue of an annotated site, and role that it has, as it was ingested.",
    ("structure_id", "site_id", "chain", "residue_number", "insertion_code", "role"),
    STRUCTURE_ID,
    Column("site_id", "varchar", "The site, within its structure"),
    FAMILY,
    *_RESIDUE_OR_COPY,
    RESIDUE_NAME,
    ROLE,
    Column("is_complete", "boolean", "Whether the site has all of its family's residues"),
    Column("evidence", "varchar", "How the site is known, such as literature or homology"),
    Column("source_structure_id", "varchar", "For a site that `build transfer` made: its origin"),
    renamed="given_sites",
    remedy="repeat your ingests and fetches of sites",
)

TEMPLATES = Table(
    "templates",
    "One row per template.",
    ("template_id",),
    TEMPLATE_ID,
    FAMILY,
    Column("enzyme_name", "varchar", "Name of the enzyme that it was cut from"),
    Column("ec", "varchar", "EC numbers of that enzyme (in M-CSA: of the site), joined by commas"),
    Column("source_structure_id", "varchar", "The structure that it was cut from"),
    Column("uniprot_accession", "varchar", "UniProt entry of that structure"),
    Column("origin", "varchar", "residues (a table), jess (a file), mcsa, or sites (a step)"),
    Column("source_path", "varchar", "The Jess file that it was read from"),
    Column("tolerance", "double", "How far, in Å, a distance may be from the template's"),
    Column("max_tolerance", "double", "Ceiling on tolerance plus two atoms' weights"),
    Column("max_rmsd", "double", "Largest RMSD of a candidate, in Å"),
    Column("residue_count", "integer", "Number of residues"),
    Column("specific_residue_count", "integer", "Those that must be of a given kind"),
    Column("atom_count", "integer", "Number of atoms"),
    Column("geometry_hash", "varchar", "Hash of all that the site search reads"),
    Column("revision", "integer", "The snapshot in which its atoms or limits last changed"),
    remedy="see the rows of templates",
    example="select family, count(*) as templates from templates group by family order by family",
)

TEMPLATE_ATOMS = Table(
    "template_atoms",
    "One row per atom of a template.",
    ("template_id", "atom_number"),
    TEMPLATE_ID,
    Column("atom_number", "integer", "Position in the template, from 1"),
    Column("template_residue", "integer", "Position of its residue in the template, from 1"),
    *_RESIDUE_OR_COPY,
    RESIDUE_NAME,
    ROLE,
    Column("atom_name", "varchar", "Atom name"),
    Column("element", "varchar", "Element symbol"),
    Column("match_mode", "integer", "Which atoms it can be matched to: a Jess match mode, or 9"),
    Column("other_residues", "varchar", "Further residues that match: letters, or names in mode 9"),
    Column("is_paired", "boolean", "Whether it swaps names with a twin, as OD1 with OD2"),
    Column("weight", "double", "Jess distance weight: extra tolerance in Å"),
    *POSITION,
    Column("chain_position", "integer", "Its residue's place along the chain, from 1, if known"),
    references=(TEMPLATES,),
    remedy="see the rows of templates",
)
