"""Reading a corpus as people save it."""

import gzip

import pytest

from tokcert.console.errors import InputError
from tokcert_generator.compare.corpus import MAX_LINE_LENGTH, Corpus


def corpus(tmp_path, name, content, field=None):
    (tmp_path / name).write_bytes(content)
    return Corpus(tmp_path / name, field)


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
        ("a.parquet", b"PAR1\x15", "Parquet"),
        ("a.jsonl", b'{"texts": "a"}\n' * 99, "line 1 has no field 'text'. Did you mean texts"),
    ],
)
def test_a_file_with_no_documents_is_refused(tmp_path, name, content, complaint):
    with pytest.raises(InputError, match=complaint):
        list(corpus(tmp_path, name, content).documents())
