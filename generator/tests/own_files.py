"""A user's model folder, and the command in this process."""

import json
import string
from contextlib import nullcontext

from running import hosting

from tokcert_tools.cli import main

CHARACTERS = string.ascii_letters + string.digits + string.punctuation
VOCAB = ["[PAD]", "[UNK]", "[CLS]", *CHARACTERS, *(f"##{one}" for one in CHARACTERS)]


def write_model(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        text = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def bert_folder(folder, vocab=VOCAB, **config):
    files = {"vocab.txt": "\n".join(vocab) + "\n", "tokenizer_config.json": config}
    return write_model(folder, files)


def tokcert(*arguments, apart=False):
    with nullcontext() if apart else hosting():
        return main(list(map(str, arguments)))
