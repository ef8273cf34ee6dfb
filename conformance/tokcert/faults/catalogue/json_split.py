"""The Split and Metaspace pre-tokenizers."""

from tokcert.faults.catalogue.json_helpers import reading
from tokcert.faults.fault import Step, fault
from tokcert_reference.regex import oniguruma, patterns
from tokcert_reference.steps import byte_level
from tokcert_reference.unicode import classes

_READER = "formats.json_steps.pre_tokenizer"
_PATTERN = "formats.json_steps.pattern"
_METASPACE = "steps.metaspace.MetaspacePreTokenizer"


def _regex_rewritten(right: Step, old: str, new: str) -> Step:
    return reading(
        right,
        lambda fields: {"Regex": fields["Regex"].replace(old, new)} if "Regex" in fields else {},
    )


def _behavior_read_as(right: Step, behavior: str, mistaken: str) -> Step:
    return reading(
        right, lambda fields: {"behavior": mistaken} if fields.get("behavior") == behavior else {}
    )


def _joining(right: Step, behavior: str, pairs: set[tuple[bool, bool]]) -> Step:
    """Under one behavior, these neighbours stay in one piece. True stands for a delimiter."""
    return lambda given, *both: both in pairs if given == behavior else right(given, *both)


@fault("0224.pattern", _PATTERN)
def split_uses_gpt2_pattern(right: Step) -> Step:
    """GPT-2's pattern stands in for the Split's own, so runs of newlines and digits are cut
    wrongly. Compile the pattern in the file."""
    return reading(
        right,
        lambda fields: (
            {"Regex": byte_level.WORD_PATTERN} if "'s|'t" in fields.get("Regex", "") else {}
        ),
    )


@fault("0224.pattern", _PATTERN)
def string_pattern_read_as_regex(right: Step) -> Step:
    """A String pattern is compiled as a regular expression, so its `.` matches anything. Escape
    it, or search for it as text."""
    return lambda node: oniguruma.translate(node.variant("String", "Regex")[1].text())


@fault("0224.removed", _READER)
def split_keeps_removed_matches(right: Step) -> Step:
    """A pre-tokenizer that should drop its delimiters keeps them as pieces. With behavior
    Removed, keep only the text between matches."""
    return _behavior_read_as(right, "Removed", "Isolated")


@fault("0224.isolated", _READER)
def split_joins_isolated_matches(right: Step) -> Step:
    """Matches that touch stay in one piece. With behavior Isolated, each is a piece of its own."""
    return _behavior_read_as(right, "Isolated", "Contiguous")


@fault("0224.merged-with-previous", "regex.patterns.joins")
def merged_with_previous_takes_runs(right: Step) -> Step:
    """MergedWithPrevious joins a whole run of matches to the text before it. Join the first
    alone: `a--b` is `a-`, `-`, `b`."""
    return _joining(right, "MergedWithPrevious", {(False, True), (True, True)})


@fault("0224.merged-with-next", "regex.patterns.joins")
def merged_with_next_takes_runs(right: Step) -> Step:
    """A whole run of delimiters is joined to the text after it. MergedWithNext and Metaspace join
    the last alone: `a--b` is `a`, `-`, `-b`."""
    return _joining(right, "MergedWithNext", {(True, False), (True, True)})


@fault("0224.contiguous", "regex.patterns.joins")
def contiguous_read_as_isolated(right: Step) -> Step:
    """With behavior Contiguous, matches that touch are cut apart. Make one piece of the run."""
    return _joining(right, "Contiguous", set())


@fault("0224.invert", _READER)
def split_ignores_invert(right: Step) -> Step:
    """Split treats its matches as delimiters although invert is true. Then the stretches between
    matches are the delimiters."""
    return reading(right, lambda fields: {"invert": False})


@fault("0224.regex-classes", _PATTERN)
def split_spaces_are_ascii(right: Step) -> Step:
    """`\\s` in the file's pattern matches ASCII alone, as in Go, Java and PCRE by default. Turn on
    Unicode classes, or write White_Space out."""
    return _regex_rewritten(_regex_rewritten(right, r"\s", r"[\t-\r ]"), r"\S", r"[^\t-\r ]")


@fault("0224.regex-classes", _PATTERN)
def split_drops_scoped_flag(right: Step) -> Step:
    """`(?i:...)` in the file's pattern became a plain group, so `'S` is no contraction. If the
    engine lacks scoped flags, write out each letter's cases."""
    return _regex_rewritten(right, "(?i:", "(?:")


@fault("0225.replaces-spaces", f"{_METASPACE}.mark_spaces")
def metaspace_marks_all_whitespace(right: Step) -> Step:
    """Metaspace turns tabs and newlines into its marker. Replace U+0020 alone."""
    spaces = patterns.any_of(classes.whitespace())
    return lambda self, text: spaces.replace(text, self.replacement)


@fault("0225.replaces-spaces", f"{_METASPACE}.mark_spaces")
def metaspace_collapses_spaces(right: Step) -> Step:
    """Metaspace makes one marker of a run of spaces, as SentencePiece can. Mark every space."""
    run = patterns.Pattern(" +")
    return lambda self, text: run.replace(text, self.replacement)


@fault(
    "0225.always",
    f"{_METASPACE}.has_prefix",
    invisible_on={"json-unigram": "The stock files cut at every space and marker beforehand."},
)
def metaspace_prepends_twice(right: Step) -> Step:
    """Metaspace puts a marker before a piece that already starts with a space or a marker. Replace
    the spaces first, and prepend only if the marker is missing."""
    return lambda self, text: False


@fault("0225.always", f"{_METASPACE}.__init__")
def metaspace_always_read_as_first(right: Step) -> Step:
    """Metaspace prepends its marker at the start of the text alone. With prepend_scheme always,
    prepend to every piece, after an added token or an earlier cut too."""
    return lambda self, replacement, scheme, split: right(
        self, replacement, "first" if scheme == "always" else scheme, split
    )


@fault("0225.first", f"{_METASPACE}.wants_prefix")
def metaspace_first_read_as_always(right: Step) -> Step:
    """With prepend_scheme first, a marker also follows each added token. Prepend at the very start
    of the text alone."""
    return lambda self, text: self.prepend_scheme != "never"


@fault("0225.never", f"{_METASPACE}.wants_prefix")
def metaspace_never_read_as_always(right: Step) -> Step:
    """Metaspace prepends its marker although prepend_scheme is never. Read that field, not only
    the older add_prefix_space."""
    return lambda self, text: self.prepend_scheme == "never" or right(self, text)


@fault("0225.split", f"{_METASPACE}.__init__")
def metaspace_always_splits(right: Step) -> Step:
    """Metaspace cuts before each marker although split is false, so runs of spaces fall apart.
    Then give the model the piece whole."""
    return lambda self, replacement, scheme, split: right(self, replacement, scheme, True)
