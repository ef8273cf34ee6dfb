"""How BERT cuts normalized text into words."""

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert_reference import unicode
from tokcert_reference.regex.patterns import Pattern
from tokcert_reference.steps import bert, pre_tokenizers
from tokcert_reference.unicode import classes, ranges


@fault("0144.basic-tokenization", "formats.wordpiece_vocabulary.WordPieceTokenizer.__init__")
def skips_basic_tokenization(right: Step) -> Step:
    """A vocab.txt is only lowercased and split as Whitespace() does. Run BERT's normalizer, and
    split around each punctuation character."""
    return lambda self, vocabulary: right(self, vocabulary, basic_tokenization=False)


@fault("0144.basic-tokenization", "steps.bert.pre_tokenizer")
def bert_splits_like_whitespace(right: Step) -> Step:
    """Words are cut as Whitespace() cuts them, by \\w+|[^\\w\\s]+. Split at whitespace and around
    each punctuation character, and nowhere else."""
    return pre_tokenizers.whitespace


@fault("0144.whitespace", "steps.bert.whitespace")
def bert_splits_at_ascii_whitespace(right: Step) -> Step:
    """Only ASCII whitespace ends a word. Split at Zs, Zl and Zp too."""
    return lambda: ranges.intersection(right(), [(0, 0x7F)])


@fault("0144.splits-punctuation", "steps.bert.punctuation")
def bert_splits_ascii_punctuation_only(right: Step) -> Step:
    """Punctuation outside ASCII stays in its word. Split around the whole category P."""
    return lambda: ranges.of(classes.ASCII_PUNCTUATION)


@fault("0144.splits-punctuation", "steps.bert.pre_tokenizer")
def bert_keeps_punctuation_runs(right: Step) -> Step:
    """A run of punctuation is one word. Make each character a word of its own."""
    marks = bert.punctuation()
    others = ranges.complement(ranges.union(marks, bert.whitespace()))
    word = Pattern(f"{ranges.regex(others)}+|{ranges.regex(marks)}+")
    return lambda: pre_tokenizers.Split(word, "Removed", invert=True)


@fault("0201.ascii-symbols", "steps.bert.punctuation")
def bert_joins_ascii_symbols(right: Step) -> Step:
    """$ + < = > ^ ` | and ~ stay in their word. Add them to the category P."""
    return lambda: unicode.database(classes.CATEGORY_VERSION).category("P")


@fault("0201.symbols-stay", "steps.bert.punctuation")
def bert_splits_at_symbols(right: Step) -> Step:
    """Every symbol is a word of its own. Outside ASCII, split around the category P alone."""
    return lambda: ranges.union(right(), runtime.tables().category("S"))


class _NormalizingEachWord(pre_tokenizers.PreTokenizer):
    def __init__(self, splitter: pre_tokenizers.PreTokenizer, normalizer: Step) -> None:
        self.splitter, self.normalizer = splitter, normalizer

    def split(self, text: str) -> list[str]:
        return [*filter(None, map(self.normalizer.strip_accents, self.splitter.split(text)))]


@fault("0201.step-order", "formats.wordpiece_vocabulary.WordPieceTokenizer.__init__")
def bert_splits_before_stripping(right: Step) -> Step:
    """Punctuation that NFD produces stays in its word. Strip accents first, and then split."""

    def build(self: Step, vocabulary: Step) -> None:
        right(self, vocabulary)
        if vocabulary.basic_tokenization and self.normalizer.strips:
            self.normalizer.strips = False
            self.pre_tokenizer = _NormalizingEachWord(self.pre_tokenizer, self.normalizer)

    return build


@fault("0200.whitespace-split", "formats.wordpiece_vocabulary.pre_tokenizer")
def wordpiece_splits_at_spaces_only(right: Step) -> Step:
    """With basic tokenization off, only whitespace ends a word. Also cut where word characters
    meet others."""
    return lambda vocabulary: (
        right(vocabulary) if vocabulary.basic_tokenization else pre_tokenizers.whitespace_split()
    )
