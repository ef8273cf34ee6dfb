"""Whether a model's files agree with each other (ADR 0260)."""

from collections.abc import Callable, Iterator
from itertools import chain

from tokcert.console.text import quoted
from tokcert.judging.file_checks import FileCheck
from tokcert.suite.loaded import Refusal
from tokcert_generator.inspection.findings import (
    decoding_example,
    failed,
    not_stated,
    or_passed,
    says,
    token_in,
    tokens_named,
)
from tokcert_generator.inspection.templates import audit_templates
from tokcert_generator.inspection.token_ids import (
    MATCH,
    TOKEN_IDS,
    conflicting_ids,
    unmatched_tokens,
)
from tokcert_generator.own_model.facts import ENDS, End
from tokcert_generator.own_model.pipeline_files import TokenizerJson
from tokcert_generator.own_model.shipped import ShippedModel

ROLES_NAME_TOKENS, SETTINGS_AGREE = "0260.roles-name-tokens", "0260.settings-agree"
EMBEDDINGS, EOS_STOPS = "0260.embeddings", "0260.eos-stops"
DECODER, NO_DROPOUT = "0260.decoder", "0260.no-dropout"

_PLAIN_WORDS = "the lighthouse keeper unpacked his groceries"
_ANY_TEXT = "Café 中文\n42"
_STEP_SETTINGS = {
    "do_lower_case": ("normalizer", "BertNormalizer", "lowercase"),
    "strip_accents": ("normalizer", "BertNormalizer", "strip_accents"),
    "tokenize_chinese_chars": ("normalizer", "BertNormalizer", "handle_chinese_chars"),
    "add_prefix_space": ("pre_tokenizer", "ByteLevel", "add_prefix_space"),
}
"""By a key of tokenizer_config.json, where tokenizer.json says the same thing."""


def audit(model: ShippedModel) -> list[FileCheck]:
    """A cause comes before what may follow from it."""
    rules: dict[str, Callable[[ShippedModel], Iterator[FileCheck]]] = {
        TOKEN_IDS: conflicting_ids,
        ROLES_NAME_TOKENS: _roles_without_tokens,
        EMBEDDINGS: _past_the_embeddings,
        SETTINGS_AGREE: _settings,
        NO_DROPOUT: _dropout,
        DECODER: _decoder,
    }
    if isinstance(model.main, TokenizerJson):
        rules[MATCH] = unmatched_tokens
    checks = [check for rule, find in rules.items() for check in or_passed(rule, find(model))]
    checks += audit_templates(model)
    return checks + (or_passed(EOS_STOPS, _eos(model)) if model.facts.generates else [])


def _roles_without_tokens(model: ShippedModel) -> Iterator[FileCheck]:
    facts = model.facts
    for fact in dict.fromkeys(chain(*facts.roles.values(), facts.other_roles)):
        if model.id_in(fact) is None:
            effect = "That id is no token of the model."
            if isinstance(fact.value, str):
                effect = (
                    f"The vocabulary lacks {quoted(fact.value)}, so transformers gives it a new "
                    "id, and other programs none."
                )
            yield failed(ROLES_NAME_TOKENS, effect, says(fact))


def _past_the_embeddings(model: ShippedModel) -> Iterator[FileCheck]:
    if not model.facts.embedding_size:
        yield not_stated(EMBEDDINGS, "the number of embeddings, which no file states.")
    for size in model.facts.embedding_size:
        if past := sorted(id for id in model.tokens if id >= size.value):
            place = model.added.get(past[-1]) or model.main.fact(model.main.tokens_key, None)
            yield failed(
                EMBEDDINGS,
                f"The model has no embedding for {tokens_named(past, model)}. Resize its "
                f"embeddings to {past[-1] + 1:,} or more, and save it again.",
                says(size),
                says(place, f"{quoted(model.tokens[past[-1]])} is {past[-1]}"),
            )


