"""Tables of annotated sites, templates and the matches that the search finds."""

from warehouse.store.schema import Column, Table
from warehouse.store.tables.structures import (
    POSITION,
    RESIDUE_IDENTITY,
    RESIDUE_NAME,
    STRUCTURE_ID,
    STRUCTURES,
)

TEMPLATE_ID = Column("template_id", "varchar", "The template")
CANDIDATE_ID = Column("candidate_id", "varchar", "Hash of template, structure and residues; unique")
FAMILY = Column("family", "varchar", "Enzyme family or reaction class, such as M0798")
ROLE = Column("role", "varchar", "catalytic, cofactor_binding, modified or main_chain")
_CHAIN, *_PLACE = RESIDUE_IDENTITY
_RESIDUE_OR_COPY = (_CHAIN._replace(meaning="Chain id as given; A-2 is a symmetry copy"), *_PLACE)

SITES = Table(
    "sites",
    "One row per residue of an annotated site, and role that it has, as it was ingested.",
    ("structure_id", "site_id", "chain", "residue_number", "insertion_code", "role"),
    (
        STRUCTURE_ID,
        Column("site_id", "varchar", "The site, within its structure"),
        FAMILY,
        *_RESIDUE_OR_COPY,
        RESIDUE_NAME,
        ROLE,
        Column("is_complete", "boolean", "Whether the site has all of its family's residues"),
        Column("evidence", "varchar", "How the site is known, such as literature or homology"),
        Column(
            "source_structure_id", "varchar", "For a site that `build transfer` made: its origin"
        ),
    ),
    renamed="given_sites",
)

TEMPLATES = Table(
    "templates",
    "One row per template.",
    ("template_id",),
    (
        TEMPLATE_ID,
        FAMILY,
        Column("enzyme_name", "varchar", "Name of the enzyme that it was cut from"),
        Column("ec", "varchar", "EC numbers of that enzyme, joined by commas"),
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
        Column("revision", "integer", "The snapshot in which geometry_hash last changed"),
    ),
)

TEMPLATE_ATOMS = Table(
    "template_atoms",
    "One row per atom of a template.",
    ("template_id", "atom_number"),
    (
        TEMPLATE_ID,
        Column("atom_number", "integer", "Position in the template, from 1"),
        Column("template_residue", "integer", "Position of its residue in the template, from 1"),
        *_RESIDUE_OR_COPY,
        RESIDUE_NAME,
        ROLE,
        Column("atom_name", "varchar", "Atom name"),
        Column("element", "varchar", "Element symbol"),
        Column("match_mode", "integer", "Jess match mode: which atoms it can be matched to"),
        Column("other_residues", "varchar", "One-letter codes of further residues that match"),
        Column("is_paired", "boolean", "Whether it swaps names with a twin, as OD1 with OD2"),
        Column("weight", "double", "Jess distance weight: extra tolerance in Å"),
        *POSITION,
    ),
    references=(TEMPLATES,),
)

SEARCHES = Table(
    "searches",
    "One row per searched structure: what its candidates were computed from.",
    ("structure_id",),
    (
        STRUCTURE_ID,
        Column("geometry_hash", "varchar", "The structure's geometry when it was searched"),
        Column("template_revision", "integer", "All templates up to this revision were searched"),
        Column(
            "snapshots", "integer[]", "The snapshot that each search of this geometry went into"
        ),
        Column(
            "template_revisions", "integer[]", "The template_revision of each of those searches"
        ),
        Column("settings", "varchar", "The search settings, as JSON"),
        Column("version", "integer", "Version of the search"),
    ),
    references=(STRUCTURES,),
)

CANDIDATES = Table(
    "candidates",
    "One row per template and set of residues that matches it, in its best atom assignment.",
    ("structure_id", "candidate_id"),
    (
        STRUCTURE_ID,
        CANDIDATE_ID,
        TEMPLATE_ID,
        Column("residues", "varchar", "The matched residues, in the template's order"),
        Column("rmsd", "double", "RMSD in Å after the best proper rotation"),
        Column("umd", "double", "Unweighted mean deviation: RMSD squared"),
        Column("mds", "double", "Mean of dali_scores"),
        Column("probability", "double", "That it is a site of the template's family: recommended"),
        Column("model_id", "varchar", "The ranker that gave the probability"),
        Column("deviations", "float[]", "Each atom's distance from the template's, in Å"),
        Column("dali_scores", "float[]", "DALI score of atom pairs (1,2), (1,3), ... (m-1,m)"),
        Column("coordinates", "float[]", "x, y, z of each atom, superposed on the template"),
        Column("atom_indexes", "integer[]", "atoms.atom_index of each atom"),
        Column("residue_indexes", "integer[]", "residues.residue_index of each residue"),
        Column("symmetry_copies", "integer[]", "Symmetry copy of each residue; 1 is the file's"),
    ),
    references=(STRUCTURES, TEMPLATES),
)
