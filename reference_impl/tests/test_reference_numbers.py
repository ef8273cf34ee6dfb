"""The numbers of a tokenizer.json."""

import random

from tokcert_reference.formats.json_values import read_float


def test_an_exponent_of_zero_changes_no_number():
    chance = random.Random(0)
    for _ in range(5_000):
        whole = chance.randrange(10 ** chance.randrange(1, 12))
        fraction = "".join(chance.choices("00123456789", k=chance.randrange(1, 22)))
        literal = f"{chance.choice(['', '-'])}{whole}.{fraction}".encode()
        assert read_float(literal).hex() == read_float(literal + b"e0").hex()
