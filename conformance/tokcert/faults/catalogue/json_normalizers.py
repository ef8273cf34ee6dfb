"""The normalizers of tokenizer.json."""

import re
from collections.abc import Callable
from itertools import islice
from typing import Any

from tokcert.faults.catalogue.json_helpers import (
    altered,
    javascript_whitespace,
    with_class,
)
from tokcert.faults.fault import Step, fault
from tokcert_reference import unicode
from tokcert_reference.regex import patterns
from tokcert_reference.steps import normal_forms, normalizers
from tokcert_reference.text import alignment
from tokcert_reference.unicode import classes, ranges

_READER = "formats.json_steps.normalizer"


def _built(read: Step, kind: str, change: Callable[[Any], Any]) -> Step:
    """Changes one type of normalizer, and spares BERT's, which is made of the same parts."""
    return lambda node: change(read(node)) if node.optional("type").value == kind else read(node)


@fault("0220.charsmap", "steps.precompiled.Precompiled.normalize")
def precompiled_replaced_by_nfkc(right: Step) -> Step:
    """NFKC stands in for the Precompiled normalizer. Apply the file's own map, which also
    deletes controls and turns many characters into a space."""
    nfkc = normal_forms.Composed(compatibility=True)
    return lambda self, text: nfkc.normalize(text)


@fault("0220.charsmap", "steps.precompiled.Precompiled.look_up")
def precompiled_misses_astral(right: Step) -> Step:
    """Characters past U+FFFF never match in the Precompiled map, as when each UTF-16 unit is
    looked up by itself. Walk the trie with the UTF-8 bytes of whole code points."""
    return lambda self, part: None if max(part) > "\uffff" else right(self, part)


@fault("0220.charsmap", "steps.precompiled.Precompiled.replacements")
def precompiled_fails_on_crlf(right: Step) -> Step:
    """The Precompiled normalizer fails on CR LF, one grapheme that becomes a single space.
    Let a replacement be shorter than the text that it replaces."""

    def replacements(self: Any, grapheme: str) -> Any:
        if grapheme == "\r\n":
            raise IndexError("the alignment runs past the end")
        return right(self, grapheme)

    return replacements


@fault("0220.charsmap-by-grapheme", "steps.precompiled.LONGEST_WHOLE_GRAPHEME")
def precompiled_by_code_point(right: Step) -> Step:
    """The Precompiled map is applied to one code point at a time, so a letter and its accent
    never compose. Look up a whole grapheme first, if it is under 6 bytes."""
    return 0


@fault("0220.charsmap-by-grapheme", "steps.precompiled.Precompiled.normalize")
def precompiled_by_longest_match(right: Step) -> Step:
    """The Precompiled map is applied by longest match, as `sentencepiece` does it. That passes
    at `core`. For `exact`, map each grapheme as `tokenizers` does."""

    def normalize(self: Any, text: str) -> str:
        found: list[tuple[int, int, str]] = []
        for start in range(len(text)):
            if (not found or start >= found[-1][1]) and (keys := self.map.matches(text, start)):
                end, replacement = keys[-1]
                found.append((start, end, replacement))
        return alignment.splice(text, found)

    return normalize


@fault("0222.none", "steps.normalizers.Normalizer.normalize")
def line_endings_unified(right: Step) -> Step:
    """CR LF becomes LF although the model has no normalizer, as when text is read in text mode.
    Leave the text as it is."""
    return_before_newline = patterns.Pattern("\r(?=\n)")
    return lambda self, text: return_before_newline.replace(text, "")


@fault("0222.nfc", "steps.normal_forms.Composed.normalize")
def nfc_skipped(right: Step) -> Step:
    """The file's NFC normalizer is skipped, so decomposed text gets other ids. Apply it."""
    return lambda self, text: right(self, text) if ord("ﬁ") in self.decomposed.table else text


@fault("0222.nfc", "steps.normal_forms.compositions")
def nfc_composes_exclusions(right: Step) -> Step:
    """Every canonical pair is composed, U+0915 U+093C too. Leave out Unicode's composition
    exclusions."""
    pairs = {pair: chr(point) for point, pair in normal_forms.tables().canonical.items()}
    return lambda: {pair: whole for pair, whole in pairs.items() if len(pair) == 2} | right()


@fault("0222.nfd", _READER)
def nfd_step_leaves_marks_unsorted(right: Step) -> Step:
    """Characters are decomposed one by one, and marks stay in the order typed. Sort each run of
    marks by combining class."""
    return _built(right, "NFD", lambda nfd: altered(nfd, order_marks=list))


