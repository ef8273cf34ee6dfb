"""GPT-2's pattern."""

from tokcert.faults.fault import Step, fault

_PATTERN = "steps.byte_level.WORD_PATTERN"
_SPLITTER = "steps.byte_level.ByteLevelPreTokenizer"
_CONTRACTIONS = "'s|'t|'re|'ve|'m|'ll|'d"
_OTHER = r"[^\s\p{L}\p{N}]"


def _with_class(pattern: str, name: str, members: str) -> str:
    """The pattern with other members for a class, such as `\\p{L}`, wherever it stands."""
    return pattern.replace(name, f"[{members}]")


def _with_whitespace(pattern: str, members: str) -> str:
    return _with_class(pattern, r"\s", members).replace(r"\S", f"[^{members}]")


@fault("0211.contractions", _PATTERN)
def gpt2_has_no_contractions(right: Step) -> Step:
    """The apostrophe of it's is a piece by itself. Try the seven contractions first."""
    return right.removeprefix(f"{_CONTRACTIONS}|")


@fault("0211.contractions-lowercase", _PATTERN)
def gpt2_contractions_ignore_case(right: Step) -> Step:
    """'S and 'LL are contractions, as in GPT-4's pattern. Match lowercase only."""
    return right.replace(_CONTRACTIONS, f"(?i:{_CONTRACTIONS})")


@fault("0211.contractions-at-piece-start", _PATTERN)
def gpt2_finds_contractions_anywhere(right: Step) -> Step:
    """A contraction is cut out of a run of punctuation. Look for one only where a piece starts."""
    return right.replace(_OTHER, f"(?:(?!{_CONTRACTIONS}){_OTHER})")


@fault("0211.contractions-at-piece-start", _PATTERN)
def gpt2_no_contraction_after_whitespace(right: Step) -> Step:
    """After a tab or a line break, 's is not a contraction. Only U+0020 takes the apostrophe."""
    return right.replace(_CONTRACTIONS, rf"(?<!\s)(?:{_CONTRACTIONS})")


@fault("0211.letters", _PATTERN)
def gpt2_letters_are_ascii(right: Step) -> Step:
    """Only A to Z and a to z are letters. Use the category L."""
    return _with_class(right, r"\p{L}", "A-Za-z")


@fault("0211.marks-are-not-letters", _PATTERN)
def gpt2_marks_are_letters(right: Step) -> Step:
    """Combining marks continue a run of letters. Put them with punctuation and symbols."""
    return _with_class(right, r"\p{L}", r"\p{L}\p{M}")


@fault("0211.marks-are-not-letters", _PATTERN)
def gpt2_letters_are_alphabetic(right: Step) -> Step:
    """Vowel signs are letters, as with Rust's is_alphabetic. Use the category L."""
    return right.replace(r"\p{L}", r"\p{Alphabetic}")


@fault("0211.numbers", _PATTERN)
def gpt2_numbers_are_digits(right: Step) -> Step:
    """Fractions, superscripts and Roman numerals are not numbers, as with \\d. Use all of N."""
    return right.replace(r"\p{N}", r"\p{Nd}")


@fault("0211.numbers", _PATTERN)
def gpt2_numbers_come_in_threes(right: Step) -> Step:
    """A number is cut after every third digit, as in GPT-4's pattern. Keep the run whole."""
    return right.replace(r"\p{N}+", r"\p{N}{1,3}")


@fault("0211.others", _PATTERN)
def gpt2_splits_punctuation_runs(right: Step) -> Step:
    """Each punctuation character is a piece. Keep a run of them together."""
    return right.replace(f"{_OTHER}+", _OTHER)


@fault("0211.others", f"{_SPLITTER}.words")
def gpt2_loses_text_after_a_bracket(right: Step) -> Step:
    """The text after a < that no > closes is lost. If no special token matches, encode it all."""

    def words(self: Step, text: str) -> Step:
        bracket = text.find("<", text.rfind(">") + 1)
        return right(self, text if bracket < 0 else text[: bracket + 1])

    return words


@fault("0211.leading-space", _PATTERN)
def gpt2_numbers_take_no_space(right: Step) -> Step:
    """The space before a number is a piece by itself. Join it to the number."""
    return right.replace(r" ?\p{N}", r"\p{N}")


@fault("0211.whitespace-runs", _PATTERN)
def gpt2_has_no_lookahead(right: Step) -> Step:
    """A run of whitespace keeps its last character, as where an engine has no lookahead. Give
    that character back when text follows."""
    return right.replace(r"\s+(?!\S)|", "")


@fault("0211.trailing-whitespace", _PATTERN)
def gpt2_splits_trailing_whitespace(right: Step) -> Step:
    """A run of whitespace gives up its last character at the end of the text too. Keep it whole."""
    return right.replace(r"(?!\S)", r"(?=\s)")


@fault("0211.whitespace-class", _PATTERN)
def gpt2_whitespace_is_javascripts(right: Step) -> Step:
    """U+FEFF is whitespace and U+0085 is not, as with JavaScript's \\s. Use \\p{White_Space}."""
    return _with_whitespace(right, "\t-\r\\p{Z}\ufeff")


@fault("0211.whitespace-class", _PATTERN)
def gpt2_whitespace_is_pythons(right: Step) -> Step:
    """U+001C to U+001F are whitespace, as with Python's re and isspace. Use White_Space."""
    return _with_whitespace(right, "\\p{White_Space}\x1c-\x1f")


@fault("0211.whitespace-class", _PATTERN)
def gpt2_whitespace_is_ascii(right: Step) -> Step:
    """Only ASCII is whitespace, as with \\s in Java and PCRE by default. Use White_Space."""
    return _with_whitespace(right, "\t-\r ")


@fault("0211.character-classes", _PATTERN)
def gpt2_classifies_utf16_units(right: Step) -> Step:
    """Nothing above U+FFFF is a letter or a number, as in .NET's regex. Classify code points."""
    astral = "\U00010000-\U0010ffff"
    letters = _with_class(right, r"\p{L}", rf"^\P{{L}}{astral}")
    return _with_class(letters, r"\p{N}", rf"^\P{{N}}{astral}")


@fault("0211.prefix-space", f"{_SPLITTER}.lacks_prefix_space")
def gpt2_doubles_the_prefix_space(right: Step) -> Step:
    """add_prefix_space adds a space to a text that starts with one. Add it only if it lacks one."""
    return lambda self, text: True


@fault("0212.within-pieces", f"{_SPLITTER}.words")
def gpt2_merges_across_pieces(right: Step) -> Step:
    """The whole text is merged as one piece. Cut it with GPT-2's pattern first."""
    return lambda self, text: [text]
