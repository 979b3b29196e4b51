"""Rules that look up the whole 3x3 block: non-totalistic, MAP and Wolfram's."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress, product
from typing import TYPE_CHECKING, Any

from .._base.text import counted, either
from .._space import Cell
from .counts import Counts
from .neighbourhood import HEXAGONAL, MOORE, Neighbourhood
from .transition import (
    Explanation,
    Transition,
    aged,
    ageing_in_words,
    fates_in_words,
    life_or_age,
)

if TYPE_CHECKING:
    from .transition import States

# A block is nine bits, from the top one down: NW N NE W centre E SW S SE.
BLOCKS = range(512)
CENTRE = 16
_RING = 511 - CENTRE
_HEXAGON = _RING - 0o104  # without north-east and south-west
# Golly's two-state hexagonal tables have an order of their own. All others are in reading order.
_HEXAGONAL_ORDER = ((0, 1), (1, 1), (-1, 0), (0, 0), (1, 0), (-1, -1), (0, -1))
# Alan Hensel's letters: one block of each, for counts 1 to 4. Counts 5 to 7 are their complements.
_LETTERS = {
    1: {"c": 0o400, "e": 0o200},
    2: {"a": 0o600, "c": 0o500, "e": 0o240, "i": 0o202, "k": 0o410, "n": 0o401},
    3: {"a": 0o640, "c": 0o504, "e": 0o250, "i": 0o700, "j": 0o610}
    | {"k": 0o412, "n": 0o604, "q": 0o601, "r": 0o602, "y": 0o502},
    4: {"a": 0o740, "c": 0o505, "e": 0o252, "i": 0o606, "j": 0o612, "k": 0o614, "n": 0o704}
    | {"q": 0o641, "r": 0o650, "t": 0o702, "w": 0o611, "y": 0o605, "z": 0o603},
}
# Paul Callahan's, for hexagons: ortho, meta and para. Count 4 is the complement of count 2.
_HEXAGONAL_LETTERS = {
    2: {"m": 0o410, "o": 0o600, "p": 0o401},
    3: {"m": 0o601, "o": 0o610, "p": 0o412},
}


@dataclass(frozen=True, kw_only=True)
class Lookup(Transition):
    """`table[block]` says whether the centre lives. Only state 1 sets a bit; later states age."""

    effort = 4
    ages = True

    table: bytes

    @property
    def family(self) -> str:
        return f"a non-totalistic {'Generations rule' if self.states > 2 else 'rule'}"

    @property
    def has_b0(self) -> bool:
        return bool(self.table[0])

    @property
    def block_table(self) -> bytes:
        return self.table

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
        state, after = self._next_of_middle(block)
        around, needed = counted(len(live), "live neighbour"), ""
        if letters := self.classes():
            name = class_of(sum(map(bit_of, live)), self.neighbourhood)
            around += f", arranged as {name}" * (len(name) > 1)
            needed = either(letters[state == 1])
        elif live:
            around += f" ({', '.join(map(compass, live))})"
        return life_or_age(state, after, around, len(live), needed)

    def meaning(self) -> list[str]:
        if letters := self.classes():
            told = [
                *fates_in_words(*map(either, letters)),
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

    def classes(self) -> list[list[str]] | None:
        """The terms, such as "2-ak", for birth and survival, if the rule is isotropic."""
        shape = self.neighbourhood
        fates = _fates_by(lambda block: class_of(block, shape), self.table)
        return None if fates is None else [spell_classes(each, shape) for each in fates]


@dataclass(frozen=True, kw_only=True)
class Elementary(Lookup):
    """One of Wolfram's rules on a line, whose table reads only the middle row of a block."""

    effort = 1

    @classmethod
    def numbered(cls, number: int) -> Elementary:
        return cls(table=bytes(number >> (block >> 3 & 7) & 1 for block in BLOCKS))

    @property
    def fates(self) -> bytes:
        """By the number that the left cell, the cell and the right cell spell."""
        return self.table[:64:8]

    @property
    def family(self) -> str:
        return "an elementary rule"

    @property
    def dimensions(self) -> int:
        return 1

    def apply(self, blocks: States, dimensions: int) -> States:
        import numpy as np

        if dimensions == 2:
            return super().apply(blocks, dimensions)
        number = np.uint8(sum(lives << place for place, lives in enumerate(self.fates)))
        places = blocks[..., :-2] * 4 + blocks[..., 1:-1] * 2 + blocks[..., 2:]
        return np.asarray(number >> places & 1, np.uint8)

    def explain(self, block: States) -> Explanation:
        left, _, right = (("dead", "live")[state] for state in block.tolist())
        around = f"a {left} cell on its left and a {right} one on its right"
        return life_or_age(*self._next_of_middle(block), around, int(block[0] + block[2]))

    def meaning(self) -> list[str]:
        rows = [f"{n:03b}" for n in reversed(range(8)) if self.fates[n]]
        if not rows:
            return ["On a line, every cell dies."]
        return [f"On a line, a cell is alive next if it is the middle of {either(rows)}."]


