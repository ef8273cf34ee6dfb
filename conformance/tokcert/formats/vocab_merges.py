"""GPT-2's vocab.json and merges.txt."""

from tokcert.formats.format import ADDED_TOKENS, ALIGNMENT, DECODING, Format, Options
from tokcert.formats.vocabulary import Vocabulary, tokens_by_id, vocabulary_of
from tokcert.protocol.host import from_json


def _read_vocabulary(content: bytes, options: Options) -> Vocabulary:
    return vocabulary_of(tokens_by_id(from_json(content)), options.get("added_tokens", []))


VOCAB_MERGES = Format(
    name="vocab_merges",
    file_names=("vocab.json", "merges.txt"),
    features=frozenset((*ADDED_TOKENS, *ALIGNMENT, *DECODING)),
    read_vocabulary=_read_vocabulary,
    options={"add_prefix_space": False, "added_tokens": []},
    path_options=("merges_path",),
)
