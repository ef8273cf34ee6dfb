"""Small edits to the reference's source, made by mutmut's operators."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import libcst as cst
import libcst.matchers as m
from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.mutators import mutation_operators

# These put None for a value or drop an argument, which nearly always just crashes,
# or repeat what "string.wrap" shows.
_UNUSED_OPERATORS = ("argument.removal", "assignment", "string.lower", "string.upper")

# What no adapter can show: the library's own surface, its limits, and the wording of errors.
_HIDDEN_MODULES = ("adapter", "cache", "formats.wordpiece_json", "rules")
_HIDDEN_NAMES = (
    *("SpecialTokenTemplate", "__post_init__", "_freeze", "_require", "try_get_id"),
    *("with_category", "_PROPERTIES_BY_CATEGORY", "_GRAPHEME_BREAKS_BY_CATEGORY"),
    *("LoadLimits", "_CHUNK", "_HINTS_BY_FIRST_BYTES", "reading"),
)
_HIDDEN_NAME = m.Name(m.MatchIfTrue(_HIDDEN_NAMES.__contains__))
_HIDDEN = m.OneOf(
    *(m.Raise(), m.Assert(), m.Annotation(), m.Decorator()),
    m.Call(m.Name("TypeVar") | m.Name("field") | m.Attribute(attr=m.Name("expect"))),
    m.FunctionDef(returns=m.Annotation(m.Name(m.MatchRegex(r"\w+Error")))),
    m.FunctionDef(_HIDDEN_NAME),
    m.ClassDef(_HIDDEN_NAME),
    m.Assign([m.AssignTarget(_HIDDEN_NAME)]),
)


@dataclass(frozen=True)
class Mutant:
    module: str
    line: int
    start: int
    end: int
    replacement: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end :]

    def describe(self, source: str) -> str:
        """Its place, and its lines with the edit marked."""
        before = source[: self.start].rpartition("\n")[2]
        after = source[self.end :].partition("\n")[0]
        edit = f"«{source[self.start : self.end]} → {self.replacement}»"
        return " ".join(f"{self.module}:{self.line} {before}{edit}{after}".split())


def mutants_of(module: str, source: str) -> Iterator[Mutant]:
    if module in _HIDDEN_MODULES:
        return
    wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
    places = wrapper.resolve(WhitespaceInclusivePositionProvider)
    line_starts = [0, 0, *accumulate(len(line) + 1 for line in source.split("\n"))]
    for node in _shown_nodes(wrapper.module):
        for kind, name, operator in mutation_operators:
            if name not in _UNUSED_OPERATORS and isinstance(node, kind):
                for mutated in operator(node):
                    first, last = places[node].start, places[node].end
                    start, end = (line_starts[at.line] + at.column for at in (first, last))
                    code = wrapper.module.code_for_node(mutated)
                    yield Mutant(module, first.line, start, end, code)


def _shown_nodes(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    if not m.matches(node, _HIDDEN):
        yield node
        for child in node.children:
            yield from _shown_nodes(child)
