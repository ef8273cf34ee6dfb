"""Decoding one id at a time."""

from collections.abc import Callable, Iterable

from tokcert_reference.rules import implements

REPLACEMENT = "\ufffd"


class Stream:
    """Takes a tokenizer's `decode`, and the ids of a prompt that is already on the screen.

    A token's text depends on its neighbours, so new ids are decoded after a few earlier ones.
    """

    def __init__(self, decode: Callable[[list[int]], str], prompt: Iterable[int] = ()) -> None:
        self.decode = decode
        self.pending: list[int] = []
        self.set_context(self.first_context(list(prompt)))

    @implements("0252.prompt", "0252.fresh-start")
    def first_context(self, prompt: list[int]) -> list[int]:
        return prompt

    def set_context(self, ids: list[int]) -> None:
        self.context, self.context_length = ids, len(self.decode(ids))

    @implements("0252.same-text", "0252.chunk-timing")
    def step(self, id: int) -> str:
        """The text that this id completes, which may be none."""
        self.pending.append(id)
        chunk = self.pending_text()
        if not chunk or self.is_unfinished(chunk):
            return ""
        self.set_context(self.next_context())
        self.pending = []
        return chunk

    @implements("0252.flush")
    def flush(self) -> str:
        """What was held back when the ids ended."""
        return self.pending_text()

    @implements("0252.special-tokens")
    def pending_text(self) -> str:
        return self.decode(self.context + self.pending)[self.context_length :]

    @implements("0252.whole-characters")
    def is_unfinished(self, chunk: str) -> bool:
        """A real U+FFFD looks the same, and comes out with the next chunk."""
        return chunk.endswith(REPLACEMENT)

    @implements("0252.spaces")
    def next_context(self) -> list[int]:
        """Ids that give no text by themselves would let the next token pass for the first."""
        return self.pending if self.decode(self.pending) else self.context + self.pending
