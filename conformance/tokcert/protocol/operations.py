"""What can be asked of a loaded model. Each operation is declared here, and nowhere else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import eq
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tokcert.console.errors import InputError
from tokcert.protocol import shapes
from tokcert.protocol.chunks import chunks_agree, text_or_chunks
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
    WINDOWS = auto()
    """Lists of ids."""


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
    contrast: Callable[[Any, Any], tuple[Any, Any]] = lambda expected, actual: (expected, actual)
    """The two values as a failure keeps them."""
    length: Callable[[Any], int] | None = None
    """How many items the answer to an input must have, where the input alone decides that."""


class SecondInput(NamedTuple):
    """A column that a request may have beside its inputs."""

    key: str
    feature: str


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
    optional_flags: Mapping[str, str] = field(default_factory=dict)
    """Likewise, but sent only when true, so that an adapter without the feature never sees it."""
    second_input: SecondInput | None = None
    is_judged: bool = True
    """False for a stage of encoding, which only helps diagnosis."""

    def request(
        self,
        inputs: list[Any],
        *,
        flags: Mapping[str, bool] | None = None,
        second_inputs: list[Any] | None = None,
        want: Sequence[str] = (),
    ) -> Message:
        request: Message = {"op": self.name, self.input_key: inputs}
        request |= {flag: bool(flags and flags.get(flag)) for flag in self.flags}
        request |= {flag: True for flag in self.optional_flags if flags and flags.get(flag)}
        if self.second_input and second_inputs is not None:
            request[self.second_input.key] = second_inputs
        if want:
            request["want"] = list(want)
        return request

    def outputs(self, want: Sequence[str]) -> list[Output]:
        """What the reply to a request with this `want` holds."""
        optional = {output.name: output for output in self.optional_outputs}
        return [self.output, *(optional[name] for name in want)]

    @property
    def all_flags(self) -> dict[str, str | None]:
        return {**self.flags, **self.optional_flags}

    @property
    def request_keys(self) -> list[str]:
        keys = [self.input_key, *self.all_flags]
        if self.second_input:
            keys.append(self.second_input.key)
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
        Output("word_ids", "word_ids", shapes.INTEGERS_OR_NULL, Display.PER_TOKEN),
        Output("overflow", "overflow", shapes.INTEGER_LISTS, Display.WINDOWS),
    ),
    flags={"add_special_tokens": "special_tokens"},
    optional_flags={"literal_special_tokens": "literal_special_tokens"},
    second_input=SecondInput("pairs", "pairs"),
)
DECODE = Operation(
    name="decode",
    feature="decode",
    input_key="ids",
    output=Output("decoded", "texts", shapes.STRING, Display.TEXT),
    flags={"skip_special_tokens": None},
)
STREAM = Operation(
    name="stream",
    feature="stream",
    input_key="ids",
    output=Output(
        "chunks",
        "chunks",
        shapes.STRINGS,
        Display.STRINGS,
        agrees=chunks_agree,
        contrast=text_or_chunks,
        length=lambda ids: len(ids) + 1,
    ),
    flags={"skip_special_tokens": None},
    second_input=SecondInput("prompts", "stream_prompt"),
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

OPERATIONS = {one.name: one for one in (ENCODE, DECODE, STREAM, NORMALIZE, PRE_TOKENIZE)}
"""The stages of encoding stand in the order in which they run."""

INPUT_FEATURES = ("added_tokens", "lone_surrogates")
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
