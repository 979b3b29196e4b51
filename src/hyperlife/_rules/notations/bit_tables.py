"""Rules that spell out their table: `MAP` in base64, and Wolfram's `W30`."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from itertools import compress, product

from ..._space import Cell
from ..lookup import CENTRE, Elementary, bit_of, from_blocks
from ..neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN, Neighbourhood
from ..transition import Transition
from .names import wolfram_number
from .reading import ParsedRule, checked, refusal, state_count

_BY_LENGTH = {86: MOORE, 22: HEXAGONAL, 6: VON_NEUMANN}
# Golly's two-state hexagonal tables have an order of their own. All others are in reading order.
_HEXAGONAL_ORDER = ((0, 1), (1, 1), (-1, 0), (0, 0), (1, 0), (-1, -1), (0, -1))


def read(text: str, is_base: bool = False) -> ParsedRule | None:
    plain = "".join(text.split())
    if (number := wolfram_number(plain)) is not None:
        return _wolfram(number, text)
    if plain[:3].upper() != "MAP":
        return None
    for length, shape in _BY_LENGTH.items():
        form = rf"([A-Za-z0-9+/]{{{length}}})(?:==)?(?:/([0-9]{{1,3}}))?"
        if match := re.fullmatch(form, plain[3:]):
            cells = _cells(shape, has_states=bool(match[2] or is_base))
            states, table = state_count(match[2], text), b64decode(match[1] + "==")
            rule = from_blocks(_reader(table, list(map(bit_of, cells))), states, shape)
            canonical = f"MAP{b64encode(table).decode()[:length]}" + f"/{states}" * bool(match[2])
            return checked(ParsedRule(rule, canonical), text)
    if len(plain) > 40 or "=" in plain:
        raise refusal(text, "is not supported: after MAP come 86, 22 or 6 characters of base64")
    return None


def _wolfram(number: int, text: str) -> ParsedRule:
    """An even rule also has Golly's meaning on the plane, where it draws itself downward."""
    if number > 255:
        raise refusal(text, "is not supported: Wolfram's rules are numbered 0 to 255")
    forms: tuple[Transition, ...] = (Elementary.numbered(number),)
    if number % 2 == 0:
        forms = (from_blocks(lambda at: at & CENTRE or number >> (at >> 6) & 1), *forms)
    return ParsedRule(forms[0], f"W{number}", forms=forms)


def spell(table: bytes, shape: Neighbourhood = MOORE, states: int = 2) -> str:
    """The `MAP` of a table of 3x3 blocks."""
    cells = _cells(shape, has_states=states > 2)
    entries = (sum(map(bit_of, compress(cells, on))) for on in product((0, 1), repeat=len(cells)))
    bits = "".join(str(table[block]) for block in entries)
    letters = b64encode(int(bits, 2).to_bytes(len(bits) // 8)).decode().rstrip("=")
    return f"MAP{letters}" + f"/{states}" * (states > 2)


def _cells(shape: Neighbourhood, has_states: bool) -> Sequence[Cell]:
    """Those of a table's entry, from its top bit down."""
    if shape == HEXAGONAL and not has_states:
        return _HEXAGONAL_ORDER
    return sorted([*shape.offsets(2), (0, 0)], key=bit_of, reverse=True)


def _reader(table: bytes, bits: list[int]) -> Callable[[int], int]:
    def lives(block: int) -> int:
        entry = sum(bool(block & bit) << place for place, bit in enumerate(reversed(bits)))
        return table[entry >> 3] >> 7 - entry % 8 & 1

    return lives
