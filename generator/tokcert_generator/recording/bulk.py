"""Recording a bulk case: every input is put to upstream, and stored by recipe where that holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.storage.canonical import dump, sha256, stamp
from tokcert.suite import recipes
from tokcert.suite.groups import Group, Kind
from tokcert.suite.loaded import LoadedModel
from tokcert.suite.records import Record
from tokcert.suite.repeats import pack
from tokcert_generator.recipes.every_entry import every_entry
from tokcert_generator.recipes.every_id import every_id
from tokcert_generator.recipes.word_pairs import word_pairs
from tokcert_generator.spec.cases import Case

_FOLDER, _NAME_LENGTH = "bulk", 16
_INPUTS_PER_REQUEST = 2048
_CHARACTERS_PER_BATCH = 50_000


class RecipeRecords(Sequence[Record]):
    """Made as they are read: held as objects, a million entries' would take 700 MB."""

    def __init__(self, recipe: recipes.Recipe, count: int) -> None:
        self._recipe, self._count = recipe, count
        self.held: dict[int, Record] = {}
        """Those that may differ from what the recipe makes."""

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self.held.get(index) or self._recipe.predicted(index)

    def __iter__(self) -> Iterator[Record]:
        return map(self.__getitem__, range(self._count))


def to_change(records: Sequence[Record], index: int) -> Record:
    """The record, so that a change to it lasts."""
    if isinstance(records, RecipeRecords):
        return records.held.setdefault(index, records[index])
    return records[index]


@dataclass
class BulkDraft:
    """A bulk case while it is recorded, with inputs that are read as any group's."""

    case: Case
    group: Group
    document: dict[str, Any]
    longest: int
    """Of its inputs."""

    def stored(self, vocabulary: Vocabulary) -> tuple[Group, bytes]:
        """The group as an oracle has it, and the content of its file."""
        records = self.group.inputs
        recipe = recipes.read_recipe(self.document, self.group, lambda: vocabulary)
        held = records.held if isinstance(records, RecipeRecords) else dict(enumerate(records))
        needs = max((record.needs for record in held.values()), key=len)
        is_huge = self.case.robustness or any(record.is_huge for record in held.values())
        exceptions = []
        for index, record in sorted(held.items()):
            record.needs, record.is_huge = (), False
            if record != _predicted(recipe, index):
                exceptions.append({"index": index} | pack(record.to_json(self.group.operation)))
        content = dump(stamp("bulk") | self.document | {"exceptions": exceptions}).encode()
        fitting = max(1, _CHARACTERS_PER_BATCH // max(1, self.longest))
        group = replace(
            self.group,
            kind=Kind.BULK,
            # Named by digest, so that equal ones are stored once.
            answers=f"{_FOLDER}/{sha256(content)[:_NAME_LENGTH]}.json",
            count=len(records),
            batch_size=self.case.batch_size or (fitting if self.longest > 500 else 0),
            robustness=is_huge,
            needs=list(needs),
            inputs=[],
        )
        return group, content


def without_recipe(case: Case, group: Group) -> BulkDraft:
    longest = max((len(record.input) for record in group.inputs), default=0)
    return BulkDraft(case, group, {"recipe": "listed"}, longest)


def by_recipe(case: Case, group: Group, upstream: LoadedModel, vocabulary: Vocabulary) -> BulkDraft:
    assert case.derive
    kind = case.derive["kind"]
    document, found = _recipe(case.derive, upstream, vocabulary)
    document = {"recipe": kind} | document
    recipe = recipes.read_recipe(document, group, lambda: vocabulary)
    if isinstance(recipe, recipes.EveryEntry):
        count = len(recipe.ids)
    elif isinstance(recipe, recipes.EveryId):
        count = -(-len(recipe.ids) // recipes.IDS_PER_DECODE)
    else:
        count = len(document["rows" if isinstance(recipe, recipes.WordPairs) else "ids"])
    records, others = RecipeRecords(recipe, count), iter(found)
    output, longest = group.operation.output, 0
    for start in range(0, count, _INPUTS_PER_REQUEST):
        indexes = range(start, min(count, start + _INPUTS_PER_REQUEST))
        predicted = [_predicted(recipe, index) for index in indexes]
        part = [record or next(others) for record in predicted]
        longest = max(longest, *(len(record.input) for record in part))
        answers = upstream.ask(**group.request(part, ()))[output.reply_key]
        for index, made, record, answer in zip(indexes, predicted, part, answers, strict=True):
            if made is None or made.answer != {output.name: answer}:
                records.held[index] = replace(record, answer={output.name: answer})
    return BulkDraft(case, replace(group, inputs=records), document, longest)


def _recipe(
    derive: dict[str, Any], upstream: LoadedModel, vocabulary: Vocabulary
) -> tuple[dict[str, Any], list[Record]]:
    """The recipe's own keys, and the inputs that it cannot make."""
    if derive["kind"] == recipes.EVERY_ENTRY:
        return every_entry(upstream, vocabulary)
    if derive["kind"] == recipes.EVERY_ID:
        return every_id(upstream, vocabulary), []
    if derive["kind"] == "word_pairs":
        document = word_pairs(upstream, vocabulary, derive.get("count", 200))
        document["rows"] = document["rows"][:: -1 if derive.get("reverse") else 1]
        return document, []
    symbols, length = derive["symbols"], derive["length"]
    ids = upstream.ids(recipes.sequences_of(symbols, length))
    return {"symbols": symbols, "length": length, "ids": ids}, []


def _predicted(recipe: recipes.Recipe, index: int) -> Record | None:
    try:
        return recipe.predicted(index)
    except LookupError:
        return None
