"""Mistakes with tiktoken's rank files."""

import re
import zlib
from base64 import b64decode
from operator import add

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert_reference.errors import ModelError
from tokcert_reference.models import merging

_TOKENIZER = "ranks.RankTokenizer"
_LOST_RANK = 20_479
_BLOCK = 16_384
_BY_DIGIT = {"tekken": "Its pattern takes one digit at a time."}


@fault("0248.lowest-rank-first", f"{_TOKENIZER}.merged")
def ranks_take_the_longest_match(right: Step) -> Step:
    """A piece is cut by the longest token at each place. Merge the pair of lowest rank instead."""

    def merged(self: Step, data: bytes) -> Step:
        parts = []
        while data:
            size = next(n for n in range(min(len(data), 128), 0, -1) if data[:n] in self.ranks)
            parts.append(data[:size])
            data = data[size:]
        return parts

    return merged


@fault("0248.leftmost", f"{_TOKENIZER}.merged")
def ranks_merge_the_rightmost(right: Step) -> Step:
    """Of equal pairs, the rightmost merges first. Break ties by position, leftmost first."""
    return lambda self, data: runtime.merge_from_the_right(
        [bytes([byte]) for byte in data], self.rank, add
    )


@fault("0248.whole-piece", f"{_TOKENIZER}.piece_ids")
def ranks_always_merge(right: Step) -> Step:
    """A piece that is a token is merged from its bytes all the same. Look it up first."""
    return lambda self, piece: [self.ranks[part] for part in self.merged(piece.encode())]


@fault("0248.text-as-it-is", f"{_TOKENIZER}.pieces")
def ranks_drop_delete(right: Step) -> Step:
    """U+007F gives no token, as when a matcher's ASCII table ends one short. It is a character like
    any other."""
    return lambda self, text: [piece for part in text.split("\x7f") for piece in right(self, part)]


@fault("0248.text-as-it-is", f"{_TOKENIZER}.pieces")
def ranks_compose_first(right: Step) -> Step:
    """The text is put into NFC. Encode it as it is."""
    nfc = runtime.composer()
    return lambda self, text: right(self, nfc(text))


@fault("0248.pattern-syntax", "regex.rust.Translator.is_possessive_after_braces")
def possessive_braces_read_as_a_repeat(right: Step) -> Step:
    """`{1,3}+` matches a number of any length, as in Oniguruma. Drop the + for such an engine."""
    return lambda self: False


@fault("0248.special-tokens", f"{_TOKENIZER}.encode_to_ids")
def special_tokens_are_ordinary_text(right: Step) -> Step:
    """Special tokens are not matched. An adapter that declares added_tokens must allow them all."""
    return lambda self, text: self.ordinary_ids(text)


@fault("0248.decoding", f"{_TOKENIZER}.decode")
def ranks_decode_each_token(right: Step) -> Step:
    """Each token is read as UTF-8 by itself. Join the bytes first."""
    return lambda self, ids: "".join(right(self, [id]) for id in ids)


@fault("0248.decoding", f"{_TOKENIZER}.decode")
def ranks_decoder_drops_a_byte_order_mark(right: Step) -> Step:
    """A leading U+FEFF is lost, as with TextDecoder's default. Set ignoreBOM."""
    return lambda self, ids: right(self, ids).removeprefix("\ufeff")


@fault("0248.ranks-as-written", "formats.rank_file.read_ranks")
def ranks_are_line_numbers(right: Step) -> Step:
    """A token's id is the number of its line. Read the rank that the line gives."""
    return lambda data, limits: {token: at for at, token in enumerate(right(data, limits))}


@fault("0248.lines", "formats.rank_file.split_lines")
def rank_file_loses_an_unended_line(right: Step) -> Step:
    """The last token is lost unless a line feed ends it. Read up to the end of the file."""
    return lambda data: right(data[: data.rfind(b"\n") + 1])


@fault("0248.malformed", "formats.rank_file.read_line")
def rank_file_makes_up_a_rank(right: Step) -> Step:
    """A line with no number gets one. Refuse the file."""

    def read_line(line: bytes, number: int) -> Step:
        try:
            return right(line, number)
        except ModelError:
            return b64decode(line.split()[0]), number

    return read_line


@fault("0243.every-entry", f"{_TOKENIZER}.piece_ids")
def ranks_lose_a_token(right: Step) -> Step:
    """One token is never given. Check that the table holds every line of the file."""

    def piece_ids(self: Step, piece: str) -> Step:
        lost = min(_LOST_RANK, len(self.ranks) - 1)
        if (ids := right(self, piece)) and lost not in ids:
            return ids

        def rank(left: bytes, after: bytes) -> Step:
            found = self.rank(left, after)
            return merging.NEVER if found == lost else found

        parts = merging.merge([bytes([byte]) for byte in piece.encode()], rank, add)
        return [self.ranks[part] for part in parts]

    return piece_ids


@fault("0244.any-position", f"{_TOKENIZER}.pieces", invisible_on=_BY_DIGIT)
def ranks_cut_a_number_at_a_block_end(right: Step) -> Step:
    """A number is cut where a block of 16,384 characters ends inside it. Look past the end of the
    block."""
    at_block_end = re.compile(rf"(?s).{{{_BLOCK - 1}}}\d(?=\d)")

    def pieces(self: Step, text: str) -> Step:
        cut = _BLOCK if at_block_end.match(text) else 0
        return [*right(self, text[:cut]), *right(self, text[cut:])]

    return pieces


@fault("0245.any-history", f"{_TOKENIZER}.piece_ids")
def ranks_cache_trusts_a_hash(right: Step) -> Step:
    """A piece gets the ids of an earlier one with the same hash. Compare the pieces themselves."""

    def piece_ids(self: Step, piece: str) -> Step:
        seen = self.__dict__.setdefault("seen", {})
        return seen.setdefault(zlib.crc32(piece.encode()) & 0xFFFFFFF, right(self, piece))

    return piece_ids
