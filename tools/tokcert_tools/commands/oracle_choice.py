"""Which oracles a run uses: the bundled ones, a folder, or those of the user's own model."""

from pathlib import Path

from tokcert_tools.commands.options import given


def choose_oracles(
    oracles: Path | None, model: str | None, lowercase: bool | None, sweep: str
) -> tuple[Path | None, list[str]]:
    """The folder, and the arguments that choose it again."""
    return oracles, given("--oracles", oracles)
