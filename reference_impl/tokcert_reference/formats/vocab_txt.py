"""vocab.txt: one token a line, and the line's number, from 0, is its id."""

from collections.abc import Iterable

from tokcert_reference import loading
from tokcert_reference.formats.wordpiece_vocabulary import WordPieceVocabulary
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits, Source
from tokcert_reference.rules import implements
from tokcert_reference.steps.added_tokens import AddedToken
from tokcert_reference.unicode import classes, ranges


def load_vocab_txt(
    source: Source,
    limits: LoadLimits = DEFAULT_LIMITS,
    *,
    unk_token: str = "[UNK]",
    continuation_prefix: str = "##",
    lowercase: bool = False,
    basic_tokenization: bool = True,  # ADR 0144
    strip_accents: bool | None = None,
    handle_chinese_chars: bool = True,
    max_chars_per_word: int = 100,
    added_tokens: Iterable[AddedToken] = (),
) -> WordPieceVocabulary:
    with loading.reading(source, limits) as data:
        limits.check_count(data.count(b"\n"))
        tokens = trim(split_lines(read_text(data)))
        limits.check_tokens(tokens)
        vocabulary = WordPieceVocabulary(
            number(tokens),
            unk_token=unk_token,
            continuation_prefix=continuation_prefix,
            lowercase=lowercase,
            added_tokens=tuple(added_tokens),
            basic_tokenization=basic_tokenization,
            strip_accents=strip_accents,
            handle_chinese_chars=handle_chinese_chars,
            max_chars_per_word=max_chars_per_word,
        )
        vocabulary.model()  # refuses a missing unknown token while the file's name is at hand
        return vocabulary


@implements("0202.byte-order-mark", "0202.valid-utf8")
def read_text(data: bytes) -> str:
    """A byte order mark stays, as part of the first token."""
    return loading.utf8(data)


@implements("0202.line-numbers", "0202.crlf", "0202.only-line-feed")
def split_lines(text: str) -> list[str]:
    return loading.lines(text)


@implements("0202.trailing-whitespace", "0202.verbatim")
def trim(lines: list[str]) -> list[str]:
    """Whitespace goes from the end of a line, and stays at its start."""
    whitespace, used = classes.whitespace(), set("".join(lines))
    spaces = "".join(one for one in used if ranges.contains(whitespace, ord(one)))
    return [line.rstrip(spaces) for line in lines]


@implements("0202.line-numbers", "0202.blank-lines", "0202.duplicates", "0202.verbatim")
def number(tokens: list[str]) -> dict[str, int]:
    """A blank line takes an id, and a token that is listed twice has the later one."""
    return {token: id for id, token in enumerate(tokens)}
