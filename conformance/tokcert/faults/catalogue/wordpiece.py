"""WordPiece's matching and decoding."""

from collections.abc import Iterable

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert_reference.models.wordpiece import WordPiece
from tokcert_reference.steps import decoders

_MODEL = "models.wordpiece.WordPiece"
_DECODER = "steps.decoders.WordPieceDecoder"


def _on_stock_models(reason: str) -> dict[str, str]:
    return dict.fromkeys(["bert", "json-wordpiece"], reason)


def _first_entry(model: WordPiece, word: str, start: int, ends: Iterable[int]) -> Step:
    prefix = model.prefix if start else ""
    parts = (word[start:end] for end in ends if start < end <= start + model.longest_entry)
    return next(((prefix + part, part) for part in parts if prefix + part in model.vocab), None)


@fault("0200.longest-match", f"{_MODEL}.longest_match")
def wordpiece_looks_16_ahead(right: Step) -> Step:
    """Entries of over 16 characters never match. Take the bound from the vocabulary."""
    return lambda self, word, start: right(self, word[: start + 16], start)


@fault("0200.continuation-prefix", f"{_MODEL}.longest_match")
def wordpiece_omits_the_prefix(right: Step) -> Step:
    """The rest of a word is looked up as if it began one. Put the continuation prefix before it."""
    return lambda self, word, start: right(self, word[start:], 0)


@fault("0200.code-points", f"{_MODEL}.longest_match")
def wordpiece_cuts_between_graphemes(right: Step) -> Step:
    """A word is only cut between grapheme clusters, as Swift's strings are. Use code points."""
    clusters = runtime.clusters()
    return lambda self, word, start: (
        right(self, word, start)
        if word.isascii()
        else _first_entry(self, word, start, reversed(runtime.ends_of(clusters, word)))
    )


@fault("0200.all-or-nothing", f"{_MODEL}.uncovered")
def wordpiece_keeps_matched_pieces(right: Step) -> Step:
    """The pieces before an unknown part are kept. Make the whole word one unknown token."""
    return lambda self, word, matched: [
        *matched,
        (self.unk_token, word[sum(len(part) for _, part in matched) :]),
    ]


@fault("0200.unknown-token", f"{_MODEL}.uncovered")
def wordpiece_drops_unknown_words(right: Step) -> Step:
    """A word that cannot be covered gives nothing. Give the unknown token for it."""
    return lambda self, word, matched: []


@fault(
    "0200.unknown-token",
    f"{_MODEL}.ids",
    invisible_on=_on_stock_models("Every stock model's unknown id is 100."),
)
def wordpiece_assumes_unknown_is_100(right: Step) -> Step:
    """The unknown id is always 100. Look the unknown token up in the vocabulary."""
    return lambda self, word: [
        100 if id == self.vocab[self.unk_token] else id for id in right(self, word)
    ]


@fault("0200.word-cap", f"{_MODEL}.is_too_long")
def wordpiece_has_no_cap(right: Step) -> Step:
    """An overlong word is split into pieces. Past max_chars_per_word, give one unknown token."""
    return lambda self, word: False


@fault("0200.word-cap", f"{_MODEL}.is_too_long")
def wordpiece_cap_is_one_short(right: Step) -> Step:
    """A word of exactly max_chars_per_word is unknown. Compare with >, not >=."""
    return lambda self, word: len(word) >= self.max_chars_per_word


@fault("0200.word-cap", f"{_MODEL}.is_too_long")
def wordpiece_cap_is_200(right: Step) -> Step:
    """The cap is 200, as in Google's BERT. Read max_chars_per_word, which is 100 for stock BERT."""
    return lambda self, word: len(word) > 200


@fault("0200.cap-counts-code-points", f"{_MODEL}.is_too_long")
def wordpiece_cap_counts_bytes(right: Step) -> Step:
    """The cap on a word's length counts UTF-8 bytes. Count code points."""
    return lambda self, word: len(word.encode()) > self.max_chars_per_word


@fault(
    "0200.cap-counts-code-points",
    f"{_MODEL}.is_too_long",
    invisible_on=_on_stock_models(
        "Above U+FFFF the stock vocabularies have only ideographs, each of which is a word."
    ),
)
def wordpiece_cap_counts_utf16(right: Step) -> Step:
    """The cap on a word's length counts UTF-16 units. Count code points."""
    return lambda self, word: len(word.encode("utf-16-le")) // 2 > self.max_chars_per_word


@fault("0203.joins", f"{_DECODER}.attach")
def wordpiece_decoder_strips_every_hash(right: Step) -> Step:
    """A continuation loses all its leading # characters. Remove the prefix once."""
    return lambda self, token: (
        token.lstrip(self.prefix) if token.startswith(self.prefix) else right(self, token)
    )


@fault("0203.first-token", f"{_DECODER}.decode")
def wordpiece_decoder_strips_the_first_prefix(right: Step) -> Step:
    """The first token loses its continuation prefix. Write it as it stands."""
    return lambda self, tokens: right(
        self, [*(token.removeprefix(self.prefix) for token in tokens[:1]), *tokens[1:]]
    )


@fault("0203.cleanup", f"{_DECODER}.__init__")
def wordpiece_decoder_skips_cleanup(right: Step) -> Step:
    """A space stays before . ? ! and the comma. Apply the decoder's cleanup to each token."""
    return lambda self, prefix, cleanup: right(self, prefix, cleanup=False)


@fault("0203.cleanup-per-token", f"{_DECODER}.decode")
def wordpiece_decoder_cleans_the_whole_text(right: Step) -> Step:
    """Cleanup runs on the joined text, and closes up apostrophes. Run it on each token alone."""
    return lambda self, tokens: (
        [decoders.clean_up("".join(right(self, tokens)))] if self.cleanup else right(self, tokens)
    )
