"""Whether the file or the engine is at fault, by what the reference makes of the file."""

from collections.abc import Iterator
from copy import copy as shallow_copy
from typing import Any
from unicodedata import normalize

from tokcert.protocol import host
from tokcert.protocol.operations import Message, operation_giving, output_named
from tokcert.reports.certificate import Account
from tokcert.reports.types import Blame, Example, Finding
from tokcert.storage.bundled import bundled
from tokcert.suite.groups import Group
from tokcert.suite.records import Record
from tokcert_generator.authorities.loaded import load_upstream
from tokcert_generator.converted.copy import Copy
from tokcert_generator.converted.entries import altered_entries
from tokcert_generator.converted.file import ConvertedFile
from tokcert_generator.spec.cases import read_cases
from tokcert_generator.swapping.time_limit import TimedReference
from tokcert_reference.adapter import FEATURES, ReferenceAdapter
from tokcert_reference.formats import gguf_pre
from tokcert_reference.pipeline import Tokenizer

_EXPLANATIONS = {
    "file": "The file. Read as it stands, {name} gives this wrong answer. Convert it again.",
    "engine": "The engine. Read as it stands, {name} gives the expected answer.",
    "both": "Both. Read as it stands, {name} gives a third answer, so mend the file first.",
}


def about_copy(copy: Copy, findings: list[Finding]) -> Account:
    account = Account(findings)
    if copy.file and copy.info:
        name = copy.file.info["name"]
        account.extras["conversion"] = copy.info
        altered = altered_entries(copy.original_entries, copy.file.entries)
        account.problems += (f"{name} has another vocabulary. {line}" for line in altered)
        account.notes += _add_blame(findings, copy, copy.file)
    return account


def _add_blame(findings: list[Finding], copy: Copy, file: ConvertedFile) -> Iterator[str]:
    """Yields what else there is to say of the file."""
    name = file.info["name"]
    answered = [
        (finding, example)
        for finding in findings
        if (example := finding["example"]) and example["aspect"] not in ("load", "refusal")
    ]
    if not answered:
        return
    on_file, refusal = _reference(copy.load_request(FEATURES))
    if refusal:
        reason = refusal.replace(f"{file.folder}/", "")
        yield (
            f"The reference cannot read {name} ({reason}), so it cannot say whether the file or "
            "the engine is at fault."
        )
        return
    on_original, _ = _reference(copy.original.load_request(copy.own.folder))
    sides = set()
    for finding, example in answered:
        if side := _side(example, on_file, on_original):
            finding["at_fault"] = Blame(
                side=side, explanation=_EXPLANATIONS[side].format(name=name)
            )
            sides.add(side)
    if sides - {"engine"}:
        yield from _repairs(copy, on_file)


def _reference(request: Message) -> tuple[ReferenceAdapter, str | None]:
    adapter = TimedReference()
    return adapter, host.answer(adapter, request).get("error")


def _side(example: Example, on_file: ReferenceAdapter, on_original: ReferenceAdapter) -> Any:
    agrees, answer = output_named(example["aspect"]).agrees, _answer(example, on_file)
    if answer is None:
        return None
    if agrees(example["expected"], answer):
        return "engine"
    right = _answer(example, on_original)
    # Where the reference is wrong on the original too, it is no witness against the file.
    if right is None or not agrees(example["expected"], right):
        return None
    return "file" if example["actual"] is not None and agrees(example["actual"], answer) else "both"


def _answer(example: Example, reference: ReferenceAdapter) -> Any:
    output, operation = output_named(example["aspect"]), operation_giving(example["aspect"])
    want = [] if output is operation.output else [output.name]
    record = Record.from_json(dict(example), operation, ())
    request = Group("", "", operation.name, parameters=dict(example)).request([record], want)
    return host.answer(reference, request).get(output.reply_key, [None])[0]


def _repairs(copy: Copy, on_file: ReferenceAdapter) -> Iterator[str]:
    """Of the two keys that a converter of byte-level BPE most often gets wrong."""
    keys, tokenizer = copy.file and copy.file.keys, on_file.tokenizer
    if not (keys and keys.get("model", bytes) == b"gpt2" and isinstance(tokenizer, Tokenizer)):
        return
    if "NFC" in copy.original.components and not keys.flag("normalizer.nfc", False):
        yield "The original puts text into NFC, and the file lacks tokenizer.ggml.normalizer.nfc."
    (case,) = read_cases(bundled("spec"), ["gguf/pre-names"])
    upstream = load_upstream(copy.original, copy.own.folder)
    # In NFC already, so that only the split is tried.
    texts = [normalize("NFC", one.text) for one in case.inputs]
    expected, fitting, trial = upstream.ids(texts), [], shallow_copy(tokenizer)
    for name, pre in gguf_pre.NAMES.items():
        trial.pre_tokenizer = gguf_pre.pre_tokenizer(pre)
        if list(map(trial.encode_to_ids, texts)) == expected:
            fitting.append(name)
    if fitting and (stated := keys.get("pre", bytes).decode()) not in fitting:
        yield (
            f"The file's tokenizer.ggml.pre is {stated}. On {len(texts)} telling texts, the "
            f"original splits as {' or '.join(fitting)} does."
        )
