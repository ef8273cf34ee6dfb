"""Work stays within the memory that there is, and a lack of it spoils nothing."""

import io
import struct
import subprocess
import sys
import tracemalloc
from types import SimpleNamespace

import psutil
import pytest
from filelock import FileLock
from running import tokcert

from tokcert_generator import workers
from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter
from tokcert_reference import LoadLimits, ModelError
from tokcert_reference.adapter import ReferenceAdapter
from tokcert_reference.formats.gguf_file import read_metadata, unpacked

GB = 2**30


@pytest.fixture
def cache(tmp_path, monkeypatch, few_cases):
    (tmp_path / "vocab.txt").write_text("[UNK]\na\nb\n##b\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "tokcert/oracles"


def run():
    return tokcert("run", "--model", "vocab.txt", "--lowercase", "tokenizers")


@pytest.mark.parametrize(
    ("adapter", "method"),
    [(TokenizersAdapter, "decode"), (ReferenceAdapter, "load"), (ReferenceAdapter, "encode")],
)
def test_a_recording_that_runs_out_of_memory_is_not_kept(cache, monkeypatch, adapter, method):
    def run_out(*arguments, **keywords):
        raise MemoryError

    monkeypatch.setattr(adapter, method, run_out)
    outcome = run()
    assert (outcome.code, list(cache.iterdir())) == (2, [])
    assert "ran out of memory" in outcome.err


def test_a_killed_runs_draft_is_deleted_and_a_live_one_is_not(cache):
    for name in ("killed", "live", "of-0.2.0"):
        (cache / f".draft-{name}/models").mkdir(parents=True)
    (cache / ".draft-killed.lock").touch()
    with FileLock(cache / ".draft-live.lock"):
        assert run().code == 0
        assert {path.name for path in cache.glob(".*")} == {".draft-live", ".draft-live.lock"}


@pytest.mark.parametrize(
    ("free", "container", "model_file", "count"),
    [
        (64 * GB, "max", 2**10, 6),
        (64 * GB, "max", 9 << 20, 2),
        (64 * GB, "max", 30 << 20, 1),
        (GB, "max", 2**10, 2),
        (64 * GB, 2 * GB, 9 << 20, 1),
    ],
)
def test_there_are_no_more_workers_than_memory_allows(
    tmp_path, monkeypatch, free, container, model_file, count
):
    (tmp_path / "memory.max").write_text(f"{container}\n")
    monkeypatch.setattr(workers, "_CGROUP", tmp_path)
    monkeypatch.setattr(workers.os, "cpu_count", lambda: 64)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
    assert workers.worker_count(model_file) == count


@pytest.mark.slow
def test_a_worker_that_is_killed_is_a_lack_of_memory():
    script = (
        "import os; from tokcert_generator import workers; os.cpu_count = lambda: 2\n"
        "workers.run_jobs('Dying', os._exit, [9] * 4, 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("MemoryError: a worker")


def gguf_of_arrays(kind, count, items, arrays):
    keys = (
        struct.pack("<Q1sIIQ", 1, bytes([65 + n]), 9, kind, count) + items for n in range(arrays)
    )
    return b"GGUF" + struct.pack("<IQQ", 3, 0, arrays) + b"".join(keys)


def test_a_ggufs_arrays_of_numbers_take_no_more_memory_than_in_the_file():
    numbers = list(range(1000, 101_000))
    content = gguf_of_arrays(5, len(numbers), struct.pack(f"<{len(numbers)}i", *numbers), 8)
    stream = io.BytesIO(content)
    tracemalloc.start()
    metadata = read_metadata(stream, LoadLimits())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * len(content)
    assert unpacked(metadata["H"]) == numbers


def test_a_gguf_has_no_more_strings_than_tokens_and_merges_need():
    limits, strings = LoadLimits(max_entries=10), bytes(8) * 10
    assert len(read_metadata(io.BytesIO(gguf_of_arrays(8, 10, strings, 2)), limits)) == 2
    with pytest.raises(ModelError, match="max_entries"):
        read_metadata(io.BytesIO(gguf_of_arrays(8, 10, strings, 3)), limits)
