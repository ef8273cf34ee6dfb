"""BERT's basic tokenization (ADR 0144, as amended by 0146)."""

import re

from tokcert_reference import unicode
from tokcert_reference.regex import patterns
from tokcert_reference.regex.patterns import Pattern
from tokcert_reference.rules import implements
from tokcert_reference.steps import normal_forms, normalizers
from tokcert_reference.steps.normalizers import Normalizer
from tokcert_reference.steps.pre_tokenizers import PreTokenizer, Split
from tokcert_reference.text import alignment
from tokcert_reference.unicode import classes, ranges
from tokcert_reference.unicode.ranges import Ranges

CONTROL_CATEGORIES = ("Cc", "Cf", "Cs", "Co")  # 0146: Cn is not among them
KEPT_CONTROLS = "\t\n\r"
ALSO_DROPPED = "\x00\ufffd"
ACCENT_CATEGORIES = ("Mn",)
IDEOGRAPHS: Ranges = (
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x2A6DF),
    (0x2A700, 0x2B81F),
    (0x2B920, 0x2CEAF),  # Google's BERT starts at 2B820
    (0x2F800, 0x2FA1F),
)


@implements(
    "0144.drops-controls",
    "0144.drops-nul-and-replacement",
    "0144.drops-surrogates",
    "0146.keeps-unassigned",
    "0201.symbols-stay",
)
def dropped_characters() -> Ranges:
    controls = unicode.database(classes.CATEGORY_VERSION).category(*CONTROL_CATEGORIES)
    controls = ranges.difference(controls, ranges.of(KEPT_CONTROLS))
    return ranges.union(controls, ranges.of(ALSO_DROPPED))


@implements("0144.whitespace")
def whitespace() -> Ranges:
    return classes.whitespace()


@implements("0201.keeps-spacing-marks")
def accents() -> Ranges:
    return unicode.database(classes.CATEGORY_VERSION).category(*ACCENT_CATEGORIES)


@implements("0144.splits-punctuation", "0201.ascii-symbols")
def punctuation() -> Ranges:
    return classes.punctuation()


@implements("0201.strip-accents-option")
def strips_accents(strip_accents: bool | None, lowercase: bool) -> bool:
    return lowercase if strip_accents is None else strip_accents


class BertNormalizer(Normalizer):
    def __init__(
        self,
        *,
        clean_text: bool,
        handle_chinese_chars: bool,
        strip_accents: bool | None,
        lowercase: bool,
    ) -> None:
        self.cleans = self.drops_surrogates = clean_text
        self.pads = handle_chinese_chars
        self.strips = strips_accents(strip_accents, lowercase)
        self.lowers = lowercase
        self.dropped = patterns.any_of(dropped_characters())
        self.other_spaces = patterns.any_of(ranges.difference(whitespace(), ranges.of(" ")))
        self.ideograph = re.compile(ranges.regex(ranges.union(IDEOGRAPHS)))
        self.nfd = normal_forms.Decomposed() if self.strips else Normalizer()
        self.accents = patterns.any_of(accents())
        self.lowercase = normalizers.Lowercase()

    @implements(
        "0144.basic-tokenization",
        "0201.controls-before-whitespace",
        "0201.cased-untouched",
        "0201.chinese-option",
        "0201.clean-text-option",
    )
    def normalize(self, text: str) -> str:
        """The order matters: U+000B is both a control and whitespace, and is dropped."""
        if self.cleans:
            text = self.unify_whitespace(self.drop_controls(text))
        if self.pads:
            text = self.pad_ideographs(text)
        if self.strips:
            text = self.strip_accents(text)
        if self.lowers:
            text = self.lower(text)
        return text

    @implements("0144.drops-controls")
    def drop_controls(self, text: str) -> str:
        return self.dropped.replace(text, "")

    @implements("0144.whitespace")
    def unify_whitespace(self, text: str) -> str:
        return self.other_spaces.replace(text, " ")

    @implements(
        "0144.pads-ideographs", "0201.ideograph-ranges", "0201.only-ideographs", "0210.cjk-range"
    )
    def pad_ideographs(self, text: str) -> str:
        return alignment.splice(
            text, [(*m.span(), f" {m[0]} ") for m in self.ideograph.finditer(text)]
        )

    @implements(
        "0144.strips-accents", "0201.canonical-decomposition", "0201.no-compatibility-folding"
    )
    def strip_accents(self, text: str) -> str:
        return self.accents.replace(self.nfd.normalize(text), "")

    @implements("0144.lowercases", "0201.no-final-sigma", "0201.lowercase-not-folding")
    def lower(self, text: str) -> str:
        return self.lowercase.normalize(text)


@implements(
    "0144.basic-tokenization", "0144.whitespace", "0144.splits-punctuation", "0201.symbols-stay"
)
def pre_tokenizer() -> PreTokenizer:
    """Whitespace separates words, and each punctuation character is a word."""
    alone = ranges.difference(punctuation(), whitespace())
    in_words = ranges.complement(ranges.union(punctuation(), whitespace()))
    word = Pattern(f"{ranges.regex(in_words)}+|{ranges.regex(alone)}")
    return Split(word, "Removed", invert=True)
