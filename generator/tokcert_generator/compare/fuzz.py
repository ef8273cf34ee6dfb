"""Repeatable inputs, drawn from character classes, the vocabulary and the added tokens."""

from collections.abc import Iterator, Sequence
from random import Random

from tokcert_generator.recording.derive import CHARACTER_CLASSES, Material, mixed_text

WORDS = 5000
"""How many vocabulary entries one seed draws on."""
_ASCII_CLASSES = [characters for characters in CHARACTER_CLASSES if characters.isascii()]
_CONTEXTS = ("", "", "a", "A", " ", "1", ".", "'s", "\n", "é", "中")
_TIMES = (2, 3, 4, 5, 8, 17, 33, 101, 130)


def fuzzed_texts(material: Material, edges: Sequence[int], random: Random) -> Iterator[str]:
    """Endless, so a longer run starts with the inputs of a shorter one."""
    while True:
        draw = random.random()
        if draw < 0.4:
            yield mixed_text(material, random)
        elif draw < 0.7:
            yield _dense(random)
        elif draw < 0.8:
            yield random.choice(("", " ")).join(
                random.choices(material.words, k=random.randint(1, 12))
            )
        else:
            yield "".join(
                [
                    random.choice(_CONTEXTS),
                    _focus(material, edges, random),
                    random.choice(_CONTEXTS),
                ]
            )


def _dense(random: Random) -> str:
    """A long stretch of few classes holds many particular neighbours, which short mixes miss."""
    classes = _ASCII_CLASSES if random.random() < 0.6 else CHARACTER_CLASSES
    alphabet = "".join(random.sample(classes, random.choice((1, 1, 2, 3))))
    return "".join(random.choices(alphabet, k=random.randint(8, 96)))


def _focus(material: Material, edges: Sequence[int], random: Random) -> str:
    draw = random.random()
    if draw < 0.2 and material.added:
        return random.choice(material.added)
    if draw < 0.5:
        characters = random.choice(CHARACTER_CLASSES)
        return "".join(random.choices(characters, k=random.randint(1, 2))) * random.choice(_TIMES)
    # One to a text, since its class may depend on the version of Unicode.
    return chr(random.choice(edges))
