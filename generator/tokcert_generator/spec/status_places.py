"""Where an ADR states its status: under a heading, after a key, or in a table's column."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from tokcert_generator.spec.statuses import VALUE

_CODE_OR_COMMENT = re.compile(
    r"(?ms)^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1|\Z)|^ {0,3}<!--.*?(?:-->|\Z)"
)
_FRONT_MATTER = re.compile(r"(?s)\s*(---|\+\+\+) *\n.*?\n\1 *(?=\n|\Z)")
_HEADING = re.compile(
    r"(?m)^(?:[#=]{1,6} .*|\w.*\n(?:-{3,}|={3,}|~{3,}) *|(\*\*|__)[^*_\n]{1,60}\1:? *)$"
)
_SECTION = re.compile(
    r"(?im)^(?:[#=]{1,6}[ \d.]{0,9})?[*_]{0,2}status[*_: #]{0,9}(?:\n[-=~]{3,} *)?$"
)
_KEY = re.compile(
    r"(?im)^(?:.{0,200}· | {0,3}(?:[-*+>|]|#{1,6}) +|:)?([*_]{0,2})status"
    r"(?:\1 *(?:::?|\||=)|:\1|:)[ \t]*(?=\S)"
)
_TABLE = re.compile(r"(?m)^(.*\|.*)\n[ |:]*-[-| :]*\n(.*\|.*)$(?!\n.*\|)")
_OF_THE_HEADER = re.compile(r"(?i)\W*(?:status|meta|date\b)")


class Style(Enum):
    SECTION = auto()
    """Nygard's and adr-tools'."""
    BULLET = auto()
    FRONT_MATTER = auto()
    LINE = auto()


class Place(NamedTuple):
    style: Style
    start: int
    """Of the value."""
    end: int
    """Of the lines in which links may follow it."""


def status_places(text: str) -> tuple[list[Place], int]:
    """In the order of the text, and where its header ends. An example in code is no status."""
    prose = _CODE_OR_COMMENT.sub(lambda found: re.sub(".", "\0", found[0]), text)
    front = _FRONT_MATTER.match(prose)
    body = front.end() if front else 0
    headings = [
        found for found in _HEADING.finditer(prose, body) if not VALUE.fullmatch(found[0].strip())
    ]
    # The first is the title, unless the text starts without one.
    has_title = bool(headings) and not headings[0][0].startswith(("## ", "== "))
    others = (one.start() for one in headings[has_title:] if not _OF_THE_HEADER.match(one[0]))
    header_end = next(others, len(prose))

    def block_end(start: int) -> int:
        ends = (one.start() for one in headings if one.start() > start)
        return body if start < body else next(ends, len(prose))

    cells = list(_cells(prose, header_end))
    places = {start: Place(Style.LINE, start, block_end(start)) for start in cells}
    for key in _KEY.finditer(prose):
        is_column_name = key[0].startswith("|") and cells and not VALUE.match(prose, key.end())
        if (key.start() < header_end or key[0].startswith("#")) and not is_column_name:
            style = Style.BULLET if key[0].startswith(("* ", "- ")) else Style.LINE
            style = Style.FRONT_MATTER if key.start() < body else style
            places[key.end()] = Place(style, key.end(), block_end(key.end()))
    if section := _SECTION.search(prose, body):
        end = block_end(section.end())
        start = end - len(prose[section.end() : end].lstrip())
        if start < end and not any(start <= other < end for other in places):
            places[start] = Place(Style.SECTION, start, end)
    return [places[start] for start in sorted(places)], header_end


def _cells(prose: str, header_end: int) -> Iterator[int]:
    """Under `Status`, in a table of one row. One of several rows is about something else."""
    for table in _TABLE.finditer(prose, 0, header_end) if "|" in prose else ():
        names = [name.strip(" *_").lower() for name in table[1].split("|")]
        cells = table[2].split("|")
        # A table of keys and values may have its first pair for a header.
        if "status" in names[: len(cells)] and not any(map(VALUE.fullmatch, names)):
            *before, cell = cells[: names.index("status") + 1]
            indent = len(cell) - len(cell.lstrip())
            yield table.start(2) + sum(len(one) + 1 for one in before) + indent
