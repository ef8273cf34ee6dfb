"""Mistakes of optimised ports, which only the bulk cases show."""

import re
import zlib
from itertools import pairwise

from tokcert.faults.fault import Step, fault
from tokcert_reference.models import merging

_LOST_ID = 20_479
_BLOCK = 16_384
_CACHE_SLOTS = 65_536


@fault("0243.every-entry", "models.wordpiece.WordPiece.longest_match")
def wordpiece_loses_an_entry(right: Step) -> Step:
    """One entry is never matched. Check that the table or trie holds every line of the file."""

    def longest_match(self: Step, word: str, start: int) -> Step:
        match = right(self, word, start)
        if match and self.vocab[match[0]] == _LOST_ID:
            return right(self, word[: start + len(match[1]) - 1], start)
        return match

    return longest_match


@fault("0243.every-entry", "models.bpe.Bpe.rank")
def bpe_loses_a_merge(right: Step) -> Step:
    """One merge is never made. Check that the table of pairs holds every merge of the file."""
    return lambda self, left, after: (
        merging.NEVER if self.results.get((left, after)) == _LOST_ID else right(self, left, after)
    )


@fault("0243.every-entry", "models.viterbi.Viterbi.candidates")
def unigram_loses_a_piece(right: Step) -> Step:
    """One piece is never matched. Check that the trie holds every piece of the file."""
    return lambda self, text, start: [
        one for one in right(self, text, start) if one[1] != _LOST_ID or one[0] == start + 1
    ]


@fault("0243.every-entry", "sentencepiece.bpe.Bpe.pair_rank")
def spm_bpe_loses_a_piece(right: Step) -> Step:
    """One piece is never merged into. Check that the table holds every piece of the file."""
    return lambda self, left, after: (
        merging.NEVER if self.ids.get(left + after) == _LOST_ID else right(self, left, after)
    )


@fault("0243.every-id", "pipeline.Tokenizer.decode")
def decoder_loses_an_id(right: Step) -> Step:
    """One id decodes to nothing. Check that the table from ids to entries is whole."""
    return lambda self, ids, *, skip_special_tokens=False: right(
        self, [id for id in ids if id != _LOST_ID], skip_special_tokens=skip_special_tokens
    )


@fault("0243.every-id", "sentencepiece.decoder.Decoder.decode")
def spm_decoder_loses_an_id(right: Step) -> Step:
    """One id decodes to nothing. Check that the table from ids to pieces is whole."""
    return lambda self, ids: right(self, [id for id in ids if id != _LOST_ID])


@fault("0244.any-position", "pipeline.Tokenizer.words")
def block_ends_after_any_non_letter(right: Step) -> Step:
    """A contraction or a number is cut where a block of 16,384 characters ends inside it. Look past
    the end of the block."""

    def words(self: Step, text: str) -> Step:
        cuts = [at for at in range(_BLOCK, len(text), _BLOCK) if text[at - 1] in "'0123456789"]
        if not cuts:
            return right(self, text)
        parts = (text[start:end] for start, end in pairwise([0, *cuts, len(text)]))
        return [word for part in parts for word in right(self, part)]

    return words


def _with_pairs_broken(text: str) -> str:
    """As if it were read in blocks of UTF-16 units."""
    if len(text) < _BLOCK // 2:
        return text
    units = text.encode("utf-16-le")
    blocks = (units[at : at + 2 * _BLOCK] for at in range(0, len(units), 2 * _BLOCK))
    return "".join(block.decode("utf-16-le", "replace") for block in blocks)


@fault("0244.any-position", "pipeline.Tokenizer.sequence_ids")
def surrogate_pair_cut_at_a_block_end(right: Step) -> Step:
    """A character above U+FFFF is lost where a block of 16,384 UTF-16 units ends inside it. End
    blocks between characters."""
    return lambda self, text, index: right(self, _with_pairs_broken(text), index)


@fault("0244.any-position", "sentencepiece.tokenizer.SentencePieceTokenizer.normalize")
def spm_surrogate_pair_cut_at_a_block_end(right: Step) -> Step:
    """A character above U+FFFF is lost where a block of 16,384 UTF-16 units ends inside it. End
    blocks between characters."""
    return lambda self, text: right(self, _with_pairs_broken(text))


