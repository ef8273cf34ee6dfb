"""BERT's normalizer."""

import re

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert_reference import unicode
from tokcert_reference.steps import bert, normal_forms, normalizers
from tokcert_reference.text import alignment
from tokcert_reference.unicode import classes, ranges

_FIRST_PLANE = ((0, 0xFFFF),)


@fault("0146.keeps-unassigned", "steps.bert.CONTROL_CATEGORIES")
def drops_unassigned(right: Step) -> Step:
    """This is what you get when Cn is dropped with the controls. Drop Cc, Cf and Co alone."""
    return (*right, "Cn")


@fault("0146.keeps-unassigned", "steps.bert.dropped_characters")
def bert_drops_recent_emoji(right: Step) -> Step:
    """Emoji newer than Unicode 8.0 vanish. Keep a character that your tables do not know."""
    emoji = unicode.database(unicode.VERSIONS[-1]).property("Emoji")
    recent = ranges.intersection(emoji, unicode.database("8.0").category("Cn"))
    return lambda: ranges.union(right(), recent)


@fault("0144.drops-controls", "steps.bert.CONTROL_CATEGORIES")
def bert_keeps_format_characters(right: Step) -> Step:
    """Soft hyphens and zero-width characters stay, as with an is-control test. Drop Cf too."""
    return tuple(name for name in right if name != "Cf")


@fault("0144.drops-controls", "steps.bert.CONTROL_CATEGORIES")
def bert_keeps_private_use(right: Step) -> Step:
    """Private-use characters stay, as in Google's BERT. Drop Co too."""
    return tuple(name for name in right if name != "Co")


@fault("0144.drops-nul-and-replacement", "steps.bert.ALSO_DROPPED")
def bert_keeps_replacement_character(right: Step) -> Step:
    """U+FFFD stays in its word. It is no control, so drop it by name."""
    return "\0"


@fault("0144.drops-nul-and-replacement", "steps.bert.BertNormalizer.drop_controls")
def bert_stops_at_nul(right: Step) -> Step:
    """The text ends at U+0000, as a C string does. Pass its length along with it."""
    return lambda self, text: right(self, text[: text.index("\0")] if "\0" in text else text)


@fault("0144.drops-surrogates", "steps.bert.CONTROL_CATEGORIES")
def bert_keeps_lone_surrogates(right: Step) -> Step:
    """A lone surrogate stays, and makes its word unknown. Drop it with the controls."""
    return tuple(name for name in right if name != "Cs")


@fault("0144.whitespace", "steps.bert.KEPT_CONTROLS")
def bert_drops_line_breaks(right: Step) -> Step:
    """Tabs and line breaks are dropped as controls, so words run together. Treat them as spaces."""
    return ""


@fault("0201.controls-before-whitespace", "steps.bert.KEPT_CONTROLS")
def bert_spaces_before_dropping(right: Step) -> Step:
    """U+000B, U+000C and U+0085 separate words. Drop controls before you look for whitespace."""
    return right + "\v\f\x85"


@fault("0144.pads-ideographs", "steps.bert.BertNormalizer.pad_ideographs")
def bert_does_not_pad(right: Step) -> Step:
    """A run of ideographs is one word. Put a space on both sides of each."""
    return lambda self, text: text


@fault("0201.ideograph-ranges", "steps.bert.IDEOGRAPHS")
def bert_misses_astral_ideographs(right: Step) -> Step:
    """Ideographs above U+FFFF are not padded. Walk the text by code point, not by UTF-16 unit."""
    return ranges.intersection(right, _FIRST_PLANE)


@fault("0201.only-ideographs", "steps.bert.IDEOGRAPHS")
def bert_pads_the_han_script(right: Step) -> Step:
    """Whatever has the script Han is padded. Use BERT's fixed ranges, not the script property."""
    return runtime.tables().scripts["Han"]


@fault("0144.strips-accents", "steps.bert.BertNormalizer.strip_accents")
def bert_keeps_combining_marks(right: Step) -> Step:
    """Precomposed letters lose their accents, but a mark typed apart stays. Delete every Mn."""
    composed = ranges.code_points(normal_forms.tables().has_decomposition())
    nfd, accents = normal_forms.Decomposed(), dict.fromkeys(ranges.code_points(bert.accents()))
    bases = {point: nfd.normalize(chr(point)).translate(accents) for point in composed}
    return lambda self, text: text.translate(bases)


