"""What the pages say of a match."""

import re

from warehouse.basics.confidence import CONFIDENT
from warehouse.report.links import MCSA, PDB
from warehouse.report.parts import Column
from warehouse.report.wording import chance, hundredths, whole

ITSELF = 0.005  # Å; as an RMSD, only the atoms that a template was cut from come so close

_WILDCARD = re.compile(r"\b(ANY|PTM)(?= -?\d)")
_WILDCARDS = {"ANY": "any residue at", "PTM": "a modified residue at"}


def spelled(text: str) -> str:
    """With words for a template's residues of any kind."""
    return _WILDCARD.sub(lambda name: _WILDCARDS[name[0]], text)


STRUCTURE = Column("Structure", "structure_id", links=[PDB])
TITLE = Column("Title", "title", is_clipped=True)
RESIDUES = Column("Residues", "residues", is_clipped=True)
RMSD = Column(
    "RMSD (Å)",
    "rmsd",
    hundredths,
    "Root-mean-square deviation: how far the atoms lie from the template's, when laid on it.",
    is_low_best=True,
)
PROBABILITY = Column(
    "Probability",
    "probability",
    chance,
    "That the match is a site of the template's own family. It is low for one that arose apart.",
)
IS_CONFIDENT = Column("Confident", "is_confident", meaning=f"Whether it has {CONFIDENT}.")
PLDDT = Column(
    "pLDDT",
    "min_plddt",
    whole,
    "In a predicted model, how sure the predictor was of the site's worst residue, from 0 to 100.",
)
FAMILY = Column(
    "Family",
    "family",
    meaning="The kind of site. M and four digits is an entry of M-CSA, the Mechanism and Catalytic "
    "Site Atlas.",
    links=[MCSA],
)
LEARNED = (
    Column(
        "WMD (Å²)", "wmd", meaning="Weighted mean deviation; lower is better.", is_low_best=True
    ),
    Column("DSDS", "dsds", meaning="DALI score-based discriminative similarity; over 0 is a site."),
)
