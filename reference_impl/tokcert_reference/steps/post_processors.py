"""Post-processors add special tokens, set type ids and trim offsets.

Each maps a list of sequences to another, and the last list is joined into one encoding.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tokcert_reference.errors import InputError
from tokcert_reference.rules import implements
from tokcert_reference.steps import byte_level
from tokcert_reference.text.tokens import Token
from tokcert_reference.unicode import classes, ranges

Sequences = list[list[Token]]


def with_type(tokens: Iterable[Token], type_id: int) -> list[Token]:
    return [Token(t.id, t.text, t.span, type_id, t.attention, t.word) for t in tokens]


class PostProcessor:
    """Leaves the sequences as they are."""

    def added_count(self, is_pair: bool) -> int:
        """The room that truncation must leave for special tokens."""
        return 0

    @implements("0233.none")
    def process(self, sequences: Sequences, add_special_tokens: bool) -> Sequences:
        return sequences


class Sequence(PostProcessor):
    def __init__(self, steps: Iterable[PostProcessor]) -> None:
        self.steps = list(steps)

    def added_count(self, is_pair: bool) -> int:
        return sum(step.added_count(is_pair) for step in self.steps)

    @implements("0233.sequence")
    def process(self, sequences: Sequences, add_special_tokens: bool) -> Sequences:
        for step in self.steps:
            sequences = step.process(sequences, add_special_tokens)
        return sequences


class TrimOffsets(PostProcessor):
    """ByteLevel's post-processor: a token's offsets leave out the spaces at its ends."""

    def __init__(self, *, add_prefix_space: bool) -> None:
        self.add_prefix_space = add_prefix_space
        self.spaces = byte_level.stand_ins()[ord(" ")] + ranges.characters(classes.whitespace())

    def process(self, sequences: Sequences, add_special_tokens: bool) -> Sequences:
        return [[self.trim(t, index) for index, t in enumerate(each)] for each in sequences]

    @implements("0236.trim")
    def trim(self, token: Token, index: int) -> Token:
        start, end = token.span
        leading = len(token.text) - len(token.text.lstrip(self.spaces))
        trailing = len(token.text) - len(token.text.rstrip(self.spaces))
        if leading and not self.keeps_leading_space(leading, is_first=index == 0 or start == 0):
            start = min(start + leading, end)
        if 0 < trailing <= end:
            end = max(end - trailing, start)
        return token._replace(span=(start, end))

    def keeps_leading_space(self, count: int, *, is_first: bool) -> bool:
        """It may be the prefix space, which has no place of its own in the text."""
        return self.add_prefix_space and is_first and count == 1


class BertProcessing(PostProcessor):
    def __init__(self, cls: Token, sep: Token) -> None:
        self.cls, self.sep = cls, sep

    def added_count(self, is_pair: bool) -> int:
        return 3 if is_pair else 2

    @implements("0233.bert", "0233.only-when-asked")
    def process(self, sequences: Sequences, add_special_tokens: bool) -> Sequences:
        if not add_special_tokens:
            return sequences
        return [*map(self.wrap_first, sequences[:1]), *map(self.wrap_second, sequences[1:])]

    def wrap_first(self, tokens: list[Token]) -> list[Token]:
        return [self.cls, *tokens, self.sep]

    def wrap_second(self, tokens: list[Token]) -> list[Token]:
        return [*tokens, self.sep._replace(type_id=1)]


class RobertaProcessing(BertProcessing):
    def __init__(self, cls: Token, sep: Token, trimmer: PostProcessor) -> None:
        super().__init__(cls, sep)
        self.trimmer = trimmer

    def added_count(self, is_pair: bool) -> int:
        return 4 if is_pair else 2

    @implements("0233.roberta")
    def process(self, sequences: Sequences, add_special_tokens: bool) -> Sequences:
        sequences = self.trimmer.process(sequences, add_special_tokens)
        return super().process(self.clear_types(sequences), add_special_tokens)

    def clear_types(self, sequences: Sequences) -> Sequences:
        return [with_type(tokens, 0) for tokens in sequences]

    @implements("0233.roberta")
    def wrap_second(self, tokens: list[Token]) -> list[Token]:
        return [self.sep, *tokens, self.sep]


class Slot(NamedTuple):
    content: int | str  # the index of a sequence, or the name of a special token
    type_id: int


class TemplateProcessing(PostProcessor):
    def __init__(
        self, single: list[Slot], pair: list[Slot], special_tokens: Mapping[str, list[Token]]
    ) -> None:
        self.single, self.pair, self.special_tokens = single, pair, special_tokens

    def template(self, is_pair: bool) -> list[Slot]:
        return self.pair if is_pair else self.single

    def added_count(self, is_pair: bool) -> int:
        names = [name for name, _ in self.template(is_pair) if isinstance(name, str)]
        return sum(len(self.special_tokens.get(name, ())) for name in names)

    @implements("0233.template", "0233.template-pair", "0233.type-ids", "0233.only-when-asked")
    def process(self, sequences: Sequences, add_special_tokens: bool) -> Sequences:
        """The template's order and type ids hold even without special tokens."""
        if len(sequences) not in (1, 2):
            raise InputError(f"a template takes one sequence or two, and got {len(sequences)}")
        return [
            with_type(self.fill(slot, sequences), slot.type_id)
            for slot in self.template(len(sequences) == 2)
            if add_special_tokens or isinstance(slot.content, int)
        ]

    def fill(self, slot: Slot, sequences: Sequences) -> list[Token]:
        if isinstance(slot.content, str):
            if slot.content not in self.special_tokens:
                raise InputError(f"the template uses {slot.content!r}, and does not define it")
            return self.special_tokens[slot.content]
        if slot.content >= len(sequences):
            raise InputError("the template for a single text uses a second one")
        return sequences[slot.content]
