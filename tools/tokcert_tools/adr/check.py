"""All the ADR checks, in one verdict."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.files import encoding_of, read_bytes, read_text
from tokcert_generator.spec.adrs import parse_adr, read_adrs, standing_rules, with_bundled
from tokcert_generator.spec.cases import read_cases
from tokcert_generator.spec.file_cases import read_file_cases
from tokcert_tools.adr.folders import Folders
from tokcert_tools.adr.history import check_history
from tokcert_tools.adr.index import INDEX_NAME, has_index, index_problems
from tokcert_tools.adr.links import coverage_problems, edge_problems
from tokcert_tools.adr.records import files_under, records_in, why_passed_over
from tokcert_tools.adr.versions import version_of

_BYTES_THAT_TELL = 8000
"""Git looks at as many for a zero, which no text has."""


@dataclass(frozen=True)
class Verdict:
    problems: list[str]
    scope: str
    notes: list[str]


def check_adrs(folders: Folders, base: str | None, target: str | None = None) -> Verdict:
    history = check_history(folders.adrs, base, target)
    problems, notes = list(history.problems), [*_passed_over(folders.adrs), *history.notes]
    scope = f"frozen in git: {history.frozen}"
    try:
        adrs = read_adrs(folders.adrs)
        paths = [folders.adrs / one for one in records_in(folders.adrs)]
        if not paths:
            raise InputError(
                f"{folders.adrs}: holds no ADR. Check --dir, or run `tokcert adr new`."
            )
        scope = f"ADRs: {len(paths)}, {scope}"
        for path in paths:
            if path.is_symlink():
                problems.append(
                    f"{path}: is a link, so git cannot vouch for its text. Put the file here."
                )
            elif version_of(path.name, read_bytes(path)).status is None:
                parse_adr(read_text(path), path)  # It says why.
        notes += (
            f"{later.path}: has the same number as {first.path.name}."
            for first, later in pairwise(adrs)
            if first.id == later.id
        )
        problems += index_problems(folders.adrs, adrs)
        if all(adr.plain for adr in adrs):
            return Verdict(problems, scope, notes)
        scope += f", standing rules: {len(standing_rules(adrs))}"
        known = with_bundled(adrs, folders.adrs)
        problems += edge_problems([adr for adr in adrs if not adr.plain], known)
        if folders.spec is None:
            return Verdict(
                problems, f"{scope}; no spec around them, so no cases were checked", notes
            )
        cases = read_cases(folders.spec)
        on_files = {case["rule"] for case in read_file_cases(folders.spec)}
        problems += coverage_problems(adrs, known, cases, on_files)
        return Verdict(problems, f"{scope}, cases: {len(cases)}", notes)
    except InputError as error:
        if not history.problems:
            raise
        # An accepted ADR that was mangled or removed is a breach first, and a bad file second.
        return Verdict([*problems, str(error)], scope, notes)


def _passed_over(folder: Path) -> Iterator[str]:
    for name in files_under(folder):
        path, why = folder / name, why_passed_over(name)
        if path.is_dir():
            yield f"{path}: is passed over, as it is a link to a folder."
        elif why and _is_text(path) and not (name == INDEX_NAME and has_index(folder)):
            yield f"{path}: is passed over, as it {why}."


def _is_text(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_BYTES_THAT_TELL)
    return "\0" not in start.decode(encoding_of(start), "replace")
