"""Today's split patterns, as a port may have simplified them."""

import re
from collections.abc import Callable

from tokcert.faults.fault import Step, fault

_READER = "regex.oniguruma_reader.Reader.__init__"
_BEFORE_WORD = r"[^\r\n\p{L}\p{N}]"
_CASED = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"


def _rewriting(right: Step, rewrite: Callable[[str], str]) -> Step:
    """Other patterns, such as GPT-2's, stay as they are."""
    return lambda self, pattern: right(
        self, rewrite(pattern) if _BEFORE_WORD in pattern else pattern
    )


@fault("0249.contractions", _READER, invisible_on={"tekken": "Its pattern has no contractions."})
def contractions_keep_their_case(right: Step) -> Step:
    """'S and 'LL are no contractions, as in GPT-2. Match them in any case."""
    return _rewriting(right, lambda pattern: pattern.replace("(?i:", "(?:"))


@fault("0249.leading-character", _READER)
def words_take_only_a_space(right: Step) -> Step:
    """A word takes the character before it only if that is a space, as in GPT-2. Take any but a
    letter, a number, CR and LF."""
    return _rewriting(right, lambda pattern: pattern.replace(_BEFORE_WORD, " "))


@fault("0249.marks", _READER)
def marks_extend_letters(right: Step) -> Step:
    """Combining marks go on with a run of letters, so Thai and Indic words stay whole. This pattern
    ends the run at a mark."""
    return _rewriting(right, lambda pattern: pattern.replace(r"\p{L}+", r"[\p{L}\p{M}]+"))


@fault("0249.cased-words", _READER)
def cased_words_lack_marks(right: Step) -> Step:
    """Combining marks end a word, so Thai and Indic words are cut apart. Both of this pattern's
    letter classes hold them."""
    return _rewriting(right, lambda pattern: pattern.replace(r"\p{Lo}\p{M}", r"\p{Lo}"))


@fault(
    "0249.cased-words",
    _READER,
    invisible_on={"tiktoken": "o200k was trained with that cut, so no token spans it."},
)
def words_run_across_case_changes(right: Step) -> Step:
    """A capital after a small letter stays in the word, as in cl100k. This pattern starts a new
    word there."""
    return _rewriting(right, lambda pattern: pattern.replace(_CASED[1], r"[\p{L}\p{M}]"))


@fault("0249.digits", _READER, invisible_on={"tekken": "Its pattern takes one digit at a time."})
def digits_grouped_from_the_right(right: Step) -> Step:
    """Numbers are cut into threes from the right, as people write them. Start from the left."""
    from_the_right = r"\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))"
    threes = re.compile(re.escape(r"\p{N}{1,3}") + r"\+?")
    return _rewriting(right, lambda pattern: threes.sub(lambda _: from_the_right, pattern))


@fault("0249.line-breaks-after-punctuation", _READER)
def punctuation_leaves_its_line_breaks(right: Step) -> Step:
    """The line breaks after punctuation are a piece of their own. Keep them with it."""
    breaks = re.compile(r"\[\\r\\n/?\]\*\+?")
    return _rewriting(right, lambda pattern: breaks.sub("", pattern))


@fault("0249.line-breaks", _READER)
def line_breaks_are_plain_whitespace(right: Step) -> Step:
    """Line breaks are cut like spaces, as in GPT-2. Whitespace up to its last one is a piece."""
    branch = re.compile(re.escape(r"|\s*[\r\n]") + r"\+?")
    return _rewriting(right, lambda pattern: branch.sub("", pattern))


@fault("0249.whitespace-class", _READER)
def pattern_whitespace_is_javascripts(right: Step) -> Step:
    """U+FEFF is whitespace and U+0085 is not, as with JavaScript's `\\s`. Use White_Space."""
    members = r"\t-\r\p{Z}\x{FEFF}"
    return _rewriting(
        right,
        lambda pattern: pattern.replace(r"\s", f"[{members}]").replace(r"\S", f"[^{members}]"),
    )


@fault("0249.resumes", "regex.patterns.ResumingPattern.searcher")
def resumption_never_matches(right: Step) -> Step:
    """A branch that starts with `\\G` never matches. Try it where the previous match ended."""
    return lambda self, text: self.elsewhere.searcher(text)
