"""Mistral's tekken.json."""

from base64 import b64decode

from tokcert.formats.byte_level import spell_bytes
from tokcert.formats.format import DECODING, Format, Options
from tokcert.formats.vocabulary import ById, Vocabulary
from tokcert.protocol.host import from_json

# Those of a file that lists none (rule 0257.special-names).
_UNLISTED = (
    "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] "
    "[/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] "
    "[SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"
)


def _read_vocabulary(content: bytes, options: Options) -> Vocabulary:
    document = from_json(content)
    config, listed = document["config"], document.get("special_tokens")
    tokens: list[str] = (
        _UNLISTED.split() if listed is None else [entry["token_str"] for entry in listed]
    )
    special = range(config["default_num_special_tokens"])
    tokens += (f"<SPECIAL_{id}>" for id in special[len(tokens) :])
    entries = document["vocab"][: config["default_vocab_size"] - len(special)]
    tokens += (spell_bytes(b64decode(entry["token_bytes"])) for entry in entries)
    return Vocabulary(ById(tokens), markers=special)


TEKKEN = Format(
    name="tekken",
    file_names=("tekken.json",),
    features=frozenset((*DECODING, "bos_eos", "literal_special_tokens")),
    read_vocabulary=_read_vocabulary,
    special_tokens_feature="bos_eos",
)
