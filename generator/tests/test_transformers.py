"""`--model` beside real transformers, on folders built from the bundled vocabularies."""

import json

import pytest
from conversions import report_of
from own_files import tokcert, write_model

from tokcert.console.errors import InputError
from tokcert.storage.bundled import bundled
from tokcert_generator.authorities.authority import load_upstream
from tokcert_generator.formats.tokenizer_classes import BY_CLASS, BY_MODEL_TYPE
from tokcert_generator.own_model.model import open_model

MODELS = bundled("oracles") / "models"
TEXTS = [
    "The Café is in 1984, isn't it?  中文",
    "a [CLS] [MASK] [unk] <s> b </s> <mask> <pad><unk> <|endoftext|> c",
    "a <new> <NEW> b <extra> <img>",
]
NEW = {"content": "<new>", "lstrip": True, "normalized": False, "special": False}


@pytest.fixture(scope="module")
def transformers():
    import transformers

    return transformers


@pytest.fixture(scope="module")
def vocabularies():
    """The commonest tokens only, so that each of the many loads is quick."""
    words = (MODELS / "bert-base-cased/vocab.txt").read_text("utf-8").split("\n")[:3000]
    tokens = list(json.loads((MODELS / "gpt2/vocab.json").read_bytes()))[:1256]
    merges = (MODELS / "gpt2/merges.txt").read_text("utf-8").split("\n")[:1001]
    ids = {token: index for index, token in enumerate([*tokens, "<|endoftext|>", "<s>", "</s>"])}
    return {
        "vocab_txt": {"vocab.txt": "\n".join(words) + "\n"},
        "vocab_merges": {"vocab.json": ids, "merges.txt": "\n".join(merges) + "\n"},
    }


def ours(path):
    """Upstream's ids by format, and the notes."""
    with open_model(str(path), None) as own:
        models = (file.model for file in own.tokenizers.values())
        ids = {model.format: load_upstream(model, own.folder).ids(TEXTS) for model in models}
        return ids, " ".join(own.notes)


def theirs(transformers, folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, local_files_only=True)
    return tokenizer(TEXTS, add_special_tokens=False)["input_ids"]


def config(name, **keys):
    return {"tokenizer_config.json": {"tokenizer_class": name, **keys}}


@pytest.mark.slow
def test_each_known_class_and_model_type_gives_the_same_ids(transformers, vocabularies, tmp_path):
    for name, pipeline in (BY_CLASS | BY_MODEL_TYPE).items():
        settings = {"do_lower_case": False} if pipeline.format == "vocab_txt" else {}
        files = {"tokenizer_config.json": settings, "config.json": {"model_type": name}}
        files = config(name, **settings) if name in BY_CLASS else files
        folder = write_model(tmp_path / name, vocabularies[pipeline.format] | files)
        assert ours(folder)[0] == {pipeline.format: theirs(transformers, folder)}, name


@pytest.mark.parametrize(
    ("format_name", "files", "said"),
    [
        ("vocab_merges", config("GPT2TokenizerFast", add_prefix_space=True), ""),
        ("vocab_merges", {"config.json": {"tokenizer_class": "GPT2Tokenizer"}}, ""),
        ("vocab_merges", config("RobertaTokenizer"), "lacks the special tokens <unk>, <pad>, <m"),
        ("vocab_merges", config("RobertaTokenizer", mask_token=None, pad_token="<new>"), "<new>"),
        ("vocab_merges", config("GPT2Tokenizer", added_tokens_decoder={"1259": NEW}), ""),
        (
            "vocab_merges",
            config("GPT2Tokenizer", additional_special_tokens=["<extra>"], image_token="<img>"),
            "lacks the special tokens",
        ),
        (
            "vocab_txt",
            config("BertTokenizer", do_lower_case=True, strip_accents=False)
            | {"added_tokens.json": {"<new>": 3000}}
            | {"special_tokens_map.json": {"pad_token": {"content": "<extra>", "lstrip": True}}},
            "lacks the special tokens <extra>",
        ),
        (
            "vocab_txt",
            config("BertTokenizer", do_lower_case=True, added_tokens_decoder={"3000": NEW})
            | {"special_tokens_map.json": {"pad_token": "<extra>"}},
            "",
        ),
    ],
)
def test_settings_are_followed(transformers, vocabularies, tmp_path, format_name, files, said):
    ids, notes = ours(write_model(tmp_path, vocabularies[format_name] | files))
    assert ids == {format_name: theirs(transformers, tmp_path)}
    assert said in notes


