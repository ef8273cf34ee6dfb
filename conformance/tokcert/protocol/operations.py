"""What can be asked of a loaded model. Each operation is declared here, and nowhere else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import eq
from typing import TYPE_CHECKING, Any, Literal

from tokcert.console.errors import InputError
from tokcert.protocol import shapes
from tokcert.protocol.offsets import offsets_in_unit

if TYPE_CHECKING:
    from tokcert.suite.records import Record

Message = dict[str, Any]
"""A request or a reply."""

Answer = Mapping[str, Any]
"""What one input gives, by the names of the outputs."""


class Display(Enum):
    """How reports show an output."""

    IDS = auto()
    """Each id with its token."""
    TEXT = auto()
    STRINGS = auto()
    PER_TOKEN = auto()
    """A value for each token, lined up by position."""


@dataclass(frozen=True)
class Output:
    """One thing that an operation gives for each input."""

    name: str
    """Its key in an oracle, and a report's `aspect`. No two outputs share one."""
    reply_key: str
    shape: shapes.Shape
    display: Display
    agrees: Callable[[Any, Any], bool] = eq
    """Takes the expected value, then the actual one."""
    in_unit: Callable[[Any, "Record", str], Any] = lambda value, record, unit: value
    """The stored value, counted in the adapter's `offset_unit`."""


@dataclass(frozen=True)
class Operation:
    name: str
    feature: str | None
    """What an adapter declares to be sent this."""
    input_key: Literal["texts", "ids"]
    output: Output
    optional_outputs: Sequence[Output] = ()
    """What `want` may name. Each is a feature of its own."""
    flags: Mapping[str, str | None] = field(default_factory=dict)
    """The request's flags, each with the feature that it needs to be true."""
    takes_pairs: bool = False
    is_judged: bool = True
    """False for a stage of encoding, which only helps diagnosis."""

    def request(
        self,
        inputs: list[Any],
        *,
        flags: Mapping[str, bool] | None = None,
        pairs: list[str] | None = None,
        want: Sequence[str] = (),
    ) -> Message:
        request: Message = {"op": self.name, self.input_key: inputs}
        request |= {flag: bool(flags and flags.get(flag)) for flag in self.flags}
        if pairs is not None:
            request["pairs"] = pairs
        if want:
            request["want"] = list(want)
        return request

    def outputs(self, want: Sequence[str]) -> list[Output]:
        """What the reply to a request with this `want` holds."""
        optional = {output.name: output for output in self.optional_outputs}
        return [self.output, *(optional[name] for name in want)]

    @property
    def request_keys(self) -> list[str]:
        keys = [self.input_key, *self.flags]
        if self.takes_pairs:
            keys.append("pairs")
        if self.optional_outputs:
            keys.append("want")
        return keys


ENCODE = Operation(
    name="encode",
    feature=None,
    input_key="texts",
    output=Output("ids", "ids", shapes.INTEGERS, Display.IDS),
    optional_outputs=(
        Output("tokens", "tokens", shapes.STRINGS, Display.STRINGS),
        Output("type_ids", "type_ids", shapes.INTEGERS, Display.PER_TOKEN),
        Output("attention_mask", "attention_mask", shapes.INTEGERS, Display.PER_TOKEN),
        Output("offsets", "offsets", shapes.SPANS, Display.PER_TOKEN, in_unit=offsets_in_unit),
    ),
    flags={"add_special_tokens": "special_tokens"},
    takes_pairs=True,
)
DECODE = Operation(
    name="decode",
    feature="decode",
    input_key="ids",
    output=Output("decoded", "texts", shapes.STRING, Display.TEXT),
    flags={"skip_special_tokens": None},
)
NORMALIZE = Operation(
    name="normalize",
    feature="normalize",
    input_key="texts",
    output=Output("normalized", "texts", shapes.STRING, Display.TEXT),
    is_judged=False,
)
PRE_TOKENIZE = Operation(
    name="pre_tokenize",
    feature="pre_tokenize",
    input_key="texts",
    output=Output("pieces", "pieces", shapes.STRINGS, Display.STRINGS),
    is_judged=False,
)

OPERATIONS = {one.name: one for one in (ENCODE, DECODE, NORMALIZE, PRE_TOKENIZE)}
"""The stages of encoding stand in the order in which they run."""

INPUT_FEATURES = ("added_tokens", "pairs", "lone_surrogates")
"""Features that an input needs for what it holds, whatever the operation."""


def operation_named(name: str) -> Operation:
    if name not in OPERATIONS:
        raise InputError(f"No operation is named {name!r}. There are: {', '.join(OPERATIONS)}.")
    return OPERATIONS[name]


def operation_giving(output_name: str) -> Operation:
    for operation in OPERATIONS.values():
        if any(one.name == output_name for one in (operation.output, *operation.optional_outputs)):
            return operation
    raise InputError(f"No operation gives {output_name!r}. Upgrade tokcert.")


def output_named(name: str) -> Output:
    operation = operation_giving(name)
    return next(one for one in (operation.output, *operation.optional_outputs) if one.name == name)


def stages() -> list[Operation]:
    return [operation for operation in OPERATIONS.values() if not operation.is_judged]
