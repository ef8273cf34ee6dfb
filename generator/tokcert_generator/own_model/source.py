"""From what `--model` names to the tokenizer files that it holds."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tokcert.console.errors import InputError, gist
from tokcert.formats import FORMATS
from tokcert_generator.formats import HANDLERS, handler_of
from tokcert_generator.formats.model_folder import MODEL_CONFIG, SETTINGS_FILES

_HUB_ID = re.compile(r"(\w[\w.-]*(?:/\w[\w.-]*)?)(?:@([\w./-]+))?", re.ASCII)
_FILE_SUFFIXES = (".json", ".txt", ".model", ".bpe", ".spm")


@dataclass(frozen=True)
class Source:
    name: str
    folder: Path
    """Where tokenizer_config.json and its kin would be."""
    files: dict[str, list[Path]]
    """By format."""
    hub_revision: str = ""

    @property
    def origin(self) -> str:
        """For a report, which may be published, so it holds no local path."""
        names = (path.name for paths in self.files.values() for path in paths)
        return self.hub_revision or ", ".join(names)


def find_source(given: str) -> Source:
    path = _absolute(given)
    if not given.strip():
        raise InputError("--model is empty. Give a file, a folder or a Hugging Face id.")
    if not os.path.exists(path):  # noqa: PTH110 - false for a name that is too long
        return _from_hub(given)
    folder = path if path.is_dir() else path.parent
    is_whole = path.is_dir() or path.name in SETTINGS_FILES
    files = _in_folder(folder, given) if is_whole else _recognised(path)
    is_generic = is_whole or path.name in (*_hub_names(), *_folder_patterns())
    return Source(_safe_name(folder.name if is_generic else path.stem), folder, files)


def local_files(given: str) -> list[Path]:
    """Every file that `--model` may read."""
    path = _absolute(given)
    if not os.path.exists(path):  # noqa: PTH110
        return []
    folder = path if path.is_dir() else path.parent
    patterns = (*_folder_patterns(), *SETTINGS_FILES, MODEL_CONFIG)
    return [path, *(match for pattern in patterns for match in folder.glob(pattern))]


def _hub_names() -> list[str]:
    return [name for handler in HANDLERS for name in handler.hub_names]


def _folder_patterns() -> list[str]:
    return [pattern for handler in HANDLERS for pattern in handler.folder_patterns]


def _absolute(given: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(given)))  # noqa: PTH100, PTH111 - links stay


def _safe_name(name: str) -> str:
    """It becomes a folder's name, and part of a key."""
    return re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip(".-") or "model"


def _in_folder(folder: Path, given: str) -> dict[str, list[Path]]:
    files = {name: paths for name in FORMATS if (paths := handler_of(name).find_in(folder))}
    if not files:
        *kinds, last = (handler_of(name).description for name in FORMATS)
        way_out = "If it has another name, give the file."
        raise InputError(f"{given}: holds no {', '.join(kinds)} or {last}. {way_out}")
    return files


def _recognised(path: Path) -> dict[str, list[Path]]:
    return next({one.format.name: paths} for one in HANDLERS if (paths := one.recognise(path)))


def _from_hub(given: str) -> Source:
    parts = _HUB_ID.fullmatch(given)
    # A mistyped path is not sent to the hub.
    if not parts or given.endswith(_FILE_SUFFIXES) or Path(given.split("/")[0]).is_dir():
        raise InputError(f"{given}: there is no such file or folder. Check the path.")
    try:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
        wanted = [*_hub_names(), *SETTINGS_FILES, MODEL_CONFIG]
        folder = Path(snapshot_download(parts[1], revision=parts[2], allow_patterns=wanted))
    except ImportError:
        raise InputError(
            f"{given}: fetching it needs: pip install '.[generate]', in a clone"
        ) from None
    except Exception as error:  # The hub's errors have no common base across its versions.
        raise InputError(
            f"{given}: is no file or folder, and cannot be fetched from Hugging Face: "
            f"{gist(error)}. Check the name and the network. A gated model needs `hf auth login`."
        ) from None
    name = _safe_name(parts[1].rpartition("/")[2])
    return Source(name, folder, _in_folder(folder, given), f"{parts[1]} at {folder.name[:12]}")
