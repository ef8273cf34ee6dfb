"""BERT's vocab.txt: a token on each line."""

from tokcert.formats.format import ADDED_TOKENS, ALIGNMENT, DECODING, Format, Options
from tokcert.formats.vocabulary import Vocabulary, vocabulary_of


def read_vocabulary(content: bytes, options: Options) -> Vocabulary:
    lines = content.decode("utf-8").removesuffix("\n").split("\n")
    tokens = dict(enumerate(line.rstrip(" \t\r") for line in lines))
    return vocabulary_of(tokens, options.get("added_tokens", []))


VOCAB_TXT = Format(
    name="vocab_txt",
    file_names=("vocab.txt",),
    features=frozenset((*ADDED_TOKENS, *ALIGNMENT, *DECODING, "lone_surrogates")),
    read_vocabulary=read_vocabulary,
    options={
        "lowercase": False,
        "basic_tokenization": True,
        "strip_accents": False,
        "handle_chinese_chars": True,
        "unk_token": "[UNK]",
        "continuation_prefix": "##",
        "max_chars_per_word": 100,
        "added_tokens": [],
    },
)
