"""Mistakes in decoding one id at a time."""

from tokcert.faults.fault import Step, fault
from tokcert_reference.stream import Stream

_STREAM = "stream.Stream"
_ADAPTER = "adapter.ReferenceAdapter.stream"
_BYTE_LEVEL = dict.fromkeys(
    ("gpt2", "json-bpe", "json-bpe-extended", "tiktoken", "tekken", "gguf-bpe"),
    "A byte-level token has the same text wherever it stands.",
)


@fault("0252.same-text", f"{_STREAM}.pending_text")
def stream_cuts_by_bytes(right: Step) -> Step:
    """Text is lost after a character outside ASCII. Measure what was shown in the unit that the
    text is cut by."""

    def pending_text(self: Step) -> Step:
        shown = len(self.decode(self.context).encode())
        return self.decode(self.context + self.pending)[shown:]

    return pending_text


@fault("0252.chunk-timing", f"{_STREAM}.is_unfinished")
def stream_holds_back_words(right: Step) -> Step:
    """A short chunk waits for the next. The text is right, so only `exact` minds."""
    return lambda self, chunk: right(self, chunk) or len(chunk) < 8


@fault("0252.flush", f"{_STREAM}.flush")
def stream_is_never_flushed(right: Step) -> Step:
    """Text that ends in U+FFFD is held back for good. Give it when the ids end."""
    return lambda self: ""


@fault("0252.whole-characters", f"{_STREAM}.is_unfinished")
def stream_gives_broken_characters(right: Step) -> Step:
    """A character that spans tokens comes as U+FFFD, as when each id is decoded alone. Hold its
    bytes back until it is whole."""
    return lambda self, chunk: False


@fault("0252.whole-characters", f"{_STREAM}.step")
def stream_decodes_each_id_alone(right: Step) -> Step:
    """Each id is decoded alone, which breaks characters that span tokens and can lose spaces.
    Decode it after the ids before it, and give what is new."""
    return lambda self, id: self.decode([id])


@fault("0252.whole-characters", f"{_STREAM}.pending_text")
def stream_drops_replacement_characters(right: Step) -> Step:
    """A real U+FFFD is taken for a broken character, and dropped. Go by the bytes."""

    def pending_text(self: Step) -> Step:
        text = right(self)
        return text if text.endswith("\ufffd") else text.replace("\ufffd", "")

    return pending_text


@fault("0252.spaces", f"{_STREAM}.next_context")
def stream_forgets_its_context(right: Step) -> Step:
    """Each token is decoded as the start of a text, and loses its space. Keep the ids before it."""
    return lambda self: []


@fault("0252.special-tokens", _ADAPTER)
def stream_never_skips(right: Step) -> Step:
    """Special tokens are written though skip_special_tokens is set. Pass it on to the stream."""
    return lambda self, **request: right(self, **request | {"skip_special_tokens": False})


@fault("0252.fresh-start", _ADAPTER)
def stream_outlives_its_ids(right: Step) -> Step:
    """A stream starts with the space or the bytes of the one before it. Make a new one."""

    def stream(self: Step, **request: Step) -> Step:
        if "prompts" in request:
            return right(self, **request)
        shared = Stream(self.decoder(request["skip_special_tokens"]))
        return [[*map(shared.step, ids), shared.flush()] for ids in request["ids"]]

    return stream


@fault("0252.prompt", f"{_STREAM}.first_context", invisible_on=_BYTE_LEVEL)
def stream_ignores_the_prompt(right: Step) -> Step:
    """The first token after a prompt loses its space. Decode it after the prompt's last ids."""
    return lambda self, prompt: []


@fault("0252.prompt", f"{_STREAM}.__init__")
def stream_repeats_the_prompt(right: Step) -> Step:
    """The first chunk holds the prompt's text. Count that as shown."""

    def start(self: Step, decode: Step, prompt: Step = ()) -> None:
        right(self, decode)
        self.pending = list(prompt)

    return start
