"""A .model's character map and whitespace flags."""

import re
from collections.abc import Callable
from dataclasses import replace

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert_reference.sentencepiece.normalizer import Chunk, Normalizer
from tokcert_reference.unicode import classes, ranges

_NORMALIZER = "sentencepiece.normalizer.Normalizer"


def _chunks(change: Callable[[str], str], text: str) -> list[Chunk]:
    return [(min(place, len(text) - 1), part) for place, part in enumerate(change(text))]


def _forcing(right: Step, **flags: Step) -> Step:
    return lambda self, spec, *more, **named: right(self, replace(spec, **flags), *more, **named)


@fault("0014.charsmap", f"{_NORMALIZER}.apply_map")
def spm_uses_runtime_nfkc(right: Step) -> Step:
    """NFKC stands in for the character map. Walk the trie in precompiled_charsmap."""
    nfkc = runtime.composer(compatibility=True)
    return lambda self, text: _chunks(nfkc, text) if self.map else right(self, text)


@fault("0014.longest-match", f"{_NORMALIZER}.choose")
def spm_map_takes_the_shortest_key(right: Step) -> Step:
    """The walk through the character map stops at the first key. Go on, and take the longest."""
    return lambda self, matches: matches[0]


@fault("0014.one-pass", f"{_NORMALIZER}.apply_map")
def spm_maps_twice(right: Step) -> Step:
    """What the character map wrote is looked up again. Apply it once."""

    def apply_map(self: Normalizer, text: str) -> list[Chunk]:
        once = [(place, each) for place, part in right(self, text) for each in part]
        twice = right(self, "".join([each for _, each in once]))
        return [(once[place][0], part) for place, part in twice]

    return apply_map


@fault("0014.no-map", f"{_NORMALIZER}.apply_map")
def spm_defaults_to_nfkc(right: Step) -> Step:
    """A model without a character map gets NFKC. Leave its text as it is."""
    nfkc = runtime.composer(compatibility=True)
    return lambda self, text: right(self, text) if self.map else _chunks(nfkc, text)


@fault("0204.dummy-prefix", f"{_NORMALIZER}.add_dummy_prefix")
def spm_omits_the_dummy_prefix(right: Step) -> Step:
    """The first word has no U+2581. With add_dummy_prefix, put a space before the text."""
    return lambda self, chunks: chunks


@fault(
    "0204.dummy-prefix",
    f"{_NORMALIZER}.add_dummy_prefix",
    invisible_on={"sentencepiece-unigram": "Its models remove leading spaces before this step."},
)
def spm_reuses_a_leading_space(right: Step) -> Step:
    """A text that starts with a space gets no dummy prefix. Add one all the same."""
    return lambda self, chunks: chunks if chunks[0][1].startswith(" ") else right(self, chunks)


@fault(
    "0204.dummy-prefix",
    f"{_NORMALIZER}.__init__",
    invisible_on=dict.fromkeys(
        ["sentencepiece-unigram", "sentencepiece-bpe"], "Every stock model sets add_dummy_prefix."
    ),
)
def spm_always_adds_the_dummy_prefix(right: Step) -> Step:
    """A space is put before the text although add_dummy_prefix is off. Read that flag."""
    return _forcing(right, add_dummy_prefix=True)


@fault("0204.empty-text", f"{_NORMALIZER}.trim_and_end")
def spm_prefixes_the_empty_text(right: Step) -> Step:
    """An empty text gives the piece U+2581. Add the dummy prefix only if some text is left."""

    def trim_and_end(self: Normalizer, chunks: list[Chunk]) -> tuple[str, int]:
        text, kept = right(self, chunks)
        if not text and self.spec.add_dummy_prefix:
            text = self.space
        return text, kept

    return trim_and_end


@fault("0204.trims", f"{_NORMALIZER}.trim_end")
def spm_keeps_a_trailing_space(right: Step) -> Step:
    """A space at the end gives a piece. With remove_extra_whitespaces, trim both ends."""
    return lambda self, text: text


@fault("0204.collapses", f"{_NORMALIZER}.collapse_spaces")
def spm_keeps_runs_of_spaces(right: Step) -> Step:
    """Each space of a run gives a piece. With remove_extra_whitespaces, keep one of them."""
    return lambda self, chunks: chunks


@fault("0204.after-the-map", f"{_NORMALIZER}.chunks")
def spm_collapses_before_the_map(right: Step) -> Step:
    """Spaces that the character map writes are not collapsed. Apply the map first."""

    def chunks(self: Normalizer, text: str) -> Step:
        if not self.spec.remove_extra_whitespaces:
            return right(self, text)
        mapped = self.apply_map(re.sub(" +", " ", text).strip(" "))
        has_prefix = mapped and self.spec.add_dummy_prefix and not self.as_suffix
        return self.add_dummy_prefix(mapped) if has_prefix else mapped

    return chunks


@fault("0204.keeps-spaces", f"{_NORMALIZER}.__init__")
def spm_always_removes_extra_spaces(right: Step) -> Step:
    """Spaces are trimmed and collapsed although remove_extra_whitespaces is off. Read that flag."""
    return _forcing(right, remove_extra_whitespaces=True)


@fault("0204.only-space", f"{_NORMALIZER}.apply_map")
def spm_takes_any_whitespace_for_a_space(right: Step) -> Step:
    """Tabs, line breaks and U+0085 become U+2581. After the map, only U+0020 is a space."""
    spaces = dict.fromkeys(ranges.code_points(classes.whitespace()), " ")
    return lambda self, text: [(place, part.translate(spaces)) for place, part in right(self, text)]


@fault(
    "0204.escapes",
    f"{_NORMALIZER}.__init__",
    invisible_on={"sentencepiece-bpe": "Its model sets escape_whitespaces."},
)
def spm_always_escapes(right: Step) -> Step:
    """Spaces become U+2581 although escape_whitespaces is off. Read that flag."""
    return _forcing(right, escape_whitespaces=True)


@fault("0204.suffix", f"{_NORMALIZER}.__init__")
def spm_ignores_whitespace_as_suffix(right: Step) -> Step:
    """The dummy space always comes first. With treat_whitespace_as_suffix, put it last."""
    return lambda self, *arguments, as_suffix=False: right(self, *arguments)


@fault("0207.user-defined-not-mapped", "sentencepiece.tokenizer.SentencePieceTokenizer.protected")
def spm_maps_user_defined_pieces(right: Step) -> Step:
    """The character map rewrites text that spells a user-defined piece. Copy that text as it is."""
    return lambda self: set()


@fault("0207.user-defined", f"{_NORMALIZER}.match")
def spm_prefixes_after_user_defined(right: Step) -> Step:
    """The text after a user-defined piece gets a dummy prefix of its own. Add one only, at the
    start of the whole text."""

    def match(self: Normalizer, text: str, start: int) -> Step:
        piece = self.protected.match(text, start) if self.protected else None
        if piece and self.spec.add_dummy_prefix and piece.end() < len(text):
            return piece.end(), piece[0] + " "
        return right(self, text, start)

    return match
