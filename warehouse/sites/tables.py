"""Tables of the matches that the search finds, and of how likely each is a site."""

from warehouse.basics.confidence import CONFIDENT
from warehouse.ingest.tables.sites import FAMILY, TEMPLATE_ID, TEMPLATES
from warehouse.ingest.tables.structures import STRUCTURE_ID, STRUCTURES
from warehouse.store import Column, Table

CANDIDATE_ID = Column(
    "candidate_id", "varchar", "Hash of template, structure and residues; unique", repeats=False
)

SEARCHES = Table(
    "searches",
    "One row per searched structure: what its candidates were computed from.",
    ("structure_id",),
    STRUCTURE_ID,
    Column("geometry_hash", "varchar", "The structure's geometry when it was searched"),
    Column("template_revision", "integer", "All templates up to this revision were searched"),
    Column("snapshots", "integer[]", "The snapshot that each search of this geometry went into"),
    Column("template_revisions", "integer[]", "The template_revision of each of those searches"),
    Column("settings", "varchar", "The search settings, as JSON"),
    Column("version", "integer", "Version of the search"),
    references=(STRUCTURES,),
)

CANDIDATES = Table(
    "candidates",
    "One row per template and set of residues that matches it, in its best atom assignment.",
    ("structure_id", "candidate_id"),
    STRUCTURE_ID,
    CANDIDATE_ID,
    TEMPLATE_ID,
    Column("residues", "varchar", "The matched residues, in the template's order", repeats=False),
    Column("rmsd", "double", "RMSD in Å after the best proper rotation"),
    Column("umd", "double", "Unweighted mean deviation: RMSD squared"),
    Column("mds", "double", "Mean DALI score of its pairs of atoms"),
    Column("deviations", "float[]", "Each atom's distance from the template's, in Å"),
    Column("dali_scores", "float[]", "DALI score of atom pairs (1,2), (1,3), ... (m-1,m)"),
    Column("coordinates", "float[]", "x, y, z of each atom, superposed on the template"),
    Column("atom_indexes", "integer[]", "atoms.atom_index of each atom"),
    Column("residue_indexes", "integer[]", "residues.residue_index of each residue"),
    Column("symmetry_copies", "integer[]", "Symmetry copy of each residue; 1 is the file's"),
    references=(STRUCTURES, TEMPLATES),
    renamed="internal.candidates",
    built_with=SEARCHES,
)

COPIED = ("residues", "umd", "mds", "residue_indexes", "symmetry_copies")
LEARNED = (
    Column("wmd", "double", "Weighted mean deviation, in Å²"),
    Column("dsds", "double", "DALI score-based discriminative similarity; over 0 is positive"),
    Column("dsds_probability", "double", "dsds as a probability: DSDS-LR"),
    Column("wmd_pints", "double", "WMD-PINTS: ln of the chance matches to expect as close"),
    Column(
        "template_model_id", "varchar", "The row of site_models behind the learned scores, if any"
    ),
)

# It repeats columns of other large tables: a join with one would read it all, even for `limit 5`.
SITE_PROBABILITIES = Table(
    "site_probabilities",
    "One row per candidate, with its scores and ranks. A structure's rows are written together.",
    ("structure_id", "candidate_id"),
    STRUCTURE_ID,
    CANDIDATE_ID,
    TEMPLATE_ID,
    *(column for column in STRUCTURES.columns if column.name == "pdb_id"),
    *(column for column in CANDIDATES.columns if column.name in COPIED),
    FAMILY,
    Column("probability", "double", "That it is a site of the template's family: recommended"),
    Column("model_id", "varchar", "The ranker that gave the probability"),
    Column("min_plddt", "float", "The lowest pLDDT of its residues, in a predicted model"),
    *LEARNED,
    Column("is_confident", "boolean", f"Whether it has {CONFIDENT}"),
    Column("rank", "integer", "Place among the structure's candidates, from 1"),
    Column("site_rank", "integer", "Place among those that share no residue with a likelier"),
    Column("other_families", "varchar[]", "Families with a likely match on the same residues"),
    Column("rival_count", "integer", "The structure's candidates when they were ranked"),
    references=(CANDIDATES,),
    set_apart="is_confident",
    renamed="internal.site_probabilities",
)

TEMPLATE_RARITY = Table(
    "template_rarity",
    "One row per template.",
    ("template_id",),
    TEMPLATE_ID,
    Column("rmsds", "float[]", "The nth is the RMSD that chance meets once in 2^n residues"),
    Column("version", "integer", "Version of the step that made the row"),
    references=(TEMPLATES,),
    renamed="internal.template_rarity",
)
