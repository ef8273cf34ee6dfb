"""Which models a line of the reference can matter to."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

Place = tuple[str, int]
"""A module and a line."""

# It keeps what it works out for the first model that asks.
_SHARED_MODULE = "unicode"


@dataclass(frozen=True)
class _Statement:
    """A simple statement, or the head of a compound one."""

    module: str
    lines: range
    mentions: frozenset[str]
    defines: frozenset[str]
    """Empty within a function. Outside, a statement runs once, and matters through these names."""
    models: frozenset[str]


class Reach:
    def __init__(self, sources: Mapping[str, str], ran: Mapping[Place, set[str]]) -> None:
        self._ran = ran
        self._everything = {key for keys in ran.values() for key in keys}
        self._statements = [
            statement
            for module, source in sources.items()
            for statement in self._within(ast.parse(source), module, source.split("\n"), set())
        ]
        self._at = {(one.module, line): one for one in self._statements for line in one.lines}

    def models(self, module: str, line: int) -> set[str]:
        """It errs toward more."""
        statement = self._at[module, line]
        if module == _SHARED_MODULE and (statement.models or statement.defines):
            return self._everything
        models, names, seen = set(statement.models), set(statement.defines), set[str]()
        while fresh := names - seen:
            seen |= fresh
            for user in self._statements:
                if fresh & user.mentions:
                    models |= user.models
                    names |= user.defines
        return models

    def _within(
        self, parent: ast.AST, module: str, text: list[str], owners: set[str] | None
    ) -> Iterator[_Statement]:
        """`owners` names the enclosing classes, and is None within a function."""
        for node in ast.iter_child_nodes(parent):
            inner = owners
            if isinstance(node, ast.FunctionDef):
                inner = None
                # A default value matters wherever the body runs.
                whole = range(node.lineno, (node.end_lineno or 0) + 1)
                head = range(node.lineno, node.body[0].lineno)
                yield self._statement(module, head, text, set(), whole)
            elif isinstance(node, ast.ClassDef):
                inner = None if owners is None else {*owners, node.name}
            elif isinstance(node, ast.stmt):
                body = getattr(node, "body", None)
                last = max(node.lineno, body[0].lineno - 1) if body else node.end_lineno or 0
                lines = range(node.lineno, last + 1)
                defines = set() if owners is None else owners | _assigned(node)
                yield self._statement(module, lines, text, defines, lines)
            if not isinstance(node, ast.expr):
                yield from self._within(node, module, text, inner)

    def _statement(
        self, module: str, lines: range, text: list[str], defines: set[str], running: range
    ) -> _Statement:
        words = re.findall(r"\w+", " ".join(text[line - 1] for line in lines))
        models = (key for line in running for key in self._ran.get((module, line), ()))
        return _Statement(module, lines, frozenset(words), frozenset(defines), frozenset(models))


def _assigned(statement: ast.stmt) -> set[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
