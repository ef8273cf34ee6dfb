"""The reference beside tiktoken, and beside Oniguruma on published patterns."""

import io
from base64 import b64encode

import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Regex, pre_tokenizers

from tokcert_generator.formats.encodings import PATTERNS
from tokcert_reference import ModelError, UnsupportedError, load_tiktoken
from tokcert_reference.regex import oniguruma, patterns

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)
PARTS = [
    "a",
    "b",
    "B",
    "s",
    "'",
    "1",
    "2",
    " ",
    "\n",
    "\r",
    ".",
    "/",
    "é",
    "中",
    "\u0301",
    "ſ",
    "\x85",
]
texts = st.lists(st.sampled_from([*PARTS, "<|x|>"]), max_size=14).map("".join)
SPECIAL = {"<|x|>": 5000}


@st.composite
def rank_tables(draw):
    """Any run of a text's bytes may be a token, whether or not merging can reach it."""
    data = "".join(draw(st.lists(st.sampled_from(PARTS), min_size=20, max_size=40))).encode()
    spans = st.tuples(st.integers(0, len(data) - 2), st.integers(2, 4))
    tokens = {data[at : at + size] for at, size in draw(st.lists(spans, min_size=20, max_size=60))}
    ordered = [*draw(st.permutations(sorted(tokens))), *(bytes([byte]) for byte in range(256))]
    return data.decode(), {token: 3 * place for place, token in enumerate(ordered)}


def file_of(ranks):
    return io.BytesIO(b"".join(b"%s %d\n" % (b64encode(one), ranks[one]) for one in sorted(ranks)))


@seeded
@given(rank_tables(), st.sampled_from(sorted(PATTERNS)), st.lists(texts, min_size=8, max_size=8))
@pytest.mark.slow
def test_it_agrees_with_tiktoken_on_random_rank_files(table, name, more):
    source, ranks = table
    ours = load_tiktoken(file_of(ranks), pattern=PATTERNS[name], special_tokens=SPECIAL)
    theirs = tiktoken.Encoding(
        "random", pat_str=PATTERNS[name], mergeable_ranks=ranks, special_tokens=SPECIAL
    )
    for text in (source, source[::-1], *more):
        ids = theirs.encode(text, allowed_special="all")
        assert ours.encode_to_ids(text) == ids
        assert ours.decode(ids[1:-1]) == theirs.decode(ids[1:-1])


def test_a_broken_line_and_a_foreign_construct_are_named():
    with pytest.raises(ModelError, match="line 2"):
        load_tiktoken(io.BytesIO(b"YQ== 0\nYg==\n"), pattern=".")
    with pytest.raises(UnsupportedError, match=r"\\w"):
        load_tiktoken(io.BytesIO(b"YQ== 0\n"), pattern=r"\w+")


@pytest.mark.parametrize(
    "pattern",
    [
        *sorted(set(PATTERNS.values())),
        r"\p{Nd}{1,4}(?=(?>\p{Nd}{4})*(?:\P{Nd}|$))|\G\p{Nd}{4}",
        r"\A\p{Nd}{1,2}(?=\p{Nd}{3}+\z)",
        r"\A\p{Nd}{3}|\G\p{Nd}{3}",
        r"\G[ab]|1",
        r"\d{1,3}(?=(?:\d{3})*\b)",
        r"(?=(\d{3})+(?!\d))",
        r" ?[^(\s|[.,!?…。，、।۔،])]+",
        r"[\p{Han}]+|[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}&&[^\p{Han}]]+",
        r"(?:\p{L}\p{M}*(?: \p{L}\p{M}*)*)+",
    ],
)
def test_published_patterns_split_as_in_oniguruma(pattern):
    ours, theirs = oniguruma.translate(pattern), pre_tokenizers.Split(Regex(pattern), "isolated")

    @seeded
    @given(st.lists(st.sampled_from([*PARTS, "1234", "12345"]), min_size=1).map("".join))
    def agree(text):
        expected = [piece for piece, _ in theirs.pre_tokenize_str(text)]
        assert patterns.split(text, ours, "Isolated") == expected

    agree()