@fault("0201.canonical-decomposition", "steps.bert.BertNormalizer.strip_accents")
def bert_keeps_one_jamo(right: Step) -> Step:
    """A Hangul syllable gives its first jamo alone, as when NFD is a table from one code point to
    one. Decompose it in full."""
    firsts = {0xAC00 + index: 0x1100 + index // 588 for index in range(11_172)}
    return lambda self, text: right(self, text.translate(firsts))


@fault("0144.strips-accents", "steps.bert.accents")
def bert_strips_one_block_of_marks(right: Step) -> Step:
    """Only U+0300 to U+036F are stripped. Delete the whole category Mn."""
    return lambda: ((0x300, 0x36F),)


@fault("0144.strips-accents", "steps.bert.BertNormalizer.strip_accents")
def bert_loses_rare_accented_letters(right: Step) -> Step:
    """Accented Latin letters past U+00FF vanish. Use full NFD in place of a short table."""
    data = normal_forms.tables()
    latin = ranges.intersection(data.has_decomposition(), data.scripts["Latin"])
    lost = dict.fromkeys(ranges.code_points(ranges.difference(latin, [(0, 0xFF)])))
    return lambda self, text: right(self, text.translate(lost))


@fault("0201.canonical-decomposition", "steps.bert.BertNormalizer.strip_accents")
def bert_recomposes(right: Step) -> Step:
    """Hangul syllables and two-part vowels come out whole. Decompose them, and do not compose."""
    nfc = runtime.composer()
    return lambda self, text: nfc(right(self, text))


@fault("0201.no-compatibility-folding", "steps.bert.BertNormalizer.strip_accents")
def bert_uses_nfkd(right: Step) -> Step:
    """Ligatures and fullwidth forms are folded. Strip accents after NFD, not NFKD."""
    nfkd = normal_forms.Decomposed(compatibility=True)
    return lambda self, text: right(self, nfkd.normalize(text))


@fault("0201.keeps-spacing-marks", "steps.bert.ACCENT_CATEGORIES")
def bert_strips_spacing_marks(right: Step) -> Step:
    """Vowel signs and enclosing marks vanish, as with \\p{M}. Delete Mn alone."""
    return ("M",)


@fault("0144.lowercases", "steps.bert.BertNormalizer.lower")
def bert_never_lowercases(right: Step) -> Step:
    """Capitals stay on an uncased model. Pass the `lowercase` option on, and honour it."""
    return lambda self, text: text


@fault("0144.lowercases", "steps.bert.BertNormalizer.lower")
def bert_lowercases_ascii_only(right: Step) -> Step:
    """Only A to Z are lowercased. Use Unicode's mapping for each code point."""
    table = {point: lower for point, lower in classes.lowercase_table().items() if point < 0x80}
    return lambda self, text: text.translate(table)


@fault("0201.no-final-sigma", "steps.bert.BertNormalizer.lower")
def bert_applies_final_sigma(right: Step) -> Step:
    """A capital sigma that ends a word becomes U+03C2. Lowercase each code point by itself."""
    data = runtime.tables()
    cased = ranges.union(
        data.property("Lowercase"), data.property("Uppercase"), data.category("Lt")
    )
    letter = ranges.regex(cased)
    skipped = ranges.regex(
        ranges.union(data.category("Mn", "Me", "Cf", "Lm", "Sk"), ranges.of("'.:·’"))
    )
    final = re.compile(f"{letter}{skipped}*(Σ)(?!{skipped}*{letter})")

    def lower(self: bert.BertNormalizer, text: str) -> Step:
        if "Σ" in text:
            text = alignment.splice(text, [(*m.span(1), "ς") for m in final.finditer(text)])
        return right(self, text)

    return lower


@fault("0201.lowercase-not-folding", "steps.bert.BertNormalizer.lower")
def bert_folds_case(right: Step) -> Step:
    """The text is case-folded, so U+00DF becomes ss. Lowercase it instead."""
    folding = runtime.tables().case_folding
    return lambda self, text: text.translate(folding)


@fault("0201.lowercase-not-folding", "steps.bert.BertNormalizer.lower")
def bert_lowercases_in_turkish(right: Step) -> Step:
    """I becomes a dotless i, as in a Turkish locale. Lowercase with the invariant locale."""
    turkish = str.maketrans("Iİ", "ıi")
    return lambda self, text: right(self, text.translate(turkish))


def _forcing(right: Step, **options: bool) -> Step:
    return lambda self, **given: right(self, **(given | options))


@fault("0201.cased-untouched", "steps.bert.BertNormalizer.__init__")
def bert_always_lowercases(right: Step) -> Step:
    """A cased model's text is lowercased. Read the lowercase option."""
    return _forcing(right, lowercase=True)


@fault("0201.cased-untouched", "steps.bert.BertNormalizer.unify_whitespace")
def bert_composes_first(right: Step) -> Step:
    """The text is put in NFC, as transformers' Python tokenizer does. Leave it as it is."""
    nfc = runtime.composer()
    return lambda self, text: nfc(right(self, text))


@fault("0201.strip-accents-option", "steps.bert.strips_accents")
def bert_ignores_strip_accents(right: Step) -> Step:
    """Accents are stripped whenever the text is lowercased. Read strip_accents by itself."""
    return lambda strip_accents, lowercase: lowercase


@fault("0201.chinese-option", "steps.bert.BertNormalizer.__init__")
def bert_always_pads(right: Step) -> Step:
    """Ideographs are padded although handle_chinese_chars is off. Read that option."""
    return _forcing(right, handle_chinese_chars=True)


@fault("0201.clean-text-option", "steps.bert.BertNormalizer.__init__")
def bert_always_cleans(right: Step) -> Step:
    """Controls are dropped although clean_text is off. Read that option."""
    return _forcing(right, clean_text=True)


@fault("0201.symbols-stay", "steps.bert.dropped_characters")
def bert_drops_symbols(right: Step) -> Step:
    """Currency signs, operators and emoji vanish. Keep whatever is not a control."""
    return lambda: ranges.union(right(), runtime.tables().category("S"))


@fault("0200.json-basic-tokenization", "formats.json_steps.normalizer")
def json_bert_only_lowercases(right: Step) -> Step:
    """Of a BertNormalizer, only lowercase is read. Run all of its steps, as for a vocab.txt."""

    def normalizer(node: Step) -> Step:
        built = right(node)
        if not isinstance(built, bert.BertNormalizer):
            return built
        return built.lowercase if built.lowers else normalizers.Normalizer()

    return normalizer
