"""The general-purpose decoders. Each turns a list of strings into another."""

import re
from collections.abc import Iterable
from itertools import groupby

from tokcert_reference.errors import InputError
from tokcert_reference.regex.patterns import Pattern
from tokcert_reference.rules import implements

# Applied in order, and to each token by itself.
CLEANUPS = (
    *((" .", "."), (" ?", "?"), (" !", "!"), (" ,", ","), (" ' ", "'"), (" n't", "n't")),
    *((" 'm", "'m"), (" do not", " don't"), (" 's", "'s"), (" 've", "'ve"), (" 're", "'re")),
)
BYTE_TOKEN = r"<0x([0-9A-Fa-f+][0-9A-Fa-f])>"  # Rust reads "+A" as a number
SEPARATOR_WITHOUT_DECODER = " "


class Decoder:
    """What a tokenizer without a decoder does."""

    @implements("0235.no-decoder")
    def decode(self, tokens: list[str]) -> list[str]:
        return [SEPARATOR_WITHOUT_DECODER.join(tokens)]


class Sequence(Decoder):
    def __init__(self, steps: Iterable[Decoder]) -> None:
        self.steps = list(steps)

    @implements("0235.sequence")
    def decode(self, tokens: list[str]) -> list[str]:
        for step in self.steps:
            tokens = step.decode(tokens)
        return tokens


@implements("0203.cleanup")
def clean_up(token: str) -> str:
    for spaced, closed in CLEANUPS:
        token = token.replace(spaced, closed)
    return token


class WordPieceDecoder(Decoder):
    def __init__(self, prefix: str, *, cleanup: bool) -> None:
        self.prefix, self.cleanup = prefix, cleanup

    @implements("0203.first-token", "0203.cleanup-per-token", "0235.wordpiece-options")
    def decode(self, tokens: list[str]) -> list[str]:
        """The first token keeps its prefix."""
        tokens = [*tokens[:1], *map(self.attach, tokens[1:])]
        return [*map(clean_up, tokens)] if self.cleanup else tokens

    @implements("0203.joins")
    def attach(self, token: str) -> str:
        return token[len(self.prefix) :] if token.startswith(self.prefix) else " " + token


class BpeDecoder(Decoder):
    def __init__(self, suffix: str) -> None:
        self.suffix = suffix

    @implements("0235.bpe")
    def decode(self, tokens: list[str]) -> list[str]:
        inner = [token.replace(self.suffix, " ") for token in tokens[:-1]]
        return inner + [token.replace(self.suffix, "") for token in tokens[-1:]]


class Ctc(Decoder):
    def __init__(self, pad_token: str, word_delimiter: str, *, cleanup: bool) -> None:
        self.pad_token, self.word_delimiter, self.cleanup = pad_token, word_delimiter, cleanup

    @implements("0235.ctc")
    def decode(self, tokens: list[str]) -> list[str]:
        tokens = [token.replace(self.pad_token, "") for token in self.drop_repeats(tokens)]
        if self.cleanup:
            tokens = [clean_up(token).replace(self.word_delimiter, " ") for token in tokens]
        return [token for token in tokens if token]

    def drop_repeats(self, tokens: list[str]) -> list[str]:
        return [token for token, _ in groupby(tokens)]


class ByteFallback(Decoder):
    def __init__(self) -> None:
        self.byte_token = re.compile(BYTE_TOKEN)

    @implements("0235.byte-fallback")
    def decode(self, tokens: list[str]) -> list[str]:
        result: list[str] = []
        for are_bytes, run in groupby(tokens, lambda token: bool(self.byte_token.fullmatch(token))):
            names = list(run)
            result += self.text(bytes(int(name[3:5], 16) for name in names)) if are_bytes else names
        return result

    @implements("0235.byte-fallback")
    def text(self, run: bytes) -> list[str]:
        """One bad byte turns every byte of its run into U+FFFD."""
        try:
            return [run.decode()]
        except UnicodeDecodeError:
            return ["\ufffd"] * len(run)


class Fuse(Decoder):
    @implements("0235.fuse")
    def decode(self, tokens: list[str]) -> list[str]:
        return ["".join(tokens)]


class Replace(Decoder):
    def __init__(self, pattern: Pattern, content: str) -> None:
        self.pattern, self.content = pattern, content

    @implements("0235.replace")
    def decode(self, tokens: list[str]) -> list[str]:
        return [self.pattern.replace(token, self.content) for token in tokens]


class Strip(Decoder):
    def __init__(self, content: str, start: int, stop: int) -> None:
        self.content, self.start, self.stop = content, start, stop

    def decode(self, tokens: list[str]) -> list[str]:
        return [*map(self.strip, tokens)]

    @implements("0235.strip")
    def strip(self, token: str) -> str:
        left = min(self.start, len(token) - len(token.lstrip(self.content)))
        right = min(self.stop, len(token) - len(token.rstrip(self.content)))
        if left + right > len(token) or right == len(token) < self.stop:
            raise InputError(f"the Strip decoder would take more from {token!r} than it has")
        return token[left : len(token) - right]
