"""The quick NumPy path gives what the rule's own definition gives."""

from random import Random

import numpy as np
import pytest
from dense_support import stepped

from hyperlife import Rule
from hyperlife._engines.padded import PaddedBoards
from hyperlife._rules import transition_of
from hyperlife._space import Space


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4])
@pytest.mark.parametrize("edges", ["dead", "wrap", "klein"])
def test_life_like_rules_in_place(dimensions, edges):
    chance, counts = Random(f"{dimensions} {edges}"), range(3**dimensions)
    rules = [Rule(), Rule("B/S"), Rule.from_counts(counts, counts)]
    rules += [Rule.from_counts(*(chance.sample(counts, n) for _ in "BS")) for n in (1, 2, 3) * 3]
    for rule in map(transition_of, rules):
        size = tuple(chance.choice([1, 2, 5, 9]) for _ in range(dimensions))
        space = Space(dimensions, "wrap" if dimensions == 1 and edges == "klein" else edges, size)
        count = chance.choice([3, 1 + 2**14 // int(np.prod(size))])
        boards = np.random.default_rng(count).random((count, *size[::-1])) < chance.random()
        padded, found = PaddedBoards(rule, space, count), boards.astype(np.uint8)
        padded.write(found)
        padded.step()
        padded.step()
        padded.read(found)
        for at in (0, 1, -1):
            expected = stepped(stepped(boards[at].astype(np.uint8), rule, space), rule, space)
            assert np.array_equal(found[at], expected), (rule, space)
