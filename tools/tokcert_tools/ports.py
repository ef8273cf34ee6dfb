"""Installs and certifies the real implementations, in a checkout.

python -m tokcert_tools.ports [NAME...] [-- OPTIONS OF tokcert run]

A port that fails its checks is a result. The exit code is 1 only if one could not be run.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.files import read_toml, write_atomically
from tokcert.storage.schemas import suggestion

Port = Mapping[str, Any]

CHECKOUT = Path(__file__).resolve().parents[2]
_TOKCERT = [sys.executable, "-c", "from tokcert_tools.cli import main; raise SystemExit(main())"]
_OUTCOMES = {0: "passed", 1: "failed checks"}


class NoResult(Exception):
    """A port could not be installed or started."""


def main(arguments: Sequence[str]) -> int:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = argparse.ArgumentParser(prog="python -m tokcert_tools.ports", usage=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="ports of ports.toml (all)")
    parser.add_argument("--adapters", type=Path, default=CHECKOUT / "conformance" / "adapters")
    parser.add_argument("--build", type=Path, default=CHECKOUT / "build")
    parser.add_argument("--install-only", action="store_true", help="print how to run each")
    chosen = parser.parse_args(arguments[:split])
    try:
        ports = _select(chosen.adapters / "ports.toml", chosen.names)
    except InputError as error:
        parser.error(str(error))
    outcomes, missing = {}, False
    for name, port in ports.items():
        print(f"== {name}", flush=True)
        report = chosen.build / "matrix" / f"{name}.json"
        try:
            if not chosen.install_only:
                report.unlink(missing_ok=True)  # An old report must not stand in for this run's.
            target = _install(port, chosen.adapters, chosen.build.resolve() / "ports" / name)
            options = [*port.get("options", []), *arguments[split + 1 :]]
            if chosen.install_only:
                outcomes[name] = shlex.join(["tokcert", "run", *options, *target])
            else:
                outcomes[name] = _certify([*options, *target], report)
        except (NoResult, InputError, OSError) as error:
            outcomes[name], missing = f"NO RESULT: {error}", True
    print()
    for name, outcome in outcomes.items():
        print(f"{name:24}{outcome}")
    return int(missing)


def _select(manifest: Path, names: Sequence[str]) -> dict[str, Port]:
    ports = read_toml(manifest)
    for name in names:
        if name not in ports:
            way_out = suggestion(name, ports) or f" The ports are: {', '.join(ports)}."
            raise InputError(f"{manifest}: has no port {name!r}.{way_out}")
    return {name: ports[name] for name in names or ports}


def _install(port: Port, adapters: Path, home: Path) -> list[str]:
    """Set the port up in its own folder, and give the arguments that name it to `tokcert run`."""
    if "project" in port:
        shutil.copytree(adapters / port["project"], home, dirs_exist_ok=True)
        _build([shlex.split(step) for step in port["build"]], home)
        return ["--", *(word.replace("{}", str(home)) for word in shlex.split(port["command"]))]
    prefix = home / "env" if "conda" in port else home
    python = str(prefix / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
    stamp, pins = (
        home / "pins.json",
        json.dumps([sys.version, *port.get("conda", port.get("requires"))]),
    )
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != pins:
        _build(_python_steps(port, prefix, python), home)
        write_atomically(stamp, pins)
    adapter = port["adapter"]
    return [str(adapters / adapter) if ":" in adapter else adapter, "--python", python]


def _python_steps(port: Port, prefix: Path, python: str) -> list[list[str]]:
    if "conda" in port:
        return [
            ["micromamba", "create", "-y", "-p", str(prefix), "-c", "conda-forge", *port["conda"]]
        ]
    create = [sys.executable, "-m", "venv", "--clear", str(prefix)]
    return [create, [python, "-m", "pip", "install", "--no-compile", *port["requires"]]]


def _build(steps: Sequence[list[str]], home: Path) -> None:
    home.mkdir(parents=True, exist_ok=True)
    log_path = home.with_name(f"{home.name}.log")
    with log_path.open("wb") as log:
        for step in steps:
            if not shutil.which(step[0]):
                raise NoResult(f"it needs {step[0]}, which is not installed.")
            done = subprocess.run(step, cwd=home, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            if done.returncode:
                raise NoResult(f"`{shlex.join(step)}` failed. See {log_path}.")


def _certify(arguments: list[str], report: Path) -> str:
    code = subprocess.run([*_TOKCERT, "run", "--json", str(report), *arguments]).returncode
    if code not in _OUTCOMES or not report.exists():
        raise NoResult(f"tokcert run ended with exit code {code}.")
    return f"{_OUTCOMES[code]}, {report}"


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
