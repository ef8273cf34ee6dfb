"""A .model's unigram and BPE, and the types of its pieces."""

import copy
import re
from collections.abc import Iterable

from tokcert.faults.catalogue import runtime
from tokcert.faults.fault import Step, fault
from tokcert.swapping.steps import swapped
from tokcert_reference.sentencepiece import normalizer
from tokcert_reference.sentencepiece.bpe import Bpe
from tokcert_reference.sentencepiece.tokenizer import Path, SentencePieceTokenizer
from tokcert_reference.sentencepiece.unigram import Unigram
from tokcert_reference.sentencepiece.vocabulary import PieceType

_TOKENIZER = "sentencepiece.tokenizer.SentencePieceTokenizer"
_UNIGRAM = "sentencepiece.unigram.Unigram"
_BPE = "sentencepiece.bpe.Bpe"
_WORD = re.compile("(?s).[^\u2581]*")


def _each_apart(right: Step, model: Step, parts: Iterable[str]) -> Path:
    return [piece for part in parts if part for piece in right(model, part)]


def _words(path: Path) -> list[Path]:
    words: list[Path] = []
    for piece in path:
        if not words or piece[1].startswith(normalizer.SPACE_SYMBOL):
            words.append([])
        words[-1].append(piece)
    return words


def _spelling(path: Path) -> str:
    return "".join([part for _, part in path])


@fault("0013.types-from-file", "sentencepiece.unigram.matchable")
def guesses_control_pieces(right: Step) -> Step:
    """Ids 0 to 2 are taken for the control pieces, and all others match text. Read each piece's
    type from the file."""
    return lambda pieces: {text: id for id, text in enumerate(pieces.texts) if id > 2}


@fault("0013.types-from-file", "sentencepiece.unigram.MATCHABLE_TYPES")
def spm_matches_control_pieces(right: Step) -> Step:
    """A text that spells <s> or </s> gets the control id. Leave control pieces out of the trie."""
    return (*right, PieceType.CONTROL)


@fault("0013.ids-from-file", f"{_TOKENIZER}.fuse_unknowns")
def spm_assumes_unknown_is_0(right: Step) -> Step:
    """The unknown id is always 0. Use the position of the piece of type UNKNOWN."""
    return lambda self, path: [
        (0 if id == self.pieces.unknown_id else id, part) for id, part in right(self, path)
    ]


@fault("0013.unknown-penalty", "sentencepiece.unigram.UNKNOWN_PENALTY")
def spm_has_no_unknown_penalty(right: Step) -> Step:
    """An unknown character scores as the rarest piece does. Subtract 10 from that score."""
    return 0.0


@fault("0204.no-pre-split", f"{_BPE}.segment")
def spm_bpe_merges_word_by_word(right: Step) -> Step:
    """The text is cut before each U+2581, so runs of spaces never merge. Merge over all of it."""
    return lambda self, text: _each_apart(right, self, _WORD.findall(text))


@fault("0205.best-path", f"{_UNIGRAM}.segment")
def spm_unigram_is_greedy(right: Step) -> Step:
    """The longest piece is taken at each place. Search for the highest sum of scores."""

    def segment(self: Unigram, text: str) -> Path:
        path, start = [], 0
        while start < len(text):
            end, id, _ = self.candidates(text, start)[-1]
            path.append((self.unknown_id if id is None else id, text[start:end]))
            start = end
        return path

    return segment


@fault("0205.any-piece-length", "sentencepiece.unigram.matchable")
def spm_pieces_end_at_16_bytes(right: Step) -> Step:
    """Pieces of over 16 bytes never match. Take the bound from the pieces themselves."""
    return lambda pieces: {
        text: id for text, id in right(pieces).items() if len(text.encode()) <= 16
    }


@fault("0205.code-points", f"{_UNIGRAM}.segment")
def spm_unigram_steps_by_grapheme(right: Step) -> Step:
    """A known character is unknown when an unknown mark follows it. Step by code point, not by
    grapheme cluster."""
    clusters = runtime.clusters()

    def segment(self: Step, text: str) -> Step:
        ends = runtime.ends_of(clusters, text)
        if len(ends) == len(text):
            return right(self, text)
        next_end = dict(zip([0, *ends], ends, strict=False))
        allowed = set(ends)

        def candidates(text: str, start: int) -> Step:
            if start not in next_end:
                return []
            found = [each for each in self.candidates(text, start) if each[0] in allowed]
            if not found or found[0][0] != next_end[start]:
                found.insert(0, (next_end[start], None, self.unknown_score))
            return found

        model = copy.copy(self)
        model.candidates = candidates
        return right(model, text)

    return segment


