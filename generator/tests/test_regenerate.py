"""Plain `generate` redoes only what a change touches, and writes what a fresh run would."""

import json
import tempfile
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

import pytest

from tokcert.storage.canonical import sha256
from tokcert.storage.schemas import validate
from tokcert_generator import workers
from tokcert_generator.authorities.authority import AUTHORITIES
from tokcert_generator.recording import code_digest, generate, sweeps
from tokcert_generator.recording.record import Recorder
from tokcert_tools.cli import main

DIGESTS = "generated-from.json"
MODELS = """
[[model]]
name = "one"
format = "vocab_txt"
profile = "one"
vocab = ["[UNK]", "a", "b", "##a", "##b", "to", "token", "##ize", "."]
options.lowercase = true

[[model]]
name = "two"
format = "sentencepiece"
profile = "two"
vocab = [["<unk>", 0, "unknown"], ["\\u2581", -1], ["a", -1], ["b", -2], ["ab", -2.5]]
"""


def case(name, model="one", rule="0200.longest-match", **keys):
    keys = {"id": name, "rules": [rule], "models": [model], **keys}
    return "[[case]]\n" + "".join(f"{key} = {json.dumps(one)}\n" for key, one in keys.items())


FIRST, SECOND = case("first", texts=["tokenize"]), case("second", texts=["a.b"])
OTHER, SWEEP = case("other", "two", texts=["ab"]), case("sweep", "two", sweep=["a{}"])


@cache
def unicode_once(real=generate.unicode_document):
    document = real()
    return document | {"edges": document["edges"][:200]}


@dataclass
class Work:
    """What a run worked out, where it might have copied."""

    recorded: set = field(default_factory=set)
    swept_upstream: int = 0
    swept_reference: int = 0


class Project:
    def __init__(self, folder, monkeypatch):
        self.spec, self.out, self.patch = folder / "spec", folder / "oracles", monkeypatch
        (self.spec / "cases").mkdir(parents=True)
        (self.spec / "models.toml").write_text(MODELS)
        self.work = Work()
        # In this process, where the work can be watched.
        monkeypatch.setattr(workers, "_WORTH_A_POOL", 100)
        monkeypatch.setattr(generate, "unicode_document", unicode_once)
        self._watch(Recorder, "record", lambda one: self._note_recording(one.cases))
        self._watch(sweeps, "upstream_runs", lambda *_: self._count("swept_upstream"))
        self._watch(sweeps, "core_layers", lambda *_: self._count("swept_reference"))

    def _watch(self, owner, name, note):
        real = getattr(owner, name)

        def watched(*arguments, **keywords):
            note(*arguments)
            return real(*arguments, **keywords)

        self.patch.setattr(owner, name, watched)

    def _note_recording(self, cases):
        self.work.recorded |= {one.id.removeprefix("c/") for one in cases}

    def _count(self, name):
        setattr(self.work, name, getattr(self.work, name) + 1)

    def generate(self, *arguments):
        return main(["generate", "--spec", str(self.spec), "--sweep", "edges", *arguments])

    def write(self, *cases):
        (self.spec / "cases" / "c.toml").write_text("\n".join(cases))

    def start(self, *cases):
        self.write(*cases)
        assert self.generate() == 0

    def regenerate(self, *cases):
        """The work that it took. The result must be that of a fresh run."""
        if cases:
            self.write(*cases)
        self.work = Work()
        assert self.generate() == 0
        work, self.work = self.work, Work()
        with tempfile.TemporaryDirectory() as fresh:
            assert self.generate("--out", f"{fresh}/oracles") == 0
            assert contents(self.out) == contents(Path(fresh, "oracles"))
        return work

    def edit_code(self, module):
        real, path = code_digest._file_digest, code_digest.code_files(module)[module]
        self.patch.setattr(code_digest, "_file_digest", lambda one: real(one) + "+" * (one == path))


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder): sha256(path.read_bytes()) for path in files}


@pytest.fixture
def project(tmp_path, monkeypatch):
    return Project(tmp_path, monkeypatch)


