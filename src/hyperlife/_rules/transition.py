"""What a rule means. Each kind of rule defines it once, in NumPy, as `apply`.

NumPy is imported only by the methods that take arrays, so that reading a rule does not need it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from .._base.lazy import cached_property
from .neighbourhood import MOORE, Neighbourhood

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    States = NDArray[np.uint8]

MAX_STATES = 256
Colour = tuple[int, int, int]


class Explanation(NamedTuple):
    """One cell's fate. Each part is lower case, with no full stop."""

    state: int  # the next one
    situation: str  # "live with 4 live neighbours"
    fate: str  # "dies"
    reason: str  # "survival needs 2 or 3", or empty
    neighbours: int | None = None  # the count, under a rule that has one


@dataclass(frozen=True, kw_only=True)
class Transition(ABC):
    """Immutable, hashable and picklable. Those with equal content are equal."""

    # About how long `apply` takes for a cell, against Life.
    effort: ClassVar[int] = 1
    # Whether cells are born and survive, and any further states only age.
    ages: ClassVar[bool] = False

    states: int = 2
    neighbourhood: Neighbourhood = MOORE
    # What the rule itself asks for. Most rules ask for nothing.
    colours: Mapping[int, Colour] = field(default_factory=dict, compare=False)
    state_names: Mapping[int, str] = field(default_factory=dict, compare=False)

    @property
    @abstractmethod
    def family(self) -> str:
        """For messages, such as "a Generations rule"."""

    @property
    @abstractmethod
    def has_b0(self) -> bool:
        """Whether empty space comes alive."""

    @property
    def dimensions(self) -> int | None:
        """The only number of dimensions that it runs in, or None for any."""
        return 2

    @property
    def marks(self) -> str:
        """History, Super or Investigator, if it is one of those."""
        return ""

    @property
    def unmarked(self) -> Transition:
        """The rule without its `marks`."""
        return self

    @property
    def has_trails(self) -> bool:
        """Whether the odd states are the live cells, and the others their trails and marks."""
        return self.marks in ("History", "Super")

    @property
    def block_table(self) -> bytes:
        """Whether the centre of each 3x3 block lives, if the rule is such a table. Else empty."""
        return b""

    @cached_property
    def key(self) -> bytes:
        """A digest of the content. Checkpoints keep it, so classes keep their names and fields."""
        import hashlib

        parts = [getattr(self, part.name) for part in fields(self) if part.compare]
        parts = [sorted(part) if isinstance(part, frozenset) else part for part in parts]
        parts = [part.key if isinstance(part, Transition) else part for part in parts]
        return hashlib.sha256(repr((type(self).__name__, parts)).encode()).digest()

    @abstractmethod
    def apply(self, blocks: States, dimensions: int) -> States:
        """The next states of `[..., z, y, x]`, less a margin as wide as the range on those axes."""

    @abstractmethod
    def explain(self, block: States) -> Explanation:
        """The fate of the middle cell of a block that just holds its neighbourhood."""

    @abstractmethod
    def meaning(self) -> list[str]:
        """The whole rule, as sentences."""

    def inverted(self, before: int, after: int, dimensions: int) -> Transition | None:
        """The rule on cells that differ from a background of `before`, which becomes `after`."""
        return None

    def _next_of_middle(self, block: States) -> tuple[int, int]:
        """The state of a block's middle cell, now and next."""
        return int(block.flat[block.size // 2]), int(self.apply(block, block.ndim).item())


def aged(cells: States, lives: NDArray[Any], states: int) -> States:
    """The next states, given the cells that a two-state rule would give life to."""
    import numpy as np

    if states == 2:
        return lives.view(np.uint8)
    older = cells + (cells != 0)
    older *= cells != states - 1
    return np.where(lives.view(np.bool_) & (cells <= 1), np.uint8(1), older)


def fates_in_words(birth: str, survival: str) -> list[str]:
    """Each is what a cell needs around it, or empty if nothing will do."""
    return [
        f"A dead cell is born with {birth}." if birth else "No cell is born.",
        f"A live cell survives with {survival}." if survival else "No cell survives.",
    ]


def ageing_in_words(states: int) -> list[str]:
    if states == 2:
        return []
    through = "state 2" if states == 3 else f"states 2 to {states - 1}"
    return [
        f"A cell that does not survive ages through {through}, one a generation, and is then dead. "
        "Meanwhile it is no neighbour, and cannot be born."
    ]


def life_or_age(state: int, after: int, around: str, count: int, needed: str = "") -> Explanation:
    """For rules of birth, survival and ageing. `needed` is what would give this cell life."""
    if state > 1:
        fate = f"ages to state {after}" if after else "is dead next"
        reason = "an ageing cell ignores all others"
        return Explanation(after, f"in state {state}", fate, reason, count)
    fates = ("dies", "survives", "starts to age") if state else ("stays dead", "is born")
    situation = f"{'live' if state else 'dead'} with {around}"
    reason = needed and f"{'survival' if state else 'birth'} needs {needed}"
    return Explanation(after, situation, fates[after], reason, count)
