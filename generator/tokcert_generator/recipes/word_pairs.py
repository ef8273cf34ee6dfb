"""Very many distinct words, each of which upstream encodes as the two entries that it joins."""

from collections import Counter
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.suite.loaded import LoadedModel
from tokcert.suite.spelling import Spelling
from tokcert_generator.recipes.spellings import (
    ids_or_none,
    ordinary_ids,
    spelling_for_encoding,
    stored,
)

_WORDS_PER_ROW = 250
_CANDIDATES = 4000
_TRIAL_ROWS = 12
_LONGEST_PART = 4
_LEAST_KEPT = 0.8
_START = "a"


def word_pairs(upstream: LoadedModel, vocabulary: Vocabulary, count: int) -> dict[str, Any]:
    """At least `count` words, if the vocabulary has the entries. Fewer give the first rows."""
    spelling = spelling_for_encoding(upstream, vocabulary)
    if spelling == Spelling():
        # U+2581 in a text matches too, so SentencePiece's entries pass for plain ones.
        spelling = Spelling(space="\u2581")
    texts = {id: spelling.text(vocabulary.tokens[id]) for id in ordinary_ids(vocabulary)}
    firsts, seconds = list[int](), list[int]()
    for id, text in texts.items():
        entry, bare = vocabulary.tokens[id], text.removeprefix(" ")
        if bare.isascii() and bare.isalnum() and len(bare) <= _LONGEST_PART:
            if spelling.prefix or spelling.suffix:
                is_second = entry != spelling.text(entry)
            else:
                is_second = text == bare
            (seconds if is_second else firsts).append(id)
    (start,) = ids_or_none(upstream, [_START])

    def holding(first: int, ends: list[int]) -> list[int]:
        words = [f"{_START} {texts[first].lstrip(' ')}{texts[id]}" for id in ends]
        answers = zip(ends, ids_or_none(upstream, words), strict=True)
        return [id for id, ids in answers if ids == [*(start or ()), first, id]]

    trial = firsts[:: 1 + len(firsts) // _TRIAL_ROWS]
    held = Counter(id for first in trial for id in holding(first, seconds[:_CANDIDATES]))
    seconds = sorted(id for id, _ in held.most_common(_WORDS_PER_ROW))
    rows = []
    for first in firsts if seconds else ():
        if count <= 0:
            break
        if len(kept := holding(first, seconds)) >= _LEAST_KEPT * len(seconds):
            rows.append([first, *sorted({*seconds} - {*kept})])
            count -= len(kept)
    return {
        "spelling": stored(spelling),
        "start": [_START, start],
        "seconds": seconds,
        "rows": rows,
    }
