"""Which code counts toward each part of the oracles."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tokcert_reference
from tokcert.faults.fault import all_faults
from tokcert_generator.own_model import cache
from tokcert_generator.recording import code_digest
from tokcert_generator.recording.code_digest import code_files
from tokcert_generator.recording.input_digests import ENTRY_MODULES
from tokcert_tools.cli import main

# Any other module that loads code by name could hide that code from the digests.
LOADERS = {
    "tokcert.protocol.host": "the adapters, whose packages count whole",
    "tokcert.protocol.launching": "the same",
}


@pytest.mark.parametrize("part", ENTRY_MODULES)
def test_every_module_that_a_part_imports_is_counted(part):
    script = f"import sys, {ENTRY_MODULES[part]}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ours = {name for name in loaded if name.startswith("tokcert")}
    assert ENTRY_MODULES[part] in ours
    assert ours <= code_files(ENTRY_MODULES[part]).keys()


def test_no_code_is_loaded_by_name_unawares():
    signs = ("import_module", "__import__", "pkgutil", "spec_from_file", "entry_points")
    loaders = {
        name
        for name, path in code_files(*ENTRY_MODULES.values()).items()
        if path.suffix == ".py" and any(sign in path.read_text("utf-8") for sign in signs)
    }
    # These load the reference's modules, which count whole.
    harmless = ("tokcert_reference.", "tokcert.swapping.")
    assert {name for name in loaders if not name.startswith(harmless)} <= LOADERS.keys()


@pytest.mark.parametrize("part", ["cases", "sweeps"])
def test_the_whole_reference_counts_with_its_data(part):
    package = Path(tokcert_reference.__file__).parent
    files = {*package.rglob("*.py"), *package.rglob("*.zip")}
    assert files <= set(code_files(ENTRY_MODULES[part]).values())


def test_reports_diagnosis_and_faults_never_count():
    counted = code_files(*ENTRY_MODULES.values())
    worded = {
        name for name in counted if name.startswith(("tokcert.reports.", "tokcert.diagnosis."))
    }
    assert worded <= {"tokcert.reports.types"}
    assert {fault.make_wrong.__module__ for fault in all_faults().values()}.isdisjoint(counted)


def test_a_digest_follows_edits_but_not_the_place_or_the_line_ends(tmp_path):
    copy = tmp_path / "tokcert_reference"
    shutil.copytree(Path(tokcert_reference.__file__).parent, copy)
    script = f"import {code_digest.__name__} as it; print(it.code_digest('tokcert_reference'))"

    def digest_of_copy():
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)

    for path in copy.rglob("*.py"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    digests = [code_digest.code_digest("tokcert_reference")]
    assert digest_of_copy().strip() == digests[0]
    for path in (copy / "new.py", next(copy.rglob("*.zip"))):
        with path.open("ab") as stream:
            stream.write(b"#")
        digests.append(digest_of_copy().strip())
    assert len(set(digests)) == 3


def test_the_own_model_cache_is_keyed_by_the_code(tmp_path, monkeypatch):
    (tmp_path / "vocab.txt").write_text("[UNK]\na\n")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def stop(*arguments, **keywords):
        raise KeyboardInterrupt

    entries = []
    monkeypatch.setattr(cache, "plan_own_model", stop)
    monkeypatch.setattr(cache, "_is_whole", lambda entry: entries.append(entry))
    run = ["run", "reference", "--model", str(tmp_path / "vocab.txt"), "--lowercase"]
    assert main(run) == main(run) == 130
    real = code_digest._file_digest
    monkeypatch.setattr(
        code_digest, "_file_digest", lambda path: "" if path.name == "record.py" else real(path)
    )
    assert main(run) == 130
    assert entries[0] == entries[1] != entries[2]
    assert {entry.parent for entry in entries} == {tmp_path / "tokcert" / "oracles"}
