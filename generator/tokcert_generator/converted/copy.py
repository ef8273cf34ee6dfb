"""What is judged in the original's place: a converted file, a server, or a server with its file."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.engines.routes import Route
from tokcert.formats import format_named
from tokcert.formats.format import Options
from tokcert.formats.sentencepiece import SENTENCEPIECE
from tokcert.protocol.operations import ADD_SPECIAL, ENCODE, Message
from tokcert.reports.types import ConversionInfo
from tokcert.suite.conversion import Conversion
from tokcert.suite.model import Model, read_vocabulary
from tokcert_generator.authorities.authority import TOKENIZERS
from tokcert_generator.authorities.loaded import Refusal, load_upstream
from tokcert_generator.converted.entries import Entries, differences
from tokcert_generator.converted.file import ConvertedFile, format_of, open_converted
from tokcert_generator.converted.original import choose_original, file_info, narrowed
from tokcert_generator.converted.other_model import refuse_other_file
from tokcert_generator.formats.gguf import lost_features
from tokcert_generator.own_model.model import OwnModel, open_model


@dataclass
class Copy:
    own: OwnModel
    """With the original alone."""
    format: str
    file: ConvertedFile | None
    route: Route | None
    info: ConversionInfo | None = None
    adds_bos_alone: bool = False
    """The model's tokenizer.json adds what its .model would, which is otherwise not known."""

    @property
    def original(self) -> Model:
        return next(iter(self.own.models.values()))

    def load_request(self, features: Collection[str]) -> Message:
        return self.file.load_request(features) if self.file else {"op": "load"}

    @cached_property
    def original_entries(self) -> Entries:
        return Entries.of_model(self.original, self.own)

    @cached_property
    def conversion(self) -> Conversion:
        original, copy = format_named(self.original.format), format_named(self.format)
        file, lost = self.file, set()
        if file and file.keys:
            lost = lost_features(file.keys, original)
        elif (original is SENTENCEPIECE) != (copy is SENTENCEPIECE) and not self.adds_bos_alone:
            # What a .model adds is up to its caller.
            lost = {copy.special_tokens_feature}
        if copy.name in TOKENIZERS.formats and original.name not in TOKENIZERS.formats:
            # The original's oracles hold texts that `tokenizers` itself cannot stream.
            lost |= {"stream", "stream_prompt"}
        return Conversion(
            original,
            copy,
            read_vocabulary(self.original, self.own.folder),
            lost,
            file.entries.added_beyond(self.original_entries) if file else [],
            takes_empty_text=not self.route or self.route.takes_empty_text,
        )


@contextmanager
def open_copy(
    model: str, converted: Path | None, route: Route | None, overrides: Options
) -> Iterator[Copy]:
    """One of `converted` and a server's `route` is given, or both."""
    copy_format = format_of(converted) if converted else route.format if route else ""
    if route and route.format != copy_format:
        raise InputError(f"--converted {converted}: {route.name} reads {route.format}. Give that.")
    of_original, of_copy = _shared_out(overrides, model, copy_format if converted else None)
    with ExitStack() as stack:
        file = stack.enter_context(open_converted(converted, of_copy)) if converted else None
        own = stack.enter_context(open_model(model, of_original))
        original = choose_original(own, copy_format, file)
        original_info = file_info(original, own)
        copy = Copy(narrowed(own, original), copy_format, file, route)
        copy.adds_bos_alone = original.format == SENTENCEPIECE.name and _adds_bos_alone(own)
        if file:
            refuse_other_file(file, copy.original_entries, model)
            found = differences(copy.original_entries, file.entries)
            copy.info = ConversionInfo(
                original=original_info, converted=file.info, differences=found
            )
        yield copy


def _adds_bos_alone(own: OwnModel) -> bool:
    both = [one for one in own.models.values() if one.format in ("sentencepiece", "tokenizer_json")]
    if len(both) < 2:
        return False
    request = ENCODE.request([""], {ADD_SPECIAL.name: True})
    try:
        first, second = (load_upstream(one, own.folder).ask(**request)["ids"] for one in both)
    except Refusal:
        return False
    return bool(first == second)


def _shared_out(overrides: Options, model: str, copy_format: str | None) -> tuple[Options, Options]:
    """A flag such as `--pattern` is about whichever of the two files has that option."""
    takes = format_named(copy_format).options if copy_format else {}
    of_copy = {name: value for name, value in overrides.items() if name in takes}
    if of_copy and Path(model).is_file() and format_of(Path(model)) == copy_format:
        return overrides, of_copy
    return {name: value for name, value in overrides.items() if name not in takes}, of_copy
