"""A tokenizer.json as a WordPieceVocabulary, where one can say all that the file does."""

from dataclasses import replace

from tokcert_reference import loading
from tokcert_reference.errors import UnsupportedError
from tokcert_reference.formats import json_values, tokenizer_json
from tokcert_reference.formats.json_values import Node
from tokcert_reference.formats.wordpiece_vocabulary import WordPieceVocabulary
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits, Source
from tokcert_reference.models.wordpiece import WordPiece
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.steps import bert
from tokcert_reference.steps.normalizers import Lowercase
from tokcert_reference.text.tokens import Token


def load_wordpiece_json(source: Source, limits: LoadLimits = DEFAULT_LIMITS) -> WordPieceVocabulary:
    with loading.reading(source, limits) as data:
        root = Node(json_values.parse(data), limits)
        whole = tokenizer_json.tokenizer(root)
        model, normalizer = whole.model, whole.normalizer
        if not isinstance(model, WordPiece):
            raise _refusal(f"a {type(model).__name__} model")
        if whole.truncation or whole.padding:
            raise _refusal("truncation or padding")
        prefix_tokens, suffix_tokens = _wrapping(whole)
        vocabulary = WordPieceVocabulary(
            model.vocab,
            unk_token=model.unk_token,
            continuation_prefix=model.prefix,
            lowercase=isinstance(normalizer, Lowercase),
            added_tokens=tuple(tokenizer_json.added_tokens(root.get("added_tokens", []))),
            prefix_tokens=prefix_tokens,
            suffix_tokens=suffix_tokens,
            max_chars_per_word=model.max_chars_per_word,
        )
        steps = (_type(root, "normalizer"), _type(root, "pre_tokenizer"))
        if steps in (("none", "Whitespace"), ("Lowercase", "Whitespace")):
            return vocabulary
        if not isinstance(normalizer, bert.BertNormalizer) or steps[1] != "BertPreTokenizer":
            raise _refusal(f"the normalizer {steps[0]} with the pre-tokenizer {steps[1]}")
        if not normalizer.cleans:
            raise _refusal("a BertNormalizer without clean_text")
        return replace(
            vocabulary,
            basic_tokenization=True,
            lowercase=normalizer.lowers,
            strip_accents=None if normalizer.strips == normalizer.lowers else normalizer.strips,
            handle_chinese_chars=normalizer.pads,
        )


def _type(root: Node, key: str) -> object:
    return root[key].optional("type", "without a type").value if root.optional(key) else "none"


def _wrapping(whole: Tokenizer) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The tokens that the post-processor puts before a text, and after it."""
    tokens = whole.finish([[Token(-1)]], add_special_tokens=True)
    places = [index for index, token in enumerate(tokens) if token.id == -1]
    if len(places) != 1:
        raise _refusal("a template that does not use the text exactly once")
    texts = tuple(token.text for token in tokens)
    return texts[: places[0]], texts[places[0] + 1 :]


def _refusal(what: str) -> UnsupportedError:
    return UnsupportedError(f"a WordPieceVocabulary cannot hold {what}: use load_tokenizer_json")