@fault("0222.nfkc", "steps.normal_forms.Composed.__init__")
def nfkc_read_as_nfc(right: Step) -> Step:
    """NFKC keeps ligatures and full-width forms, as NFC does. Decompose by the compatibility
    mappings before composing."""
    return lambda self, compatibility=False: right(self)


@fault("0222.nfkd", "steps.normal_forms.decompositions")
def nfkd_decomposes_once(right: Step) -> Step:
    """What a compatibility mapping gives is not decomposed again: U+01C4 keeps its U+017D.
    Decompose until nothing changes."""
    once = dict(normal_forms.tables().compatibility)
    return lambda compatibility: right(compatibility=False) | (once if compatibility else {})


@fault("0222.lowercase", _READER)
def lowercase_step_has_final_sigma(right: Step) -> Step:
    """The Lowercase normalizer makes U+03C2 of a capital sigma that ends a word, as lowercasing
    a whole string does. Lowercase each code point by itself."""
    cased = ranges.regex(unicode.database(classes.RUST_VERSION).category("Lu", "Ll", "Lt"))
    final = patterns.Pattern(f"Σ(?<={cased}Σ)(?!{cased})")
    sigma = normalizers.Replace(final, "ς")
    return _built(right, "Lowercase", lambda lowercase: normalizers.Sequence([sigma, lowercase]))


@fault("0222.strip-accents", "steps.normalizers.StripAccents.marks")
def strip_accents_step_drops_only_mn(right: Step) -> Step:
    """StripAccents drops Mn alone, as BERT's normalizer does. Drop Mc and Me too."""
    return lambda self: unicode.database(classes.NORMALIZATION_VERSION).category("Mn")


@fault("0222.strip", "steps.normalizers.Strip.__init__")
def strip_is_javascript_trim(right: Step) -> Step:
    """The Strip normalizer takes U+FEFF and leaves U+0085, as JavaScript's `trim` does. Strip
    Unicode's White_Space."""
    return with_class(right, "whitespace", javascript_whitespace())


@fault("0222.nmt", "steps.normalizers.Nmt.normalize")
def nmt_drops_every_c1_control(right: Step) -> Step:
    """The Nmt normalizer deletes all of U+0080 to U+009F. Of those, delete U+008F and U+009F
    alone."""
    controls = dict.fromkeys(range(0x80, 0xA0))
    return lambda self, text: right(self, text.translate(controls))


@fault("0222.replace", "steps.normalizers.Replace.normalize")
def replace_takes_first_match(right: Step) -> Step:
    """The Replace normalizer stops after one match, as JavaScript's `replace` does with a string.
    Replace every match."""

    def normalize(self: Any, text: str) -> Any:
        first = islice(self.pattern.spans(text), 1)
        return alignment.splice(text, [(*span, self.content) for span in first])

    return normalize


@fault("0222.replace", "steps.normalizers.Replace.normalize")
def replace_expands_dollars(right: Step) -> Step:
    """`$0`, `$1` or `$&` in a Replace normalizer's content is expanded. The content is literal:
    escape it, or replace through a function."""
    reference = re.compile(r"\$[0-9&]")

    def normalize(self: Any, text: str) -> Any:
        parts = reference.split(self.content)
        spans = self.pattern.spans(text)
        return alignment.splice(text, [(a, b, text[a:b].join(parts)) for a, b in spans])

    return normalize


@fault("0222.prepend", "steps.normalizers.Prepend.normalize")
def prepend_only_if_missing(right: Step) -> Step:
    """Prepend leaves alone a text that starts with its string or a space, as Metaspace does.
    Prepend to every text that is not empty."""
    return lambda self, text: text if text.startswith((self.prefix, " ")) else right(self, text)


@fault("0222.byte-level", "steps.byte_level.ByteLevelNormalizer.normalize")
def byte_level_normalizer_adds_space(right: Step) -> Step:
    """The ByteLevel normalizer adds a prefix space, as the pre-tokenizer of that name can. It
    only maps bytes."""
    return lambda self, text: right(self, text and alignment.prepend(text, " "))


@fault("0222.sequence", "steps.normalizers.Sequence.normalize")
def nested_normalizers_skipped(right: Step) -> Step:
    """A Sequence inside a Sequence normalizer is passed over. Build the members recursively."""
    return lambda self, text: right(
        altered(self, steps=[step for step in self.steps if type(step) is not type(self)]), text
    )
