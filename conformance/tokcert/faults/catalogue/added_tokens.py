"""Added tokens."""

import re
from dataclasses import replace
from typing import Any

from tokcert.faults.catalogue.json_helpers import ASCII, altered, as_if
from tokcert.faults.fault import Step, fault
from tokcert_reference.steps.added_tokens import Finder, Found
from tokcert_reference.steps.normalizers import Normalizer
from tokcert_reference.unicode import classes, ranges

_FINDER = "steps.added_tokens.Finder"
_ENTRY = "formats.tokenizer_json.added_token"
_WORDS = "pipeline.Tokenizer.words"


@fault("0232.matched-whole", f"{_FINDER}.compile")
def added_tokens_need_spaces(right: Step) -> Step:
    """An added token is found only between spaces. Search the whole text for it, inside words
    too, before any other cut."""
    return lambda self, spellings: re.compile(
        f"(?<![^ ])(?:{right(self, spellings).pattern})(?![^ ])"
    )


@fault("0232.not-special", "steps.added_tokens.assign_ids")
def only_special_tokens_matched(right: Step) -> Step:
    """Added tokens whose special flag is false are not cut out of the text. Match them too: the
    flag matters only to decoding."""
    return lambda tokens, model: {id: t for id, t in right(tokens, model).items() if t.special}


@fault("0232.ids", "steps.added_tokens.assign_ids")
def added_tokens_numbered_after_vocabulary(right: Step) -> Step:
    """Every added token gets a new id after the vocabulary, even one that is in it. Use the id
    that the token is declared with."""
    return lambda tokens, model: dict(enumerate(right(tokens, model).values(), model.size()))


@fault("0232.longest", f"{_FINDER}.compile")
def first_listed_added_token_wins(right: Step) -> Step:
    """Where one added token starts another, the one listed first wins. Take the longest: sort the
    alternatives by length, or use a trie."""
    return lambda self, spellings: re.compile("|".join(map(re.escape, spellings)) or "(?!)")


@fault(
    "0232.segments",
    f"{_FINDER}.split",
    invisible_on=dict.fromkeys(("bert", "json-wordpiece"), "BERT drops those spaces anyway."),
)
def spaces_beside_added_tokens_lost(right: Step) -> Step:
    """Spaces beside any added token are dropped. They stay with the text, unless the token has
    lstrip or rstrip."""

    def split(self: Finder, text: str) -> Any:
        if not self.pattern.search(text):
            return right(self, text)
        tokens = {id: replace(t, lstrip=True, rstrip=True) for id, t in self.tokens.items()}
        return right(altered(self, tokens=tokens), text)

    return split


@fault("0232.lstrip", f"{_FINDER}.strip_left")
def lstrip_ignored(right: Step) -> Step:
    """An added token's lstrip flag is ignored. Take in the whitespace before the token."""
    return lambda self, text, start, limit: max(start, limit)


@fault("0232.lstrip", f"{_FINDER}.strip_left")
def lstrip_takes_one_space(right: Step) -> Step:
    """An added token with lstrip takes in one whitespace character. Take the whole run."""
    return lambda self, text, start, limit: right(self, text, start, max(limit, start - 1))


@fault("0232.lstrip", f"{_FINDER}.strip_left")
def lstrip_takes_ascii_whitespace(right: Step) -> Step:
    """An added token with lstrip takes in ASCII whitespace alone. Take all of Unicode's
    White_Space."""
    return as_if(right, spaces=set(" \t\n\v\f\r"))


@fault("0232.rstrip", f"{_FINDER}.strip_right")
def rstrip_ignored(right: Step) -> Step:
    """An added token's rstrip flag is ignored. Take in the whitespace after the token."""
    return lambda self, text, end: end


@fault("0232.single-word", f"{_FINDER}.stands_alone")
def single_word_ignored(right: Step) -> Step:
    """An added token with single_word is matched inside words. Pass over a match that has a word
    character on either side."""
    return lambda self, text, start, end: True


@fault("0232.single-word", f"{_FINDER}.stands_alone")
def single_word_boundary_is_ascii(right: Step) -> Step:
    """For single_word, only ASCII counts as a word character. Count Alphabetic, M, Nd, Pc, U+200C
    and U+200D."""
    return as_if(right, word_characters=ranges.intersection(classes.word_characters(), ASCII))


@fault("0232.raw", _WORDS)
def raw_tokens_sought_after_normalizing(right: Step) -> Step:
    """Text that only normalizes to an added token is taken for it. Look for tokens with normalized
    false in the original text alone."""

    def words(self: Any, text: str) -> Any:
        raw, normalized = self.added.raw, self.added.normalized

        def split(stretch: str) -> list[str | Found]:
            parts = raw.split(stretch)
            return [
                p for x in parts for p in ([x] if isinstance(x, Found) else normalized.split(x))
            ]

        added = altered(self.added, normalized=altered(normalized, split=split))
        return right(altered(self, added=added), text)

    return words


@fault("0232.normalized", "steps.added_tokens.spelling")
def added_token_content_not_normalized(right: Step) -> Step:
    """An added token with normalized true is sought as it is written, so one with a capital or an
    accent is never found. Pass its content through the normalizer too."""
    return lambda token, normalizer: token.content


@fault("0232.normalized", _ENTRY)
def normalized_flag_ignored(right: Step) -> Step:
    """Every added token is sought in the original text. Seek those with normalized true in the
    normalized text, after the others."""
    return lambda node: replace(right(node), normalized=False)


@fault("0232.raw-first", "steps.added_tokens.AddedVocabulary.__init__")
def added_tokens_sought_in_one_pass(right: Step) -> Step:
    """With no normalizer, all added tokens are sought at once. Cut out those with normalized false
    first: they win an overlap even if they are shorter or start later."""

    def build(self: Any, tokens: Any, model: Any, normalizer: Normalizer) -> None:
        if type(normalizer) is Normalizer:
            tokens = [replace(token, normalized=False) for token in tokens]
        right(self, tokens, model, normalizer)

    return build
