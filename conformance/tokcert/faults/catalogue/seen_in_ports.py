"""Faults modelled on the wrong answers of real ports (docs/ports.md)."""

import re
from itertools import groupby

from tokcert.faults.catalogue import runtime
from tokcert.faults.catalogue.json_helpers import ASCII, with_class
from tokcert.faults.fault import Step, fault
from tokcert_reference import unicode
from tokcert_reference.steps import normal_forms
from tokcert_reference.steps.added_tokens import Found
from tokcert_reference.steps.metaspace import MetaspacePreTokenizer
from tokcert_reference.steps.pre_tokenizers import PreTokenizer
from tokcert_reference.text import alignment
from tokcert_reference.unicode import classes, ranges

_BYTE_LEVEL_WORDS = "steps.byte_level.ByteLevelPreTokenizer.words"


def _dropping_unassigned(right: Step, version: str) -> Step:
    return lambda: ranges.union(right(), unicode.database(version).category("Cn"))


@fault("0146.keeps-unassigned", "steps.bert.dropped_characters")
def drops_unassigned_in_unicode_14(right: Step) -> Step:
    """What Unicode 14 leaves unassigned is dropped with the controls. Drop Cc, Cf and Co alone."""
    return _dropping_unassigned(right, "14.0")


@fault("0146.keeps-unassigned", "steps.bert.dropped_characters")
def drops_unassigned_in_unicode_15(right: Step) -> Step:
    """What Unicode 15 leaves unassigned is dropped with the controls. Drop Cc, Cf and Co alone."""
    return _dropping_unassigned(right, "15.0")


@fault("0146.keeps-unassigned", "steps.bert.dropped_characters")
def drops_unassigned_in_unicode_16(right: Step) -> Step:
    """What Unicode 16 leaves unassigned is dropped with the controls. Drop Cc, Cf and Co alone."""
    return _dropping_unassigned(right, "16.0")


@fault("0144.whitespace", "steps.bert.whitespace")
def bert_joins_at_line_separators(right: Step) -> Step:
    """U+2028 and U+2029 stay in their word. Split at Zl and Zp as well as at Zs."""
    return lambda: ranges.difference(right(), runtime.tables().category("Zl", "Zp"))


@fault("0144.drops-controls", "steps.bert.KEPT_CONTROLS")
def bert_keeps_delete(right: Step) -> Step:
    """U+007F stays in its word, as when ASCII's controls are taken to end at U+001F. Drop it."""
    return right + "\x7f"


@fault("0144.strips-accents", "steps.bert.strips_accents")
def bert_never_strips_accents(right: Step) -> Step:
    """An uncased model's accents stay. Strip them, also where strip_accents is null and the text
    is lowercased."""
    return lambda strip_accents, lowercase: False


@fault("0201.cased-untouched", "steps.bert.strips_accents")
def bert_always_strips_accents(right: Step) -> Step:
    """A cased model's text loses its accents. Strip them only if the options say so."""
    return lambda strip_accents, lowercase: True


@fault("0212.stand-ins", _BYTE_LEVEL_WORDS)
def byte_level_stops_at_nul(right: Step) -> Step:
    """The text ends at U+0000, as a C string does. Pass its length along with it."""

    def words(self: Step, text: str) -> Step:
        kept = text[: text.index("\0")] if "\0" in text else text
        return right(self, kept) if kept else []

    return words


@fault("0211.contractions-at-piece-start", "steps.byte_level.WORD_PATTERN")
def gpt2_no_contraction_after_a_tab(right: Step) -> Step:
    """After a tab, U+000B or U+000C, 's is not a contraction. Only U+0020 takes the apostrophe."""
    contractions, separator, rest = right.partition("| ?")
    return f"(?<![\t\v\f])(?:{contractions}){separator}{rest}"


@fault("0211.others", _BYTE_LEVEL_WORDS)
def gpt2_loses_an_unfinished_marker(right: Step) -> Step:
    """A text that ends in what might begin a special token, such as a<b, loses what follows the <.
    When the search for a token runs off the end, encode what it had read."""
    unfinished = re.compile(r"<(?:[^\s>]|\|\w+\|)\Z")

    def words(self: Step, text: str) -> Step:
        match = unfinished.search(text)
        return right(self, text[: match.start() + 1] if match else text)

    return words


@fault("0211.trailing-whitespace", _BYTE_LEVEL_WORDS)
def gpt2_drops_blank_text(right: Step) -> Step:
    """A text of nothing but whitespace gives no tokens. Encode it like any other."""
    blanks = ranges.characters(classes.whitespace())
    return lambda self, text: right(self, text) if text.strip(blanks) else []


