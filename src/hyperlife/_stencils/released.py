"""Life-like rules for the kernels that take a `Rule` as their constant."""

from collections.abc import Sequence
from typing import Any

from .._jit.gates import Plane
from .ageing import Ageing
from .circuits import sum_planes
from .moore import Moore
from .stencil import Stencil


def stencil_of(rule: Any) -> Stencil:
    sums = tuple(sorted(rule.birth)), tuple(sorted(n + 1 for n in rule.survival))
    return Stencil(Moore(1 << sum_planes(rule), sums), Ageing(1, 2))


def next_from_sum(rule: Any, alive: Plane, total: Sequence[Plane]) -> Plane:
    return stencil_of(rule).from_sum([alive], total, abs)[0]


def next_from_rows(rule: Any, alive: Plane, *rows: Sequence[Plane]) -> Plane:
    return stencil_of(rule).down([alive], rows[0], rows[1], rows[2], abs)[0]
