"""What each name in `tokenizer.ggml.pre` stands for. The file holds the name alone."""

from typing import NamedTuple

from tokcert_reference.regex import oniguruma
from tokcert_reference.rules import implements
from tokcert_reference.steps import byte_level, pre_tokenizers

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CASED_WORDS = (f"{_LEAD}{_UPPER}*{_LOWER}+", f"{_LEAD}{_UPPER}+{_LOWER}*")
_OTHERS = r" ?[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_DIGIT, _DIGITS = r"\p{N}", r"\p{N}{1,3}"


def _any_of(*branches: str) -> str:
    return "|".join(branches)


_QWEN2 = _any_of(_CONTRACTION, _LEAD + r"\p{L}+", _DIGIT, _OTHERS + r"[\r\n]*", _SPACES)
_LLAMA3 = _any_of(_CONTRACTION, _LEAD + r"\p{L}+", _DIGITS, _OTHERS + r"[\r\n]*", _SPACES)
_O200K = _any_of(
    *(f"{word}{_CONTRACTION}?" for word in _CASED_WORDS), _DIGITS, _OTHERS + r"[\r\n/]*", _SPACES
)
_TEKKEN = _any_of(*_CASED_WORDS, _DIGIT, _OTHERS + r"[\r\n/]*", _SPACES)
_DEEPSEEK = _any_of(
    r"[!-/:-@\[-`{-~][A-Za-z]+",
    r"[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+",
    r" ?[\p{P}\p{S}]+[\r\n]*",
    _SPACES,
)


class Pre(NamedTuple):
    patterns: tuple[str, ...]
    """Each cuts the pieces that the one before it left. Without any, GPT-2's pattern holds."""
    splits_digits: bool = False
    """As the Digits step does, before any pattern."""
    ignores_merges: bool = False
    """A piece that is a token is taken whole."""
    adds_bos: bool = False
    """Where the file has no `add_bos_token`."""


NAMES = {
    "gpt-2": Pre(()),
    "modern-bert": Pre(()),
    "smollm": Pre((), splits_digits=True),
    "qwen2": Pre((_QWEN2,)),
    "llama-bpe": Pre((_LLAMA3,), ignores_merges=True, adds_bos=True),
    "gpt-4o": Pre((_O200K,)),
    "tekken": Pre((_TEKKEN,), ignores_merges=True, adds_bos=True),
    "deepseek-v3": Pre((_DIGITS, "[\u4e00-\u9fa5\u3040-\u30ff]+", _DEEPSEEK)),
}


@implements("0251.pre-names")
def pre_tokenizer(pre: Pre) -> pre_tokenizers.PreTokenizer:
    steps = [pre_tokenizers.digits(individual=True)] if pre.splits_digits else []
    if not pre.patterns:
        last = byte_level.ByteLevelPreTokenizer(add_prefix_space=False)
    else:
        steps += (
            pre_tokenizers.Split(oniguruma.translate(one), "Isolated") for one in pre.patterns
        )
        last = byte_level.ByteLevelPreTokenizer(add_prefix_space=False, use_regex=False)
    return pre_tokenizers.Sequence([*steps, last]) if steps else last
