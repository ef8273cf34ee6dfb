"""Translated patterns beside Oniguruma itself."""

from random import Random

import pytest
import tokenizers
from reference_samples import random_text, small_text

from tokcert_reference import ModelError, UnsupportedError
from tokcert_reference.regex import oniguruma

UPPER, LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
ENDINGS, LEAD = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)", r"[^\r\n\p{L}\p{N}]?"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
SHIPPED = {
    "llama-3": rf"{ENDINGS}|{LEAD}\p{{L}}+|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{SPACES}",
    "qwen-2": rf"{ENDINGS}|{LEAD}\p{{L}}+|\p{{N}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{SPACES}",
    "gpt-4": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++"
    r"[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "gpt-4o": rf"{LEAD}{UPPER}*{LOWER}+{ENDINGS}?|{LEAD}{UPPER}+{LOWER}*{ENDINGS}?|\p{{N}}{{1,3}}"
    rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{SPACES}",
    "deepseek": r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?"""
    rf"[\p{{L}}\p{{M}}]+| ?[\p{{P}}\p{{S}}]+[\r\n]*|{SPACES}",
    "deepseek-cjk": r"[一-龥぀-ゟ゠-ヿ]+|\s?[!-/:-~！-／：-～‘-‟　-。]+|\s+$",
    "clip": r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+",
    "bloom": r" ?[^(\s|[.,!?…。，、।۔،])]+",
    "kimi": r"[\p{Han}]+|[\p{Lu}\p{Lo}\p{M}&&[^\p{Han}]]*[\p{Ll}\p{Lo}&&[^\p{Han}]]+",
    "digit-groups": r"\d{1,3}(?=(?:\d{3})*\b)",
}
ATOMS = [
    *"aabbcA sé.]}{-",
    *(r"\s", r"\S", r"\w", r"\W", r"\d", r"\h", r"\n", r"\.", r"\x61", r"\u00e9", r"\x{4e2d}"),
    *("[ab]", "[^a]", "[a-c&&[^b]]", "[]a]", "[a-]", "[[:upper:]]", "[[:^alpha:]b]", r"[\w]"),
    *(r"\p{Greek}", r"\P{Ll}", r"\p{^N}", r"[^\s\d]", "[^[^a]]", "[A-B]"),
]
ANCHORS = ["^", "$", r"\b", r"\B", r"\A", r"\z", r"\Z", "(?i)", "(?m)", "(?#x)"]
GROUPS = ["(", "(?:", "(?>", "(?=", "(?!", "(?<=", "(?<!", "(?i:", "(?-i:", "(?<n>"]
REPEATS = [
    "*",
    "+",
    "?",
    "*?",
    "+?",
    "??",
    "++",
    "?+",
    "{2}",
    "{2}?",
    "{1,2}",
    "{1,2}+",
    "{,2}",
    "{2,}?",
]


def random_pattern(rng, depth=0):
    parts = []
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.15:
            parts.append(rng.choice(ANCHORS))
            continue
        is_group = depth < 2 and rng.random() < 0.25
        atom = (
            f"{rng.choice(GROUPS)}{random_pattern(rng, depth + 1)})"
            if is_group
            else rng.choice(ATOMS)
        )
        parts.append(atom + (rng.choice(REPEATS) if rng.random() < 0.35 else ""))
    return "".join(parts) + ("|" + random_pattern(rng, depth + 1) if rng.random() < 0.25 else "")


def assert_same(pattern, upstream, rng, count):
    replace = tokenizers.normalizers.Replace(upstream, "<>")
    for _ in range(count):
        text = rng.choice([random_text(rng), small_text(rng, 10, "aabbcAB sſ\n1²éÉ")])
        assert pattern.replace(text, "<>") == replace.normalize_str(text), text


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_pattern(name):
    source = SHIPPED[name]
    assert_same(oniguruma.translate(source), tokenizers.Regex(source), Random(0), 300)


@pytest.mark.parametrize("seed", range(150))
def test_random_pattern(seed):
    rng = Random(seed)
    while True:
        source = random_pattern(rng)
        try:
            upstream, pattern = tokenizers.Regex(source), oniguruma.translate(source)
        except ModelError:
            raise
        except Exception:  # either side may refuse, the reference only as unsupported
            continue
        assert_same(pattern, upstream, rng, 20)
        return


@pytest.mark.parametrize("source", ["(a", "a)", "[a", "[b-a]", "*a", "a\\", "a{100001}"])
def test_broken_pattern(source):
    with pytest.raises(Exception, match="Oniguruma"):
        tokenizers.Regex(source)
    with pytest.raises(ModelError, match="is broken"):
        oniguruma.translate(source)


@pytest.mark.parametrize(
    "source",
    [r"(a)\1", r"\X", r"\p{InBasicLatin}", "(?x) a", "(?<=a+)b", "(?i)ss", "(a*)*", "(" * 999],
)
def test_untranslated_pattern_is_refused_by_name(source):
    with pytest.raises(UnsupportedError, match="does not translate"):
        oniguruma.translate(source)
