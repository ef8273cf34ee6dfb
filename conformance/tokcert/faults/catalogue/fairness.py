"""Other valid readings of the rules, which `core` accepts and `exact` does not."""

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert.swapping import intended
from tokcert_reference.unicode import database, ranges


@fault("0210.unicode-tables", "unicode.classes.CATEGORY_VERSION")
def uses_runtime_categories(right: Step) -> Step:
    """Punctuation, controls and marks follow a recent Unicode. That passes core; for exact, ship
    the categories of Unicode 8.0."""
    return runtime.VERSION


@fault("0210.unicode-tables", "unicode.classes.ONIGURUMA_VERSION")
def uses_runtime_regex_classes(right: Step) -> Step:
    """\\p{L} and \\p{N} follow Unicode 15.0. That passes core; for exact, use Unicode 16.0."""
    return "15.0"


@fault("0210.ties", "sentencepiece.unigram.Unigram.add")
def spm_adds_in_float64(right: Step) -> Step:
    """Scores are added in float64, so near ties fall otherwise. That passes core; for exact,
    round each sum to float32."""
    return lambda self, total, score: total + score


@fault("0240.exact-ties", "models.viterbi.Viterbi.beats")
def spm_ties_go_to_the_shortest(right: Step) -> Step:
    """On equal sums the shortest last piece wins. Replace a path only with a strictly better one,
    so that the longest last piece stays."""
    return lambda self, total, best: total >= best


@fault("0241.mixed-tables", "unicode.classes.numbers")
def digits_use_older_tables(right: Step) -> Step:
    """Digits follows Unicode 14.0, while the regex after it has newer tables. That passes core; for
    exact, give Digits the numbers of Unicode 17.0."""
    return lambda: database("14.0").category("N")


@fault("0242.control-piece-after-normalizing", "pipeline.Tokenizer.__init__")
def unigram_hides_control_pieces(right: Step) -> Step:
    """Unigram does not match a special token such as `</s>` in text that the normalizer made. That
    passes core; for exact, let every vocabulary entry match."""
    return intended.HIDE_CONTROL_PIECES["pipeline.Tokenizer.__init__"]


@fault("0210.cjk-range", "steps.bert.IDEOGRAPHS")
def bert_pads_all_of_extension_e(right: Step) -> Step:
    """U+2B820 to U+2B91F are padded, as in Google's BERT. That passes core; for exact, start the
    range at U+2B920."""
    return ranges.union(right, intended.UNPADDED_IDEOGRAPHS)


@fault("0210.rival-user-defined", "sentencepiece.unigram.user_defined_score")
def spm_ranks_user_defined_as_before(right: Step) -> Step:
    """User-defined pieces score -0.1 whatever their length, as in sentencepiece 0.2.1. That passes
    core; for exact, score them 0.1 * (bytes - 1)."""
    return lambda piece: -0.1
