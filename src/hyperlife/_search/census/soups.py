"""The numbered soups of a census, and the budget that each gets."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._base.errors import BadValueError
from ..._base.text import brief, digits, quoted, whole_number
from ..._rules import Rule, check_rule, life_like
from ..._space import Space, board_size, dimension_count, spell_size
from ..._universe import Universe
from .kernel.layout import DENSITY_BITS, GAMMA, MIXING

DEFAULT_LIMIT = 50_000
MOST_SOUPS = 10**15

_MOST_CELLS = 2**20
_MOST_DIMENSIONS = 12
_MOST_GENERATIONS = 10**8
_MOST_POPULATION = 10**7
_LEAST_MAX_POPULATION = 20_000
_DEFAULT_SIDES = {1: 16, 2: 16, 3: 8, 4: 4, 5: 3}


@dataclass(frozen=True)
class Soups:
    """All that decides a census but the number of soups. Make one with `checked`."""

    seed: int
    rule: Rule
    size: tuple[int, ...]
    density: float
    limit: int
    max_population: int

    @classmethod
    def checked(
        cls,
        *,
        seed: int,
        dimensions: int | None,
        rule: Rule | str,
        size: Sequence[int] | int | None,
        density: float,
        limit: int,
        max_population: int | None,
    ) -> "Soups":
        sides = _sides(size, dimensions)
        rule = Rule(rule)
        if 0 in rule.birth:
            raise BadValueError(f"The rule {rule} has B0, so no soup would ever settle.")
        life_like(rule, "A census")
        check_rule(rule, Space(len(sides)))
        if not isinstance(density, int | float | np.floating) or not 0 <= density <= 1:
            raise BadValueError(f"A density lies between 0 and 1, not {quoted(str(density))}.")
        if max_population is None:
            max_population = max(_LEAST_MAX_POPULATION, 2 * math.prod(sides))
        return cls(
            whole_number(seed, "A seed", least=0),
            rule,
            sides,
            float(density),
            within(limit, "A soup's number of generations", 1, _MOST_GENERATIONS),
            within(max_population, "The largest population", 1, _MOST_POPULATION),
        )

    @property
    def stream(self) -> int:
        """The seed, of any length, as 63 bits."""
        return int.from_bytes(hashlib.sha256(digits(self.seed).encode()).digest()[:8]) >> 1

    @property
    def threshold(self) -> int:
        return int(self.density * 2**DENSITY_BITS)

    def universe(self, number: int) -> Universe:
        """Soup `number`, cell for cell as the kernel sows it."""
        number = within(number, "A soup's number", 0, MOST_SOUPS)
        seed = int(_draws(self.stream, np.array([number], np.uint64))[0])
        draws = _draws(seed, np.arange(math.prod(self.size), dtype=np.uint64))
        alive = draws % 2**DENSITY_BITS < self.threshold
        return Universe(alive.reshape(self.size[::-1]), rule=self.rule, threads=1)

    def described(self) -> dict[str, str]:
        """Each setting as text, for a results file."""
        return {
            "seed": digits(self.seed),
            "rule": str(self.rule),
            "size": spell_size(self.size),
            "density": repr(self.density),
            "limit": str(self.limit),
            "max-population": str(self.max_population),
        }


def within(value: object, what: str, least: int, most: int) -> int:
    number = whole_number(value, what, least)
    if number > most:
        raise BadValueError(f"{what}, {brief(number)}, is past the limit of {most:,}.")
    return number


def _sides(size: Sequence[int] | int | None, dimensions: int | None) -> tuple[int, ...]:
    """A size of one number is the side of a square or cube."""
    given = () if size is None else board_size([size] if isinstance(size, int) else size)
    if dimensions is None:
        dimensions = max(2, len(given))
    within(dimension_count(dimensions), "A census's number of dimensions", 1, _MOST_DIMENSIONS)
    given = given or (_DEFAULT_SIDES.get(dimensions, 2),)
    sides = given * dimensions if len(given) == 1 else given
    Space(dimensions, "dead", sides)
    within(math.prod(sides), "A soup's number of cells", 1, _MOST_CELLS)
    return sides


def _draws(seed: int, indices: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = (indices + 1) * np.uint64(GAMMA) + np.uint64(seed)
    for shift, factor in MIXING:
        values = (values ^ values >> shift) * np.uint64(factor)
    return values
