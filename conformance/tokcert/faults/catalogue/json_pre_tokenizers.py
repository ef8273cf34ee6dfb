"""The pre-tokenizers of tokenizer.json, but for Split and Metaspace."""

from tokcert.faults.catalogue.json_helpers import (
    ASCII,
    altered,
    python_whitespace,
    reading,
    with_class,
)
from tokcert.faults.fault import Step, fault
from tokcert_reference import unicode
from tokcert_reference.steps import pre_tokenizers
from tokcert_reference.text import alignment
from tokcert_reference.unicode import classes, ranges


@fault("0223.none", "steps.pre_tokenizers.PreTokenizer.split")
def splits_without_pre_tokenizer(right: Step) -> Step:
    """Text is cut at whitespace although the file has no pre-tokenizer. Give the model the whole
    text."""
    default = pre_tokenizers.whitespace_split()
    return lambda self, text: default.split(text)


@fault("0223.whitespace", "steps.pre_tokenizers.whitespace")
def whitespace_words_are_ascii(right: Step) -> Step:
    """The Whitespace pre-tokenizer's `\\w` is ASCII, as in JavaScript, Go and Java. Spell the class
    out: Alphabetic, M, Nd, Pc, U+200C and U+200D."""
    members = ranges.intersection(classes.word_characters(), ASCII)
    return with_class(right, "word_characters", members)


@fault("0223.whitespace", "steps.pre_tokenizers.whitespace")
def whitespace_words_lack_marks(right: Step) -> Step:
    """The Whitespace pre-tokenizer's `\\w` is letters, numbers and `_`, as in Python's `re`, so it
    cuts at marks. Spell the class out: Alphabetic, M, Nd, Pc, U+200C and U+200D."""
    members = unicode.database(classes.WORD_VERSION).category("L", "N")
    return with_class(right, "word_characters", ranges.union(members, ranges.of("_")))


@fault(
    "0223.whitespace-split",
    "steps.pre_tokenizers.whitespace_split",
    invisible_on={"json-unigram": "The stock character map deletes those characters first."},
)
def whitespace_split_cuts_at_separators(right: Step) -> Step:
    """WhitespaceSplit also cuts at U+001C to U+001F, as Python's `split` does. Cut at Unicode's
    White_Space alone."""
    return with_class(right, "whitespace", python_whitespace())


@fault("0221.next-line-splits", "steps.pre_tokenizers.whitespace_split")
def whitespace_split_misses_next_line(right: Step) -> Step:
    """WhitespaceSplit does not cut at U+0085, which JavaScript's `\\s` and a SentencePiece engine
    both pass over. Cut at all of Unicode's White_Space."""
    members = ranges.difference(classes.whitespace(), ranges.of("\x85"))
    return with_class(right, "whitespace", members)


@fault("0223.punctuation", "steps.pre_tokenizers.punctuation")
def punctuation_step_misses_symbols(right: Step) -> Step:
    """The Punctuation pre-tokenizer takes category P alone. Add ASCII's symbols, such as `$`,
    `+` and `^`."""
    members = unicode.database(classes.CATEGORY_VERSION).category("P")
    return with_class(right, "punctuation", members)


@fault("0223.digits", "steps.pre_tokenizers.digits")
def digits_are_only_decimal(right: Step) -> Step:
    """The Digits pre-tokenizer takes Nd alone, as `\\d` does. Take all of N, with U+00B2 and the
    Roman numerals."""
    return with_class(right, "numbers", unicode.database(classes.RUST_VERSION).category("Nd"))


@fault("0223.char-delimiter", "steps.pre_tokenizers.char_delimiter_split")
def char_delimiter_kept(right: Step) -> Step:
    """CharDelimiterSplit keeps its delimiter as a piece. Drop it."""
    return lambda delimiter: altered(right(delimiter), behavior="Isolated")


@fault("0223.fixed-length", "steps.pre_tokenizers.fixed_length")
def fixed_length_counts_utf16(right: Step) -> Step:
    """FixedLength counts a character past U+FFFF as two. Count code points."""

    def fixed_length(length: int) -> pre_tokenizers.PreTokenizer:
        def split(text: str) -> list[str]:
            pieces, size = [""], 0
            for character in text:
                if size >= length:
                    pieces, size = [*pieces, ""], 0
                pieces[-1] += character
                size += 1 + (character > "\uffff")
            return alignment.carve(text, pieces)

        result: pre_tokenizers.PreTokenizer = altered(right(length), split=split)
        return result

    return fixed_length


@fault("0223.unicode-scripts", "steps.pre_tokenizers.SCRIPTS_COUNTED_AS_HAN")
def scripts_part_kana_from_han(right: Step) -> Step:
    """UnicodeScripts cuts between kana and kanji. Count Hiragana and Katakana as Han."""
    return ()


@fault("0223.byte-level-prefix", "formats.json_steps.byte_level_pre_tokenizer")
def byte_level_prefix_always_on(right: Step) -> Step:
    """A space is put before the text although the ByteLevel pre-tokenizer's add_prefix_space is
    false. Read the flag there, not from the decoder or the post-processor."""
    return reading(right, lambda fields: {"add_prefix_space": True})


@fault("0223.byte-level-regex", "formats.json_steps.byte_level_pre_tokenizer")
def use_regex_ignored(right: Step) -> Step:
    """The ByteLevel pre-tokenizer cuts by GPT-2's pattern although use_regex is false. Then it
    should only map bytes."""
    return reading(right, lambda fields: {"use_regex": True})


@fault("0223.sequence", "steps.pre_tokenizers.Sequence.split")
def only_last_pre_tokenizer_runs(right: Step) -> Step:
    """Only the last member of a Sequence pre-tokenizer takes effect. Run each member, in order,
    on every piece from the one before."""
    return lambda self, text: right(altered(self, steps=self.steps[-1:]), text)