@fault("0205.unknown-step", f"{_UNIGRAM}.segment")
def spm_makes_the_word_unknown(right: Step) -> Step:
    """One unknown character makes its whole word unknown. Keep the pieces around it."""

    def segment(self: Unigram, text: str) -> Path:
        path = []
        for word in _words(right(self, text)):
            is_known = all(id != self.unknown_id for id, _ in word)
            path += word if is_known else [(self.unknown_id, _spelling(word))]
        return path

    return segment


@fault("0205.fuses-unknown", f"{_TOKENIZER}.fuse_unknowns")
def spm_does_not_fuse_unknowns(right: Step) -> Step:
    """Each unknown character gives an unknown id. Give one for the whole run."""
    return lambda self, path: path


@fault("0206.best-score-first", "sentencepiece.bpe.rank")
def spm_bpe_ranks_by_id(right: Step) -> Step:
    """The pair with the lowest id merges first. Rank by score: runs of spaces come last."""
    return lambda score, id: id


@fault("0206.leftmost", f"{_BPE}.segment")
def spm_bpe_merges_the_rightmost(right: Step) -> Step:
    """Of pairs with the same score, the rightmost merges first. Break ties toward the left."""

    def segment(self: Bpe, text: str) -> Step:
        with swapped({"models.merging.merge": runtime.merge_from_the_right}):
            return right(self, text)

    return segment


@fault("0206.only-by-merging", f"{_BPE}.segment")
def spm_bpe_looks_words_up(right: Step) -> Step:
    """A word that spells a piece is taken whole. Reach each piece by merging pairs."""

    def segment(self: Bpe, text: str) -> Path:
        path = []
        for word in _words(right(self, text)):
            whole = _spelling(word)
            is_piece = whole in self.ids and whole not in self.unused
            path += [(self.ids[whole], whole)] if is_piece else word
        return path

    return segment


@fault("0206.code-points", f"{_BPE}.segment")
def spm_bpe_starts_from_graphemes(right: Step) -> Step:
    """A letter and its marks start as one symbol. Start from one symbol per code point."""
    clusters = runtime.clusters()

    def segment(self: Bpe, text: str) -> Step:
        model = copy.copy(self)
        model.symbol = re.compile(self.symbol.pattern.removesuffix(".") + clusters.pattern)
        return right(model, text)

    return segment


@fault("0207.byte-fallback", f"{_TOKENIZER}.fallback_ids")
def spm_ignores_byte_fallback(right: Step) -> Step:
    """A character without a piece gives the unknown id. With byte_fallback, spell its bytes."""
    return lambda self: []


@fault("0207.byte-fallback", f"{_TOKENIZER}.spell_unknowns")
def spm_drops_unknown_characters(right: Step) -> Step:
    """A character without a piece vanishes. Spell its UTF-8 bytes as <0xHH> pieces."""
    return lambda self, path: [piece for piece in path if piece[0] != self.pieces.unknown_id]


@fault("0207.byte-pieces-not-text", f"{_TOKENIZER}.segment")
def spm_matches_byte_pieces(right: Step) -> Step:
    """A text that spells <0x41> gets that byte's id. Never match byte pieces against text."""

    def segment(self: SentencePieceTokenizer, text: str) -> Path:
        path: Path = []
        parts = re.split("(<0x[0-9A-F]{2}>)", text) if self.byte_ids else [text]
        for index, part in enumerate(parts):
            path += [(self.byte_ids[int(part[3:5], 16)], part)] if index % 2 else right(self, part)
        return path

    return segment


@fault("0207.user-defined-frozen", f"{_BPE}.frozen_pieces")
def spm_bpe_merges_user_defined(right: Step) -> Step:
    """User-defined pieces are built by merging, like any other. Match each whole before merging,
    and join it to nothing."""
    return lambda self, pieces: set()


@fault("0207.unused", f"{_BPE}.resolve")
def spm_bpe_gives_unused_pieces(right: Step) -> Step:
    """An unused piece is given. Split it back into the two symbols that made it."""
    return lambda self, symbol, halves, depth: [(self.ids.get(symbol, self.unknown_id), symbol)]
