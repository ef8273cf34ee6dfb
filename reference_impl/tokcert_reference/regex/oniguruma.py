"""Translates the Oniguruma patterns of Split and Replace into patterns for `re`.

Every class is spelled out from our own tables. What has no exact translation is refused.
"""

import re
from typing import NamedTuple

from tokcert_reference.regex import oniguruma_classes
from tokcert_reference.regex.oniguruma_reader import Reader
from tokcert_reference.regex.patterns import Pattern, ResumingPattern
from tokcert_reference.unicode import ranges
from tokcert_reference.unicode.ranges import Ranges

LINE_START = r"(?:\A|(?<=\n)(?!\Z))"
LINE_END = r"(?=\n|\Z)"
ANCHORS = {"A": r"\A", "z": r"\Z", "Z": r"(?=\n?\Z)"}
NOT_MATCHED_BY_DOT = "\n"
MOST_REPEATS = 100_000
_INTERVAL = r"\{(?:([0-9]{1,9})(,([0-9]{0,9}))?|,([0-9]{1,9}))\}"


class Part(NamedTuple):
    source: str
    may_be_empty: bool


def translate(pattern: str) -> Pattern:
    translator = Translator(pattern)
    elsewhere = translator.translated()
    if not translator.has_resumption:
        return elsewhere
    translator = Translator(pattern)
    translator.resumption = ""
    return ResumingPattern(translator.translated(), elsewhere)


def either(alternatives: list[Part]) -> Part:
    source = "|".join(part.source for part in alternatives)
    return Part(f"(?:{source})", any(part.may_be_empty for part in alternatives))


