"""The audit of the ids that a model's files give its tokens (ADR 0260)."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.console.text import counted, quoted
from tokcert.formats import format_named
from tokcert.judging.file_checks import FileCheck
from tokcert.storage.files import read_text
from tokcert.suite.loaded import Refusal
from tokcert_generator.formats import handler_of
from tokcert_generator.formats.tokenizer_classes import ASSUMED
from tokcert_generator.inspection.findings import failed, ids_example, says, some
from tokcert_generator.inspection.vocabularies import parting_merges
from tokcert_generator.own_model.facts import AddedToken, Fact
from tokcert_generator.own_model.pipeline_files import TokenizerJson
from tokcert_generator.own_model.shipped import ShippedModel

TOKEN_IDS, MATCH = "0260.token-ids", "0260.added-tokens-match"
_MARKUP = re.compile(r"<.+>|\[.+\]")


def conflicting_ids(model: ShippedModel) -> Iterator[FileCheck]:
    main = model.main
    yield from _added_tokens(model)
    for fact in main.stated_ids:
        token, id = fact.value
        if model.ids.get(token) != id:
            yield _conflict(token, fact.showing(f"{quoted(token)} is {id}"), id, model)
    for format_name, paths in model.source.files.items():
        if format_name in ASSUMED and format_name != main.model.format:
            yield from _other_vocabulary(format_name, paths, model)
    for file in model.tokenizers.values():
        if file.model.format not in (*ASSUMED, main.model.format):
            tokens = (
                model.sentencepiece or file if file.is_sentencepiece else file
            ).vocabulary.tokens
            # A .model's unused and control pieces are there to be renamed by the settings.
            ordinary = {id: token for id, token in tokens.items() if id not in model.added}
            yield from _other_ids(file.fact(file.tokens_key, ordinary), model)


def _conflict(
    token: str, fact: Fact[object], id: int, model: ShippedModel, others: int = 0
) -> FileCheck:
    main, own = model.main, model.ids.get(token)
    at = own if own is not None else id
    place = model.added.get(at) or main.fact(main.tokens_key, None)
    if own is not None:
        has = f"{quoted(token)} is {own}"
    else:
        has = (
            f"{id} is {quoted(model.tokens[id])}"
            if id in model.tokens
            else f"lacks {quoted(token)}"
        )
    more = f" The same goes for {counted(others, 'more token')}." if others else ""
    return failed(
        TOKEN_IDS,
        f"{quoted(token)} has the id {id} for a program that reads {fact.file}'s {fact.key}, and "
        f"{'none' if own is None else own} for one that reads {place.file}'s {place.key}.{more}",
        says(fact),
        says(place, has),
    )


def _added_tokens(model: ShippedModel) -> Iterator[FileCheck]:
    """One finding for each file."""
    wrong: dict[str, list[Fact[AddedToken]]] = {}
    lacking: dict[str, list[Fact[AddedToken]]] = {}
    in_file = model.main.vocabulary.tokens
    for fact in model.facts.added_tokens:
        id, content = fact.value.id, fact.value.content
        if model.tokens.get(id) != content:
            wrong.setdefault(fact.file, []).append(fact)
        elif isinstance(model.main, TokenizerJson) and id not in in_file:
            lacking.setdefault(fact.file, []).append(fact)
    for first, *others in wrong.values():
        id, token = first.value.id, first.value.content
        yield _conflict(token, first.showing(f"{quoted(token)} is {id}"), id, model, len(others))
    for facts in list(lacking.values())[:1]:
        lost, names = facts[0].value, some([quoted(fact.value.content) for fact in facts])
        yield failed(
            TOKEN_IDS,
            f"transformers adds {names}, and a program that reads {model.main.name} alone does "
            "not.",
            says(model.main.fact(model.main.kinds_key, None), f"lacks {quoted(lost.content)}"),
            says(facts[0], f"{quoted(lost.content)} is {lost.id}"),
        )


def _other_vocabulary(
    format_name: str, paths: list[Path], model: ShippedModel
) -> Iterator[FileCheck]:
    """As the files have it, since its class may be one whose pipeline we do not know."""
    contents, read = (
        [read_text(path).encode() for path in paths],
        format_named(format_name).read_vocabulary,
    )
    assert read
    try:
        tokens = read(contents[0], {}).tokens
    except (ValueError, AttributeError):
        raise InputError(
            f"{paths[0]}: is not a JSON object of tokens. Get the file again."
        ) from None
    yield from _other_ids(Fact(paths[0].name, "vocab", tokens), model)
    merges, ours = handler_of(format_name).merges(contents), model.main.merges
    if (
        merges is not None
        and ours
        and (parting := parting_merges(ours.value, [*filter(None, merges)]))
    ):
        yield failed(
            TOKEN_IDS,
            f"{paths[-1].name} and {ours.file} have other merges, so they give words other ids.",
            says(Fact(paths[-1].name, "merges", None), parting[1]),
            says(ours, parting[0]),
        )


def _other_ids(vocabulary: Fact[Mapping[int, str]], model: ShippedModel) -> Iterator[FileCheck]:
    tokens = vocabulary.value
    if wrong := [
        id for id, token in tokens.items() if model.tokens.get(id) != token and token.strip()
    ]:
        token = tokens[wrong[0]]
        yield _conflict(
            token,
            vocabulary.showing(f"{quoted(token)} is {wrong[0]}"),
            wrong[0],
            model,
            len(wrong) - 1,
        )


def unmatched_tokens(model: ShippedModel) -> Iterator[FileCheck]:
    """Upstream is asked, since it numbers added tokens itself and may normalize them."""
    unmatched = []
    for fact in model.main.facts.added_tokens:
        token = fact.value
        is_markup = _MARKUP.fullmatch(token.content) and "single_word" not in token.flags
        texts = [token.content, f"a{token.content}"] if is_markup else [token.content]
        with suppress(Refusal):
            for text, ids in zip(texts, model.main.encoder.ids(texts), strict=True):
                if token.content and token.id not in ids:
                    unmatched.append((fact, text, ids))
                    break
    if unmatched:
        fact, text, ids = unmatched[0]
        token, names = fact.value, some([quoted(one.value.content) for one, _, _ in unmatched])
        is_alone = text == token.content
        cause = (
            "The tokenizers library numbers added tokens itself, from the end of the vocabulary."
            if is_alone
            else "It is normalized, so it is found only after a space. Set normalized to false."
        )
        before = [] if is_alone else model.main.encoder.ids(["a"])[0]
        yield failed(
            MATCH,
            f"A text that spells {names} does not get that token's id. {cause}",
            says(
                fact,
                f"{quoted(token.content)} is {token.id}"
                + ", normalized" * ("normalized" in token.flags),
            ),
            example=ids_example(text, model, [*before, token.id], ids),
        )