def _settings(model: ShippedModel) -> Iterator[FileCheck]:
    for role, facts in model.settings.roles.items():
        named = [fact for fact in facts if isinstance(fact.value, str)]
        for other in (other for other in named[1:] if other.value != named[0].value):
            yield failed(
                SETTINGS_AGREE,
                f"Two files name different {role.upper()} tokens, and programs differ in which "
                "they read.",
                *(says(fact, token_in(fact, model)) for fact in (named[0], other)),
            )
    for end in ENDS:
        yield from conflicting_ends(model, end)
    if not isinstance(model.main, TokenizerJson):
        return
    for key, (section, kind, name) in _STEP_SETTINGS.items():
        stated = model.settings.loader_settings.get(key)
        (steps,) = (facts[0].value for one, facts in model.main.steps.items() if one == section)
        # Among other steps, the setting means something else.
        if stated and [step["type"] for step in steps] == [kind] and steps[0][name] != stated.value:
            yield failed(
                SETTINGS_AGREE,
                f"transformers may follow {stated.file}, and other programs follow "
                f"{model.main.name}.",
                says(stated),
                says(model.main.fact(f"{section}.{name}", steps[0][name])),
            )


def conflicting_ends(model: ShippedModel, end: End) -> Iterator[FileCheck]:
    facts, id = model.facts.ends[end], model.id_of(end)
    ids = model.ids_at(end, facts[0]) if facts else None
    for flag in facts[1:]:
        if ids is not None and id is not None and flag.value != (id in ids):
            yield failed(
                SETTINGS_AGREE,
                f"{flag.file} and {facts[0].file} disagree on whether {end.upper()} is added to a "
                "text. Some loaders and converters follow the one, and some the other.",
                says(flag),
                says(facts[0]),
            )


def _eos(model: ShippedModel) -> Iterator[FileCheck]:
    named = [fact for fact in model.settings.roles["eos"] if isinstance(fact.value, str)]
    for stops in model.settings.stop_ids[:1]:
        for eos in (eos for eos in named[:1] if model.id_in(eos) not in (None, *stops.value)):
            yield failed(
                EOS_STOPS,
                f"EOS is {eos.shown}, and generation stops only at "
                f"{tokens_named(stops.value, model)}. Training and converters go by the first, and "
                "transformers' generate by the second.",
                says(eos, token_in(eos, model)),
                says(stops),
            )


def _dropout(model: ShippedModel) -> Iterator[FileCheck]:
    if (dropout := model.main.limits.get("dropout")) and dropout.value:
        yield failed(
            NO_DROPOUT, "One text gets other ids each time. Set dropout to null.", says(dropout)
        )


def _decoder(model: ShippedModel) -> Iterator[FileCheck]:
    """Only a tokenizer.json holds a decoder apart from its encoder."""
    file = model.main
    if not isinstance(file, TokenizerJson):
        return
    (decoder,), suffix = file.steps["decoder"], file.document["model"].get("end_of_word_suffix")
    if not decoder.value and model.facts.generates is False:
        return
    is_byte_level = "ByteLevel" in file.model.components and not file.steps["normalizer"][0].value
    has_bytes = is_byte_level or file.document["model"].get("byte_fallback")
    for text in [_PLAIN_WORDS, _ANY_TEXT] if has_bytes else [_PLAIN_WORDS]:
        try:
            (ids,) = file.encoder.ids([text])
            (decoded,) = file.encoder.decode([ids])
        except Refusal:
            continue
        if model.id_of("unk") in ids or not _spells(text, ids, model):
            continue
        if (
            decoded.replace(suffix, " ") if suffix else decoded
        ).casefold().split() != text.casefold().split():
            yield failed(
                DECODER,
                "Decoding a text's ids does not give the text back.",
                says(decoder),
                says(file.steps["pre_tokenizer"][0]),
                example=decoding_example(ids, model, text, decoded),
            )
            return


def _spells(text: str, ids: list[int], model: ShippedModel) -> bool:
    """A vocabulary with no unknown token drops what it lacks, and no decoder brings that back."""
    spelt = "".join(model.tokens.get(id, "") for id in ids).casefold()
    return all(
        letter in spelt for letter in text.casefold() if letter.isascii() and letter.isalpha()
    )
