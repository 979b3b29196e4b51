"""Rules that count live neighbours: Life and its kin, Generations and Larger than Life."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeGuard

from .._base.lazy import cached_property
from .._base.text import either
from .neighbourhood import MOORE
from .transition import (
    Explanation,
    Transition,
    aged,
    ageing_in_words,
    fates_in_words,
    life_or_age,
)

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .transition import States

MAX_COUNT = 1_000_000
_MOST_INVERTED = 2**21  # counts
_MOST_COMPARED = 3  # runs of counts; for more, a table is quicker
_MOST_TOLD = 10  # runs of counts in one cell's explanation


@dataclass(frozen=True, kw_only=True)
class Counts(Transition):
    """Only state 1 is counted, unless each state has a weight. States from 2 up are ageing."""

    ages = True

    birth: frozenset[int]
    survival: frozenset[int]
    state_weights: tuple[int, ...] = ()

    @property
    def family(self) -> str:
        if self.neighbourhood.range > 1 or self.neighbourhood.weights:
            return "a Larger than Life rule"
        kind = "a Generations rule" if self.states > 2 else "a rule"
        if self.neighbourhood != MOORE:
            return f"{kind} on {self.neighbourhood}"
        return kind if self.states > 2 else "a Life-like rule"

    @property
    def has_b0(self) -> bool:
        if not self.state_weights:
            return 0 in self.birth
        return self.state_weights[0] * sum(self.neighbourhood.weights) in self.birth

    @property
    def dimensions(self) -> int | None:
        return self.neighbourhood.dimensions

    @cached_property
    def runs(self) -> tuple[list[range], list[range]]:
        """Birth and survival, as runs of consecutive counts."""
        return runs_of(self.birth), runs_of(self.survival)

    def apply(self, blocks: States, dimensions: int) -> States:
        from .sums import interior

        cells = interior(blocks, dimensions, self.neighbourhood.range)
        return self.next_states(cells, self.count(blocks, dimensions))

    def count(self, blocks: States, dimensions: int) -> NDArray[Any]:
        """The count around each interior cell."""
        import numpy as np

        from .sums import counts

        if self.state_weights:
            values = np.array(self.state_weights, np.uint8).take(blocks)
        else:
            values = blocks if self.states == 2 else (blocks == 1).view(np.uint8)
        return counts(values, self.neighbourhood, dimensions, max((1, *self.state_weights)))

    def next_states(self, cells: States, counts: NDArray[Any]) -> States:
        born, survives = (in_runs(counts, runs) for runs in self.runs)
        return aged(cells, born ^ (born ^ survives) & (cells == 1), self.states)

    def inverted(self, before: int, after: int, dimensions: int) -> Counts | None:
        low, high = self.neighbourhood.extremes(dimensions)
        if self.states > 2 or self.state_weights or high - low > _MOST_INVERTED:
            return None
        birth, survival = self.birth, self.survival
        if before:
            birth, survival = (
                frozenset(low + high - n for n in ns if low <= n <= high)
                for ns in (survival, birth)
            )
        if after:
            birth, survival = (frozenset(range(low, high + 1)) - ns for ns in (birth, survival))
        return replace(self, birth=birth, survival=survival)

    def explain(self, block: States) -> Explanation:
        state = int(block.flat[block.size // 2])
        return self.explain_count(state, int(self.count(block, block.ndim).item()))

    def explain_count(self, state: int, count: int) -> Explanation:
        """`explain`, for dimensions in which no block would fit in memory."""
        import numpy as np

        after = self.next_states(np.array([state], np.uint8), np.array([min(count, 2**62)]))
        neighbours = f"{count:,} live neighbour{'' if count == 1 else 's'}"  # never rounded
        around = f"a count of {count}" if self._is_weighted else neighbours
        runs = self.runs[state == 1]
        needed = _in_words(runs) if len(runs) < _MOST_TOLD else ""
        return life_or_age(state, int(after[0]), around, count, needed)

    def meaning(self) -> list[str]:
        what = "a weighted count of {}" if self._is_weighted else "{} live neighbours"
        needs = (what.format(_in_words(runs)) if runs else "" for runs in self.runs)
        return fates_in_words(*needs) + ageing_in_words(self.states)

    @property
    def _is_weighted(self) -> bool:
        return self.neighbourhood.shape in ("weighted", "Gaussian")


def is_life_like(transition: Transition) -> TypeGuard[Counts]:
    """Whether it has two states, and counts all 3^d - 1 neighbours alike."""
    return (
        isinstance(transition, Counts)
        and transition.states == 2
        and transition.neighbourhood == MOORE
    )


def runs_of(numbers: frozenset[int]) -> list[range]:
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    ends = sorted(number for number in numbers if number + 1 not in numbers)
    return [range(start, end + 1) for start, end in zip(starts, ends, strict=True)]


def in_runs(counts: NDArray[Any], runs: list[range]) -> NDArray[Any]:
    """Which of the counts lie in any of the runs."""
    import numpy as np

    if len(runs) > _MOST_COMPARED:
        lowest = min(runs[0].start - 1, 0)
        table = np.zeros(runs[-1].stop + 1 - lowest, np.bool_)
        for run in runs:
            table[run.start - lowest : run.stop - lowest] = True
        places = counts.astype(np.intp) - lowest
        return table.take(places, mode="clip")
    found = np.zeros(counts.shape, np.bool_)
    for run in runs:
        found |= counts == run[0] if len(run) == 1 else (counts >= run[0]) & (counts <= run[-1])
    return found


def _in_words(runs: list[range]) -> str:
    parts = [[f"{run[0]} to {run[-1]}"] if len(run) > 3 else map(str, run) for run in runs]
    return either(word for part in parts for word in part)
