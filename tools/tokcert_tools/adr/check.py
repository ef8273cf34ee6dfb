"""All the ADR checks, in one verdict."""

from dataclasses import dataclass
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert_generator.spec.adrs import number_in, read_adrs, standing_rules, with_bundled
from tokcert_generator.spec.cases import read_cases
from tokcert_tools.adr.folders import Folders
from tokcert_tools.adr.history import check_history
from tokcert_tools.adr.index import index_problems
from tokcert_tools.adr.links import coverage_problems, edge_problems


@dataclass(frozen=True)
class Verdict:
    problems: list[str]
    scope: str


def check_adrs(folders: Folders, base: str | None, target: str | None = None) -> Verdict:
    history = check_history(folders.adrs, base, target)
    problems = list(history.problems)
    scope = f"accepted in git: {history.frozen}"
    try:
        adrs = read_adrs(folders.adrs)
        if not adrs:
            raise InputError(
                f"{folders.adrs}: holds no ADR. Check --dir, or run `tokcert adr new`."
            )
        scope = f"ADRs: {len(adrs)}, {scope}"
        problems += [
            f"{adr.path}: is a link, so git cannot vouch for its text. Put the file itself here."
            for adr in adrs
            if adr.path.is_symlink()
        ]
        problems += index_problems(folders.adrs, adrs)
        if all(adr.plain for adr in adrs):
            return Verdict(problems, scope)
        scope += f", standing rules: {len(standing_rules(adrs))}"
        known = with_bundled(adrs, folders.adrs)
        problems += edge_problems([adr for adr in adrs if not adr.plain], known)
        if folders.spec is None:
            return Verdict(problems, f"{scope}; no spec around them, so no cases were checked")
        cases = read_cases(folders.spec)
        problems += coverage_problems(adrs, known, cases)
        return Verdict(problems, f"{scope}, cases: {len(cases)}")
    except InputError as error:
        if not history.problems:
            raise
        # An accepted ADR that was mangled or removed is a breach first, and a bad file second.
        return Verdict([*problems, str(error)], scope)


def unchecked_files(folder: Path) -> list[Path]:
    """The numbered files of its subfolders."""
    return sorted(path for path in folder.glob("*/**/*.md") if number_in(path.name))
