"""The sound folder of spec/file_cases.toml, changes to it, and its conversion."""

import json
from copy import deepcopy

from conversions import report_of
from own_files import write_model

from tokcert.storage.bundled import bundled
from tokcert_generator.formats import gguf_writing
from tokcert_generator.spec.file_cases import read_file_cases

CASES = read_file_cases(bundled("spec"))
FOLDER = CASES[0]["folder"]
TEMPLATE = FOLDER["files"]["tokenizer_config.json"]["chat_template"]
MISTRAL = bundled("oracles") / "models/mistral-v1/tokenizer.model"


def chat_folder(folder, changes=None, texts=None):
    tokenizer = json.loads((bundled("oracles") / FOLDER["tokenizer"]).read_bytes())
    files = deepcopy(FOLDER["files"]) | {"tokenizer.json": tokenizer}
    for name, values in (changes or {}).items():
        for path, value in values.items():
            *parents, last = path.split("/")
            place = files.setdefault(name, {})
            for key in parents:
                place = place[int(key)] if isinstance(place, list) else place.setdefault(key, {})
            place[int(last) if isinstance(place, list) else last] = value
    return write_model(folder, files | (texts or {}))


def gguf_of(original, path, change=None, template=None, **keys):
    """`change` edits the keys in place, and a key that is None is left out."""
    is_json = original.suffix == ".json"
    read = gguf_writing._from_json if is_json else gguf_writing._from_sentencepiece
    values = read(original.read_bytes()) | keys
    if change:
        change(values)
    stored = {f"tokenizer.ggml.{key}": one for key, one in values.items() if one is not None}
    stored |= {"tokenizer.chat_template": template} if template else {}
    gguf_writing._write(path, "llama", stored, is_crowded=False)
    return path


def chat_gguf(folder, change=None, template=TEMPLATE, **keys):
    usual = {"pre": "qwen2", "normalizer.nfc": True, "bos_token_id": 307, "eos_token_id": 308}
    path = folder.parent / "model.gguf"
    return gguf_of(folder / "tokenizer.json", path, change, template, **usual | keys)


def with_tokens(*tokens, kind):
    def change(values):
        values["tokens"] += tokens
        values["token_type"] += [kind] * len(tokens)
        values.get("scores", []).extend([0.0] * len(tokens))

    return change


def first_finding(scratch, *arguments):
    """The exit code, and the rule, file and key that the first finding names."""
    code, report = report_of(scratch, *arguments)
    if not report["findings"]:
        return code, None
    finding = report["findings"][0]
    named = finding["statements"][0]
    return code, (finding["rules"][0], named["file"], named["key"])
