"""Reading an ADR as teams usually write one. Whatever is in doubt is taken for frozen text."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from tokcert_generator.spec.status_places import Place, Style, status_places
from tokcert_generator.spec.statuses import (
    DATE,
    LATER_LINK,
    RANKS,
    UNKNOWN_VALUE,
    VALUE,
    Rank,
    links_in,
    words_in,
)

NO_STATUS = "none"

_LINK_LINE = re.compile(rf"(?im)\n+(?:[-*] )?[*_]{{0,2}}{LATER_LINK}\.?$")
_LINK_FIELD = re.compile(rf"(?i) · {LATER_LINK}(?= · |$)")
_DATE_KEY = re.compile(rf"""(?i)\b(?:date|updated)[*_:|="' ]{{1,12}}({DATE})""")
_RUNS_ON = re.compile(r"(?i) *(?!by\b|on\b)\w")


@dataclass(frozen=True)
class PlainAdr:
    style: Style
    status: str
    rank: Rank
    title: str
    date: datetime.date | None
    links: frozenset[tuple[str, str]]
    """Such as `("amends", "3")` and `("superseded by", "9")`."""
    fixed_text: str
    """Every character but those of the status, its links to later ADRs, and `dates`."""
    dates: tuple[str, ...]
    """Those of the header, which may move when the status does."""


class _Stated(NamedTuple):
    status: str
    rank: Rank
    links: set[tuple[str, str]]
    text_without: str


def parse_plain_adr(text: str) -> PlainAdr:
    places, header_end = status_places(text)
    dates = list(_DATE_KEY.finditer(text, 0, header_end))
    fixed_text = text
    for date in dates:
        fixed_text = f"{fixed_text[: date.start(1)]}0000-00-00{fixed_text[date.end(1) :]}"
    stated: list[_Stated] = []
    limit = len(text)
    # From the end, so that what is taken out moves no place that is still to come.
    for place in reversed(places):
        stated.append(_read(fixed_text, place._replace(end=min(place.end, limit))))
        fixed_text, limit = stated[-1].text_without, place.start
    status, rank = max(
        ((one.status, one.rank) for one in stated),
        key=lambda pair: pair[1],
        default=(NO_STATUS, Rank.OTHER),
    )
    return PlainAdr(
        style=places[0].style if places else Style.FRONT_MATTER,
        status=status,
        rank=rank,
        title=_title(text.split("\n")),
        date=_date(dates[0][1]) if dates else None,
        links=frozenset(link for one in stated for link in one.links),
        fixed_text=fixed_text,
        dates=tuple(date[1] for date in dates),
    )


def _read(text: str, place: Place) -> _Stated:
    before, block, after = text[: place.start], text[place.start : place.end], text[place.end :]
    line = block.partition("\n")[0]
    bullet = line[:2] if place.style is Style.SECTION and line.startswith(("* ", "- ")) else ""
    found = VALUE.match(line, len(bullet)) or UNKNOWN_VALUE.match(line, len(bullet))
    value, rest = (found[0], line[found.end() :]) if found else ("", line)
    below = block[len(line) :]
    before += bullet if found else ""
    said = [value, *_LINK_FIELD.findall(rest), *_LINK_LINE.findall(below)]
    rest, below = _LINK_FIELD.sub("", rest), _LINK_LINE.sub("", below)
    if place.style is Style.SECTION:
        # It may list each status that the ADR has had.
        while (more := re.match(r"\n+(?:[-*] )?(.+)", below)) and VALUE.fullmatch(more[1]):
            said.append(more[1])
            below = below[more.end() :]
        # adr-tools takes the line out, and puts its link below any others.
        gap = before[len(before.rstrip("\n")) :]
        if value and not rest and below.startswith(gap) and not below.startswith(f"{gap}\n"):
            below = below.removeprefix(gap)
    links = {link for link in links_in(block) if not link[0].endswith(" by")}
    links |= links_in("\n".join(said))
    words = [word for one in said if VALUE.search(one) for word in words_in(one)]
    is_known = bool(found and found.re is VALUE) or len(said) > 1
    status = max(words, key=RANKS.__getitem__) if words and is_known else value.lower() or NO_STATUS
    rank = RANKS.get(status, Rank.OTHER)
    if rank is Rank.DRAFT and not (found and _is_plain_draft(rest, below)):
        rank = Rank.OTHER
    return _Stated(status, rank, links, before + rest + below + after)


def _is_plain_draft(rest: str, below: str) -> bool:
    """Not `Open source only`, nor `Proposed, since accepted`, nor with `Accepted by` below."""
    starts = (VALUE.match(line.lstrip("-* ")) for line in below.split("\n"))
    others = words_in(" ".join([rest, *(start[0] for start in starts if start)]))
    return not _RUNS_ON.match(rest) and all(RANKS[word] is Rank.DRAFT for word in others)


def _title(lines: list[str]) -> str:
    numbered = (line for line in lines if re.match(r"\d+ ?[—–.:] ", line))
    headings = (line for line in lines if line.startswith(("# ", "= ")))
    keys = (line[6:] for line in lines if line.lower().startswith("title:"))
    title = next(headings, None) or next(keys, None) or next(numbered, lines[0])
    return re.sub(r"""^[#="' ]*(?:(?:adr[-_ ]?)?\d+ ?[—–.:-] )?""", "", title, flags=re.I).strip(
        "\"' "
    )


def _date(text: str) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.date.fromisoformat(text)
    return None
