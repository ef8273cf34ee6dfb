"""Mistakes with GGUF files."""

from dataclasses import replace

from tokcert.faults.fault import Step, fault
from tokcert_reference.errors import ModelError
from tokcert_reference.formats import gguf_pre
from tokcert_reference.sentencepiece.vocabulary import ModelType
from tokcert_reference.steps.normalizers import Normalizer


@fault("0250.container", "formats.gguf_file.check_version")
def gguf_version_2_refused(right: Step) -> Step:
    """Only version 3 is read. Version 2 has the same layout."""

    def check_version(version: int) -> None:
        if version != 3:
            raise ModelError("unknown version")

    return check_version


@fault("0250.container", "formats.gguf_file.Reader.array")
def gguf_wide_numbers_read_short(right: Step) -> Step:
    """A 64-bit value is read as four bytes, and the keys after it are lost. Give each type its
    size."""
    return lambda self, kind, count: right(self, 4 if kind >= 10 else kind, count)


@fault("0250.malformed", "formats.gguf.merges")
def gguf_needs_no_merges(right: Step) -> Step:
    """A gpt2 model with no merges loads, and gives a token for each byte. Refuse the file."""
    return lambda keys: right(keys) if keys.has("merges") else []


@fault("0251.model-names", "formats.gguf.t5")
def gguf_t5_merged_as_bpe(right: Step) -> Step:
    """A t5 model is merged by its scores, as a llama model is. It is a unigram model."""

    def t5(keys: Step) -> Step:
        tokenizer = right(keys)
        vocabulary = replace(tokenizer.plain.vocabulary, model_type=ModelType.BPE)
        return type(tokenizer)(vocabulary, tokenizer.before, tokenizer.after)

    return t5


@fault("0251.pre-names", "formats.gguf.named_pre")
def gguf_pre_ignored(right: Step) -> Step:
    """Every gpt2 model is split by GPT-2's pattern. Go by tokenizer.ggml.pre."""
    patterns = gguf_pre.NAMES["gpt-2"].patterns
    return lambda keys: right(keys)._replace(patterns=patterns, splits_digits=False)


@fault(
    "0251.pre-names",
    "formats.gguf.named_pre",
    invisible_on={"gguf-bpe": "None of its models takes a piece whole."},
)
def gguf_always_merges(right: Step) -> Step:
    """A piece that is a token is merged from its bytes. Under llama-bpe and tekken it is whole."""
    return lambda keys: right(keys)._replace(ignores_merges=False)


@fault("0251.unknown-pre", "formats.gguf_keys.Keys.choice")
def gguf_unknown_pre_guessed(right: Step) -> Step:
    """An unknown tokenizer.ggml.pre gets GPT-2's pattern. Refuse the file, and give the name."""

    def choice(self: Step, name: str, choices: Step) -> Step:
        is_unknown = name == "pre" and self.get(name, bytes).decode() not in choices
        return "gpt-2" if is_unknown else right(self, name, choices)

    return choice


@fault("0251.word-starts", "formats.gguf.word_piece_entry")
def gguf_word_starts_not_turned_back(right: Step) -> Step:
    """No piece continues a word, since none starts with ##. In a GGUF, those without ▁ do."""
    return lambda token, kind: right(token, kind).replace("##", "▁", 1)


@fault(
    "0251.whitespace-keys",
    "formats.gguf.normalizer_spec",
    invisible_on=dict.fromkeys(("gguf-spm", "gguf-unigram"), "Its model has the prefix."),
)
def gguf_always_adds_a_space(right: Step) -> Step:
    """A space is put in front though add_space_prefix is false. Read the key."""
    return lambda keys, *, adds_prefix: replace(
        right(keys, adds_prefix=adds_prefix), add_dummy_prefix=True
    )


@fault("0251.normalizer-keys", "formats.gguf.byte_level_normalizer")
def gguf_nfc_ignored(right: Step) -> Step:
    """The text is not put into NFC. Read tokenizer.ggml.normalizer.nfc."""
    return lambda keys: Normalizer()


@fault(
    "0251.normalizer-keys",
    "formats.gguf.bert_normalizer",
    invisible_on={"gguf-wordpiece": "Its model is uncased."},
)
def gguf_always_lowercases(right: Step) -> Step:
    """A cased model's text is lowercased. Read tokenizer.ggml.normalizer.lowercase."""
    return lambda keys: right(type(keys)({}, keys.limits))


@fault(
    "0251.token-types",
    "formats.gguf.added_tokens",
    invisible_on={"gguf-bpe": "None of its models has a user-defined token."},
)
def gguf_user_defined_not_matched(right: Step) -> Step:
    """Only control tokens are sought in the text. Seek those of type 4 too."""
    return lambda tokens, keys: [token for token in right(tokens, keys) if token.special]


@fault("0258.unknown-id", "formats.gguf.unknown_id")
def gguf_unknown_id_is_zero(right: Step) -> Step:
    """Without tokenizer.ggml.unknown_token_id, id 0 is taken for the unknown token."""
    return lambda keys, default: keys.id("unknown_token_id", 0)