@pytest.mark.slow
def test_only_new_and_edited_cases_are_recorded(project):
    project.start(FIRST, OTHER, SWEEP)
    validate(json.loads((project.out / DIGESTS).read_bytes()), "generated-from", DIGESTS)
    assert project.regenerate() == Work()
    assert project.regenerate(SECOND, FIRST, OTHER, SWEEP) == Work({"second"})
    assert project.regenerate(SECOND, case("first", texts=["to"]), OTHER, SWEEP) == Work({"first"})
    assert project.regenerate(SWEEP, OTHER, SECOND) == Work()
    assert project.regenerate(case("sweep", "two", sweep=["a{}", "{}b"])) == Work({"sweep"}, 1, 1)


def test_a_changed_model_is_recorded_again(project):
    project.start(FIRST, OTHER, SWEEP)
    (project.spec / "models.toml").write_text(MODELS.replace('["b", -2]', '["c", -2]'))
    assert project.regenerate() == Work({"other", "sweep"}, 1, 1)
    text = (project.spec / "models.toml").read_text()
    (project.spec / "models.toml").write_text(text.replace("= true", "= false"))
    assert project.regenerate() == Work({"first"})


def test_a_new_upstream_version_redoes_its_own_models(project, monkeypatch):
    project.start(FIRST, OTHER, SWEEP)
    real, name = metadata.version, "sentencepiece"
    monkeypatch.setitem(vars(AUTHORITIES[name]), "pin", "9.9")
    monkeypatch.setattr(metadata, "version", lambda one: "9.9" if one == name else real(one))
    assert project.regenerate() == Work({"other", "sweep"}, 1, 1)


@pytest.mark.parametrize(
    ("module", "work"),
    [
        ("tokcert_generator.recording.derive", Work({"first", "sweep"})),
        ("tokcert_reference.adapter", Work({"first", "sweep"}, 0, 1)),
        ("tokcert_generator.authorities.sentencepiece_adapter", Work({"first", "sweep"}, 1, 1)),
        ("tokcert.reports.wording", Work()),
    ],
)
@pytest.mark.slow
def test_changed_code_redoes_its_part_and_keeps_the_manifest(project, module, work):
    project.start(FIRST, SWEEP)
    manifest = (project.out / "manifest.json").read_bytes()
    project.edit_code(module)
    assert project.regenerate() == work
    assert (project.out / "manifest.json").read_bytes() == manifest


def test_check_trusts_no_digest_and_only_mentions_stale_ones(project, capsys):
    project.start(FIRST, SWEEP)
    project.work = Work()
    assert project.generate("--check") == 0
    assert project.work == Work({"first", "sweep"}, 1, 1)
    assert DIGESTS not in capsys.readouterr().out
    project.edit_code("tokcert_generator.recording.record")
    assert project.generate("--check") == 0
    assert f"{DIGESTS} are out of date" in capsys.readouterr().out


def test_an_answer_edited_by_hand_is_not_reused_even_with_its_manifest(project):
    project.start(FIRST, OTHER, SWEEP)
    oracle, manifest = project.out / "one.json", project.out / "manifest.json"
    right = oracle.read_text()
    oracle.write_text(right.replace('"ids":[6,7]', '"ids":[6,6]'))
    manifest.write_text(manifest.read_text().replace(sha256(right), sha256(oracle.read_text())))
    assert project.regenerate() == Work({"first"})


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("[")])
def test_damaged_files_are_written_again(project, damage):
    project.start(FIRST, SWEEP)
    damage(next((project.out / "sweeps").iterdir()))
    assert project.regenerate() == Work(set(), 1, 1)
    damage(project.out / DIGESTS)
    assert project.regenerate() == Work({"first", "sweep"}, 1, 1)


def test_edited_digests_are_not_trusted(project):
    project.start(FIRST)
    oracle, digests = project.out / "one.json", project.out / DIGESTS
    right = oracle.read_text()
    oracle.write_text(right.replace('"ids":[6,7]', '"ids":[6,6]'))
    digests.write_text(digests.read_text().replace(sha256(right), sha256(oracle.read_text())))
    assert project.regenerate() == Work({"first"})


def test_a_crlf_checkout_is_reused(project):
    project.start(FIRST, SWEEP)
    for path in project.out.rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert project.regenerate() == Work()
