"""One row of an answer, while it is being put together."""

from dataclasses import dataclass, field

from warehouse.basics.confidence import CONFIDENT_PROBABILITY
from warehouse.basics.ec import Digits
from warehouse.enzymes.methods.chains import Place
from warehouse.enzymes.methods.matches import Match
from warehouse.enzymes.methods.naming import Claims


@dataclass
class Residue:
    role: str | None
    is_listed: bool  # others of the whole site are shown only when something is amiss with them
    is_main_chain: bool = False
    lost: str | None = None  # the amino acid that belongs here, if it has gone
    probability: float = 0.0  # that homologues put a catalytic residue here


@dataclass
class Site:
    """A site or, without residues, a stretch of a chain that is like an enzyme."""

    chain: int  # among the protein's chains: the one whose homologues speak
    residues: dict[Place, Residue] = field(default_factory=dict)
    probability: float = 0.0  # by homologues
    # Residues of the family's site that have no place, by homologue and position: role and name.
    missing: dict[tuple[str, int], str] = field(default_factory=dict)
    found: set[tuple[str, int]] = field(default_factory=set)
    # Of the homologues' sites: each one's EC number, and the likeness of its nearest member.
    families: dict[str, tuple[Digits, float]] = field(default_factory=dict)
    matches: list[Match] = field(default_factory=list)  # likeliest first
    lead: Match | None = None  # the one that stands for it in `predicted_sites`
    is_confident: bool = True
    is_doubted: bool = False  # as a chance match, and not only for a poor model
    is_compact: bool = False  # the residues that homologues point at lie together in space
    homologue: int | None = None  # among that chain's hits
    claims: Claims | None = None

    @property
    def listed(self) -> list[Place]:
        return [place for place, residue in self.residues.items() if residue.is_listed]

    @property
    def likely_matches(self) -> list[Match]:
        return [match for match in self.matches if match.probability >= CONFIDENT_PROBABILITY]

    def absorb(self, other: "Site") -> None:
        if len(other.listed) > len(self.listed):
            self.chain = other.chain
        self.residues = other.residues | self.residues
        self.probability = max(self.probability, other.probability)
        self.found |= other.found
        self.missing = {
            key: text
            for key, text in (self.missing | other.missing).items()
            if key not in self.found
        }
        self.families = other.families | self.families
        self.is_compact |= other.is_compact
