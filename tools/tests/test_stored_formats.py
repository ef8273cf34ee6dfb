"""Files as format version 1 wrote them. Every later release must read them, so never edit them."""

import json
import shutil
from pathlib import Path

from tokcert_tools.cli import main

STORED = Path(__file__).parent / "stored_v1"
RUN = ["run", f"{STORED / 'adapter.py'}:DropsFullStops", "--oracles", str(STORED / "oracles")]


def test_stored_oracles_give_the_stored_report(tmp_path):
    assert main([*RUN, "--json", str(tmp_path / "new.json")]) == 1
    old, new = (json.loads(p.read_bytes()) for p in (STORED / "report.json", tmp_path / "new.json"))
    assert new["suite"] == old["suite"] | {"origin": "own"}
    # The adapter's offsets fail only where its plain ids do.
    old["features"]["small"]["offsets"] = "partial"
    for key in ("summary", "profiles", "features", "cases"):
        assert new[key] == old[key]


def test_stored_known_failures_still_cover_the_failures():
    assert main([*RUN, "--known-failures", str(STORED / "known-failures.toml")]) == 0


def test_a_stored_report_opens(capsys):
    report = str(STORED / "report.json")
    assert main(["diff", report, report]) == main(["matrix", report]) == 0
    assert "failed" in capsys.readouterr().out


def test_a_stored_spec_gives_the_stored_answers(tmp_path):
    spec = shutil.copytree(STORED / "spec", tmp_path / "spec")
    assert main(["generate", "--spec", str(spec), "--no-sweeps", "--out", str(tmp_path / "o")]) == 0
    old, new = (
        json.loads((folder / "small.json").read_bytes())["groups"]
        for folder in (STORED / "oracles", tmp_path / "o")
    )
    assert new == [group for group in old if group["op"] != "sweep"]
