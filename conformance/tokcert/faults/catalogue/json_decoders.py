"""Decoding with a tokenizer.json."""

from itertools import dropwhile, groupby
from typing import Any

from tokcert.faults.catalogue.json_helpers import altered, as_if, unchanged
from tokcert.faults.fault import Step, fault

_DECODE = "pipeline.Tokenizer.decode"


@fault("0235.no-decoder", "steps.decoders.SEPARATOR_WITHOUT_DECODER")
def no_decoder_joins_without_spaces(right: Step) -> Step:
    """With a null decoder, tokens are joined with nothing between. Join them with spaces."""
    return ""


@fault("0235.empty", _DECODE)
def decoding_nothing_fails(right: Step) -> Step:
    """Decoding fails on an empty list, as when the first token is read without a check. Give the
    empty string."""

    def decode(self: Any, ids: list[int], *, skip_special_tokens: bool = False) -> Any:
        if not ids:
            raise IndexError("there is no first token")
        return right(self, ids, skip_special_tokens=skip_special_tokens)

    return decode


@fault("0235.skips-special", "pipeline.Tokenizer.is_special")
def special_tokens_never_skipped(right: Step) -> Step:
    """Decoding keeps special tokens although skip_special_tokens is true. Remove the added tokens
    whose special flag is set, before the decoder runs."""
    return lambda self, token: False


@fault(
    "0235.skips-special",
    "pipeline.Tokenizer.is_special",
    invisible_on=dict.fromkeys(
        ("bert", "gpt2", "json-wordpiece", "json-unigram", "json-bpe"),
        "Every added token of the stock models is special.",
    ),
)
def every_added_token_skipped(right: Step) -> Step:
    """skip_special_tokens removes every added token. Keep those whose special flag is false."""
    return lambda self, token: token in self.added.ids


@fault("0235.added-tokens", _DECODE)
def added_tokens_decoded_apart(right: Step) -> Step:
    """The text between added tokens is decoded stretch by stretch, and all are joined with spaces.
    Send added tokens through the decoder in their place, like any other."""

    def decode(self: Any, ids: list[int], *, skip_special_tokens: bool = False) -> str:
        runs = groupby(ids, lambda id: id in self.added.spellings)
        texts = [right(self, [*run], skip_special_tokens=skip_special_tokens) for _, run in runs]
        return " ".join(filter(None, texts))

    return decode


@fault("0235.metaspace", "steps.metaspace.MetaspaceDecoder.decode_first")
def metaspace_decoder_keeps_prefix(right: Step) -> Step:
    """Decoded text starts with the space that Metaspace prepended. Delete the markers in the first
    token, unless prepend_scheme is never."""
    return as_if(right, prepend_scheme="never")


@fault("0235.byte-fallback", "steps.decoders.ByteFallback.decode")
def trailing_byte_tokens_lost(right: Step) -> Step:
    """`<0xHH>` tokens at the very end are lost. Flush the pending bytes after the last token."""

    def decode(self: Any, tokens: list[str]) -> Any:
        kept = dropwhile(self.byte_token.fullmatch, reversed(tokens))
        return right(self, [*kept][::-1])

    return decode


@fault("0235.byte-fallback", "steps.decoders.ByteFallback.text")
def broken_byte_run_partly_decoded(right: Step) -> Step:
    """A run of `<0xHH>` tokens that is not UTF-8 is decoded leniently. ByteFallback gives one
    U+FFFD for every token of such a run."""
    return lambda self, run: [run.decode(errors="replace")]


@fault("0235.replace", "steps.decoders.Replace.decode")
def replace_decoder_sees_joined_text(right: Step) -> Step:
    """The Replace decoder matches across tokens. Apply it to each token by itself."""

    def decode(self: Any, tokens: list[str]) -> Any:
        apart, joined = right(self, tokens), right(self, ["".join(tokens)])
        return apart if "".join(apart) == joined[0] else joined

    return decode


@fault("0235.fuse", "steps.decoders.Fuse.decode")
def fuse_skipped(right: Step) -> Step:
    """Fuse does nothing, so a later Strip takes a space from every token. Join the tokens there."""
    return unchanged


@fault("0235.strip", "steps.decoders.Strip.strip")
def strip_decoder_takes_all(right: Step) -> Step:
    """The Strip decoder removes every copy of its character from an end. Remove at most `start`
    and `stop` copies."""

    def strip(self: Any, token: str) -> str:
        token = token.lstrip(self.content if self.start else "")
        return token.rstrip(self.content if self.stop else "")

    return strip


@fault("0235.wordpiece-options", "steps.decoders.WordPieceDecoder.decode")
def wordpiece_decoder_options_ignored(right: Step) -> Step:
    """The WordPiece decoder always takes `##` and always cleans up. Read its own `prefix` and
    `cleanup` fields."""
    return as_if(right, prefix="##", cleanup=True)


@fault("0235.bpe", "steps.decoders.BpeDecoder.decode")
def bpe_decoder_leaves_last_space(right: Step) -> Step:
    """BPEDecoder turns the last token's suffix into a space. Delete that one."""
    return lambda self, tokens: right(self, [*tokens, ""])


@fault("0235.ctc", "steps.decoders.Ctc.drop_repeats")
def ctc_drops_padding_first(right: Step) -> Step:
    """CTC deletes pad_token before it collapses repeats, so double letters are lost. Collapse
    first."""
    return lambda self, tokens: right(self, [token for token in tokens if token != self.pad_token])


@fault("0235.sequence", "steps.decoders.Sequence.decode")
def decoders_run_in_reverse(right: Step) -> Step:
    """A Sequence decoder runs its members last to first. Run them in the order listed."""
    return lambda self, tokens: right(altered(self, steps=self.steps[::-1]), tokens)
