"""A GGUF file, which is always converted from a model in another format."""

from tokcert.formats.format import ADDED_TOKENS, DECODING, Format

GGUF = Format(
    name="gguf",
    file_names=("model.gguf",),
    kind_of_file="GGUF files",
    features=frozenset((*ADDED_TOKENS, *DECODING, "bos_eos")),
    read_vocabulary=None,
    special_tokens_feature="bos_eos",
)
