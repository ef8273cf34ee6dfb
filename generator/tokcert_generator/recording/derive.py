"""Inputs made from a model: its vocabulary, its added tokens, and seeded mixes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert_generator.recipes.slide import slid_halves, slid_texts

# Characters that ports get wrong, by class. Unicode has not reclassified any since 8.0.
CHARACTER_CLASSES = (
    "abcdefghijklmnopqrstuvwxyz",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "0123456789",
    "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
    "   \t\n\r",
    "\x0b\x0c\x1c\x1f\x85\xa0\u1680\u2003\u2028\u2029\u202f\u3000",
    "\x00\x01\x7f\x9f\xad\u200b\u200c\u200d\u200e\u2060\ufeff\ufffd\ue000",
    "éÉñÅßẞøİıſǅĳΣσςΐЖжёỆ",
    "\u0301\u0308\u0323\u0345\u05b4\u064e\u093e\u094d\u0e49\u20dd\u3099\ufe0f",
    "²½٣३Ⅷ①５",
    "«»¿–—‘’“”…、。，！€£©±≠→™▁Ġ",
    "中文語山一鿌豈あがカｶ한국\u1112\u1161\u11ab",
    "שלוםمرحباकमलไทย",
    "ﬁﬃＡｚ㎡ª",
    "😀👍🏽🇫🇷👩𝐀𐐀𐍈𠀀𪜀",
)
_NEIGHBOURS = ("", " ", "  ", "\n", "\t", "\xa0", "a", "A ", " a", "1", ".", "_", "é", "中", "😀")
_ODD_ENTRY = re.compile(r"[\x00- \"#\\\x7f-\xa0\u2000-\u202f\ufeff\U00010000-\U0010ffff]")
_ADDED_TOKENS_AT_EACH_END = 3


@dataclass(frozen=True)
class Material:
    """What a model offers to build texts from."""

    words: list[str]
    added: list[str]


def derive(recipe: dict[str, Any], upstream: LoadedModel, vocabulary: Vocabulary) -> list[str]:
    random = Random(recipe.get("seed", 0))
    count = recipe.get("count", 200)
    if recipe["kind"] == "vocabulary":
        texts = _vocabulary_texts(upstream, vocabulary, count, random)
    elif recipe["kind"] == "added_tokens":
        texts = _added_token_texts([entry["content"] for entry in vocabulary.added])
    elif recipe["kind"] == "every_added_token":
        texts = [_between_letters(entry["content"]) for entry in vocabulary.added]
    elif recipe["kind"] == "special_tokens":
        texts = _special_token_texts(vocabulary)
    elif recipe["kind"] == "slide":
        powers = recipe.get("first", 16), recipe.get("last", 65_536)
        texts = [text for marked in recipe.get("texts", ()) for text in slid_texts(marked, *powers)]
        if recipe.get("added_token") and vocabulary.added:
            token = max(vocabulary.added, key=lambda entry: entry["special"])["content"]
            texts += slid_halves(token[:2], token[2:], *powers)
    else:
        material = gather(upstream, vocabulary, count, random)
        texts = [mixed_text(material, random) for _ in range(count)]
    return list(dict.fromkeys(texts))[:: -1 if recipe.get("reverse") else 1]


def _between_letters(token: str) -> str:
    """Spaces beside a token of spaces would spell a longer one."""
    return f"a{token}b" if token.isspace() else f"a {token} b"


def gather(upstream: LoadedModel, vocabulary: Vocabulary, count: int, random: Random) -> Material:
    words = _vocabulary_texts(upstream, vocabulary, count, random)
    return Material(words or ["a"], [entry["content"] for entry in vocabulary.added])


def mixed_text(material: Material, random: Random) -> str:
    """A few stretches, each of one character class, a vocabulary entry or an added token."""
    parts = []
    for _ in range(random.randint(2, 8)):
        draw = random.random()
        if draw < 0.02 and material.added:
            parts.append(random.choice(material.added))
        elif draw < 0.25:
            parts.append(random.choice(material.words))
        elif draw < 0.4:
            parts.append(" ")
        else:
            characters = random.choice(CHARACTER_CLASSES)
            parts += (random.choice(characters) for _ in range(random.randint(1, 3)))
    return "".join(parts)


def _vocabulary_texts(
    upstream: LoadedModel, vocabulary: Vocabulary, count: int, random: Random
) -> list[str]:
    """The first, last, longest and oddest entries, which loaders lose, and a sample of the rest."""
    tokens = vocabulary.tokens
    ids = sorted(tokens.keys() - {entry["id"] for entry in vocabulary.added})
    share = max(1, count // 16)
    odd = [one for one in ids if _ODD_ENTRY.search(tokens[one].removeprefix("##"))]
    longest = sorted(ids, key=lambda one: -len(tokens[one]))
    chosen = [
        *ids[:share],
        *ids[-share:],
        *longest[:share],
        *odd[:share],
        *random.sample(odd, min(len(odd), 2 * share)),
        *random.sample(ids, min(len(ids), count)),
    ]
    chosen = list(dict.fromkeys(chosen))[:count]
    # After another token, an entry shows its leading space, or joins the word that it continues.
    anchor = ids[:1]
    with suppress(Refusal):  # A model with no unknown token may have no answer for it.
        anchor = upstream.ids(["a"])[0]
    alone = upstream.decode([[one] for one in chosen])
    anchored = upstream.decode([[*anchor, one] for one in chosen])
    return [
        after_anchor if text.startswith("##") or index % 2 else text
        for index, (text, after_anchor) in enumerate(zip(alone, anchored, strict=True))
    ]


def _special_token_texts(vocabulary: Vocabulary) -> list[str]:
    """Each alone, in a sentence, twice, overlapping itself, and beside other added tokens."""
    special = [entry["content"] for entry in vocabulary.added if entry["special"]]
    special += (vocabulary.tokens[id] for id in vocabulary.markers)
    others = [entry["content"] for entry in vocabulary.added if not entry["special"]]
    texts = [text for token in special for text in (token, f"say {token} now")]
    ends = special[:_ADDED_TOKENS_AT_EACH_END] + special[-_ADDED_TOKENS_AT_EACH_END:]
    for token in ends:
        texts += [token + token, token + ends[0], token[:-1] + token, token + token[1:]]
        texts += (f"{other}{token}{other}" for other in others[:1] + others[-1:])
    return texts


def _added_token_texts(added: list[str]) -> list[str]:
    ends = added[:_ADDED_TOKENS_AT_EACH_END] + added[-_ADDED_TOKENS_AT_EACH_END:]
    texts = [f"a {token} b" for token in added[:128] + added[-128:]]
    for token in dict.fromkeys(ends):
        texts += (f"{side}{token}{side[::-1]}" for side in _NEIGHBOURS)
        texts += [f" {token}a", f"a{token} ", token[:-1], token[1:], token.swapcase()]
        texts += [token[0] + token, token + token, token + ends[0], f"{token} {ends[-1]}"]
    return texts
