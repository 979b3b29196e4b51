"""The two-state rules without B0, by number: survival is the low bits, and birth the rest."""

import random
from collections.abc import Sequence
from functools import lru_cache

from ..._base.errors import BadValueError
from ..._rules import Counts, Rule
from ..._rules.notations.reading import ParsedRule

_MOST_DIMENSIONS = 6


def numbered_rule(number: int, dimensions: int) -> Rule:
    birth, survival = divmod(number, 1 << 3**dimensions)
    (born, b), (survives, s) = _counts(birth << 1), _counts(survival)
    return Rule._of(ParsedRule(Counts(birth=born, survival=survives), f"B{b}/S{s}"))


def every_number(dimensions: int) -> Sequence[int]:
    if dimensions > 2:
        raise BadValueError(
            f"There are too many {dimensions}-D rules to survey all. Take some at random."
        )
    return range(1 << _bits(dimensions))


def random_numbers(count: int, dimensions: int, seed: int) -> Sequence[int]:
    """All differ, and all are as likely. A larger count leaves the first ones as they are."""
    if not count:
        return []
    if dimensions > _MOST_DIMENSIONS:
        raise BadValueError(f"Random rules have up to {_MOST_DIMENSIONS} dimensions.")
    bits = _bits(dimensions)
    if count > 1 << bits:
        raise BadValueError(
            f"Only {1 << bits:,} two-state {dimensions}-D rules have no B0, not {count:,}."
        )
    chance = random.Random(seed)
    found: dict[int, None] = {}
    while len(found) < count:
        found[chance.getrandbits(bits)] = None
    return list(found)


def _bits(dimensions: int) -> int:
    return int(2 * 3**dimensions - 1)


@lru_cache(1024)
def _counts(bits: int) -> tuple[frozenset[int], str]:
    """And their spelling. Many rules share these, which are most of the cost of making one."""
    rule = Rule.from_counts((), (n for n in range(bits.bit_length()) if bits >> n & 1))
    return rule.survival, str(rule).removeprefix("B/S")
