"""Truncation and padding."""

from dataclasses import dataclass

from tokcert_reference.errors import InputError
from tokcert_reference.rules import implements
from tokcert_reference.text.tokens import Token

STRATEGIES = ("LongestFirst", "OnlyFirst", "OnlySecond")
DIRECTIONS = ("Left", "Right")


@dataclass(frozen=True)
class Truncation:
    max_length: int
    strategy: str
    stride: int
    direction: str

    @implements("0234.truncates")
    def apply(self, sequences: list[list[Token]], special_count: int) -> list[list[Token]]:
        room = self.room(special_count)
        lengths = [len(tokens) for tokens in sequences]
        # Upstream's unsigned subtraction wraps, so too little room is no limit at all.
        if room < 0 or sum(lengths) <= room:
            return sequences
        kept = self.kept_lengths(lengths, room) if room else [0] * len(lengths)
        if any(
            0 < new <= self.stride and new < old for new, old in zip(kept, lengths, strict=True)
        ):
            raise InputError(f"truncation leaves no more tokens than its stride, {self.stride}")
        return [*map(self.keep, sequences, kept)]

    @implements("0234.leaves-room")
    def room(self, special_count: int) -> int:
        return self.max_length - special_count

    @implements("0234.only-one")
    def kept_lengths(self, lengths: list[int], room: int) -> list[int]:
        if self.strategy == "LongestFirst":
            return self.share(lengths[0], lengths[1], room) if len(lengths) == 2 else [room]
        target = 0 if self.strategy == "OnlyFirst" else 1
        if target == len(lengths):
            raise InputError("truncation is set to cut the second text, and there is none")
        kept = list(lengths)
        kept[target] -= sum(lengths) - room
        if kept[target] <= 0:
            raise InputError("the text that truncation may cut is too short to make room")
        return kept

    @implements("0234.longest-first")
    def share(self, first: int, second: int, room: int) -> list[int]:
        """The shorter text gets up to half. Of two as long, the second counts as the longer."""
        shorter = min(first, second, room // 2)
        return [room - shorter, shorter] if first > second else [shorter, room - shorter]

    def keep(self, items: list[Token], count: int) -> list[Token]:
        return items[:count] if self.direction == "Right" else items[max(len(items) - count, 0) :]

    @implements("0255.windows", "0255.direction")
    def further_windows(self, tokens: list[Token], size: int) -> list[list[Token]]:
        """Those after the first, which has `size` tokens. The last one reaches the text's end."""
        if size == len(tokens):
            return []
        if size == 0:
            return [tokens]
        step = self.step(size)
        cuts = range(step, len(tokens) - size + step, step)
        if self.direction == "Right":
            return [tokens[cut : cut + size] for cut in cuts]
        return [self.keep(tokens[:-cut], size) for cut in cuts]

    @implements("0255.stride")
    def step(self, size: int) -> int:
        return size - self.stride


@dataclass(frozen=True)
class Padding:
    length: int | None  # None for the longest of a batch, and each text is its own batch
    multiple: int
    direction: str
    id: int
    type_id: int
    token: str

    @implements("0234.pads")
    def apply(self, tokens: list[Token]) -> list[Token]:
        padding = [self.filler()] * (self.padded_length(len(tokens)) - len(tokens))
        return tokens + padding if self.direction == "Right" else padding + tokens

    @implements("0234.multiple")
    def padded_length(self, length: int) -> int:
        target = length if self.length is None else self.length
        return target + -target % self.multiple if self.multiple else target

    @implements("0234.mask", "0236.inserted")
    def filler(self) -> Token:
        return Token(self.id, self.token, type_id=self.type_id, attention=0)
