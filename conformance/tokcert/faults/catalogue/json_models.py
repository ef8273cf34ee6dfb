"""Unigram, WordLevel and the options of BPE, in a tokenizer.json."""

import re
from itertools import groupby
from typing import Any

from tokcert.faults.catalogue.json_helpers import altered, as_if
from tokcert.faults.fault import Step, fault
from tokcert_reference.models.wordpiece import WordPiece
from tokcert_reference.sentencepiece.unigram import float32
from tokcert_reference.unicode import graphemes

_UNIGRAM = "models.unigram.Unigram"
_UNKNOWNS = "models.bpe.Bpe.symbols_with_unknowns"


@fault("0221.every-piece-matches", f"{_UNIGRAM}.matchable")
def unigram_hides_marker_pieces(right: Step) -> Step:
    """Unigram never matches entries such as `</s>` or `<0x41>`, as with a .model. A tokenizer.json
    has no piece types: let every entry match."""
    marker = re.compile("</?(s|unk|pad|0x..)>")
    return lambda self: {k: id for k, id in right(self).items() if not marker.fullmatch(k)}


@fault("0221.float64-per-piece", "models.unigram.Search.add")
def json_unigram_adds_in_float32(right: Step) -> Step:
    """Unigram adds a tokenizer.json's scores in float32, which decides some ties otherwise. That
    passes at `core`. For `exact`, use float64."""
    return lambda self, total, score: float32(total + score)


@fault("0221.scores-as-parsed", "formats.json_values.read_float")
def scores_read_as_nearest_float(right: Step) -> Step:
    """Scores are read as the nearest float64, which decides a few ties otherwise. That passes at
    `core`. For `exact`, convert the digits and then divide by a power of ten."""
    return lambda literal: float(literal)


@fault("0226.best-path", f"{_UNIGRAM}.segment")
def json_unigram_is_greedy(right: Step) -> Step:
    """Unigram takes the longest piece at each place. Search for the path with the highest sum of
    scores."""

    def segment(self: Any, word: str) -> list[str]:
        parts, start = [], 0
        while start < len(word):
            end, _, _ = self.search.candidates(word, start)[-1]
            parts.append(word[start:end])
            start = end
        runs = groupby(parts, self.vocab.__contains__)
        return [part for is_known, run in runs for part in (run if is_known else ["".join(run)])]

    return segment


@fault("0226.unknown", f"{_UNIGRAM}.segment")
def json_unigram_steps_by_grapheme(right: Step) -> Step:
    """A known letter is lost with the unknown marks on it, as when Unigram steps by grapheme. Step
    by code point."""
    cluster = graphemes.cluster_pattern()

    def segment(self: Any, word: str) -> Any:
        parts = right(self, word)
        if all(part in self.vocab for part in parts):
            return parts
        runs = groupby(cluster.findall(word), lambda one: all(c in self.vocab for c in one))
        texts = [(is_known, "".join(run)) for is_known, run in runs]
        return [part for known, text in texts for part in (right(self, text) if known else [text])]

    return segment


@fault("0226.unknown-penalty", f"{_UNIGRAM}.unknown_score")
def json_unknown_score_lacks_penalty(right: Step) -> Step:
    """An unknown character scores as the worst piece does, so it beats pieces that cover it. Take
    10 from the lowest score."""
    return lambda self, scores: min(scores)


@fault("0226.fuses-unknown", f"{_UNIGRAM}.segment")
def json_unigram_repeats_unknown(right: Step) -> Step:
    """Unigram gives an unknown id for each unknown character. Give one for the whole run."""
    return lambda self, word: [part for _, part in self.search.best_path(word)]


@fault("0226.byte-fallback", f"{_UNIGRAM}.fallback_ids")
def json_unigram_ignores_byte_fallback(right: Step) -> Step:
    """Unigram gives the unknown id although byte_fallback is true. Spell the text as `<0xHH>`
    pieces."""
    return lambda self, part: None


@fault("0227.code-points", "models.bpe.Bpe.symbols")
def json_bpe_starts_from_graphemes(right: Step) -> Step:
    """BPE starts from graphemes, so a letter and its marks miss their pieces and merges. Start
    from code points."""
    cluster = graphemes.cluster_pattern()

    def symbols(self: Any, word: str) -> Any:
        if word.isascii() or len(clusters := cluster.findall(word)) == len(word):
            return right(self, word)
        found = self.symbols_with_unknowns(clusters, self.spellings(clusters))
        return [id for id, _ in found], [size for _, size in found]

    return symbols


@fault("0227.unknown", _UNKNOWNS)
def bpe_always_fuses_unknown(right: Step) -> Step:
    """BPE gives one unknown token for a run of unknown characters although fuse_unk is false. Give
    one for each."""
    return as_if(right, fuse_unk=True)


@fault("0227.no-unknown", _UNKNOWNS)
def bpe_gives_id_zero_for_unknown(right: Step) -> Step:
    """A character that the vocabulary lacks becomes id 0, as a failed look-up does in Go or C++.
    With no unk_token, drop the character before merging."""
    return lambda self, word, entries: right(
        altered(self, unk_token=self.unk_token or self.entries[0]), word, entries
    )


@fault("0227.fuse-unk", _UNKNOWNS)
def bpe_ignores_fuse_unk(right: Step) -> Step:
    """BPE gives an unknown token for each unknown character although fuse_unk is true. Give one
    for the run."""
    return as_if(right, fuse_unk=False)


@fault("0227.byte-fallback", _UNKNOWNS)
def json_bpe_ignores_byte_fallback(right: Step) -> Step:
    """BPE gives the unknown token although byte_fallback is true. Spell the character as `<0xHH>`
    tokens, in capital hex digits."""
    return as_if(right, byte_fallback=False)


@fault("0227.ignore-merges", "models.bpe.Bpe.is_taken_whole")
def ignore_merges_not_honoured(right: Step) -> Step:
    """A piece that is in the vocabulary is rebuilt from merges although ignore_merges is true.
    Look the whole piece up first."""
    return lambda self, word: False


@fault("0227.prefix", "models.bpe.Bpe.spellings")
def bpe_ignores_prefix(right: Step) -> Step:
    """BPE ignores continuing_subword_prefix. Put it on every symbol but a piece's first."""
    return lambda self, word: right(altered(self, prefix="") if self.prefix else self, word)


@fault("0227.suffix", "models.bpe.Bpe.spellings")
def bpe_ignores_suffix(right: Step) -> Step:
    """BPE ignores end_of_word_suffix. Put it on a piece's last symbol before merging."""
    return lambda self, word: right(altered(self, suffix="") if self.suffix else self, word)


@fault("0227.merge-spellings", "formats.json_models.merges")
def merge_pairs_joined_by_space(right: Step) -> Step:
    """Merges that hold a space are lost, as when each pair is keyed by its parts with a space
    between. Key a merge by its two ids."""
    return lambda node: [pair for pair in right(node) if " " not in "".join(pair)]


@fault("0228.whole-piece", "formats.json_models.word_level")
def word_level_read_as_wordpiece(right: Step) -> Step:
    """A WordLevel model is run as WordPiece. Look each piece up once, whole."""
    return lambda node: WordPiece(node["vocab"].vocabulary(), node["unk_token"].text(), "##", 100)
