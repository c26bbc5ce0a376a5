import random

import pytest

from support import fuzzing

PIECES = [*b"-:,.[]{}()'\"#&*!|>%0 \t\n\x00\xff"]


def mutated(chance, seeds):
    data = bytearray(chance.choice(seeds))
    for _ in range(chance.choice([0, 1, 1, 2, 4])):
        start, other = chance.randrange(len(data) + 1), chance.choice(seeds)
        taken = chance.randrange(len(other))
        patches = [
            b"",
            bytes([chance.choice(PIECES)]),
            chance.randbytes(1),
            other[taken : taken + 9],
        ]
        data[start : start + chance.randrange(3)] = chance.choice(patches)
    return bytes(data)


@pytest.mark.parametrize("name", fuzzing.TARGETS)
def test_nothing_but_our_own_errors_comes_out_of_a_parser(name):
    chance, seeds = random.Random(name), fuzzing.seeds(name)
    accepted = {fuzzing.attempt(name, mutated(chance, seeds)) for _ in range(150)}
    assert accepted == {True, False}