@pytest.mark.usefixtures("few_cases")
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("BertTokenizer", {"do_lower_case": True}),
        ("BertTokenizer", {"tokenize_chinese_chars": False}),
        ("BertTokenizer", {"strip_accents": True}),
        ("GPT2Tokenizer", {"add_prefix_space": True}),
        ("GPT2Tokenizer", {"added_tokens_decoder": {"1259": NEW}}),
        ("GPT2Tokenizer", {"pad_token": "<extra>"}),
    ],
)
def test_a_config_against_its_tokenizer_json_is_shown_by_the_loader_and_by_the_audit(
    transformers, vocabularies, tmp_path, name, change
):
    format_name, folder, corpus = BY_CLASS[name].format, tmp_path / "mine", tmp_path / "texts.txt"
    settings = {"do_lower_case": False} if format_name == "vocab_txt" else {}
    write_model(folder, vocabularies[format_name] | config(name, **settings))
    saved = transformers.AutoTokenizer.from_pretrained(folder, local_files_only=True)
    saved.backend_tokenizer.save(str(folder / "tokenizer.json"))
    corpus.write_text("\n".join(TEXTS), "utf-8")
    asking = ["compare", "--model", folder, "--corpus", corpus, "transformers"]
    assert (tokcert(*asking), tokcert("audit", folder)) == (0, 0)

    write_model(folder, config(name, **settings | change))
    code, report = report_of(tmp_path, *asking)
    example = report["findings"][0]["example"]
    loader = transformers.AutoTokenizer.from_pretrained(folder, local_files_only=True)
    assert loader.encode(example["text"], add_special_tokens=False) == example["actual"]
    assert (code, tokcert("audit", folder)) == (1, 1)


@pytest.mark.slow
def test_the_loader_turns_the_saved_limits_off_and_rebuilds_a_named_class(tmp_path):
    code, report = report_of(
        tmp_path,
        "run",
        "--select",
        "model_folder/*",
        "--profile",
        "folder-bpe-options",
        "transformers",
    )
    assert report["cases"]["model_folder/limits-off"]["failed"] == 0
    assert (code, report["cases"]["model_folder/pipeline-as-saved"]["failed"] > 0) == (1, True)


@pytest.mark.parametrize(
    "files",
    [config("CLIPTokenizer"), config("Qwen2Tokenizer"), {"config.json": {"model_type": "qwen2"}}],
)
def test_another_class_needs_its_tokenizer_json(transformers, vocabularies, tmp_path, files):
    write_model(tmp_path, vocabularies["vocab_merges"] | files)
    with pytest.raises(InputError, match=r"Put the model's tokenizer\.json beside it"):
        ours(tmp_path)
    saved = transformers.AutoTokenizer.from_pretrained(tmp_path, local_files_only=True)
    saved.save_pretrained(tmp_path)
    for given in (tmp_path, tmp_path / "vocab.json"):
        ids, notes = ours(given)
        assert ids == {"tokenizer_json": theirs(transformers, tmp_path)}
        assert "that was left out, and tokenizer.json was tested" in notes


@pytest.mark.parametrize(
    "files",
    [
        config("EsmTokenizer", do_lower_case=False),
        config("GPT2Tokenizer", do_lower_case=False),
        config("BertTokenizer", do_lower_case=False, auto_map={"AutoTokenizer": ["own.Own", None]}),
    ],
)
def test_a_vocab_txt_of_another_class_stops_the_run(vocabularies, tmp_path, files, capsys):
    write_model(tmp_path, vocabularies["vocab_txt"] | files)
    assert tokcert("run", "--model", tmp_path, "tokenizers") == 2
    assert "not known to read vocab.txt with BERT's pipeline" in capsys.readouterr().err
