"""tiktoken's rank files: base64 and a rank on each line."""

import re
from base64 import b64decode
from collections.abc import Mapping

from tokcert_reference import loading
from tokcert_reference.errors import ModelError
from tokcert_reference.formats.json_values import LARGEST_ID
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits, Source
from tokcert_reference.ranks import RankTokenizer
from tokcert_reference.rules import implements


def load_tiktoken(
    source: Source,
    limits: LoadLimits = DEFAULT_LIMITS,
    *,
    pattern: str,
    special_tokens: Mapping[str, int] | None = None,
) -> RankTokenizer:
    with loading.reading(source, limits) as data:
        return RankTokenizer(read_ranks(data, limits), pattern, special_tokens or {})


@implements("0248.ranks-as-written", "0248.malformed")
def read_ranks(data: bytes, limits: LoadLimits) -> dict[bytes, int]:
    """A token that is listed twice has its last rank."""
    lines = split_lines(data)
    limits.check_count(len(lines))
    ranks = dict(read_line(line, number) for number, line in enumerate(lines, 1) if line)
    if len(set(ranks.values())) < len(ranks):
        raise ModelError("two tokens have the same rank")
    return ranks


@implements("0248.lines")
def split_lines(data: bytes) -> list[bytes]:
    return re.split(rb"\r\n|\r|\n", data)


@implements("0248.lines", "0248.malformed")
def read_line(line: bytes, number: int) -> tuple[bytes, int]:
    try:
        token, rank = re.findall(rb"\S+", line)
        if 0 <= int(rank) <= LARGEST_ID:
            return b64decode(token), int(rank)
    except ValueError:
        pass
    raise ModelError(f"line {number}, {line[:60]!r}, is not base64 and a rank")
