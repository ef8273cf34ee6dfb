"""The recipe that decodes every id."""

from itertools import groupby
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.suite.loaded import LoadedModel
from tokcert.suite.spelling import Spelling
from tokcert_generator.recipes.spellings import (
    best_spelling,
    ids_or_none,
    ordinary_ids,
    sample_of,
    stored,
)


def every_id(upstream: LoadedModel, vocabulary: Vocabulary) -> dict[str, Any]:
    ids = ordinary_ids(vocabulary)
    (letter,) = ids_or_none(upstream, ["a"])
    anchor = letter[-1] if letter and letter[-1] in ids else min(ids, default=0)
    inputs = [[anchor, id, anchor] for id in sample_of(ids)]
    texts = upstream.decode(inputs)

    def hits(spelling: Spelling) -> int:
        spelt = (spelling.joined(vocabulary.tokens[id] for id in one) for one in inputs)
        return sum(map(str.__eq__, spelt, texts))

    spans = [list(span) for _, span in groupby(enumerate(ids), lambda pair: pair[1] - pair[0])]
    return {
        "spelling": stored(best_spelling(upstream, hits)),
        "anchor": anchor,
        "ids": [[span[0][1], len(span)] for span in spans],
    }
