"""Read a protein's state from its SUBUNIT comments in Swiss-Prot.

A label needs a sentence that opens with a plain statement about the protein, such as "Homodimer",
and no sign of another state anywhere else. Whatever is in doubt stays unknown, with the reason.
"""

import re
from typing import NamedTuple

from warehouse.basics.oligomers import MIXED, SIZES
from warehouse.quaternary.methods.mixed_text import membership

EVIDENCE = ("experiment", "curator", "similarity", "automatic", "unstated")  # strongest first

_EVIDENCE_OF_CODE = {
    "ECO:0000269": "experiment",
    "ECO:0007744": "experiment",
    "ECO:0000303": "curator",
    "ECO:0000305": "curator",
    "ECO:0000250": "similarity",
    "ECO:0000255": "automatic",
    "ECO:0000256": "automatic",
    "ECO:0000313": "automatic",
}
_EVIDENCE_OF_NOTE = {
    "by similarity": "similarity",
    "potential": "automatic",
    "probable": "curator",
}

_SIZE = "|".join(SIZES)
_MANY = r"(?:oligo|multi|poly)mer(?!ase)"
_CODE = re.compile(r"ECO:\d{7}")
_TAGS = re.compile(r"\s*\{eco:[^}]*\}")
_NOTE = re.compile(r"\s*\((by similarity|potential|probable|pubmed|ref\.)[^)]*\)")
_PART = re.compile(r"^\[[^\]]*\]:|\bisoforms?\b|^[^.;:]*\b(?:form|chain|protein)\b[^.;:]*:")
_MENTION = re.compile(rf"\b(homo-? ?|hetero-? ?)?({_SIZE})(s|ic|i[sz]\w+)?\b")
_STATEMENT = re.compile(
    r"(?:(?:forms|exists as|active as|acts as|functions as|binds(?: to)? dna as) )?(?:an? )?"
    r"(?:(?:antiparallel|parallel|head-to-tail|domain-swapped|disulfide-linked|stable) )?"
    rf"(?:homo-?({_SIZE})|(monomer))(?:s|ic|izes)?(?=$|[;:,]| \(| \w)"
)
_RING = re.compile(
    rf"(?:forms an? )?(?:oligomer|cylinder|ring|{_SIZE}) of ([2-9]|[1-6]\d) (?:identical )?subunits"
    r"(?:$| arranged| composed of two| that form)"
)
_NOT_ALIKE = re.compile(r"hetero|\b(?:alpha|different|types?|monomers?|or)\b")
_CONDITION = re.compile(
    r"\b(?:when|upon|after|while|unless|in vitro|in (?:the |its )?(?:presence|absence)|depend\w+"
    r"|under|at (?:high|low|acid|neutral|ph)\w*|(?:in)?active (?:state|form\))|in response"
    r"|oxidized|reduced|unbound|unliganded|phosphorylated|during|following|induced|latent"
    r"|predominant\w*|mainly|mostly|equilibrium|may|might|possibl\w+|proposed|not|no)\b"
)
_OTHER_STATE = re.compile(
    rf"(?<!hetero)(?<!hetero-){_MANY}|higher[- ]order|filament|aggregat|capsid|icosahedr"
    r"|\d+-?mer|(?:deca|cosa)mer(?<!dodecamer)(?<!homoundecamer)(?<!homodecamer)(?<!homo-decamer)"
)
_MIXED = re.compile(r"\balpha\b.*\bbeta\b|mers? of (?:\w+ )?hetero")
_DENIAL = re.compile(r"\b(?:not|cannot|unable)\b[\w ]{0,20}\bhomo\w*mer")
_SELF_BINDING = re.compile(r"self[- ]?(?:associat|interact|assembl)|with itself|homo(?:mer|typic)")
_BUILDING_BLOCKS = re.compile(
    rf"\b(?:(?:homo)?({_SIZE})|(two|three|four|five|six|\d+)) (?:of )?(?:two |[a-z-]+ed )?"
    rf"(?:homo)?({_SIZE})s\b"
)
_NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_SHARED_PREFIX = re.compile(r"homo-,? (?:and|or|and/or) hetero-?(\w+)")


