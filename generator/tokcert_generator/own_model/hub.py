"""Fetching a model's tokenizer files from Hugging Face."""

import re
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from tokcert.console.errors import InputError, gist
from tokcert_generator.authorities.authority import how_to_install

_PART = r"\w[\w.-]*"
_HUB_ID = re.compile(rf"({_PART}(?:/{_PART})?)((?:/{_PART})*)(?:@([\w./-]+))?", re.ASCII)
_PAGE = re.compile(
    rf"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/(?P<repository>{_PART}(?:/{_PART})?)"
    rf"(?:/tree/(?P<revision>[\w.-]+)(?P<subfolder>(?:/{_PART})*))?/?",
    re.ASCII,
)


class HubId(NamedTuple):
    repository: str
    subfolder: str
    revision: str | None

    @classmethod
    def parse(cls, given: str) -> "HubId | None":
        """From `owner/name/subfolder@revision`, of which only the name is needed, or from a URL."""
        if page := _PAGE.fullmatch(given):
            revision = f"@{page['revision']}" if page["revision"] else ""
            given = f"{page['repository']}{page['subfolder'] or ''}{revision}"
        parts = _HUB_ID.fullmatch(given)
        return cls(parts[1], parts[2].lstrip("/"), parts[3]) if parts else None

    def path_of(self, name: str) -> str:
        return f"{self.subfolder}/{name}".lstrip("/")


def fetch_snapshot(hub: HubId, given: str, wanted: Sequence[str], settings: Sequence[str]) -> Path:
    """The snapshot's folder. The lack of a `settings` file changes ids, so it must be certain."""
    try:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils.tqdm import disable_progress_bars
    except ImportError:
        raise InputError(
            f"{given}: fetching it needs huggingface_hub. {how_to_install()}"
        ) from None
    disable_progress_bars()
    patterns = [hub.path_of(name) for name in (*wanted, *settings)]
    try:
        folder = Path(
            snapshot_download(hub.repository, revision=hub.revision, allow_patterns=patterns)
        )
        absent = [name for name in map(hub.path_of, settings) if not (folder / name).exists()]
        is_cached = folder.parent.name == "snapshots"
        unsure = [name for name in absent if is_cached and not _is_settled(hub, folder, name)]
    except Exception as error:  # The hub's errors have no common base across its versions.
        raise InputError(f"{given}: {_explained(error, hub)}") from None
    if unsure:
        raise InputError(
            f"{given}: Hugging Face cannot be reached, and the cache does not say whether the "
            f"model has {unsure[0]}. Run once with the network or, if it has no such file, give "
            f"--model {folder}"
        )
    return folder


def _is_settled(hub: HubId, folder: Path, name: str) -> bool:
    """Whether the file is now in the snapshot, or is known not to exist."""
    import huggingface_hub
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    repository, commit = hub.repository, folder.name
    # A cached listing of the repository, which older versions do not keep.
    with suppress(Exception):
        listed = huggingface_hub.get_cached_repo_tree(repository, revision=commit)
        if name not in {file.path for file in listed}:
            return True
    if huggingface_hub.try_to_load_from_cache(repository, name, revision=commit) is not None:
        return True
    try:
        huggingface_hub.hf_hub_download(repository, name, revision=commit)
    except LocalEntryNotFoundError:
        return False
    except EntryNotFoundError:
        pass
    return True


def _explained(error: Exception, hub: HubId) -> str:
    from huggingface_hub import errors

    # A mirror's 404 does not say what is missing.
    response = getattr(error.__cause__, "response", None)
    is_bare = type(error.__cause__) is errors.HfHubHTTPError
    is_missing = is_bare and getattr(response, "status_code", None) == HTTPStatus.NOT_FOUND
    if isinstance(error, errors.RevisionNotFoundError) or (is_missing and _exists(hub)):
        return (
            f"{hub.repository} is on Hugging Face, but has no branch, tag or commit "
            f"{hub.revision}. Correct what follows the @."
        )
    if isinstance(error, errors.GatedRepoError):
        return "is gated. Accept its terms on its Hugging Face page, and run `hf auth login`."
    if isinstance(error, errors.RepositoryNotFoundError) or is_missing:
        return (
            f"is no file or folder, and Hugging Face has no model {hub.repository}. Check the "
            "name. A private model needs `hf auth login`."
        )
    return (
        f"is no file or folder, and cannot be fetched from Hugging Face: {gist(error)}. "
        "Check the name and the network. A gated model needs `hf auth login`."
    )


def _exists(hub: HubId) -> bool:
    """Whether the repository does, where a revision of it was asked for."""
    from huggingface_hub import model_info

    with suppress(Exception):
        return bool(hub.revision and model_info(hub.repository))
    return False
