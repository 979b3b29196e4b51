"""Rules that look up the whole 3x3 block: non-totalistic, MAP and Wolfram's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from .._space import Cell
from .counts import Counts
from .neighbourhood import MOORE, Neighbourhood
from .transition import (
    Explanation,
    Transition,
    aged,
    ageing_in_words,
    counted,
    either,
    life_or_age,
)

if TYPE_CHECKING:
    from .transition import States

# A block is nine bits, from the top one down: NW N NE W centre E SW S SE.
BLOCKS = range(512)
CENTRE = 16
_RING = 511 - CENTRE
# Alan Hensel's letters: one block of each, for counts 1 to 4. Counts 5 to 7 are their complements.
_LETTERS = {
    1: {"c": 0o400, "e": 0o200},
    2: {"a": 0o600, "c": 0o500, "e": 0o240, "i": 0o202, "k": 0o410, "n": 0o401},
    3: {"a": 0o640, "c": 0o504, "e": 0o250, "i": 0o700, "j": 0o610}
    | {"k": 0o412, "n": 0o604, "q": 0o601, "r": 0o602, "y": 0o502},
    4: {"a": 0o740, "c": 0o505, "e": 0o252, "i": 0o606, "j": 0o612, "k": 0o614, "n": 0o704}
    | {"q": 0o641, "r": 0o650, "t": 0o702, "w": 0o611, "y": 0o605, "z": 0o603},
}


@dataclass(frozen=True, kw_only=True)
class Lookup(Transition):
    """`table[block]` says whether the centre lives. Only state 1 sets a bit; later states age."""

    effort = 4

    table: bytes

    @property
    def family(self) -> str:
        return f"a non-totalistic {'Generations rule' if self.states > 2 else 'rule'}"

    @property
    def has_b0(self) -> bool:
        return bool(self.table[0])

    def apply(self, blocks: States, dimensions: int) -> States:
        import numpy as np

        alive = (blocks == 1).astype(np.uint16)
        rows = alive[..., :-2] * 4 + alive[..., 1:-1] * 2 + alive[..., 2:]
        numbers = rows[..., :-2, :] * 64 + rows[..., 1:-1, :] * 8 + rows[..., 2:, :]
        lives = np.frombuffer(self.table, np.uint8).take(numbers)
        return aged(blocks[..., 1:-1, 1:-1], lives, self.states)

    def inverted(self, before: int, after: int, dimensions: int) -> Lookup | None:
        table = bytes(self.table[block ^ 511 * before] ^ after for block in BLOCKS)
        return replace(self, table=table) if self.states == 2 else None

    def explain(self, block: States) -> Explanation:
        live = [at for at in self.neighbourhood.offsets(2) if block[1 + at[1], 1 + at[0]] == 1]
        around = counted(len(live), "live neighbour")
        needs = ("", "")
        if classes := self.classes():
            around += f", arranged as {class_of(sum(map(bit_of, live)))}" * (0 < len(live) < 8)
            birth, survival = (spell_classes(each) for each in classes)
            needs = (
                f"birth needs {either(birth)}" if birth else "",
                f"survival needs {either(survival)}" if survival else "",
            )
        elif live:
            around += f" ({', '.join(map(compass, live))})"
        return life_or_age(*self._next_of_middle(block), around, needs)._replace(
            neighbours=len(live)
        )

    def meaning(self) -> list[str]:
        if classes := self.classes():
            birth, survival = (spell_classes(each) for each in classes)
            told = [
                f"A dead cell is born with {either(birth)}." if birth else "No cell is born.",
                f"A live cell survives with {either(survival)}."
                if survival
                else "No cell survives.",
                "Letters after a count of live neighbours allow only those arrangements of them, "
                "turned or mirrored. After a minus, they allow all the others.",
            ]
        else:
            unseen = 8 - len(self.neighbourhood.offsets(2))
            born = sum(self.table[block] for block in BLOCKS if not block & CENTRE)
            told = [
                f"Of the {256 >> unseen} arrangements of live neighbours, {born >> unseen} give "
                f"birth and {sum(self.table) - born >> unseen} let a live cell survive.",
                "Turning or mirroring an arrangement can change what it gives.",
            ]
        return told + ageing_in_words(self.states)

    def classes(self) -> tuple[set[str], set[str]] | None:
        """The arrangements, such as "2a", for birth and survival, if the rule is isotropic."""
        outcomes = {(block & CENTRE, class_of(block), self.table[block]) for block in BLOCKS}
        if len(outcomes) > 2 * len(set(_classes().values())):
            return None
        birth, survival = (
            {name for own, name, lives in outcomes if lives and own == wanted}
            for wanted in (0, CENTRE)
        )
        return birth, survival


def from_blocks(
    lives: Callable[[int], object], states: int = 2, neighbourhood: Neighbourhood = MOORE
) -> Lookup | Counts:
    """The rule that gives life to these blocks. One that only counts is made as `Counts`."""
    table = bytes(bool(lives(block)) for block in BLOCKS)
    seen = sum(map(bit_of, neighbourhood.offsets(2)))
    outcomes = {(block & CENTRE, (block & seen).bit_count(), table[block]) for block in BLOCKS}
    if len(outcomes) > 2 * (seen.bit_count() + 1):
        return Lookup(table=table, states=states, neighbourhood=neighbourhood)
    birth, survival = (
        frozenset(count for own, count, alive in outcomes if alive and own == wanted)
        for wanted in (0, CENTRE)
    )
    return Counts(birth=birth, survival=survival, states=states, neighbourhood=neighbourhood)


def bit_of(offset: Cell) -> int:
    return CENTRE << 4 >> 3 * (offset[1] + 1) + offset[0] + 1


def compass(offset: Cell) -> str:
    return "N S"[offset[1] + 1].strip() + "W E"[offset[0] + 1].strip()


def class_of(block: int) -> str:
    """The neighbours' count and letter, such as "2a". Counts 0 and 8 have no letter."""
    return _classes()[block & _RING]


def letters_of(count: int) -> str:
    return "".join(_LETTERS.get(min(count, 8 - count), ()))


def spell_classes(classes: set[str]) -> list[str]:
    """Each count that has any, with the shorter of its plain and minus forms."""
    spelled = []
    for count in range(9):
        if any(name[0] == str(count) for name in classes):
            present = "".join(c for c in letters_of(count) if f"{count}{c}" in classes)
            absent = "".join(c for c in letters_of(count) if c not in present)
            spelled.append(f"{count}{min(present, '-' + absent, key=len) if absent else ''}")
    return spelled


@cache
def _classes() -> dict[int, str]:
    names = {0: "0", _RING: "8"}
    for count, letters in _LETTERS.items():
        for letter, block in letters.items():
            cells = [at for at in MOORE.offsets(2) if block & bit_of(at)]
            for turn in range(8):
                cells = [(y, x) if turn % 2 else (-x, y) for x, y in cells]
                turned = sum(map(bit_of, cells))
                names[turned] = f"{count}{letter}"
                if count < 4:
                    names[_RING - turned] = f"{8 - count}{letter}"
    return names
