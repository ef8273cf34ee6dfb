"""A tiktoken rank file: base64 and a rank on each line."""

from base64 import b64decode

from tokcert.formats.byte_level import spell_bytes
from tokcert.formats.format import ADDED_TOKENS, DECODING, Format, Options
from tokcert.formats.vocabulary import Vocabulary, vocabulary_of


def _read_vocabulary(content: bytes, options: Options) -> Vocabulary:
    """An entry is bytes, which GPT-2's stand-ins can show."""
    lines = (line.split() for line in content.splitlines() if line)
    tokens = {int(rank): spell_bytes(b64decode(token)) for token, rank in lines}
    return vocabulary_of(tokens, options.get("added_tokens", []))


TIKTOKEN = Format(
    name="tiktoken",
    file_names=("ranks.tiktoken",),
    kind_of_file="rank files",
    features=frozenset((*ADDED_TOKENS, *DECODING)),
    read_vocabulary=_read_vocabulary,
    options={"encoding": None, "pattern": "", "added_tokens": []},
    unset_parameters=("skip_special_tokens",),
)
