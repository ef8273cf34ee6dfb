"""Where the bundled spec and oracles are."""

from pathlib import Path


def bundled(name: str) -> Path:
    """`spec` or `oracles`: inside the package in a wheel, at the top of a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / name
    return installed if installed.is_dir() else package.parents[1] / name
