"""Mistakes with word ids, and with what truncation cuts off."""

from tokcert.faults.fault import Step, fault

_TOKENIZER = "pipeline.Tokenizer"
_WINDOWS = "steps.lengths.Truncation.further_windows"


@fault("0255.word-ids", f"{_TOKENIZER}.number_words")
def word_ids_count_tokens(right: Step) -> Step:
    """Each token has a word id of its own. Number the pre-tokenizer's pieces."""
    return lambda self, by_word: right(self, [[token] for tokens in by_word for token in tokens])


@fault("0255.word-ids", f"{_TOKENIZER}.number_words")
def word_ids_start_at_one(right: Step) -> Step:
    """The first word has the id 1. Start each text at 0."""
    return lambda self, by_word: right(self, [[], *by_word])


@fault("0255.windows", _WINDOWS)
def overflow_loses_the_end(right: Step) -> Step:
    """Only one further window is given, so the text's end is lost. Go on until a window reaches
    it."""
    return lambda self, tokens, size: right(self, tokens, size)[:1]


@fault("0255.windows", _WINDOWS)
def overflow_drops_a_short_window(right: Step) -> Step:
    """A last window that is not full is left out. Keep it."""
    return lambda self, tokens, size: [one for one in right(self, tokens, size) if len(one) == size]


@fault("0255.windows", _WINDOWS)
def overflow_comes_back_reversed(right: Step) -> Step:
    """The tokens past the stride are backwards, as when they are cut off one at a time. Keep the
    text's order."""
    return lambda self, tokens, size: [
        [*window[: self.stride], *window[self.stride :][::-1]]
        for window in right(self, tokens, size)
    ]


@fault("0255.stride", "steps.lengths.Truncation.step")
def stride_ignored(right: Step) -> Step:
    """The windows do not overlap. Start each `stride` tokens before the last one's end."""
    return lambda self, size: size


@fault("0255.stride", "steps.lengths.Truncation.step")
def stride_taken_as_the_step(right: Step) -> Step:
    """Each window starts `stride` tokens after the last one's start. It is the overlap."""
    return lambda self, size: self.stride or size


@fault("0255.direction", _WINDOWS)
def overflow_to_the_left_in_text_order(right: Step) -> Step:
    """The further windows start at the text's start. Go on from the first window, leftwards."""
    return lambda self, tokens, size: right(self, tokens, size)[
        :: -1 if self.direction == "Left" else 1
    ]


@fault("0255.pairs", f"{_TOKENIZER}.further_combinations")
def overflow_of_one_text_alone(right: Step) -> Step:
    """The further windows of a pair's second text are lost. Combine each with each."""
    return lambda self, windows: right(self, [windows[0], *(one[:1] for one in windows[1:])])


@fault("0255.finished-alike", f"{_TOKENIZER}.finish_window")
def overflow_lacks_special_tokens(right: Step) -> Step:
    """A further window has no special tokens. Put each through the post-processor."""
    return lambda self, parts, add_special_tokens, first_length: right(
        self, parts, False, first_length
    )


@fault("0255.finished-alike", f"{_TOKENIZER}.finish_window")
def overflow_is_not_padded(right: Step) -> Step:
    """A short last window is not padded. Pad each as the first."""
    return lambda self, parts, add_special_tokens, first_length: self.joined(
        parts, add_special_tokens
    )
