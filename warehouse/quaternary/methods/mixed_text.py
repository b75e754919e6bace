"""Whether a SUBUNIT comment makes its protein a part of a mixed complex.

Binding is not membership: "Interacts with" and "Found in a complex with" count for nothing.
"""

import re

from warehouse.basics.oligomers import SIZES

_MER = rf"(?:{'|'.join(SIZES)}|[a-z]*decamer|oligomer|multimer)"
_COUNT = r"(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[2-9]|\d\d+)"
_WORD = r"(?:[\w/'()+.-]+,? )"

_MEMBER = re.compile(
    rf"(?:(?:is|forms|this is) )?{_WORD}{{0,3}}?(?:component|part|subunit|member|constituent) of "
    r"(?!which)|belongs to (?:the|an?) (?=.*(?:complex|subunit|system))"
)
_HETEROMER = re.compile(
    rf"(?:(?:forms|exists (?:as|in)|\w+s (?:dna )?as) )?(?:an? )?{_WORD}{{0,2}}?hetero-?\w*mer"
)
# Past a comment's first sentence, these are as often about a complex that the protein only binds.
_OPENING = re.compile(
    rf"(?:forms|exists in) (?:an?|the) {_WORD}{{0,4}}?(?:sub)?complex\b"
    rf"|{_WORD}{{1,8}}?(?:is|are|form|into) (?:an? )?{_WORD}?hetero-?\w*mer"
)
_COMPOSITION = re.compile(
    rf"{_WORD}{{0,12}}?(?:composed|consist(?:s|ing)?|made(?: up)?|comprised) (?:at least )?of"
    rf"|{_WORD}{{1,6}}?(?:ha(?:s|ve)|contains?|containing) (?=(?:at least )?{_COUNT} )"
    rf"|(?:{_WORD}{{1,6}}?is |forms )?(?:an? )?(?:{_MER}|complex) (?:of|formed by)"
)
_SEVERAL_KINDS = re.compile(
    rf"\band\b|hetero|\b(?:different|distinct|non-?identical)\b|{_COUNT} (?:components|units)"
    rf"|\b(?:1[3-9]|[2-9]\d) {_WORD}?subunits\W*$"
)
_HEDGE = re.compile(
    r"\b(?:may|might|can|could|able|possibl\w+|putative|proposed|seems?|not|no|transient\w*|also"
    r"|interact\w*|binds? (?!dna as)|associat(?:es|ed)(?= with))\b"
)
_CONDITION = re.compile(r"[^;,]*\b(?:upon|when|in vitro|in (?:the )?presence|in response)\b")
_ONE_PRECURSOR = re.compile(
    r"cleav(?!age (?:system|factor|and))|precursor|proenzyme|pyruvoyl|proteoly|autocataly"
    r"|derived from|\(p\d+\) .*subunit|\bchains?\b.*disulfide"
)
_ON_ITS_OWN = re.compile(
    r"\bhomo-?(?:\w*mer|typic)|\bhomo- |(?<!per )(?<!each )\bmonomer|with itself"
    r"|(?<!non-)\bidentical|self[- ]?(?:associat|interact|assembl)"
)


def membership(sentences: list[str], *, is_cleaved: bool) -> int | None:
    """Which sentence first states it plainly, unless the protein has a state of its own too.

    A cleaved protein is often called a heteromer of its own pieces.
    """
    if any(map(_ON_ITS_OWN.search, sentences)):
        return None
    for place, sentence in enumerate(sentences):
        found = _MEMBER.match(sentence)
        heteromer = _HETEROMER.match(sentence) or (_opening(sentence) if place == 0 else None)
        if heteromer and not found:
            is_cleaved = is_cleaved or bool(_ONE_PRECURSOR.search(sentence))
            found = None if is_cleaved else heteromer
        if found and not _HEDGE.search(found[0]) and not _CONDITION.match(sentence):
            return place
    return None


def _opening(sentence: str) -> re.Match[str] | None:
    parts = _COMPOSITION.match(sentence)
    if parts and _SEVERAL_KINDS.search(sentence, parts.end()):
        return parts
    return _OPENING.match(sentence)
