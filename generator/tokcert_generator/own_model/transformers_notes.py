"""Where transformers would give other ids than the files that were tested."""

from collections.abc import Iterator

from tokcert_generator.formats.added_tokens import (
    gathered_tokens,
    listed_in_config,
    listed_in_tokenizer_json,
    some_of,
)
from tokcert_generator.formats.model_folder import CONFIG, TOKENIZER_JSON, ModelFolder
from tokcert_generator.formats.tokenizer_classes import ASSUMED, ROBERTA
from tokcert_generator.own_model.source import Source

_MATCHING_FLAGS = ("single_word", "lstrip", "rstrip", "normalized")


def differences_from_transformers(source: Source, folder: ModelFolder) -> Iterator[str]:
    has_vocabulary = not ASSUMED.keys().isdisjoint(source.files)
    is_whole = source.files.get("tokenizer_json") == [folder.path / TOKENIZER_JSON]
    if (is_whole or has_vocabulary) and folder.tokenizer_json:
        yield from _settings_against_tokenizer_json(folder)
        yield from _tokens_that_the_config_lacks(folder)
    if is_whole:
        yield from _tokens_that_tokenizer_json_lacks(folder)
    if (is_whole or has_vocabulary) and folder.flag("split_special_tokens"):
        yield f"{CONFIG} sets split_special_tokens, which was not applied: special tokens match."
    if "vocab_txt" in source.files and folder.flag("do_basic_tokenize") is False:
        yield (
            f"{CONFIG} turns do_basic_tokenize off, as was done for vocab.txt. Only the Python "
            "tokenizers of transformers 4 read that setting."
        )
    if has_vocabulary and folder.pipeline is ROBERTA:
        mask = gathered_tokens(folder).get("<mask>")
        if mask and "id" not in mask and not mask["lstrip"]:
            yield (
                "No file says whether <mask> takes the space before it. Here it does not, as in "
                "transformers 5. In transformers 4 it does."
            )
    if "sentencepiece" in source.files and folder.named_class:
        yield (
            f"{folder.named_class.statement}. The answers for the .model are sentencepiece's own, "
            "without any added token, shift of ids or change to the text that the class makes."
        )


def _settings_against_tokenizer_json(folder: ModelFolder) -> Iterator[str]:
    """A class sets these from the config, or from its own defaults, whatever the file says."""
    bert = folder.step("normalizer", "BertNormalizer")
    in_file, defaults = {}, {}
    if bert:
        in_file["do_lower_case"] = lowercase = bert.get("lowercase", True)
        in_file["tokenize_chinese_chars"] = bert.get("handle_chinese_chars", True)
        defaults = {"do_lower_case": True, "tokenize_chinese_chars": True}
        # Where neither file sets it, it follows lowercasing, which has its own note.
        strips = bert.get("strip_accents")
        in_file["strip_accents"] = lowercase if strips is None else strips
        if strips is not None:
            defaults["strip_accents"] = folder.flag("do_lower_case", True)
    elif folder.step("normalizer", "Lowercase"):
        in_file["do_lower_case"] = True
    elif folder.flag("do_lower_case"):
        in_file["do_lower_case"] = False
    if byte_level := folder.step("pre_tokenizer", "ByteLevel"):
        in_file["add_prefix_space"] = byte_level.get("add_prefix_space", True)
        defaults["add_prefix_space"] = False
    elif metaspace := folder.step("pre_tokenizer", "Metaspace"):
        is_never = metaspace.get("prepend_scheme") == "never"
        in_file["add_prefix_space"] = not is_never and metaspace.get("add_prefix_space", True)
    for key, value in in_file.items():
        stated = folder.flag(key)
        theirs = folder.flag(key, defaults.get(key) if folder.pipeline else None)
        if theirs not in (None, value):
            where = "by the class's default" if stated is None else f"in {CONFIG}"
            follow = "follow the latter" if stated is None else "follow the latter for that file"
            yield (
                f"{key} is {str(theirs).lower()} {where}, but {TOKENIZER_JSON} has the opposite. "
                f"transformers may follow the former, and the answers here {follow}."
            )


def _tokens_that_tokenizer_json_lacks(folder: ModelFolder) -> Iterator[str]:
    listed, gathered = listed_in_tokenizer_json(folder), gathered_tokens(folder)
    if lacking := [token for token in gathered if token not in listed]:
        yield (
            f"transformers adds {some_of(lacking)}, which {TOKENIZER_JSON} does not list as added "
            "tokens. The answers for that file are without them."
        )
    if changed := [
        token
        for token, entry in listed.items()
        if any(entry[flag] != gathered[token][flag] for flag in _MATCHING_FLAGS)
    ]:
        yield (
            f"{CONFIG} and {TOKENIZER_JSON} match {some_of(changed)} in different ways. "
            "transformers follows the former, and the answers for the latter follow that file."
        )


def _tokens_that_the_config_lacks(folder: ModelFolder) -> Iterator[str]:
    in_config = listed_in_config(folder)
    lacking = [token for token in listed_in_tokenizer_json(folder) if token not in in_config]
    if in_config and lacking:
        yield (
            f"{TOKENIZER_JSON} adds {some_of(lacking)}, which {CONFIG} does not list. They are "
            "matched here, but transformers 5 may leave them out."
        )