@fault("0244.added-token-anywhere", "steps.added_tokens.Finder.split")
def added_token_missed_at_a_block_end(right: Step) -> Step:
    """An added token is missed where a block of 16,384 characters ends inside it. Let the blocks
    overlap by the longest token."""

    def split(self: Step, text: str) -> Step:
        matches = self.pattern.finditer(text) if len(text) > _BLOCK else ()
        is_cut = any(one.start() // _BLOCK != (one.end() - 1) // _BLOCK for one in matches)
        return [text] if is_cut else right(self, text)

    return split


@fault("0244.long-runs", "steps.byte_level.ByteLevelPreTokenizer.words")
def run_of_line_breaks_ends_at_255(right: Step) -> Step:
    """A run of line breaks is cut after 255. Count it in a wider integer."""
    longest = re.compile(r"(\n{255})(?=\n)")
    return lambda self, text: [
        word
        for at, part in enumerate(longest.split(text) if "\n" * 256 in text else [text])
        for word in ([part] if at % 2 else right(self, part) if part else [])
    ]


@fault("0244.long-decoding", "pipeline.Tokenizer.decode")
def decoder_counts_ids_in_16_bits(right: Step) -> Step:
    """Of more than 65,535 ids, only some are decoded. Count them in a wider integer."""
    return lambda self, ids, *, skip_special_tokens=False: right(
        self, ids[: len(ids) % 65_536], skip_special_tokens=skip_special_tokens
    )


@fault("0244.far-offsets", "pipeline.Tokenizer.located_tokens")
def offsets_have_16_bits(right: Step) -> Step:
    """Offsets start again from 0 past 65,535. Keep them in a wider integer."""
    return lambda self, text, index: [
        token._replace(span=tuple(at % 65_536 for at in token.span))
        for token in right(self, text, index)
    ]


@fault("0244.long-pairs", "pipeline.Tokenizer.finish")
def long_pair_loses_its_second_text(right: Step) -> Step:
    """After 65,535 tokens of the first text, the second is left out. Let the buffer grow."""
    return lambda self, sequences, add_special_tokens: right(
        self,
        [sequences[0], []] if len(sequences) == 2 and len(sequences[0]) > 65_535 else sequences,
        add_special_tokens,
    )


@fault("0245.any-history", "pipeline.Tokenizer.word_ids")
def cache_trusts_a_hash(right: Step) -> Step:
    """A word gets the ids of an earlier one with the same hash. Compare the words themselves."""

    def word_ids(self: Step, word: Step) -> Step:
        if not isinstance(word, str):
            return right(self, word)
        seen = self.__dict__.setdefault("seen", {})
        # Squared, since a CRC never collides on words that differ in only a few bytes.
        key = zlib.crc32(word.encode()) ** 2 >> 16 & 0x3FFFFFFF
        return seen[key] if key in seen else seen.setdefault(key, right(self, word))

    return word_ids


@fault("0245.any-history", "models.bpe.Bpe.ids")
def cache_evicts_values_alone(right: Step) -> Step:
    """Once the cache is full, an old word gets the ids of the one that took its place. Evict the
    key with its value."""

    def ids(self: Step, word: str) -> Step:
        slots, values = self.__dict__.setdefault("ring", ({}, {}))
        if word not in slots:
            slots[word] = len(slots) % _CACHE_SLOTS
            values[slots[word]] = right(self, word)
        return values[slots[word]]

    return ids


@fault("0246.any-sequence", "pipeline.Tokenizer.words")
def digit_lost_after_a_tab_and_a_mark(right: Step) -> Step:
    """A digit is lost when a tab and a combining mark come before it. Check the state that the
    splitter is in after a mark that has no base."""
    sequence = re.compile("(?<=\t[\u0300-\u036f])[0-9]")

    def words(self: Step, text: str) -> Step:
        match = sequence.search(text)
        if not match:
            return right(self, text)
        return [*right(self, text[: match.start()]), *right(self, text[match.end() :])]

    return words
