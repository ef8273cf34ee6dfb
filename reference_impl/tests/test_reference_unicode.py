"""The Unicode tables, and that no answer comes from the runtime's own."""

import ast
import sys
import unicodedata
from pathlib import Path

import pytest

import tokcert_reference
from tokcert_reference import WordPieceTokenizer, unicode
from tokcert_reference.steps import normal_forms
from tokcert_reference.unicode import ranges

RUNTIME_TABLES = {
    *("lower", "upper", "casefold", "title", "splitlines", "isspace", "isalpha", "isalnum"),
    *("isdigit", "isdecimal", "isnumeric", "isprintable", "strip", "lstrip", "rstrip", "split"),
}


@pytest.mark.parametrize("version", unicode.VERSIONS)
def test_categories_and_ages_cover_each_code_point_once(version):
    data = unicode.database(version)
    spans = [span for members in data.categories.values() for span in members]
    assert ranges.union(spans) == ranges.EVERYTHING
    assert sum(last - first + 1 for first, last in spans) == ranges.LAST + 1
    never_assigned = ranges.difference(
        data.category("Cn"), data.property("Noncharacter_Code_Point")
    )
    assert ranges.complement(ranges.union(*data.ages.values())) == never_assigned


def test_tables_agree_with_the_runtime_in_its_version(monkeypatch):
    version = unicodedata.unidata_version.rpartition(".")[0]
    if version not in unicode.VERSIONS:
        pytest.skip("this Python's Unicode is newer than the data")
    data = unicode.database(version)
    for name, members in data.categories.items():
        assert {unicodedata.category(chr(end)) for span in members for end in span} == {name}
    monkeypatch.setattr(unicode, "database", lambda _: data)
    changing = ranges.union(data.has_decomposition(compatibility=True), data.has_combining_class())
    text = ranges.characters(changing)
    assert normal_forms.Composed().normalize(text) == unicodedata.normalize("NFC", text)
    nfkd = normal_forms.Decomposed(compatibility=True)
    assert nfkd.normalize(text) == unicodedata.normalize("NFKD", text)
    assert ranges.characters(data.has_lowercase()).translate(data.lowercase) == "".join(
        chr(point).lower() for point in sorted(data.lowercase)
    )


def test_one_code_point():
    old, new = unicode.database("8.0"), unicode.database("18.0")
    assert (old.category_of(0x166D), new.category_of(0x166D)) == ("Po", "So")
    assert (old.age_of(0x1FAE9), new.age_of(0x1FAE9)) == (None, "16.0")
    assert (new.script_of(0x3B1), new.script_of(0x378)) == ("Greek", "Unknown")
    with pytest.raises(ValueError, match=r"no data for Unicode 7\.0"):
        unicode.database("7.0")


@pytest.mark.parametrize(
    ("category", "basic", "words"),
    [
        ("Cf", True, ["ab"]),
        ("Zs", True, ["a", "b"]),
        ("Po", True, ["a", "\u0378", "b"]),
        ("Lo", False, ["a\u0378b"]),
        ("So", False, ["a", "\u0378", "b"]),
    ],
)
def test_a_future_unicode_reaches_the_steps(monkeypatch, category, basic, words):
    future = unicode.database("18.0").with_category([(0x378, 0x379)], category)
    assert future.category_of(0x378) == category
    monkeypatch.setattr(unicode, "database", lambda _: future)
    tokenizer = WordPieceTokenizer({"[UNK]": 0}, basic_tokenization=basic)
    assert tokenizer.pre_tokenize("a\u0378b") == words


def test_the_tokenizers_use_the_standard_library_without_its_unicode_tables():
    allowed = (sys.stdlib_module_names - {"unicodedata"}) | {"tokcert_reference"}
    paths = Path(tokcert_reference.__file__).parent.rglob("*.py")
    for path in (path for path in paths if path.parent.name != "chat"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", node.names[0].name)
                assert module.partition(".")[0] in allowed, path
            elif isinstance(node, ast.Call) and not node.args:
                assert getattr(node.func, "attr", None) not in RUNTIME_TABLES, (path, node.lineno)
