"""Mistakes with special tokens in users' text, and with BOS and EOS."""

from copy import copy

from tokcert.faults.fault import Step, fault

_VARIANT = "adapter.ReferenceAdapter.variant"
_LITERAL = "steps.added_tokens.AddedVocabulary.with_literal_special_tokens"
_NEVER_MATCHED = dict.fromkeys(
    ("sentencepiece-unigram", "sentencepiece-bpe", "tekken"), "It never matches a special token."
)


@fault("0253.ordinary-text", _VARIANT, invisible_on=_NEVER_MATCHED)
def literal_flag_ignored(right: Step) -> Step:
    """A user's text gives a control token. With literal_special_tokens, do not match them."""
    return lambda self, literal_special_tokens: self.tokenizer


@fault("0253.others-still-match", _LITERAL)
def literal_flag_turns_off_every_added_token(right: Step) -> Step:
    """No added token is matched. Turn off only the special ones."""

    def with_literal_special_tokens(self: Step) -> Step:
        all_special = copy(self)
        all_special.special = set(self.ids)
        return right(all_special)

    return with_literal_special_tokens


@fault("0253.overlaps", "steps.added_tokens.Finder.ignoring")
def literal_flag_gives_up_on_the_text(right: Step) -> Step:
    """A text that spells a special token has no added token matched, even apart from it. Go on
    after the special token's end."""

    def ignoring(self: Step, ids: Step) -> Step:
        finder = right(self, ids)
        split, special = finder.split, [text for text, id in self.ids.items() if id in ids]
        finder.split = lambda text: [text] if any(one in text for one in special) else split(text)
        return finder

    return ignoring


@fault("0253.per-request", _VARIANT)
def literal_flag_stays_on(right: Step) -> Step:
    """Special tokens are no longer matched once one request has turned them off. Set the flag for
    each request."""

    def variant(self: Step, literal_special_tokens: bool) -> Step:
        if literal_special_tokens:
            self.literal_for = self.tokenizer
        return right(self, getattr(self, "literal_for", None) is self.tokenizer)

    return variant


@fault("0254.gguf-flags", "formats.gguf.ends")
def gguf_always_adds_bos(right: Step) -> Step:
    """BOS is added though add_bos_token is false. Go by the flag."""

    def ends(keys: Step, **defaults: Step) -> Step:
        before, after = right(keys, **defaults)
        return [keys.id("bos_token_id", 0)] if keys.has("bos_token_id") else before, after

    return ends


@fault(
    "0254.gguf-flags",
    "formats.gguf.ends",
    invisible_on={"gguf-bpe": "None of its models adds EOS."},
)
def gguf_never_adds_eos(right: Step) -> Step:
    """EOS is not added though add_eos_token is true. Go by the flag."""
    return lambda keys, **defaults: (right(keys, **defaults)[0], [])


@fault("0254.model-bos", "sentencepiece.tokenizer.SentencePieceTokenizer.with_ends")
def model_bos_left_out(right: Step) -> Step:
    """add_special_tokens adds nothing. Put the model's BOS first."""
    return lambda self, ids: ids


@fault("0254.always-added", "pipeline.Tokenizer.joined")
def bos_not_doubled(right: Step) -> Step:
    """A text that starts with BOS gets no other. Add it all the same."""

    def joined(self: Step, sequences: Step, add_special_tokens: bool) -> Step:
        tokens = right(self, sequences, add_special_tokens)
        is_doubled = add_special_tokens and len(tokens) > 1 and tokens[0].id == tokens[1].id
        return tokens[1:] if is_doubled and tokens[0].attention else tokens

    return joined
