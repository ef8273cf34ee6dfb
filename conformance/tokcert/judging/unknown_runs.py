"""How many characters each unknown id stands for. The ids do not say, so the text has to."""

import unicodedata
from itertools import groupby
from typing import Literal

from tokcert.formats.vocabulary import Vocabulary

# The runner has no normalizer. Published character maps are NFKC with a few changes.
_NORMAL_FORMS: dict[str, Literal["NFC", "NFD", "NFKC", "NFKD"]] = {
    "Precompiled": "NFKC",
    "NFC": "NFC",
    "NFD": "NFD",
    "NFKC": "NFKC",
    "NFKD": "NFKD",
}


def unknown_run_lengths(
    text: str, count: int, vocabulary: Vocabulary, components: list[str]
) -> list[int]:
    """An estimate for each of the `count` unknown ids in the text's answer, in order."""
    for name, form in _NORMAL_FORMS.items():
        if name in components:
            text = unicodedata.normalize(form, text)
    known = vocabulary.one_character_pieces
    runs = groupby(text, lambda character: character in known or character.isspace())
    lengths = [len(list(run)) for is_known, run in runs if not is_known]
    if len(lengths) != count:
        # Which id is which run cannot be told. Longest first never counts too few.
        lengths = [*sorted(lengths, reverse=True), *[1] * count][:count]
    return lengths
