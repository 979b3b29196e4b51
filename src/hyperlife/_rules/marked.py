"""History, Super and Investigator: a two-state rule, with more states that mark or steer cells."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._base.text import counted
from .sums import interior
from .transition import Colour, Explanation, Transition

if TYPE_CHECKING:
    from .transition import States

STATES = {"History": 7, "Super": 26, "Investigator": 21}
WALL = 6  # in History and Super


def _set(states: Iterable[int]) -> int:
    """A set of states is one bit for each."""
    return sum(1 << state for state in states)


LIVE = _set(range(1, 26, 2))
LABELS = _set(range(13, 26, 2))
_WIPED_BY_WALL = _set((7, 8, *range(13, 26)))
# What a state becomes with life, where 0 is a newborn, and without. Others stay as they are.
_WITH_LIFE = {4: 3, 8: 7} | dict.fromkeys((2, 10, 12, *range(14, 26, 2)), 0)
_WITHOUT = {1: 2, 3: 4, 5: 4, 7: 8, 9: 10, 11: 12, 14: 0} | dict.fromkeys(range(13, 26, 2), 0)
# Without life, these become another state when they touch any of a set.
SPREADING = {
    16: (14, LIVE | 1 << 14),
    18: (22, 1 << 22),
    20: (18, 1 << 18),
    22: (20, 1 << 20),
    24: (18, LIVE | 1 << 14 | 1 << 18),
}
_SWAPS = {6: 7, 7: 6, 10: 11, 11: 10, 12: 13, 13: 12, 19: 20, 20: 19}
_COUNTED = _set((1, 2, 4, 6, 8, 10, 12, 15, 16))
COUNTED_BY = (_COUNTED | _set((17, 19)), _COUNTED | _set((18, 20)))  # a dead cell, a live one
KILLERS, MAKERS, BLOCKERS = _set((2, 3, 6, 7, 14, 16)), _set((8, 9, 12, 13, 14)), _set((15, 16))

_COLOURS: dict[int, Colour] = {
    1: (40, 190, 70),
    2: (70, 90, 190),
    3: (240, 170, 230),
    4: (225, 60, 60),
    5: (235, 200, 40),
    6: (120, 120, 120),
}
_MEANINGS = {
    "History": "Odd states are alive. State 2 shows where cells have lived, and 3 to 5 are marks "
    "that stay with their place. State 6 is a wall, which kills the live cells that touch it.",
    "Super": "Odd states are alive. States up to 6 are those of History. Later ones are marks and "
    "labels, some of which newborn cells inherit.",
    "Investigator": "Only states 0 and 1 follow that rule. The others are fixed or blinking "
    "probes, which count as neighbours, kill, or give birth.",
}


@dataclass(frozen=True, kw_only=True)
class Marked(Transition):
    """Make one with `marked`."""

    effort = 16

    base: Transition
    kind: str

    @property
    def family(self) -> str:
        return f"{'an' if self.kind[0] == 'I' else 'a'} {self.kind} rule"

    @property
    def has_b0(self) -> bool:
        return False

    @property
    def marks(self) -> str:
        return self.kind

    @property
    def unmarked(self) -> Transition:
        return self.base

    def apply(self, blocks: States, dimensions: int) -> States:
        bits = np.uint32(1) << blocks
        cells = interior(blocks, 2, 1)
        touched = np.zeros(cells.shape, np.uint32)
        for offset in self.neighbourhood.offsets(2):
            touched |= interior(bits, 2, 1, offset)
        if self.kind == "Investigator":
            born, survives = (
                self.base.apply((bits & seen != 0).view(np.uint8), 2) != 0 for seen in COUNTED_BY
            )
            born &= (touched & BLOCKERS == 0) | (touched & 2 != 0)
            born |= touched & MAKERS != 0
            survives &= touched & KILLERS == 0
            lives = np.where(cells, survives, born)
            return np.where(cells > 1, _mapped(cells, _SWAPS), lives)
        walled = touched & 1 << WALL != 0
        lives = (self.base.apply(_lowest_bits(blocks), 2) != 0) & ~(walled & (cells & 1 != 0))
        living, dead = _mapped(cells, _WITH_LIFE), _mapped(cells, _WITHOUT)
        if self.kind == "History":
            return np.where(lives, np.maximum(living, 1), dead)
        for state, (after, by) in SPREADING.items():
            dead[(cells == state) & (touched & by != 0)] = after
        states: States = np.where(lives, np.where(living, living, newborn(touched & LIVE)), dead)
        states[walled & (interior(bits, 2, 1) & _WIPED_BY_WALL != 0)] = 0
        return states

    def explain(self, block: States) -> Explanation:
        state, after = self._next_of_middle(block)
        around = [int(block[1 + y, 1 + x]) for x, y in self.neighbourhood.offsets(2)]
        seen = COUNTED_BY[state == 1] if self.kind == "Investigator" else LIVE
        live = counted(sum(seen >> other & 1 for other in around), "live neighbour")
        if self.kind == "Investigator":
            reason = "probes ignore their neighbours" if state > 1 else ""
        elif WALL in around and state % 2:
            reason = f"state {WALL} kills the live cells that touch it"
        else:
            reason = self.base.explain(_lowest_bits(block)).reason
        fate = "stays as it is" if after == state else f"goes to state {after}"
        return Explanation(after, f"in state {state} with {live}", fate, reason)

    def meaning(self) -> list[str]:
        return [*self.base.meaning(), _MEANINGS[self.kind]]


def marked(base: Transition, kind: str) -> Marked:
    colours = {} if kind == "Investigator" else _COLOURS
    return Marked(
        base=base, kind=kind, states=STATES[kind], neighbourhood=base.neighbourhood, colours=colours
    )


def newborn(parents: NDArray[Any]) -> States:
    """In Super, the state that a cell is born in, from the set of live states around it."""
    states = np.where((parents != 0) & (parents & LIVE - LABELS - (1 << 7) == 0), 13, 1)
    for state in range(9, 26, 2):
        helper = 1 << (3 if state >= 13 else 7)
        states[parents | helper == 1 << state | helper] = state
    return states.astype(np.uint8)


def _lowest_bits(cells: States) -> States:
    return (cells & 1).view("u1")


def _mapped(cells: States, changes: dict[int, int]) -> States:
    return np.array([changes.get(state, state) for state in range(26)], np.uint8).take(cells)
