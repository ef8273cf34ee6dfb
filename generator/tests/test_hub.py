"""Hub ids, against a hub cache laid out as huggingface_hub documents it, and with no network."""

from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub import constants, errors
from own_files import bert_folder

from tokcert.console.errors import InputError
from tokcert_generator.own_model.source import find_source

COMMIT = "a" * 40
ABSENT = ("special_tokens_map.json", "added_tokens.json", "config.json")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    folder = tmp_path / "models--team--model"
    (folder / "refs").mkdir(parents=True)
    (folder / "refs/main").write_text(COMMIT)
    return folder


def mark_absent(repository, names):
    for name in names:
        (marker := repository / ".no_exist" / COMMIT / name).parent.mkdir(
            parents=True, exist_ok=True
        )
        marker.touch()


def test_a_snapshot_that_may_lack_its_added_tokens_is_not_taken(repository):
    bert_folder(repository / "snapshots" / COMMIT)
    mark_absent(repository, set(ABSENT) - {"added_tokens.json"})
    with pytest.raises(InputError, match=r"whether the model has added_tokens\.json"):
        find_source("team/model")
    mark_absent(repository, ABSENT)
    assert list(find_source("team/model").files) == ["vocab_txt"]


def test_a_subfolder_can_be_named(repository):
    bert_folder(repository / "snapshots" / COMMIT / "text/tokenizer")
    mark_absent(repository, [f"text/tokenizer/{name}" for name in ABSENT])
    source = find_source("team/model/text/tokenizer@main")
    assert source.origin == f"team/model/text/tokenizer at {COMMIT[:12]}"
    assert source.files["vocab_txt"][0].parent.name == "tokenizer"


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        (errors.RevisionNotFoundError, "has no branch, tag or commit v9"),
        (errors.RepositoryNotFoundError, "has no model team/model"),
        (errors.GatedRepoError, "is gated"),
    ],
)
def test_each_reason_for_a_404_is_told_apart(monkeypatch, kind, said):
    def download(*arguments, **keys):
        raise kind.__new__(kind, "404 Client Error")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    with pytest.raises(InputError, match=said):
        find_source("team/model@v9")


@pytest.mark.parametrize(("exists", "said"), [(True, "has no branch"), (False, "has no model")])
def test_a_mirrors_bare_404_is_told_apart_too(monkeypatch, exists, said):
    def download(*arguments, **keys):
        bare = errors.HfHubHTTPError.__new__(errors.HfHubHTTPError, "404")
        bare.response = SimpleNamespace(status_code=404)
        raise errors.LocalEntryNotFoundError("no snapshot") from bare

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "model_info", lambda repository: exists)
    with pytest.raises(InputError, match=said):
        find_source("team/model@v9")


@pytest.mark.parametrize("page", ["team/model", "team/model/", "team/model/tree/main"])
def test_a_models_page_stands_for_its_id(repository, page):
    bert_folder(repository / "snapshots" / COMMIT)
    mark_absent(repository, ABSENT)
    assert find_source(f"https://huggingface.co/{page}") == find_source("team/model")