def from_blocks(
    lives: Callable[[int], object], states: int = 2, neighbourhood: Neighbourhood = MOORE
) -> Lookup | Counts:
    """The rule that gives life to these blocks. One that only counts is made as `Counts`."""
    table = bytes(bool(lives(block)) for block in BLOCKS)
    seen = sum(map(bit_of, neighbourhood.offsets(2)))
    if not (fates := _fates_by(lambda block: (block & seen).bit_count(), table)):
        return Lookup(table=table, states=states, neighbourhood=neighbourhood)
    return Counts(birth=fates[0], survival=fates[1], states=states, neighbourhood=neighbourhood)


def _fates_by(kind_of: Callable[[int], Any], table: bytes) -> tuple[frozenset[Any], ...] | None:
    """The kinds of block that give birth and survival, if all blocks of a kind fare alike."""
    fates: dict[tuple[int, Any], int] = {}
    for block, lives in enumerate(table):
        if fates.setdefault((block & CENTRE, kind_of(block)), lives) != lives:
            return None
    return tuple(
        frozenset(kind for (own, kind), lives in fates.items() if lives and own == wanted)
        for wanted in (0, CENTRE)
    )


def from_map(table: bytes, shape: Neighbourhood, states: int, has_states: bool) -> Lookup | Counts:
    """The rule of a `MAP`'s bits. `has_states` says that states or marks follow it in the text."""
    blocks = _map_blocks(shape, has_states)
    living = {block for at, block in enumerate(blocks) if table[at // 8] >> 7 - at % 8 & 1}
    return from_blocks(lambda block: (block & blocks[-1]) in living, states, shape)


def spell_map(table: bytes, shape: Neighbourhood = MOORE, states: int = 2) -> str:
    """The `MAP` of a table of 3x3 blocks."""
    bits = "".join(str(table[block]) for block in _map_blocks(shape, has_states=states > 2))
    letters = b64encode(int(bits, 2).to_bytes(len(bits) // 8)).decode().rstrip("=")
    return f"MAP{letters}" + f"/{states}" * (states > 2)


def _map_blocks(shape: Neighbourhood, has_states: bool) -> list[int]:
    """The block that each bit of a `MAP` stands for. The last is the whole neighbourhood."""
    bits = sorted([CENTRE, *map(bit_of, shape.offsets(2))], reverse=True)
    if shape == HEXAGONAL and not has_states:
        bits = list(map(bit_of, _HEXAGONAL_ORDER))
    return [sum(compress(bits, alive)) for alive in product((0, 1), repeat=len(bits))]


def bit_of(offset: Cell) -> int:
    return CENTRE << 4 >> 3 * (offset[1] + 1) + offset[0] + 1


def compass(offset: Cell) -> str:
    return "N S"[offset[1] + 1].strip() + "W E"[offset[0] + 1].strip()


def class_of(block: int, shape: Neighbourhood = MOORE) -> str:
    """The neighbours' count and letter, such as "2a". A count of one arrangement has none."""
    return _classes(shape == HEXAGONAL)[block & (_HEXAGON if shape == HEXAGONAL else _RING)]


def letters_of(count: int, shape: Neighbourhood = MOORE) -> str:
    letters, most = (_HEXAGONAL_LETTERS, 6) if shape == HEXAGONAL else (_LETTERS, 8)
    return "".join(letters.get(min(count, most - count), ()))


def spell_classes(classes: frozenset[str], shape: Neighbourhood = MOORE) -> list[str]:
    """Each count that has any, with the shorter of its plain and minus forms."""
    spelled = []
    for count in range(9):
        if any(name[0] == str(count) for name in classes):
            present = "".join(c for c in letters_of(count, shape) if f"{count}{c}" in classes)
            absent = "".join(c for c in letters_of(count, shape) if c not in present)
            spelled.append(f"{count}{min(present, '-' + absent, key=len) if absent else ''}")
    return spelled


@cache
def _classes(is_hexagonal: bool) -> dict[int, str]:
    table, ring = (_HEXAGONAL_LETTERS, _HEXAGON) if is_hexagonal else (_LETTERS, _RING)
    names = {block: str(block.bit_count()) for block in BLOCKS if not block & ~ring}
    most = ring.bit_count()
    for count, letters in table.items():
        for letter, block in letters.items():
            cells = [at for at in MOORE.offsets(2) if block & bit_of(at)]
            for turn in range(2 * most):  # two mirrors in turn give every turn and reflection
                cells = [(y, x) if turn % 2 else (y * is_hexagonal - x, y) for x, y in cells]
                turned = sum(map(bit_of, cells))
                names[turned] = f"{count}{letter}"
                if 2 * count < most:
                    names[ring - turned] = f"{most - count}{letter}"
    return names
