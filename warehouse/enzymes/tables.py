"""What `build enzymes` stores, for the views `enzyme_predictions` and `catalytic_residues`."""

from warehouse.ingest.tables.sequences import ACCESSION, PROTEINS
from warehouse.ingest.tables.structures import STRUCTURE_ID, STRUCTURES
from warehouse.store import Column, Table

# An input in which nothing was found has one row, of rank 0, to show that it was looked at.
ANSWER = (
    Column("rank", "integer", "Place among the rows of its structure or protein, from 1"),
    Column("chain", "varchar", "The chain that has most of the site"),
    Column("enzyme_name", "varchar", "The curated name of ec"),
    Column("ec", "varchar", "The EC number, only as deep as is 90% sure"),
    Column("ec_probability", "double", "That ec is right in every digit that it states"),
    Column("site_state", "varchar", "intact, altered or unresolved; null without a likely site"),
    Column("changes", "varchar", "What differs from the family's site"),
    Column("residues", "varchar", "The catalytic residues", repeats=False),
    Column("roles", "varchar", "What each of them does", repeats=False),
    Column("ligands", "varchar", "The metals and other molecules within 4 Å of the site"),
    Column("homologue", "varchar", "The closest curated relative: an accession, or a chain"),
    Column("homologue_identity", "double", "Its identity, as a share of the alignment's columns"),
    Column("evidence", "varchar", "geometry, sequence or both"),
    Column("family", "varchar", "The site's family, such as M0798"),
    Column("other_families", "varchar[]", "Families with a likely match on the same residues"),
    Column("probability", "double", "That it is a site; without one, that it is an enzyme"),
    Column("is_confident", "boolean", "Whether `scan` shows it by default"),
    Column("min_plddt", "float", "The lowest pLDDT of its residues, in a predicted model"),
    Column("rmsd", "double", "RMSD from the template, in Å"),
    Column("template_id", "varchar", "The template that matches there, if any"),
    Column("candidate_id", "varchar", "That match, in site_predictions", repeats=False),
    Column("residue_indexes", "integer[]", "Each residue's residue_index, or position from 0"),
    Column("symmetry_copies", "integer[]", "Each residue's symmetry copy"),
    Column("residue_names", "varchar[]", "Each residue's name"),
    Column("residue_roles", "varchar[]", "Each residue's role"),
    Column("expected_names", "varchar[]", "For an altered residue, what belongs there"),
)
_INPUT_HASH = Column("input_hash", "varchar", "Hash of all that the answer was made from")

STRUCTURE_ENZYMES = Table(
    "structure_enzymes",
    "One row per site or enzyme in a structure.",
    ("structure_id", "rank"),
    STRUCTURE_ID,
    *ANSWER,
    _INPUT_HASH,
    references=(STRUCTURES,),
    renamed="internal.structure_enzymes",
)

PROTEIN_ENZYMES = Table(
    "protein_enzymes",
    "One row per site or enzyme in a protein that is not curated.",
    ("accession", "rank"),
    ACCESSION,
    *ANSWER,
    _INPUT_HASH,
    references=(PROTEINS,),
    renamed="internal.protein_enzymes",
)

BUILT_REFERENCE = Table(
    "built_reference",
    "One row: the reference as `build` last indexed it.",
    ("content",),
    Column("content", "varchar", "The name of its folder among the indexes"),
    renamed="internal.built_reference",
)

EC_TRANSFERS = Table(
    "ec_transfers",
    "One row per replaced EC number and number that it has become.",
    ("ec", "successor"),
    Column("ec", "varchar", "The replaced number"),
    Column("successor", "varchar", "A current number"),
    renamed="internal.ec_transfers",
)
