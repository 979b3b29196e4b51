"""Rules that spell out their table: `MAP` in base64, and Wolfram's `W30`."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable

from ..lookup import CENTRE, bit_of, from_blocks
from ..neighbourhood import HEXAGONAL, MOORE, VON_NEUMANN
from .reading import Reading, checked, refusal, state_count

_BY_LENGTH = {86: MOORE, 22: HEXAGONAL, 6: VON_NEUMANN}
# Golly's two-state hexagonal tables have an order of their own. All others are in reading order.
_HEXAGONAL_ORDER = ((0, 1), (1, 1), (-1, 0), (0, 0), (1, 0), (-1, -1), (0, -1))


def read(text: str, is_base: bool = False) -> Reading | None:
    plain = "".join(text.split())
    if wolfram := re.fullmatch(r"[wW]([0-9]{1,30})", plain):
        number = int(wolfram[1])
        if number % 2 or number > 254:
            raise refusal(text, "is not supported: Wolfram's rules run for even numbers up to 254")
        return Reading(from_blocks(lambda at: at & CENTRE or number >> (at >> 6) & 1), f"W{number}")
    if plain[:3].upper() != "MAP":
        return None
    for length, shape in _BY_LENGTH.items():
        form = rf"([A-Za-z0-9+/]{{{length}}})(?:==)?(?:/([0-9]{{1,3}}))?"
        if match := re.fullmatch(form, plain[3:]):
            cells = sorted([*shape.offsets(2), (0, 0)], key=bit_of, reverse=True)
            if shape == HEXAGONAL and not (match[2] or is_base):
                cells = list(_HEXAGONAL_ORDER)
            states, table = state_count(match[2], text), b64decode(match[1] + "==")
            rule = from_blocks(_reader(table, list(map(bit_of, cells))), states, shape)
            canonical = f"MAP{b64encode(table).decode()[:length]}" + f"/{states}" * bool(match[2])
            return checked(Reading(rule, canonical), text)
    if len(plain) > 40 or "=" in plain:
        raise refusal(text, "is not supported: after MAP come 86, 22 or 6 characters of base64")
    return None


def _reader(table: bytes, bits: list[int]) -> Callable[[int], int]:
    def lives(block: int) -> int:
        entry = sum(bool(block & bit) << place for place, bit in enumerate(reversed(bits)))
        return table[entry >> 3] >> 7 - entry % 8 & 1

    return lives
