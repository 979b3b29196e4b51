"""What the families that count share: a cell's fate from its sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from .._compiler.gates import Plane
from .circuits import Circuit, Masks, add_columns, evaluate, polynomial
from .synthesis import MOST_SEARCHED_INPUTS, synthesise

# The sums at which a dead cell lives, and those at which a live one does.
Sums = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Counting:
    """Without `rule`, mask `2 * sum + alive` is a coefficient of the rule's polynomial."""

    sums: int  # every sum is below this
    rule: Sums | None

    @property
    def mask_count(self) -> int:
        return 0 if self.rule else 2 * self.sums

    @property
    def sum_planes(self) -> int:
        return (self.sums - 1).bit_length()

    def from_columns(
        self, alive: Plane, columns: list[list[Plane]], masks: Masks, block: int | None = None
    ) -> Plane:
        """Whether the cell lives, where the planes of column i each add 2^i to its sum.

        `block` is given if the sum is of a block of so many cells, with the cell among them.
        """
        if not self.rule or sum(map(len, columns)) >= MOST_SEARCHED_INPUTS:
            columns = [[plane] for plane in add_columns(columns, self.sum_planes)[0]]
        inputs: Sequence[Plane] = [alive, *(plane for column in columns for plane in column)]
        if not self.rule:
            return polynomial(inputs, masks, self.mask_count)
        weights = tuple(1 << place for place, column in enumerate(columns) for _ in column)
        return evaluate(_circuit(self.rule, weights, block or self.sums - 1, bool(block)), inputs)


@cache
def _circuit(rule: Sums, weights: tuple[int, ...], most: int, counts_itself: bool) -> Circuit:
    birth, survival = map(frozenset, rule)
    totals = [0]
    for weight in weights:
        totals += [total + weight for total in totals]
    outputs: list[bool | None] = []  # any result will do for a sum that cannot come about
    for total in totals:
        outputs.append(total in birth if total <= most - counts_itself else None)
        outputs.append(total in survival if counts_itself <= total <= most else None)
    return synthesise(outputs)
