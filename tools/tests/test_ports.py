import json
import shlex
import sys

import pytest

from tokcert.storage.files import read_toml
from tokcert_tools.ports import CHECKOUT, main
from tokcert_tools.starters import write_starter

ADAPTERS = CHECKOUT / "conformance" / "adapters"


@pytest.mark.slow
def test_a_failing_port_is_a_result_and_a_broken_one_does_not_stop_the_rest(tmp_path, capsys):
    write_starter("python", tmp_path / "toy")
    python = shlex.quote(sys.executable)
    host = shlex.quote(str(CHECKOUT / "conformance/tokcert/protocol/host.py"))
    builds = {"no-tool": ["no-such-compiler"], "no-build": [f"{python} missing.py"], "toy": []}
    (tmp_path / "ports.toml").write_text(
        "".join(
            f'[{name}]\nproject = "toy"\nbuild = {json.dumps(build)}\n'
            f"command = {json.dumps(f'{python} {host} {{}}/adapter.py:Adapter')}\n"
            for name, build in builds.items()
        )
    )
    reports = tmp_path / "my build" / "matrix"
    reports.mkdir(parents=True)
    (reports / "no-build.json").write_text("an old report")
    folders = ["--adapters", str(tmp_path), "--build", str(reports.parent)]
    quickly = ["--", "--profile", "bert", "--sweep", "none", "--fail-fast"]

    assert main([*folders, *quickly]) == 1
    output = capsys.readouterr().out
    assert "it needs no-such-compiler" in output
    assert "no-build.log" in output
    assert [path.name for path in reports.iterdir()] == ["toy.json"]
    assert json.loads((reports / "toy.json").read_bytes())["profiles"]["bert"] == "failed"
    assert main(["toy", *folders, *quickly]) == 0


def test_a_misspelt_port_is_bad_usage(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["tiktokn"])
    assert "Did you mean tiktoken?" in capsys.readouterr().err


@pytest.mark.parametrize("port", read_toml(ADAPTERS / "ports.toml").values())
def test_a_port_is_pinned_and_its_files_exist(port):
    assert all("==" in pin for pin in port.get("requires", []))
    location, is_file, _ = port.get("adapter", "").partition(":")
    assert (ADAPTERS / (location if is_file else port.get("project", "."))).exists()
