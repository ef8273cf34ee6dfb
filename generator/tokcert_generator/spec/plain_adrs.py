"""Reading an ADR as teams usually write one: Nygard's, MADR's, or with a `Status:` line."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

RANKS = {"accepted": 1, "amended": 2, "deprecated": 3, "superseded": 3}
"""The statuses that freeze an ADR. It may move to a higher one, and never to a lower."""
OPEN_STATUSES = ("proposed", "draft", "pending", "open", "deferred", "rejected", "withdrawn")

_SPELLINGS = {"approved": "accepted", "adopted": "accepted", "superceded": "superseded"}
_DATE = r"\d{4}-\d\d-\d\d"
_ON_A_DATE = rf"(?:[ ,(]+(?:on )?{_DATE})?"
_REFERENCE = r"(?:\[[^\]\n]{1,200}\]\([^)\s]+\)|\[?(?:adr[-_ ]?|#)?\d+(?:-[\w-]+\.md)?\]?)"
_REFERENCES = rf"""[*_:"' \[]*?({_REFERENCE}(?:["' ]*(?:,|and)["' ]*(?!{_DATE}){_REFERENCE})*)"""
_LATER_LINK = re.compile(
    rf"(?<![a-z])([a-z]+ed)(?: in part)?[-_ ]by{_REFERENCES}{_ON_A_DATE}", re.I
)
_EARLIER_LINK = re.compile(rf"(?<![a-z])(amends|super[sc]edes){_REFERENCES}", re.I)
_FROZEN_WORD = re.compile(
    rf"(?<![a-z])(?:accepted|approved|adopted|(?:amended|deprecated|super[sc]eded){_ON_A_DATE})",
    re.I,
)
_SECTION = re.compile(r"#{1,6}[ \d.]*[*_]*status[*_: #]*|[*_]*status[*_:]*", re.I)
_KEY = re.compile(r"(?:.{0,200}· )?[-*+>| _]*status[*_ ]*[:|](\W*\w.*)", re.I)
_HEADING = re.compile(r"#{1,6}\s")
_UNDERLINE = re.compile(r"[-=]{3,}\s*")


class Style(Enum):
    SECTION = auto()
    """Nygard's and adr-tools'."""
    BULLET = auto()
    FRONT_MATTER = auto()
    LINE = auto()


@dataclass(frozen=True)
class PlainAdr:
    style: Style
    status: str
    title: str
    date: datetime.date | None
    links: frozenset[tuple[str, int]]
    """Such as `("amends", 3)` and `("superseded by", 9)`."""
    fixed_text: str
    """All but the status and the links to later ADRs."""


def parse_plain_adr(text: str) -> PlainAdr | None:
    """None if it has no status that can be read."""
    lines = text.split("\n")
    found = _front_matter(lines) or _in_body(lines)
    if not found:
        return None
    style, start, stop, values = found
    block = "\n".join(lines[start:stop])
    links = _links(block)
    status = _status(values, links)
    if status is None:
        return None
    words = re.findall(r"[^\W_]+", _FROZEN_WORD.sub(" ", _LATER_LINK.sub(" ", block)))
    fixed_text = "\n".join([*lines[:start], " ".join(words), *lines[stop:]])
    return PlainAdr(style, status, _title(lines), _date(text), links, fixed_text)


_Found = tuple[Style, int, int, list[str]]
"""The style, the span of the lines about the status, and the texts that may start with one."""


def _front_matter(lines: list[str]) -> _Found | None:
    ends = [at for at, line in enumerate(lines) if line.strip() == "---"]
    if len(ends) < 2 or any(lines[: ends[0]]):
        return None
    values = [key[1] for line in lines[ends[0] : ends[1]] if (key := _KEY.fullmatch(line))]
    return (Style.FRONT_MATTER, ends[0], ends[1], values[:1]) if values else None


def _in_body(lines: list[str]) -> _Found | None:
    is_code = False
    for at, line in enumerate(map(str.strip, lines)):
        is_code ^= line.startswith(("```", "~~~"))
        if is_code:
            continue
        if _SECTION.fullmatch(line):
            stop = _section_end(lines, at)
            return Style.SECTION, at, stop, lines[at + 1 : stop]
        if key := _KEY.fullmatch(line.lstrip("#")):
            style = Style.BULLET if line.startswith(("* ", "- ")) else Style.LINE
            return style, *_paragraph(lines, at), [key[1]]
    return None


def _section_end(lines: list[str], heading: int) -> int:
    for at in range(heading + 1, len(lines)):
        is_underlined = at > heading + 1 and lines[at].strip() and at + 1 < len(lines)
        if _HEADING.match(lines[at]) or (is_underlined and _UNDERLINE.fullmatch(lines[at + 1])):
            return at
    return len(lines)


def _paragraph(lines: list[str], at: int) -> tuple[int, int]:
    """With the links that stand by themselves after it."""
    start, stop = at, at + 1
    while start and lines[start - 1].strip() and not _HEADING.match(lines[start - 1]):
        start -= 1
    while stop < len(lines) and lines[stop].strip() and not _HEADING.match(lines[stop]):
        stop += 1
    while stop < len(lines) and not _LATER_LINK.sub("", lines[stop]).strip(" *-_."):
        stop += 1
    return start, stop


def _links(block: str) -> frozenset[tuple[str, int]]:
    stated = [(f"{_spelt(verb)} by", targets) for verb, targets in _LATER_LINK.findall(block)]
    stated += [
        (verb.lower().replace("ced", "sed"), to) for verb, to in _EARLIER_LINK.findall(block)
    ]
    return frozenset(
        (verb, int(number[0]))
        for verb, targets in stated
        for reference in re.findall(_REFERENCE, targets, re.I)
        # A link's file name is surer than its words.
        if (number := re.search(r"\d{1,9}", re.split(r"\]\((?:.*/)?", reference)[-1]))
    )


def _spelt(word: str) -> str:
    return _SPELLINGS.get(word.lower(), word.lower())


def _status(values: list[str], links: frozenset[tuple[str, int]]) -> str | None:
    """A section may list each status that the ADR has had, so the furthest counts."""
    firsts = (re.search(r"[^\W\d_]+", re.sub(r"~~.*?~~", "", value)) for value in values)
    words = [_spelt(first[0]) for first in firsts if first]
    if not any(word in RANKS for word in words):
        return next((word for word in words[:1] if word in OPEN_STATUSES), None)
    words += sorted(verb.removesuffix(" by") for verb, _ in links)
    return max((word for word in words if word in RANKS), key=RANKS.__getitem__)


def _title(lines: list[str]) -> str:
    numbered = (line for line in lines if re.match(r"\d+ ?[—–.:] ", line))
    headings = (line for line in lines if line.startswith("# "))
    keys = (line[6:] for line in lines if line.lower().startswith("title:"))
    title = next(headings, None) or next(keys, None) or next(numbered, lines[0])
    return re.sub(r"""^[#"' ]*(?:(?:adr[-_ ]?)?\d+ ?[—–.:-] )?""", "", title, flags=re.I).strip(
        "\"' "
    )


def _date(text: str) -> datetime.date | None:
    if found := re.search(rf"""\bdate[*_:|"' ]+({_DATE})""", text, re.I):
        with suppress(ValueError):
            return datetime.date.fromisoformat(found[1])
    return None