class Reading(NamedTuple):
    subunits: int | None  # or MIXED
    evidence: str | None = None
    codes: tuple[str, ...] = ()
    problem: str | None = None  # why `subunits` is unknown


def read_subunits(text: str, *, is_cleaved: bool = False) -> Reading:
    """The one state that `text` gives the protein. Comments are one a line.

    >>> read_subunits("Homohexamer; dimer of trimers. {ECO:0000269|PubMed:1}.")[:2]
    (6, 'experiment')
    >>> read_subunits("Homodimer or homotetramer.").problem
    'more than one state'
    """
    sentences = [(sentence, line) for line in text.splitlines() for sentence in _sentences(line)]
    plain = [_NOTE.sub("", sentence) for sentence, _ in sentences]
    for place, sentence in enumerate(plain):
        if statement := _STATEMENT.match(sentence):
            size = SIZES[statement[1] or statement[2]]
            if problem := _doubt(size, sentence, plain):
                return Reading(None, problem=problem)
            return Reading(size, *_evidence(*sentences[place]))
    if plain and (ring := _RING.match(plain[0])) and not _NOT_ALIKE.search(" ".join(plain)):
        return Reading(int(ring[1]), *_evidence(*sentences[0]))
    if (member := membership(plain, is_cleaved=is_cleaved)) is not None:
        return Reading(MIXED, *_evidence(*sentences[member]))
    return Reading(None, problem="no plain statement of a state")


def _sentences(comment: str) -> list[str]:
    text = _TAGS.sub("", comment.lower()).removeprefix("subunit:").strip(" .;")
    if text.startswith("(microbial infection)"):
        return []
    text = _SHARED_PREFIX.sub(r"homo\1 and hetero\1", text)
    sentences = re.split(r"(?<!\bref)\.+\s+", text)
    # A note on one isoform or chain covers its whole comment.
    prefix = "[part]: " if text.startswith("[") else ""
    return [prefix + sentence for sentence in sentences]


def _doubt(size: int, statement: str, sentences: list[str]) -> str | None:
    opening, _, rest = statement.partition("; ")
    if _CONDITION.match(rest):
        return "the state is conditional or hedged"
    if "hetero" in opening or _MIXED.search(statement):
        return "may be part of a hetero-complex"
    for sentence in sentences:
        sizes = _sizes(sentence, size)
        if sizes and _PART.search(sentence):
            return "depends on the isoform or chain"
        if _STATEMENT.match(sentence) and _CONDITION.search(sentence.partition("; ")[0]):
            return "the state is conditional or hedged"
        if sizes - {size} or _OTHER_STATE.search(sentence):
            return "more than one state"
        if size == 1 and _SELF_BINDING.search(sentence):
            return "more than one state"
        if size > 1 and _DENIAL.search(sentence):
            return "a homomeric state is denied"
    return None


def _sizes(sentence: str, stated: int) -> set[int]:
    """The sizes that a sentence may ascribe to the protein, less the parts of a `stated`-mer."""

    def whole(blocks: re.Match[str]) -> str:
        count = SIZES.get(blocks[1]) or _NUMBERS.get(blocks[2]) or int(blocks[2])
        if count * SIZES[blocks[3]] == stated:
            return ""
        # "Dimer of dimers" names only the size 2, so add one that cannot be the stated size.
        return f"{blocks[0]} {'trimer' if stated == 2 else 'dimer'}"

    sentence = _BUILDING_BLOCKS.sub(whole, sentence)
    # "One zinc ion per monomer" names a subunit, and not a state.
    sentence = re.sub(r"\b(?:per|each|one|both|two|adjacent|other) monomers?\b", "", sentence)
    return {
        SIZES[size]
        for prefix, size, _ in _MENTION.findall(sentence)
        if not prefix.startswith("hetero")
    }


def _evidence(sentence: str, comment: str) -> tuple[str, tuple[str, ...]]:
    """A note in the sentence outranks the comment's tags, which cover all of its sentences."""
    codes = tuple(sorted(set(_CODE.findall(comment))))
    notes = {_EVIDENCE_OF_NOTE.get(note) for note in _NOTE.findall(sentence)} - {None}
    kinds = notes or {_EVIDENCE_OF_CODE.get(code) for code in codes}
    return next((kind for kind in EVIDENCE if kind in kinds), "unstated"), codes
