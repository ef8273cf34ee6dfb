"""What a vocab.txt or a vocab.json does not say, from the files beside it."""

from dataclasses import dataclass
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.formats.format import Options
from tokcert_generator.formats.added_tokens import (
    gathered_tokens,
    some_of,
    token_settings,
    whole_entry,
)
from tokcert_generator.formats.settings_files import CONFIG, ModelFolder, Table
from tokcert_generator.formats.tokenizer_classes import BERT

_NOT_APPLIED = ("never_split", "word_tokenizer_type")


@dataclass
class Settings:
    folder: ModelFolder
    notes: list[str]
    overrides: Options
    """The options that the command line gives."""

    def word_piece_options(self, vocab: Path) -> Table:
        lowercase = self.overrides.get("lowercase")
        normalizer = self.folder.step("normalizer", "BertNormalizer")
        model = self.folder.step("model", "WordPiece")
        stated = self.folder.flag("do_lower_case", normalizer.get("lowercase"))
        if lowercase is None and stated is None:
            raise InputError(
                f"{vocab}: does not say whether the model is uncased, and no {CONFIG} beside it "
                "has do_lower_case. Give --lowercase or --no-lowercase."
            )
        if None not in (lowercase, stated) and lowercase != stated:
            self.notes.append(f"The command line overrides the model's do_lower_case ({stated}).")
        lowercase = stated if lowercase is None else lowercase
        self.notes += (
            f"{CONFIG} sets {key}, which upstream does not have, so it was not applied."
            for key in _NOT_APPLIED
            if self.folder.config.get(key) not in (None, [], "basic")
        )
        unknown = token_settings(self.folder).get("unk_token") or model.get("unk_token", "[UNK]")
        options = {
            "lowercase": lowercase,
            "basic_tokenization": self.folder.flag("do_basic_tokenize"),
            "strip_accents": self.folder.flag("strip_accents", normalizer.get("strip_accents")),
            "handle_chinese_chars": self.folder.flag(
                "tokenize_chinese_chars", normalizer.get("handle_chinese_chars")
            ),
            "unk_token": whole_entry(unknown, self.folder)["content"],
            "continuation_prefix": model.get("continuing_subword_prefix"),
            "max_chars_per_word": model.get("max_input_chars_per_word"),
        }
        return {key: value for key, value in options.items() if value is not None}

    def byte_level_options(self) -> Table:
        stated = self.folder.step("pre_tokenizer", "ByteLevel").get("add_prefix_space", False)
        return {"add_prefix_space": self.folder.flag("add_prefix_space", stated)}

    def added_tokens(self, ids: dict[str, int], *, is_bert: bool) -> list[Table]:
        """With the ids that upstream gives them, since an adapter is told those."""
        tokens = gathered_tokens(self.folder)
        if is_bert and not self.folder.named_class:
            # With no class to add them, they count only if the vocabulary has them.
            for role, token in BERT.special_tokens.items():
                if token in ids and role not in token_settings(self.folder):
                    tokens.setdefault(token, whole_entry(token, self.folder))
        if missing := [one for one in tokens if one not in ids and "id" not in tokens[one]]:
            self.notes.append(
                f"The vocabulary lacks the special tokens {some_of(missing)}. They were given new "
                "ids, as in transformers. Check that the model has embeddings for those."
            )
        ids = dict(ids)
        given = [one | {"id": ids.setdefault(one["content"], len(ids))} for one in tokens.values()]
        for old, new in zip(tokens.values(), given, strict=True):
            if old.get("id", new["id"]) != new["id"]:
                self.notes.append(
                    f"The added token {old['content']} is declared as {old['id']}, but with this "
                    f"vocabulary upstream makes it {new['id']}. Check that the files belong "
                    "together."
                )
                break
        return sorted(given, key=lambda entry: entry["id"])
