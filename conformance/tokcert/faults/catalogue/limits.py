"""Hidden limits and hidden state."""

from collections.abc import Callable

from tokcert.faults.fault import Step, fault


def _cached_by(right: Step, key_of: Callable[[str], object]) -> Step:
    def ids(self: Step, word: str) -> Step:
        seen, key = self.__dict__.setdefault("seen", {}), key_of(word)
        if key not in seen:
            seen[key] = right(self, word)
        return seen[key]

    return ids


@fault("0215.whole-text", "pipeline.Tokenizer.sequence_ids")
def stops_at_512_tokens(right: Step) -> Step:
    """The ids stop at 512. Truncate only where the file asks for it."""
    return lambda self, text, index: right(self, text, index)[: None if self.truncation else 512]


@fault("0215.long-words", "models.bpe.Bpe.ids")
def bpe_cuts_long_words(right: Step) -> Step:
    """A piece is cut every 256 symbols before merging. Merge it whole, with a heap for speed."""
    return lambda self, word: [
        id for start in range(0, len(word), 256) for id in right(self, word[start : start + 256])
    ]


@fault("0215.no-state", "models.bpe.Bpe.ids")
def bpe_cache_ignores_case(right: Step) -> Step:
    """A word gets the ids of an earlier one that differs in case. Key the cache by exact bytes."""
    return _cached_by(right, lambda word: word.encode().lower())


@fault("0215.no-state", "models.wordpiece.WordPiece.ids")
def wordpiece_cache_has_short_keys(right: Step) -> Step:
    """A long word gets the ids of an earlier one that starts alike. Key the cache by all of it."""
    return _cached_by(right, lambda word: word[:32])
