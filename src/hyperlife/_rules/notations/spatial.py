"""The 3-D notations: Bays's `4555`, Golly's `3D4..7/5F` and Softology's `4/4/5/M`."""

import re

from ..counts import Counts
from ..neighbourhood import MOORE, VON_NEUMANN, Neighbourhood
from . import birth_survival
from .reading import ParsedRule, checked, listed, spell_list, state_count

_GOLLY_SHAPES = {
    "": MOORE,
    "f": VON_NEUMANN,
    "e": Neighbourhood("edge"),
    "c": Neighbourhood("corner"),
    "h": Neighbourhood("hexahedral"),
}


def read(text: str) -> ParsedRule | None:
    plain = "".join(text.lower().split())
    if len(plain) == 4 and plain.isascii() and plain.isdigit():  # two ranges, survival first
        plain = "3d{}..{}/{}..{}".format(*plain)
    if plain.startswith("3d"):
        return _read_golly(plain, text)
    return _read_softology(plain, text) if plain.endswith(("m", "n", "moore")) else None


def _read_golly(plain: str, text: str) -> ParsedRule | None:
    if not (match := re.fullmatch(r"3d([0-9,.]*+)/([0-9,.]*+)([fvech]?)", plain)):
        return None
    survival, birth = listed(match[1], text), listed(match[2], text)
    letter = match[3].replace("v", "f")
    counts = Counts(birth=birth, survival=survival, neighbourhood=_GOLLY_SHAPES[letter])
    if not letter:
        return ParsedRule(counts, birth_survival.spell(counts))
    lists = "/".join(spell_list(each, shortest_range=3) for each in (survival, birth))
    return ParsedRule(counts, f"3D{lists}{letter.upper()}", is_spatial=True)


def _read_softology(plain: str, text: str) -> ParsedRule | None:
    match = re.fullmatch(
        r"([-0-9,.]*+)/([-0-9,.]*+)/([0-9]++)/(m|moore|v?n|vonneumann|neumann)", plain
    )
    if not match:
        return None
    survival, birth = (listed(match[n].replace("..", "-"), text, "-") for n in (1, 2))
    states = state_count(match[3], text)
    shape, letter = (MOORE, "M") if match[4][0] == "m" else (VON_NEUMANN, "N")
    counts = Counts(birth=birth, survival=survival, states=states, neighbourhood=shape)
    canonical = f"{spell_list(survival, '-')}/{spell_list(birth, '-')}/{states}/{letter}"
    return checked(ParsedRule(counts, canonical, is_spatial=True), text)
