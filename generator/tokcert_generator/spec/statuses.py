"""What a status value is made of: status words, their links and their dates. Nothing else."""

import re
from enum import IntEnum


class Rank(IntEnum):
    """A status may move to a higher one, and never to a lower. Only a draft is free to change."""

    DRAFT = 0
    OTHER = 1
    """Any that is not known, or none at all."""
    ACCEPTED = 2
    AMENDED = 3
    ENDED = 4


_WORDS = {
    Rank.DRAFT: ("proposed", "draft", "pending", "open", "in review", "under review"),
    Rank.OTHER: ("rejected", "deferred", "on hold"),
    Rank.ACCEPTED: ("accepted", "implemented"),
    Rank.AMENDED: ("amended", "partly superseded"),
    Rank.ENDED: ("deprecated", "superseded", "withdrawn", "obsolete", "reverted", "replaced"),
}
RANKS = {word: rank for rank, words in _WORDS.items() for word in words}
_SPELLINGS = {
    "approved": "accepted",
    "adopted": "accepted",
    "superceded": "superseded",
    "partially superseded": "partly superseded",
}

DATE = r"\d{4}-\d\d-\d\d"
_WORD = rf"(?<![a-z])(?:{'|'.join([*RANKS, *_SPELLINGS])})(?![a-z])"
_REFERENCE = (
    r"(?:\[[^\]\n]{1,200}\]\([^)\s]{1,500}\)|(?:link|xref):[^\s\[]{1,500}\[[^\]\n]{0,200}\]"
    rf"|\[(?:adr[-_ ]?)?\d+\]|(?:[a-z]{{0,4}}dr[-_ ]?|#)?(?!{DATE})\d+(?:-[\w-]+\.md)?(?!\w))"
)
_LIST = rf"""{_REFERENCE}(?:["' ]{{0,2}}(?:,|and)["' ]{{0,2}}{_REFERENCE})*"""
_REFERENCES = rf"""(?::?[*_]{{0,2}}:? ?(?:{_LIST}|"{_LIST}"|'{_LIST}'|\[["']?{_LIST}["']?\]))"""
_ON_A_DATE = rf"(?:,? (?:on )?{DATE}| \((?:on )?{DATE}\))?"
_BY = "(?: in part)?[-_ ]by"
# A team may have verbs of its own. With a bare number, as in `Raised by 5`, one is no link.
_VERB = (
    "(?:super[sc]eded|amended|deprecated|replaced|reverted|obsoleted"
    rf"|[a-z]{{2,20}}ed(?={_BY}\W{{0,7}}(?:\[[^\]\n]*\]\(|[a-z]{{0,4}}dr|link:|xref:)))"
)
LATER_LINK = rf"(?<![a-z]){_VERB}{_BY}{_REFERENCES}{_ON_A_DATE}"
_BARE = rf"(?:(?:partly |partially )?{LATER_LINK}|{_WORD}{_ON_A_DATE})"
_EMOJI = "(?:(?-i:[\u2600-\u27bf\U0001f300-\U0001faff])\ufe0f? ?)?"
_FIRST, _NEXT = (
    rf"{_EMOJI}(?:(?P<{mark}>~~|\*\*|[*_`]|){_BARE}(?P={mark})|\({_BARE}\))"
    for mark in ("first_mark", "next_mark")
)
_PHRASES = rf"{_FIRST}(?:(?:[,;.]| (?:-+>|=>|→|·|/|and|then))? {_NEXT})*(?:\.(?= *$))?"

VALUE = re.compile(rf"""(?P<quote>["']?){_PHRASES}(?P=quote)""", re.I)
UNKNOWN_VALUE = re.compile(r"""(["']?)[^\W\d_]+(?:[ -][^\W\d_]+){0,2}\1(?= *(?:$|[|·]))""")
_LINK_PARTS = re.compile(rf"(?<![a-z])([a-z]+)(?: in part)?([-_ ]by)?({_REFERENCES})", re.I)
_ANY_WORD = re.compile(_WORD, re.I)


def words_in(text: str) -> list[str]:
    """The status words, but for those in a link's own text."""
    unlinked = re.sub(r"\[[^\]\n]*\](?:\([^)\s]*\))?", "", text)
    return [_spelt(word) for word in _ANY_WORD.findall(unlinked)]


def links_in(text: str) -> set[tuple[str, str]]:
    """Such as `("amends", "3")`. One to no numbered ADR has its address."""
    links = set()
    for verb, by, targets in _LINK_PARTS.findall(text):
        stated = f"{_spelt(verb)} by" if by else verb.lower().replace("ced", "sed")
        for reference in re.findall(_REFERENCE, targets, re.I):
            # A link's file name is surer than its words.
            target = re.split(r"\]\((?:.*/)?", reference)[-1]
            number = re.search(r"\d{1,9}", target)
            links.add((stated, str(int(number[0])) if number else target))
    return {link for link in links if link[0].endswith((" by", "amends", "supersedes"))}


def _spelt(word: str) -> str:
    return _SPELLINGS.get(word.lower(), word.lower())
