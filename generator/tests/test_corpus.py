"""Reading a corpus as people save it."""

import gzip
import io

import pytest
from own_files import tokcert

from tokcert.console.errors import InputError
from tokcert_generator.compare.corpus import Corpus
from tokcert_generator.compare.corpus_formats import MAX_LINE_LENGTH, READERS
from tokcert_tools.commands.compare import CorpusFormat


def corpus(tmp_path, name, content, field=None, kind=None):
    (tmp_path / name).write_bytes(content)
    return Corpus(tmp_path / name, field, kind)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "é\u2028\x85b\r\n\r\n c"),
        ("a.jsonl", '{"text": "é\u2028\x85b"}\r\n \n{"id": 1, "text": " c"}\n'),
    ],
)
def test_every_spelling_gives_the_same_documents(tmp_path, name, text, encoding, pack):
    read = corpus(tmp_path, name, pack(text.encode(encoding)))
    assert list(read.documents()) == [(1, "é\u2028\x85b"), (3, " c")]
    assert not read.bad_lines


def test_bad_lines_are_named_and_the_rest_is_read(tmp_path):
    good = b'{"a": {"b": "x"}}'
    bad = {
        b"{": "is not JSON",
        b'{"a": {"b": null}}': "has no string",
        b'{"c": "x"}': "has no field",
        b'{"a": {"b": "\\ud800"}}': "holds a lone surrogate",
        b'{"a": {"b": "\xff"}}': "is not valid UTF-8",
        b" " * 3 * MAX_LINE_LENGTH: "is over 1,000,000 characters",
    }
    read = corpus(tmp_path, "a.log", b"\n".join([good, *bad, good]), "a.b")
    assert list(read.documents()) == [(1, "x"), (8, "x")]
    for number, (cause, problem) in enumerate(zip(bad.values(), read.problems, strict=True), 2):
        assert f"line {number} {cause}" in problem


def test_a_gzip_file_that_was_cut_short_keeps_what_came_before(tmp_path):
    packed = gzip.compress("".join(f"{number}\n" for number in range(50_000)).encode())
    read = corpus(tmp_path, "a.gz", packed[:-1000])
    count = len(list(read.documents()))
    assert 40_000 < count < 50_000
    assert f"line {count + 1:,} and the rest cannot be read" in read.problems[0]


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.txt", b"\n\n", "holds no text"),
        ("a.txt", "ab".encode("utf-16-le"), "no byte order mark"),
        ("a.txt", b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        ("data.gz", gzip.compress(b'\n{"text": "a"}\n', mtime=0), "Give --corpus-format jsonl"),
        ("data", b'[\n  {"text": "a"}]', "Give --corpus-format json,"),
        ("a.json", b'[{"text": "a"}', "is not valid JSON"),
        ("a.json", b'[{"body": "a"}]', "item 1 has no field 'text'"),
        ("a.csv", b"id,texts\n1,a\n", "names no column 'text'. Did you mean texts"),
        ("a.csv", b"text,text\na,b\n", "several columns"),
        ("a.csv", b'text\n"a\nb\n', "line 2 and the rest cannot be read"),
        ("a.tsv", b'text\n"a" b\n', "--corpus-format tsv-unquoted"),
        ("a.parquet", b"PAR1\x15", "Parquet"),
        ("a.jsonl", b'{"texts": "a"}\n' * 99, "line 1 has no field 'text'. Did you mean texts"),
    ],
)
def test_a_file_with_no_documents_is_refused(tmp_path, name, content, complaint):
    with pytest.raises(InputError, match=complaint):
        list(corpus(tmp_path, name, content).documents())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "numbers"),
    [
        ("a.csv", 'id,text\r\n1,"é,""\r\nb"\r\n\r\n2,\r\n3, c\r\n', [2, 6]),
        ("a.CSV", '\nid; text\n1;"é,""\r\nb"\n;\n3; c', [3, 6]),
        ("a.tsv.gz", 'text\tid\n"é,""\r\nb"\t1\n c\t3\n', [2, 4]),
        ("a.json", '[\n {"text": "é,\\"\\r\\nb"},\n " c"\n]', [1, 2]),
    ],
)
def test_a_table_or_an_array_gives_its_field_whole(tmp_path, name, text, numbers, encoding):
    pack = gzip.compress if name.endswith(".gz") else bytes
    read = corpus(tmp_path, name, pack(text.encode(encoding)))
    assert list(read.documents()) == list(zip(numbers, ['é,"\r\nb', " c"], strict=True))
    assert not read.bad_lines


def test_a_bad_row_costs_only_itself(tmp_path):
    long = b"a" * 200_000
    read = corpus(tmp_path, "a.csv", b"n,body\n1,a,b\n2,\xff\n3," + long, "body")
    assert list(read.documents()) == [(4, long.decode())]
    assert "line 2 has 3 fields" in read.problems[0]
    assert "line 3 is not valid UTF-8" in read.problems[1]


@pytest.mark.parametrize(
    ("name", "kind", "content", "text"),
    [
        ("a.txt", None, b'{"text": "a"}', '{"text": "a"}'),
        ("a.log", None, b"[12:00] {a}", "[12:00] {a}"),
        ("a.jsonl", "text", b'{"text": "a"}', '{"text": "a"}'),
        ("data", "csv", b"text\na", "a"),
        ("a.tsv", "tsv-unquoted", b'text\n"a" b', '"a" b'),
    ],
)
def test_the_flag_decides_and_then_the_name(tmp_path, name, kind, content, text):
    ((_, found),) = corpus(tmp_path, name, content, kind=kind).documents()
    assert found == text
    assert [one.value for one in CorpusFormat] == list(READERS)


def test_json_lines_on_standard_input_are_asked_about(monkeypatch, capsys):
    def compare(*flags):
        piped = io.BufferedReader(io.BytesIO(b'{"text": "a"}\n'))
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
        model = ["--model", "bert-base-cased", "--format", "vocab_txt"]
        return tokcert("compare", *model, "--corpus", "-", *flags, "tokenizers")

    assert compare() == 2
    assert "--corpus-format jsonl" in capsys.readouterr().err
    assert compare("--corpus-format", "jsonl") == 0


def test_a_column_is_found_in_any_case(tmp_path):
    (tmp_path / "upper.csv").write_text("ID,TEXT\n1,one\n")
    assert list(Corpus(tmp_path / "upper.csv").documents()) == [(2, "one")]
