"""The spec as readable Python: subword tokenizers that equal upstream, on the standard library.

Every table, threshold and decision is a named step, looked up when a model loads or runs, and
every cache belongs to a tokenizer. So one step can be replaced from outside, to model a bug.
`@implements` names the rules of the spec that a function carries out.
"""

from tokcert_reference.errors import InputError, ModelError, UnsupportedError
from tokcert_reference.formats.gguf import load_gguf
from tokcert_reference.formats.model_folder import load_model_folder
from tokcert_reference.formats.rank_file import load_tiktoken
from tokcert_reference.formats.tekken import TekkenTokenizer, load_tekken
from tokcert_reference.formats.tokenizer_json import load_tokenizer_json
from tokcert_reference.formats.vocab_merges import load_vocab_merges
from tokcert_reference.formats.vocab_txt import load_vocab_txt
from tokcert_reference.formats.wordpiece_json import load_wordpiece_json
from tokcert_reference.formats.wordpiece_vocabulary import (
    SpecialTokenTemplate,
    WordPieceTokenizer,
    WordPieceVocabulary,
)
from tokcert_reference.loading import LoadLimits
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.ranks import RankTokenizer
from tokcert_reference.sentencepiece.model_file import load_sentencepiece
from tokcert_reference.sentencepiece.tokenizer import SentencePieceTokenizer
from tokcert_reference.sentencepiece.vocabulary import PieceType, SentencePieceVocabulary
from tokcert_reference.steps.added_tokens import AddedToken
from tokcert_reference.stream import Stream
from tokcert_reference.text.tokens import Encoding

__all__ = [
    "AddedToken",
    "Encoding",
    "InputError",
    "LoadLimits",
    "ModelError",
    "PieceType",
    "RankTokenizer",
    "SentencePieceTokenizer",
    "SentencePieceVocabulary",
    "SpecialTokenTemplate",
    "Stream",
    "TekkenTokenizer",
    "Tokenizer",
    "UnsupportedError",
    "WordPieceTokenizer",
    "WordPieceVocabulary",
    "load_gguf",
    "load_model_folder",
    "load_sentencepiece",
    "load_tekken",
    "load_tiktoken",
    "load_tokenizer_json",
    "load_vocab_merges",
    "load_vocab_txt",
    "load_wordpiece_json",
]
