"""Seeded random texts, and a way to compare answers where either side may refuse."""

from pathlib import Path

from tokcert_reference import InputError, ModelError

MODELS = Path(__file__).parents[2] / "oracles" / "models"
REFUSED = "refused"

FRAGMENTS = [
    *"aaabbbcc      AB12.,'!-_#\t\n",
    *"\r\x00\x0b\x1c\x85\xa0\xad\u2003\u200b\u200d\u3000\ufeff\ufffd▁",
    *"éÉßİΣſ²½ﬁ™Ａ中文あー한\u1100\u1161\u11a8\u0301\u0323\u0344\u0f73\u0378😀🇫\U0002b820",
    *("ab", "abc", " a", "  ", "'s", "'LL", " n't", "\r\n", "e\u0301", "क्षि", "\u0600", "©\u200d"),
    *("<s>", "<unk>", "[MASK]", "<mask>", "<|endoftext|>", "<0x41>", "##", "</w>"),
    *(" the", " tokenization", "lll", "----", "24444", " привет", " مرحبا", "สวัสดี"),
]


def random_text(rng, longest=12):
    return "".join(
        rng.choice(FRAGMENTS) if rng.random() < 0.95 else random_character(rng)
        for _ in range(rng.randint(0, longest))
    )


def random_character(rng):
    point = rng.randrange(rng.choice([0x250, 0x3400, 0x20000]))
    return "x" if 0xD800 <= point <= 0xDFFF else chr(point)


def small_text(rng, longest=10, alphabet="aaabbbcc  é中▁"):
    """From so few characters that a tiny vocabulary has rival ways to spell it."""
    return "".join(rng.choices(alphabet, k=rng.randint(1, longest)))


def ours(call, *args, **kwargs):
    try:
        return call(*args, **kwargs)
    except (ModelError, InputError):
        return REFUSED


def theirs(call, *args, **kwargs):
    try:
        return call(*args, **kwargs)
    except KeyboardInterrupt:
        raise
    except BaseException:  # a Rust panic is no Exception
        return REFUSED
