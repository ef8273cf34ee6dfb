"""The pipeline of `tokenizers`, which every format but .model runs."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import product

from tokcert_reference.cache import Cache
from tokcert_reference.errors import refuse_surrogates
from tokcert_reference.models.base import Model
from tokcert_reference.rules import implements
from tokcert_reference.steps.added_tokens import AddedToken, AddedVocabulary, Found
from tokcert_reference.steps.decoders import Decoder
from tokcert_reference.steps.lengths import Padding, Truncation
from tokcert_reference.steps.normalizers import Normalizer, require_alignment
from tokcert_reference.steps.post_processors import PostProcessor, with_type
from tokcert_reference.steps.pre_tokenizers import PreTokenizer
from tokcert_reference.text import alignment, offsets
from tokcert_reference.text.alignment import Aligned
from tokcert_reference.text.tokens import Encoding, Token

Word = str | Found


class Tokenizer:
    """Added tokens, normalizer, pre-tokenizer, model, truncation, post-processor, padding."""

    def __init__(
        self,
        model: Model,
        *,
        added_tokens: Iterable[AddedToken] = (),
        normalizer: Normalizer | None = None,
        pre_tokenizer: PreTokenizer | None = None,
        post_processor: PostProcessor | None = None,
        decoder: Decoder | None = None,
        truncation: Truncation | None = None,
        padding: Padding | None = None,
    ) -> None:
        self.model = model
        self.normalizer = normalizer or Normalizer()
        self.pre_tokenizer = pre_tokenizer or PreTokenizer()
        self.post_processor = post_processor or PostProcessor()
        self.decoder = decoder or Decoder()
        self.truncation, self.padding = truncation, padding
        if self.pre_tokenizer.rewrites_every_character:
            require_alignment(self.normalizer)
        self.added = AddedVocabulary(added_tokens, model, self.normalizer)
        self.cached_ids = Cache(self.word_ids)

    @implements("0236.pair")
    def encode(
        self, text: str, pair: str | None = None, *, add_special_tokens: bool = False
    ) -> Encoding:
        texts = [text] if pair is None else [text, pair]
        sequences = [self.located_tokens(each, index) for index, each in enumerate(texts)]
        tokens = self.finish(sequences, add_special_tokens)
        windows = self.overflow(sequences, add_special_tokens, len(tokens))
        return Encoding(
            ids=[token.id for token in tokens],
            tokens=[self.id_to_token(token.id) or token.text for token in tokens],
            offsets=[token.span for token in tokens],
            type_ids=[token.type_id for token in tokens],
            attention_mask=[token.attention for token in tokens],
            word_ids=[token.word for token in tokens],
            overflow=[[token.id for token in window] for window in windows],
        )

    def encode_to_ids(
        self, text: str, pair: str | None = None, *, add_special_tokens: bool = False
    ) -> list[int]:
        """The ids of `encode`, without the cost of the rest."""
        ids = self.sequence_ids(text, 0)
        if pair is None and not add_special_tokens and self.finish_changes_nothing:
            return ids
        sequences = [ids] if pair is None else [ids, self.sequence_ids(pair, 1)]
        tokens = self.finish([[*map(Token, each)] for each in sequences], add_special_tokens)
        return [token.id for token in tokens]

    @implements("0235.empty", "0235.skips-special", "0235.added-tokens")
    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> str:
        """An id that the vocabulary lacks is passed over."""
        tokens = [token for token in map(self.id_to_token, ids) if token is not None]
        if skip_special_tokens:
            tokens = [token for token in tokens if not self.is_special(token)]
        return "".join(self.decoder.decode(tokens))

    def with_literal_special_tokens(self) -> "Tokenizer":
        """A copy that encodes a special token's spelling as ordinary text."""
        literal = copy(self)
        literal.added = self.added.with_literal_special_tokens()
        return literal

    def normalize(self, text: str) -> str:
        return self.normalizer.normalize(text)

    def pre_tokenize(self, text: str) -> list[str]:
        """The words of the normalized text, with no regard to added tokens."""
        text = self.normalize(text)
        return [*map(str, self.pre_tokenizer.split(alignment.track(text)))] if text else []

    def try_get_id(self, token: str) -> int | None:
        return self.added.ids.get(token, self.model.vocab.get(token))

    @implements("0236.tokens")
    def id_to_token(self, id: int) -> str | None:
        return self.added.spellings.get(id, self.model.entries.get(id))

    def is_special(self, token: str) -> bool:
        return token in self.added.special

    @implements("0201.step-order", "0232.segments", "0232.raw", "0232.raw-first", "0232.normalized")
    def words(self, text: str) -> list[Word]:
        """Each stretch between raw added tokens is normalized by itself."""
        words: list[Word] = []
        for stretch in self.added.raw.split(text):
            if isinstance(stretch, Found):
                words.append(stretch)
                continue
            for part in self.added.normalized.split(self.normalizer.normalize(stretch)):
                words += [part] if isinstance(part, Found) else self.pre_tokenizer.split(part)
        return words

    @implements("0215.whole-text")
    def sequence_words(self, text: str, index: int) -> list[Word]:
        """The words of the first text (index 0) or the second."""
        if not self.normalizer.drops_surrogates:
            refuse_surrogates(text)
        return self.words(text)

    def word_ids(self, word: Word) -> list[int]:
        return [word.id] if isinstance(word, Found) else self.model.ids(str(word))

    @implements("0212.within-pieces", "0215.no-state")
    def sequence_ids(self, text: str, index: int) -> list[int]:
        if self.pre_tokenizer.needs_alignment:
            text = alignment.track(text)
        ids: list[int] = []
        for word in self.sequence_words(text, index):
            ids += self.cached_ids[word]
        return ids

    @implements("0236.spans", "0236.through-normalizer", "0236.added")
    def located_tokens(self, text: str, index: int) -> list[Token]:
        locator = offsets.Locator(text)
        by_word: list[list[Token]] = []
        for word in self.sequence_words(alignment.track(text), index):
            source = word.text if isinstance(word, Found) else word
            assert isinstance(source, Aligned)
            if isinstance(word, Found):
                span = locator.cover(source.spans, 0, len(source))
                by_word.append([Token(word.id, str(source), span)])
            else:
                by_word.append(locator.place(self.model.tokens(str(source)), source))
        return self.number_words(by_word)

    @implements("0255.word-ids")
    def number_words(self, by_word: list[list[Token]]) -> list[Token]:
        """An added token is a word, and so is a word that gives no token."""
        return [token._replace(word=at) for at, tokens in enumerate(by_word) for token in tokens]

    def finish(self, sequences: list[list[Token]], add_special_tokens: bool) -> list[Token]:
        tokens = self.joined(self.truncated(sequences, add_special_tokens), add_special_tokens)
        return self.padding.apply(tokens) if self.padding else tokens

    @implements("0234.leaves-room")
    def truncated(
        self, sequences: list[list[Token]], add_special_tokens: bool
    ) -> list[list[Token]]:
        if self.truncation is None:
            return sequences
        is_pair = len(sequences) == 2
        reserved = self.post_processor.added_count(is_pair) if add_special_tokens else 0
        return self.truncation.apply(sequences, reserved)

    def joined(self, sequences: list[list[Token]], add_special_tokens: bool) -> list[Token]:
        sequences = self.post_processor.process(self.set_types(sequences), add_special_tokens)
        return [token for sequence in sequences for token in sequence]

    @implements("0255.windows")
    def overflow(
        self, sequences: list[list[Token]], add_special_tokens: bool, first_length: int
    ) -> list[list[Token]]:
        if self.truncation is None:
            return []
        firsts = self.truncated(sequences, add_special_tokens)
        windows = [
            [first, *self.truncation.further_windows(tokens, len(first))]
            for tokens, first in zip(sequences, firsts, strict=True)
        ]
        return [
            self.finish_window(parts, add_special_tokens, first_length)
            for parts in self.further_combinations(windows)
        ]

    @implements("0255.pairs")
    def further_combinations(self, windows: list[list[list[Token]]]) -> list[list[list[Token]]]:
        """Each window of one text with each of the other. The first text's first comes last."""
        (first, *later), *others = windows
        combinations = [*product(later, *others), *list(product([first], *others))[1:]]
        return [*map(list, combinations)]

    @implements("0255.finished-alike")
    def finish_window(
        self, parts: list[list[Token]], add_special_tokens: bool, first_length: int
    ) -> list[Token]:
        tokens = self.joined(parts, add_special_tokens)
        if self.padding is None:
            return tokens
        length = first_length if self.padding.length is None else self.padding.length
        return replace(self.padding, length=length).apply(tokens)

    @implements("0233.none")
    def set_types(self, sequences: list[list[Token]]) -> list[list[Token]]:
        return [sequences[0], *(with_type(second, 1) for second in sequences[1:])]

    @cached_property
    def finish_changes_nothing(self) -> bool:
        """For speed: whether `finish` can be skipped for one text without special tokens.

        Even then, a template can repeat the text or leave it out.
        """
        if self.truncation or self.padding:
            return False
        return [token.id for token in self.finish([[Token(0)]], False)] == [0]
