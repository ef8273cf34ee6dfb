"""Which of the reference's steps a piece of work depends on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType

from tokcert.swapping.steps import step


@dataclass
class Footprint:
    ran: set[CodeType] = field(default_factory=set)

    @contextmanager
    def recording(self) -> Iterator[None]:
        before, note = sys.gettrace(), self.ran.add
        sys.settrace(lambda frame, event, argument: note(frame.f_code))
        try:
            yield
        finally:
            sys.settrace(before)

    def uses(self, name: str) -> bool:
        """Whether swapping the step can change what the work gave."""
        code = getattr(step(name), "__code__", None)
        # A constant or a class has no code to trace, so any mention of its name counts.
        return code in self.ran if code else name.rpartition(".")[2] in self._names

    def has_run(self, function: str) -> bool:
        """`function` is a dotted name, as `implementations` gives it."""
        return self.uses(function.removeprefix("tokcert_reference."))

    @cached_property
    def _names(self) -> set[str]:
        own = (code for code in self.ran if "tokcert_reference" in code.co_filename)
        return {name for code in own for name in (code.co_name, *code.co_names)}
