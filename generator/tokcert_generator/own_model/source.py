"""From what `--model` names to the tokenizer files that it holds."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tokcert.console.errors import InputError, gist
from tokcert.storage.files import read_json, read_text

CONFIG, SPECIAL_TOKENS = "tokenizer_config.json", "special_tokens_map.json"
ADDED_TOKENS, TOKENIZER_JSON = "added_tokens.json", "tokenizer.json"
_SETTINGS = (CONFIG, SPECIAL_TOKENS, ADDED_TOKENS)
_PROTO_NAMES = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "spm.model")
_PARTNERS = (("vocab.json", "merges.txt"), ("encoder.json", "vocab.bpe"))
_HUB_FILES = (TOKENIZER_JSON, "vocab.txt", *_PARTNERS[0], *_PROTO_NAMES, "sentencepiece.model")
_HUB_ID = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@([\w./-]+))?", re.ASCII)
_FILE_SUFFIXES = (".json", ".txt", ".model", ".bpe", ".spm")
_KINDS = "tokenizer.json, vocab.txt, vocab.json with merges.txt, or a SentencePiece .model"


@dataclass(frozen=True)
class Source:
    name: str
    folder: Path
    """Where tokenizer_config.json and its kin would be."""
    files: dict[str, list[Path]]
    """By format."""
    origin: str
    """For a report, which may be published, so it holds no local path."""


def find_source(given: str) -> Source:
    path = _absolute(given)
    if not given.strip():
        raise InputError("--model is empty. Give a file, a folder or a Hugging Face id.")
    if not os.path.exists(path):  # noqa: PTH110 - false for a name that is too long
        return _from_hub(given)
    folder = path if path.is_dir() else path.parent
    is_whole = path.is_dir() or path.name in _SETTINGS
    files = _in_folder(folder, given) if is_whole else _one_format(path)
    is_generic = is_whole or path.name in (*_HUB_FILES, *_PARTNERS[1])
    origin = ", ".join(one.name for paths in files.values() for one in paths)
    return Source(_safe_name(folder.name if is_generic else path.stem), folder, files, origin)


def local_files(given: str) -> list[Path]:
    """Every file that `--model` may read. Some need not exist."""
    path = _absolute(given)
    if not os.path.exists(path):  # noqa: PTH110
        return []
    folder = path if path.is_dir() else path.parent
    names = (*_HUB_FILES, *_SETTINGS, *_PARTNERS[1])
    patterns = ("*.model", *(f"*{name}" for name in _PARTNERS[0]))
    matches = (match for pattern in patterns for match in folder.glob(pattern))
    return [path, *(folder / name for name in names), *matches]


def _absolute(given: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111 - links stay


def _safe_name(name: str) -> str:
    """It becomes a folder's name, and part of a key."""
    return re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip(".-") or "model"


def _in_folder(folder: Path, given: str) -> dict[str, list[Path]]:
    protos = [folder / name for name in _PROTO_NAMES if (folder / name).is_file()]
    protos = protos or sorted(folder.glob("*.model"))
    if len(protos) > 1:
        raise InputError(f"{given}: holds {protos[0].name} and {protos[1].name}. Give one file.")
    candidates = [
        ("vocab_txt", [folder / "vocab.txt"]),
        *(("vocab_merges", [folder / name for name in pair]) for pair in reversed(_PARTNERS)),
        ("sentencepiece", protos),
        ("tokenizer_json", [folder / TOKENIZER_JSON]),
    ]
    files = {name: paths for name, paths in candidates if paths and all(map(Path.is_file, paths))}
    if not files:
        raise InputError(f"{given}: holds no {_KINDS}. If it has another name, give the file.")
    return files


def _one_format(path: Path) -> dict[str, list[Path]]:
    name = path.name.lower()
    if name.endswith(".json"):
        document = read_json(path)
        if not isinstance(document, dict):
            raise InputError(f"{path}: is not a JSON object. Give {_KINDS}.")
        is_vocab = name.endswith(tuple(pair[0] for pair in _PARTNERS))
        is_vocab = is_vocab or all(type(value) is int for value in document.values())
        if name == TOKENIZER_JSON or isinstance(document.get("model"), dict) or not is_vocab:
            return {"tokenizer_json": [path]}
        return {"vocab_merges": [path, _partner(path, 0)]}
    if not name.endswith((".txt", ".bpe")):
        return {"sentencepiece": [path]}
    if name.endswith(("merges.txt", ".bpe")) or read_text(path).startswith("#version"):
        return {"vocab_merges": [_partner(path, 1), path]}
    return {"vocab_txt": [path]}


def _partner(path: Path, side: int) -> Path:
    """The other file of a byte-level pair: `x-merges.txt` for `x-vocab.json`."""
    names = [
        path.name.removesuffix(pair[side]) + pair[1 - side]
        for pair in _PARTNERS
        if path.name.endswith(pair[side])
    ] or [_PARTNERS[0][1 - side]]
    if not path.with_name(names[0]).is_file():
        raise InputError(f"{path}: is half of a model. Put its {names[0]} beside it.")
    return path.with_name(names[0])


def _from_hub(given: str) -> Source:
    parts = _HUB_ID.fullmatch(given)
    # A mistyped path is not sent to the hub.
    if not parts or given.endswith(_FILE_SUFFIXES) or Path(given.split("/")[0]).is_dir():
        raise InputError(f"{given}: there is no such file or folder. Check the path.")
    try:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        wanted = [*_HUB_FILES, *_SETTINGS]
        folder = Path(snapshot_download(parts[1], revision=parts[2], allow_patterns=wanted))
    except ImportError:
        raise InputError(f"{given}: fetching it needs: pip install 'tokcert[generate]'") from None
    except Exception as error:  # The hub's errors have no common base across its versions.
        raise InputError(
            f"{given}: is no file or folder, and cannot be fetched from Hugging Face: "
            f"{gist(error)}. Check the name and the network. A gated model needs `hf auth login`."
        ) from None
    name = _safe_name(parts[1].rpartition("/")[2])
    return Source(name, folder, _in_folder(folder, given), f"{parts[1]} at {folder.name[:12]}")
