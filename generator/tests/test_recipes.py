"""Making the inputs of bulk cases."""

from itertools import product
from string import ascii_lowercase

import pytest
from own_files import VOCAB, bert_folder, tokcert

from tokcert.diagnosis import diagnose
from tokcert.suite.model import read_vocabulary
from tokcert.suite.repeats import unpack
from tokcert_generator.authorities.authority import load_upstream
from tokcert_generator.own_model import selection
from tokcert_generator.own_model.model import open_model
from tokcert_generator.recipes.every_entry import every_entry
from tokcert_generator.recipes.slide import slid_texts
from tokcert_generator.spec.cases import read_cases

POWERS = [1 << n for n in range(4, 18)]
LOSES_AN_ENTRY = """
from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter

class Port(TokenizersAdapter):
    def encode(self, *, texts, **request):
        return super().encode(texts=[text.replace("zyzzyva", "zy") for text in texts], **request)
"""


@pytest.mark.parametrize(("codec", "width"), [("utf-8", 1), ("utf-16-le", 2), ("utf-32-le", 4)])
def test_the_mark_lies_at_every_power_of_two_in_each_unit(codec, width):
    def lies_there(text):
        data = text.encode(codec)
        return all(
            data[: width * power].endswith("😀é".encode(codec))
            and data[width * power :].startswith("中".encode(codec))
            for power in POWERS
        )

    assert any(map(lies_there, slid_texts("😀é|中", 16, 131_072)))


def test_each_place_inside_a_character_lies_there():
    texts = [text.encode() for text in slid_texts("😀", 16, 64)]
    assert [text.index("😀".encode()) for text in texts[:3]] == [15, 14, 13]


@pytest.mark.slow
def test_an_own_model_gets_the_bulk_cases(tmp_path, monkeypatch, capsys, long_texts):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    kept = ["vocabulary/*", "position/added-token"]
    monkeypatch.setattr(selection, "read_cases", lambda spec: read_cases(spec, kept))
    monkeypatch.setattr(diagnose, "all_faults", dict)
    filler = [f"word{number}" for number in range(3000)]
    vocab = [*VOCAB, *filler[:1500], "zyzzyva", *filler[1500:]]
    folder = bert_folder(tmp_path / "model", vocab, do_lower_case=False)
    (tmp_path / "port.py").write_text(LOSES_AN_ENTRY)
    assert tokcert("run", "--model", folder, f"{tmp_path / 'port.py'}:Port") == 1
    assert 'drops "zzyva" in "zyzzyva".' in capsys.readouterr().out


def test_continuing_entries_are_reached_where_every_short_word_is_an_entry(tmp_path):
    short = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]
    vocab = ["[UNK]", *short, *(f"##{word}" for word in short)]
    with open_model(str(bert_folder(tmp_path, vocab, do_lower_case=False)), {}) as own:
        (model,) = own.models.values()
        recipe, _ = every_entry(
            load_upstream(model, own.folder), read_vocabulary(model, own.folder)
        )
    assert not {"!", "?"} & set(unpack(recipe["frame_by_id"]))
