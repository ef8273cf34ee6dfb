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


_GPT2 = _any_of(r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+", _OTHERS, r"\s+(?!\S)|\s+")
_QWEN2 = _any_of(_CONTRACTION, _LEAD + r"\p{L}+", _DIGIT, _OTHERS + r"[\r\n]*", _SPACES)
_QWEN35 = _any_of(
    _CONTRACTION, _LEAD + r"[\p{L}\p{M}]+", _DIGIT, r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*", _SPACES
)
_LLAMA3 = _any_of(_CONTRACTION, _LEAD + r"\p{L}+", _DIGITS, _OTHERS + r"[\r\n]*", _SPACES)
_O200K = _any_of(
    *(f"{word}{_CONTRACTION}?" for word in _CASED_WORDS), _DIGITS, _OTHERS + r"[\r\n/]*", _SPACES
)
_TEKKEN = _any_of(*_CASED_WORDS, _DIGIT, _OTHERS + r"[\r\n/]*", _SPACES)
_FALCON = (r"[\p{P}!-/:-@\[-`{-~]+", _GPT2, "[0-9][0-9][0-9]")
_DEEPSEEK_V3 = (
    _DIGITS,
    "[\u4e00-\u9fa5\u3040-\u30ff]+",
    _any_of(
        r"[!-/:-@\[-`{-~][A-Za-z]+",
        r"[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+",
        r" ?[\p{P}\p{S}]+[\r\n]*",
        _SPACES,
    ),
)
_DEEPSEEK_CJK = "[\u0800-\u9fa5\uac00-\ud7ff]+"
_DEEPSEEK_CODER = (r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _DEEPSEEK_CJK, _DIGIT)
# The letters that have case, less Georgian's, the mathematical ones and those of later Unicodes.
_DEEPSEEK_LETTERS = (
    "A-Za-z\xb5\xc0-\xd6\xd8-\xf6\xf8-\u01ba\u01bc-\u01bf\u01c4-\u0293\u0295-\u02af"
    "\u0370-\u0373\u0376\u0377\u037b-\u037d\u037f\u0386\u0388-\u038a\u038c\u038e-\u03a1"
    "\u03a3-\u03f5\u03f7-\u0481\u048a-\u052f\u0531-\u0556\u10a0-\u10c5\u13a0-\u13f5\u13f8-\u13fd"
    "\u1c90-\u1cba\u1cbd-\u1cbf\u1d00-\u1d2b\u1d6b-\u1d77\u1d79-\u1d9a\u1e00-\u1f15\u1f18-\u1f1d"
    "\u1f20-\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d\u1f5f-\u1f7d\u1f80-\u1fb4"
    "\u1fb6-\u1fbc\u1fbe\u1fc2-\u1fc4\u1fc6-\u1fcc\u1fd0-\u1fd3\u1fd6-\u1fdb\u1fe0-\u1fec"
    "\u1ff2-\u1ff4\u1ff6-\u1ffc\u2102\u2107\u210a-\u2113\u2115\u2119-\u211d\u2124\u2126\u2128"
    "\u212a-\u212d\u212f-\u2134\u2139\u213c-\u213f\u2145-\u2149\u214e\u2183\u2184\u2c00-\u2c7b"
    "\u2c7e-\u2ce4\u2ceb-\u2cee\u2cf2\u2cf3\ua640-\ua66d\ua680-\ua69b\ua722-\ua76f\ua771-\ua787"
    "\ua78b-\ua78e\uab70-\uabbf\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a\uff41-\uff5a"
    "\U00010400-\U0001044f\U000104b0-\U000104d3\U000104d8-\U000104fb\U00010c80-\U00010cb2"
    "\U00010cc0-\U00010cf2\U000118a0-\U000118df\U0001e900-\U0001e943"
)
_DEEPSEEK_LLM = (
    r"[\r\n]",
    rf"\s?[{_DEEPSEEK_LETTERS}]+",
    "\\s?[!-/:-~\uff01-\uff0f\uff1a-\uff5e\u2018-\u201f\u3000-\u3002]+",
    r"\s+$",
    _DEEPSEEK_CJK,
    r"\p{N}+",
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


ALIASES = {
    Pre(()): "gpt-2 modern-bert roberta-bpe phi-2 mpt olmo jais jina-es jina-de jina-v1-en "
    "jina-v2-es jina-v2-de jina-v2-code gigachat a.x-4.0 mellum exaone4 trillion granite-docling",
    Pre((), splits_digits=True): "smollm starcoder refact command-r codeshell exaone minerva-7b "
    "mellum2",
    Pre((_QWEN2,)): "qwen2 deepseek-r1-qwen stablelm2 kormo f2llmv2 domyn-edge megrez hunyuan "
    "solar-open grok-2",
    Pre((_QWEN35,)): "qwen35",
    Pre((_LLAMA3,), ignores_merges=True, adds_bos=True): "llama-bpe llama3 llama-v3 falcon3 "
    "falcon-h1 midm-2.0 jina-v5-nano lfm2",
    Pre((_LLAMA3,)): "dbrx smaug-bpe chatglm-bpe",
    Pre((_LLAMA3,), ignores_merges=True): "glm4 glm5",
    Pre((_O200K,)): "gpt-4o llama4 kanana2 talkie minimax-m2",
    Pre((_O200K,), ignores_merges=True): "inkling2 granite-embed-multi-97m",
    Pre((_TEKKEN,), ignores_merges=True, adds_bos=True): "tekken pixtral",
    Pre(_FALCON): "falcon",
    Pre(_DEEPSEEK_V3): "deepseek-v3 hunyuan-dense joyai-llm hy_v4",
    Pre(_DEEPSEEK_CODER): "deepseek-coder",
    Pre(_DEEPSEEK_LLM): "deepseek-llm",
}
"""The names of each way to split, the best known first (ADRs 0251 and 0258)."""
NAMES = {name: pre for pre, names in ALIASES.items() for name in names.split(" ")}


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