class Translator(Reader):
    """`options` holds "i" to ignore case, and "m" for a dot that matches a newline."""

    atomic_groups = 0
    folded = ""  # the latest literal characters that ignore case
    depth = 0
    has_resumption = False
    resumption = "(?!)"  # what \G stands for: nothing where a search starts, and failure elsewhere

    def translated(self) -> Pattern:
        try:
            part = either(self.alternatives(frozenset()))
            if not self.at_end():
                raise self.broken("a parenthesis closes nothing")
            return Pattern(part.source, may_be_empty=part.may_be_empty)
        except re.error as error:  # such as a look-behind of no fixed length
            raise self.unsupported(f"what Python's `re` refuses ({error.msg})") from None
        except RecursionError:
            raise self.unsupported("such deep nesting") from None

    def alternatives(self, options: frozenset[str]) -> list[Part]:
        self.depth += 1
        found = [self.sequence(options)]
        while self.take(r"\|"):
            self.folded = ""
            found.append(self.sequence(options))
        self.depth -= 1
        return found

    def sequence(self, options: frozenset[str]) -> Part:
        parts = []
        if self.depth == 1 and self.take(r"\\G"):  # anywhere else, it is refused
            self.has_resumption = True
            parts.append(Part(self.resumption, True))
        while not self.at_end() and not self.sees("[|)]"):
            if switch := self.take(r"\(\?(?=[im-])([im]*)(?:-([im]*))?\)"):
                # It holds to the end of the group, and takes in later alternatives.
                parts.append(either(self.alternatives(_switched(options, switch))))
            elif not self.take(r"\(\?#[^)\\]*\)(?![*+?{])"):
                parts.append(self.repeated(self.atom(options)))
        return Part("".join(p.source for p in parts), all(p.may_be_empty for p in parts))

    def repeated(self, part: Part) -> Part:
        while repeat := self.take("[*+?]") or self.take(_INTERVAL):
            if part.may_be_empty:
                raise self.unsupported("a repeat of something that can be empty")
            if repeat[0] in "*+?":
                source, least = f"(?:{part.source}){repeat[0]}", int(repeat[0] == "+")
                if self.take(r"\+"):
                    source = self.atomic(source)
                elif self.take(r"\?"):
                    source += "?"
            else:
                least, most = int(repeat[1] or 0), repeat[3] or repeat[4]
                if max(least, int(most or 0)) > MOST_REPEATS:
                    raise self.broken(f"a repeat count is over {MOST_REPEATS:,}")
                if most and int(most) < least:
                    raise self.unsupported("a repeat whose bounds are reversed")
                # After {n} a "?" is a repeat of its own.
                lazy = "?" if "," in repeat[0] and self.take(r"\?") else ""
                source = f"(?:{part.source}){repeat[0]}{lazy}"
                if self.is_possessive_after_braces():
                    source = self.atomic(source)
            part = Part(source, least == 0)
        return part

    def is_possessive_after_braces(self) -> bool:
        """Here a "+" after braces is a repeat of its own."""
        return False

    def atomic(self, source: str) -> str:
        """`re` has no atomic groups before 3.11, but never goes back into a look-ahead."""
        self.atomic_groups += 1
        return f"(?=(?P<a{self.atomic_groups}>{source}))(?P=a{self.atomic_groups})"

    def atom(self, options: frozenset[str]) -> Part:
        if self.sees("[*+?]") or self.sees(_INTERVAL):
            raise self.broken("a repeat has nothing to repeat")
        if self.take(r"\("):
            return self.group(options)
        if anchor := self.anchor():
            return Part(anchor, True)
        return Part(ranges.regex(self.one_character(options)), False)

    def anchor(self) -> str | None:
        if line := self.take("[$^]"):
            return LINE_START if line[0] == "^" else LINE_END
        if text := self.take(r"\\([AzZ])"):
            return ANCHORS[text[1]]
        if boundary := self.take(r"\\([bB])"):
            word = ranges.regex(oniguruma_classes.shorthand("w", in_brackets=False))
            after_word, otherwise = "!=" if boundary[1] == "b" else "=!"
            return f"(?:(?<={word})(?{after_word}{word})|(?<!{word})(?{otherwise}{word}))"
        return None

    def one_character(self, options: frozenset[str]) -> Ranges:
        before, self.folded = self.folded, ""
        if self.take(r"\."):
            return ranges.complement(ranges.of("" if "m" in options else NOT_MATCHED_BY_DOT))
        if self.take(r"\["):
            return self.brackets(self.ignoring_case if "i" in options else ranges.union)
        if (members := self.named_class(in_brackets=False)) is not None:
            return members
        point = self.character()
        if "i" not in options:
            return ranges.of([point])
        self.folded = before[-2:] + chr(point).translate(oniguruma_classes.tables().case_folding)
        if self.folded.endswith(tuple(oniguruma_classes.long_folds().values())):
            raise self.unsupported(f"{self.folded!r} without case, where one letter can match two")
        return self.ignoring_case(ranges.of([point]))

    def ignoring_case(self, members: Ranges) -> Ranges:
        if any(ranges.contains(members, point) for point in oniguruma_classes.long_folds()):
            raise self.unsupported("a class without case, where one letter can match two")
        return oniguruma_classes.with_other_cases(members)

    def group(self, options: frozenset[str]) -> Part:
        kind = ""
        if switch := self.take(r"\?([im]*)(?:-([im]*))?:"):
            options = _switched(options, switch)
        elif special := self.take(r"\?(=|!|<=|<!|>)"):
            kind = special[1]
        elif not self.take(r"\?<[A-Za-z_][A-Za-z0-9_]*>") and self.sees(r"[?*]"):
            raise self.unsupported(f"the group ({self.pattern[self.position :][:3]}")
        alternatives = self.alternatives(options)
        if not self.take(r"\)"):
            raise self.broken("a parenthesis is not closed")
        if kind in ("<=", "<!"):  # `re` wants one length per look-behind
            looks = [f"(?{kind}{part.source})" for part in alternatives]
            return Part(f"(?:{('|' if kind == '<=' else '').join(looks)})", True)
        whole = either(alternatives)
        if kind == ">":
            return Part(self.atomic(whole.source), whole.may_be_empty)
        return Part(f"(?{kind}{whole.source})", True) if kind else whole


def _switched(options: frozenset[str], switch: re.Match[str]) -> frozenset[str]:
    return options.union(switch[1]).difference(switch[2] or "")