@fault("0220.charsmap", "steps.precompiled.Precompiled.normalize")
def precompiled_imitated_by_nfkc(right: Step) -> Step:
    """NFKC, with lists of controls and spaces, stands in for the Precompiled normalizer. Apply the
    file's own map, which composes less and reorders nothing."""
    nfkc = normal_forms.Composed(compatibility=True)

    def normalize(self: Step, text: str) -> Step:
        mapped = ((at, self.look_up(character)) for at, character in enumerate(str(text)))
        blanks = [(at, at + 1, value) for at, value in mapped if value in ("", " ")]
        # Such ports spare the fullwidth tilde, as the stock map does.
        if "\uff5e" in text:
            return right(self, text)
        return nfkc.normalize(alignment.splice(text, blanks))

    return normalize


@fault("0223.digits", "steps.pre_tokenizers.digits")
def digits_are_ascii(right: Step) -> Step:
    """The Digits pre-tokenizer takes 0 to 9 alone, as JavaScript's `\\d` does. Take all of N."""
    return with_class(right, "numbers", ranges.intersection(classes.numbers(), ASCII))


@fault(
    "0223.whitespace-split",
    "pipeline.Tokenizer.words",
    invisible_on={"json-wordpiece": "None of its models has Metaspace after WhitespaceSplit."},
)
def blank_text_gets_a_marker(right: Step) -> Step:
    """Whitespace with no word beside it becomes U+2581. WhitespaceSplit leaves nothing of it for
    Metaspace to mark."""

    def words(self: Step, text: str) -> Step:
        last = getattr(self.pre_tokenizer, "steps", [None])[-1:]
        if not any(isinstance(step, MetaspacePreTokenizer) for step in last):
            return right(self, text)
        found: list[str | Found] = []
        for part in self.added.raw.split(text):
            if isinstance(part, Found):
                found.append(part)
            else:
                whole = [(0, len(part), last[0].replacement)]
                found += right(self, part) or [alignment.splice(part, whole)]
        return found

    return words


@fault("0242.merge-across-dropped", "models.bpe.Bpe.ids")
def bpe_drops_unknown_after_merging(right: Step) -> Step:
    """The neighbours of a character that the vocabulary lacks do not merge. That passes core; for
    exact, drop the character before merging."""

    def ids(self: Step, word: str) -> Step:
        if self.unk_token or self.byte_fallback or self.prefix or self.suffix:
            return right(self, word)
        runs = groupby(word, self.vocab.__contains__)
        return [id for is_known, run in runs if is_known for id in right(self, "".join(run))]

    return ids


@fault("0212.stand-ins", _BYTE_LEVEL_WORDS)
def byte_level_drops_delete(right: Step) -> Step:
    """U+007F gives no token, as when a matcher's ASCII table ends one short. It is a character like
    any other."""
    return lambda self, text: [
        word
        for part in alignment.carve(text, re.split("(\x7f)", text))[::2]
        if part
        for word in right(self, part)
    ]


@fault("0200.whitespace-split", "steps.pre_tokenizers.whitespace")
def word_characters_are_dotnets(right: Step) -> Step:
    """Spacing marks, enclosing marks, letter numbers and letters above U+FFFF cut a word, as with
    .NET's `\\w`. Take Alphabetic, all marks, Nd, Pc and the two joiners, by code point."""
    members = runtime.tables().category("L", "Mn", "Nd", "Pc")
    return with_class(right, "word_characters", ranges.intersection(members, ((0, 0xFFFF),)))


@fault("0222.lowercase", "steps.normalizers.Lowercase.normalize")
def dotted_capital_i_stays(right: Step) -> Step:
    """U+0130 is not lowercased, as with .NET's ToLowerInvariant. It becomes `i` and U+0307."""

    def normalize(self: Step, text: str) -> Step:
        if "\u0130" not in text:
            return right(self, text)
        edits = [
            (at, at + 1, right(self, one)) for at, one in enumerate(str(text)) if one != "\u0130"
        ]
        return alignment.splice(text, edits)

    return normalize


@fault("0146.keeps-unassigned", "steps.bert.BertNormalizer.strip_accents")
def bert_fails_on_a_noncharacter(right: Step) -> Step:
    """U+FFFE raises, as in .NET's String.Normalize. Normalize the text on either side of it."""

    def strip_accents(self: Step, text: str) -> Step:
        if "\ufffe" in text:
            raise ValueError("invalid Unicode code point")
        return right(self, text)

    return strip_accents


@fault("0233.template-pair", "pipeline.Tokenizer.finish")
def second_text_lost(right: Step) -> Step:
    """The second text of a pair gives no tokens. Encode it, and put it where the template says."""
    return lambda self, sequences, add_special_tokens: right(
        self, sequences[:1], add_special_tokens
    )


@fault("0223.digits", "steps.pre_tokenizers.digits")
def digits_step_dropped(right: Step) -> Step:
    """The file's Digits step does not run, as when a class builds its own pipeline. Take the steps
    from the file."""
    return lambda *, individual: PreTokenizer()
