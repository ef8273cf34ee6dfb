"""Reading ADRs, and telling which of their rules stand."""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.bundled import bundled
from tokcert.storage.files import parse_toml, read_bytes, read_text
from tokcert.storage.schemas import suggestion, validate
from tokcert_generator.spec.plain_adrs import PlainAdr, parse_plain_adr

DOCUMENTS = (".md", ".markdown", ".mdx", ".adoc", ".asciidoc", ".rst", ".org", ".txt")
_NUMBERED = re.compile(
    r"(?P<prefix>[a-z]{0,4}dr[-_ ]?)?(?P<number>\d{4}-\d\d-\d\d|\d{1,14})(?P<slug>.*)"
    rf"(?:{'|'.join(map(re.escape, DOCUMENTS))})",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_TEMPLATE = re.compile(r"[-_ ]*(?:adr[-_ ])?template", re.IGNORECASE)
_OUR_KEYS = re.compile(r"(?m)^(?:id *=|\[\[rule\]\])")
_FRONT_MATTER = re.compile(r"(\s*)\+\+\+[ \t]*(\n.*?)^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)
RENUMBER = (
    "Renumber one, the later: change the number in its file's name and in its text, "
    "and nothing else."
)


@dataclass(frozen=True)
class Rule:
    id: str
    text: str
    replaces: tuple[str, ...] = ()
    variants: Mapping[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Adr:
    id: str
    title: str
    status: str
    date: datetime.date | None
    source: str | None
    amends: tuple[str, ...]
    supersedes: tuple[str, ...]
    rules: tuple[Rule, ...]
    body: str
    path: Path
    plain: PlainAdr | None = None
    """How it reads, if it is in another format than ours. It then has no rules."""


def read_adrs(folder: Path) -> list[Adr]:
    """The ADRs of an `adr` folder, in the order of their numbers."""
    try:
        paths = sorted(path for path in folder.iterdir() if _is_adr(path))
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}. Check the path.") from None
    adrs: list[Adr] = []
    by_id: dict[str, Adr] = {}
    problems = []
    for path in paths:
        try:
            adr = parse_adr(read_text(path), path)
        except InputError as error:
            problems.append(str(error))
            continue
        adrs.append(adr)
        # Only in our own format is a number an id, which rules are cited by.
        if (first := by_id.setdefault(adr.id, adr)) is not adr and not (adr.plain and first.plain):
            problems.append(f"{path}: {first.path.name} is ADR {adr.id} too. {RENUMBER}")
    if problems:
        raise InputError("\n".join(problems))
    return sorted(adrs, key=lambda adr: (len(adr.id), adr.id))


def with_bundled(adrs: Sequence[Adr], folder: Path) -> list[Adr]:
    """A team's ADRs, after the bundled ones that they may cite. Numbers may be in both."""
    shipped = bundled("spec") / "adr"
    if folder.resolve() == shipped.resolve():
        return list(adrs)
    own = {rule.id for adr in adrs for rule in adr.rules}
    # Where the team keeps a copy of an ADR, its copy counts.
    others = [adr for adr in read_adrs(shipped) if own.isdisjoint(rule.id for rule in adr.rules)]
    return [*others, *adrs]


def name_parts(name: str) -> re.Match[str] | None:
    """The `prefix`, `number` and `slug` of a numbered text file's name, unless it is a template."""
    parts = _NUMBERED.fullmatch(name)
    return None if parts is None or _TEMPLATE.fullmatch(parts["slug"]) else parts


def number_in(name: str) -> str | None:
    """With at least four digits. Where files go by their dates, the whole name stands for it."""
    parts = name_parts(name)
    if parts is None:
        return None
    number = parts["number"]
    return f"{int(number):04}" if number.isdigit() and len(number) < 8 else number + parts["slug"]


def _is_adr(path: Path) -> bool:
    """One of ours that lacks its number is read too, and so is refused."""
    if number_in(path.name):
        return True
    is_markdown = path.suffix.lower() == ".md" and not path.name.startswith(".") and path.is_file()
    is_other = path.stem.lower() == "readme" or "template" in path.stem.lower()
    return is_markdown and not is_other and b"[[rule]]" in read_bytes(path)


def replacements(adrs: Sequence[Adr]) -> dict[str, list[str]]:
    """For each replaced rule, the rules that name it in `replaces`."""
    replaced_by: dict[str, list[str]] = {}
    for adr in adrs:
        for rule in adr.rules:
            for old in rule.replaces:
                replaced_by.setdefault(old, []).append(rule.id)
    return replaced_by


def standing_rules(adrs: Sequence[Adr]) -> dict[str, Rule]:
    replaced = replacements(adrs)
    return {rule.id: rule for adr in adrs for rule in adr.rules if rule.id not in replaced}


def citation_problem(rule_id: str, adrs: Sequence[Adr]) -> str | None:
    """What is wrong with citing this rule, worded to follow the name of whatever cites it."""
    standing = standing_rules(adrs)
    if rule_id in standing:
        return None
    replaced_by = replacements(adrs)
    if rule_id not in replaced_by:
        way_out = suggestion(rule_id, standing) or " Cite a [[rule]] of an ADR."
        return f"cites {rule_id}, which no ADR declares.{way_out}"
    successors = list(replaced_by[rule_id])
    for successor in successors:  # The list grows as the chain is followed.
        successors.extend(
            later for later in replaced_by.get(successor, []) if later not in successors
        )
    numbers = " and ".join(sorted({number_of(successor) for successor in replaced_by[rule_id]}))
    current = (
        " or ".join(successor for successor in successors if successor in standing)
        or "a rule that stands"
    )
    return f"cites {rule_id}, which {numbers} replaced. Cite {current}."


def number_of(rule_id: str) -> str:
    """The number of the ADR that declares a rule."""
    return rule_id.partition(".")[0]


def parse_adr(text: str, path: Path) -> Adr:
    # Hugo's front matter is TOML too.
    if not (text.lstrip().startswith("+++") and _OUR_KEYS.search(text)):
        return _from_plain(text, path)
    front, body = _split_front_matter(text, path)
    if isinstance(front.get("date"), datetime.date):
        front["date"] = front["date"].isoformat()
    validate(front, "adr", path)
    number = front["id"]
    if path.stem != number and not path.stem.startswith(f"{number}-"):
        raise InputError(f"{path}: has the id {number}. Name the file {number}-some-slug.md.")
    try:
        date = datetime.date.fromisoformat(front["date"])
    except ValueError:
        raise InputError(f"{path}: date: there is no day {front['date']!r}. Correct it.") from None
    return Adr(
        id=number,
        title=front["title"],
        status=front["status"],
        date=date,
        source=front.get("source"),
        amends=tuple(front.get("amends", ())),
        supersedes=tuple(front.get("supersedes", ())),
        rules=_read_rules(front.get("rule", []), number, path),
        body=body,
        path=path,
    )


def _from_plain(text: str, path: Path) -> Adr:
    if re.search(r"(?m)^\[\[rule\]\]", text):
        raise InputError(f"{path}: has no front matter. Start it with TOML between two +++ lines.")
    plain, number = parse_plain_adr(text), number_in(path.name) or path.stem
    amends, supersedes = (linked(plain, verb) for verb in ("amends", "supersedes"))
    return Adr(
        number,
        plain.title,
        plain.status,
        plain.date,
        None,
        amends,
        supersedes,
        (),
        text,
        path,
        plain,
    )


def linked(plain: PlainAdr | None, verb: str) -> tuple[str, ...]:
    links = plain.links if plain else ()
    return tuple(sorted(to.zfill(4) for stated, to in links if stated == verb and to.isdecimal()))


def _split_front_matter(text: str, place: Path) -> tuple[dict[str, Any], str]:
    """An ADR's TOML, not yet validated, and its Markdown."""
    found = _FRONT_MATTER.match(text)
    if not found:
        raise InputError(f"{place}: has no front matter. Start it with TOML between two +++ lines.")
    # The leading line ends stay, so that a TOML error gives the file's own line number.
    return parse_toml(found[1] + found[2], place), text[found.end() :].strip()


def _read_rules(tables: list[dict[str, Any]], number: str, path: Path) -> tuple[Rule, ...]:
    rules: dict[str, Rule] = {}
    for table in tables:
        rule_id = table["id"]
        if number_of(rule_id) != number:
            raise InputError(f"{path}: rule {rule_id} is in ADR {number}. Start its id with that.")
        if rule_id in rules:
            raise InputError(f"{path}: declares rule {rule_id} twice. Rename one.")
        rules[rule_id] = Rule(
            rule_id, table["text"], tuple(table.get("replaces", ())), table.get("variants", {})
        )
    return tuple(rules.values())
