"""What ADRs say of one another, and what cases say of rules."""

from collections.abc import Iterator, Mapping, Sequence, Set
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from tokcert.storage.schemas import suggestion
from tokcert_generator.spec.adrs import Adr, citation_problem, number_of, standing_rules
from tokcert_generator.spec.cases import Case


def edge_problems(adrs: Sequence[Adr], known: Sequence[Adr]) -> Iterator[str]:
    """`known` holds `adrs`, and whatever else they may name."""
    paths = {adr.id: adr.path for adr in known}
    rule_ids = {rule.id for adr in known for rule in adr.rules}
    for adr in adrs:
        for verb, targets in (("amends", adr.amends), ("supersedes", adr.supersedes)):
            for target in targets:
                if target not in paths:
                    yield f"{adr.path}: {verb} {target}, and there is no such ADR. Correct it."
        for rule in adr.rules:
            for old in rule.replaces:
                start = f"{adr.path}: rule {rule.id} replaces {old}"
                if old not in rule_ids:
                    way_out = suggestion(old, rule_ids - {rule.id}) or " Correct it."
                    yield f"{start}, which no ADR declares.{way_out}"
                elif number_of(old) not in adr.amends + adr.supersedes:
                    yield f"{start}. Add {number_of(old)} to `amends` or `supersedes`."
    yield from _circle({adr.id: adr.amends + adr.supersedes for adr in adrs}, paths)


def coverage_problems(
    adrs: Sequence[Adr], known: Sequence[Adr], cases: Sequence[Case], on_files: Set[str]
) -> Iterator[str]:
    """`on_files` are the rules that a case on a model's files proves."""
    for case in cases:
        for rule_id in case.rules:
            if problem := citation_problem(rule_id, known):
                yield str(case.error(problem))
    unproved = standing_rules(adrs).keys() - {rule for case in cases for rule in case.rules}
    unproved -= on_files
    for adr in adrs:
        for rule in adr.rules:
            if rule.id in unproved:
                yield f"{adr.path}: rule {rule.id} has no case. Write one that cites it."


def _circle(edges: Mapping[str, Sequence[str]], paths: Mapping[str, Path]) -> Iterator[str]:
    try:
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        yield (
            f"{paths[circle[0]]}: `amends` and `supersedes` run in a circle, "
            f"{' -> '.join(circle)}. Only the later ADR names the earlier."
        )
