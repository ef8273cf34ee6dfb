"""The character classes that several steps share, each in the version that upstream has."""

from collections.abc import Mapping

from tokcert_reference import unicode
from tokcert_reference.unicode import ranges
from tokcert_reference.unicode.ranges import Ranges

CATEGORY_VERSION = "8.0"  # the unicode_categories crate
NORMALIZATION_VERSION = "9.0"  # the unicode-normalization-alignments crate
SCRIPT_VERSION = "9.0"  # a table inside tokenizers
WORD_VERSION = "16.0"  # the regex crate
ONIGURUMA_VERSION = "16.0"
RUST_VERSION = "17.0"  # Rust's standard library
GRAPHEME_VERSION = "17.0"  # the unicode-segmentation crate

ASCII_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
SURROGATES: Ranges = ((0xD800, 0xDFFF),)


def whitespace() -> Ranges:
    return unicode.database(RUST_VERSION).property("White_Space")


def punctuation() -> Ranges:
    """Unicode's punctuation, and ASCII's symbols too."""
    unicode_punctuation = unicode.database(CATEGORY_VERSION).category("P")
    return ranges.union(unicode_punctuation, ranges.of(ASCII_PUNCTUATION))


def numbers() -> Ranges:
    return unicode.database(RUST_VERSION).category("N")


def word_characters() -> Ranges:
    """What `\\w` means to the Whitespace pre-tokenizer and to single-word added tokens."""
    data = unicode.database(WORD_VERSION)
    return ranges.union(
        data.property("Alphabetic"), data.category("M", "Nd", "Pc"), data.property("Join_Control")
    )


def lowercase_table() -> Mapping[int, str]:
    """Applied a character at a time, so a final sigma becomes U+03C3 like any other."""
    return unicode.database(RUST_VERSION).lowercase
