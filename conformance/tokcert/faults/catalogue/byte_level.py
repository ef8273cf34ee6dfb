"""Byte-level BPE: its bytes, its merging and its decoding."""

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert_reference.models import merging
from tokcert_reference.steps import decoders

_SPLIT = "steps.byte_level.ByteLevelPreTokenizer.split"
_IDS = "models.bpe.Bpe.ids"
_DECODER = "steps.byte_level.ByteLevelDecoder"


def _merging(right: Step, ranking: Step, merge: Step = merging.merge) -> Step:
    """`Bpe.ids`, with `ranking(model)` as its ranks, and another loop if one is given."""
    return lambda self, word: (
        right(self, word)
        if self.is_taken_whole(word)
        else merge(self.symbols(word)[0], ranking(self), self.join)
    )


@fault("0212.stand-ins", "steps.byte_level.stand_ins")
def soft_hyphen_byte_stands_for_itself(right: Step) -> Step:
    """Characters whose UTF-8 holds the byte AD go wrong. Its stand-in is U+0143."""
    return lambda: right().replace("\u0143", "\xad")


@fault("0212.no-normalization", _SPLIT)
def byte_level_composes(right: Step) -> Step:
    """The text is put in NFC. With no normalizer, encode its own bytes."""
    nfc = runtime.composer()
    return lambda self, text: right(self, nfc(text))


@fault("0212.lowest-rank-first", _IDS)
def bpe_merges_left_to_right(right: Step) -> Step:
    """The first pair that can merge does. Merge the pair that is earliest in the list."""
    return _merging(right, lambda model: lambda *pair: 0 if pair in model.ranks else merging.NEVER)


@fault(
    "0212.lowest-rank-first",
    _IDS,
    invisible_on={"gpt2": "GPT-2's ids are in the order of its merges."},
)
def bpe_ranks_by_id(right: Step) -> Step:
    """The pair whose result has the lowest id merges first. Rank by the list of merges."""
    return _merging(right, lambda model: lambda *pair: model.results.get(pair, merging.NEVER))


@fault("0212.leftmost", _IDS)
def bpe_merges_the_rightmost(right: Step) -> Step:
    """Where a merge fits twice, the rightmost goes first. Break ties toward the left."""
    return _merging(right, lambda model: model.rank, runtime.merge_from_the_right)


@fault("0212.listed-pairs-only", _IDS)
def bpe_joins_unlisted_pairs(right: Step) -> Step:
    """Any two symbols that spell a merge's result are joined. Key merges by both parts."""

    def ids(self: Step, word: str) -> Step:
        if self.prefix or self.is_taken_whole(word):
            return right(self, word)
        entries = self.entries
        if not hasattr(self, "by_result"):
            self.by_result = {entries[id]: self.ranks[pair] for pair, id in self.results.items()}
        merged = merging.merge(
            [entries[id] for id in self.symbols(word)[0]],
            lambda left, right: self.by_result.get(left + right, merging.NEVER),
            lambda left, right: left + right,
        )
        return [self.vocab[entry] for entry in merged]

    return ids


@fault("0214.bytes-together", f"{_DECODER}.decode")
def byte_level_decodes_each_token(right: Step) -> Step:
    """A character that spans tokens decodes as U+FFFD. Join all the bytes, then read UTF-8."""
    return lambda self, tokens: ["".join([right(self, [token])[0] for token in tokens])]


@fault("0214.verbatim", f"{_DECODER}.text")
def byte_level_decoder_drops_a_byte_order_mark(right: Step) -> Step:
    """A leading U+FEFF is lost, as with JavaScript's TextDecoder. Set ignoreBOM, or the like."""
    return lambda self, data: right(self, data).removeprefix("\ufeff")


@fault("0214.verbatim", f"{_DECODER}.text")
def byte_level_decoder_tidies_punctuation(right: Step) -> Step:
    """Spaces before punctuation are removed, as by clean_up_tokenization_spaces. Keep them."""
    return lambda self, data: decoders.clean_up(right(self, data))


@fault("0214.invalid-bytes", f"{_DECODER}.text")
def byte_level_decoder_drops_bad_bytes(right: Step) -> Step:
    """Bytes that are not UTF-8 vanish. Write U+FFFD for each maximal subpart."""
    return lambda self, data: data.decode(errors="ignore")


@fault("0214.invalid-bytes", f"{_DECODER}.text")
def byte_level_decoder_replaces_each_byte(right: Step) -> Step:
    """A character that is cut short gives a U+FFFD for each byte, as in Go. Give one in all."""
    escaped = dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")
    return lambda self, data: data.decode(errors="surrogateescape").translate(escaped)
