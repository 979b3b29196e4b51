"""Larger than Life, as Golly, Evans and Catagolue write it, and HROT."""

import re

from ..counts import Counts
from ..neighbourhood import MAX_RANGE, Neighbourhood
from .reading import ParsedRule, checked, listed, refusal, spell_list, state_count

_MOST_COUNT = 2**21
_NUMBER, _SHAPE = r"[0-9]{1,30}", r",N(?P<shape>.+)"
_START = rf"R(?P<range>{_NUMBER}),C(?P<states>{_NUMBER}),"
_SPAN = rf"{_NUMBER}\.\.{_NUMBER}"
_GOLLY = rf"{_START}M(?P<middle>[01]),S(?P<survival>{_SPAN}),B(?P<birth>{_SPAN}){_SHAPE}"
_HROT = rf"{_START}S(?P<survival>[-0-9,]*),B(?P<birth>[-0-9,]*?)(?:{_SHAPE})?"
_CATAGOLUE = r"(?:G(\d{1,3}))?R(\d{1,3})B(\d{1,9})T(\d{1,9})S(\d{1,9})T(\d{1,9})"
_SHAPES = {
    "M": "Moore",
    "N": "von Neumann",
    "C": "circular",
    "2": "Euclidean",
    "+": "cross",
    "X": "saltire",
    "*": "star",
    "#": "hash",
    "B": "checkerboard",
    "D": "aligned checkerboard",
    "H": "hexagonal",
    "A": "asterisk",
    "3": "tripod",
    "G": "Gaussian",
}


def read(text: str) -> ParsedRule | None:
    plain = "".join(text.upper().split())
    if evans := re.fullmatch(",".join([f"({_NUMBER})"] * 5), plain):
        plain = "R{0},C0,M1,S{3}..{4},B{1}..{2},NM".format(*evans.groups())
    if found := re.fullmatch(_CATAGOLUE, plain):
        plain = "R{1},C{0},M1,S{4}..{5},B{2}..{3},NM".format(*found.groups("0"))
    if not re.match(_START, plain):
        return None
    match = re.fullmatch(_GOLLY, plain) or re.fullmatch(_HROT, plain)
    if match is None:
        raise refusal(
            text, "is not supported. Write it like R5,C0,M1,S34..58,B34..45,NM or R2,C2,S6-9,B7-8"
        )
    if not 1 <= (r := int(match["range"])) <= MAX_RANGE:
        raise refusal(text, f"must have a range of 1 to {MAX_RANGE}")
    states = state_count(str(max(2, int(match["states"]))), text)
    middle, shape = match.groupdict().get("middle"), match["shape"] or "M"
    neighbourhood, own, state_weights = _neighbourhood(shape, r, states, text)
    own += middle == "1" and shape[0] != "W"
    dash = ".." if middle else "-"
    birth, survival = (listed(match[n], text, dash, _MOST_COUNT) for n in ("birth", "survival"))
    most = (neighbourhood.extremes(2)[1] + max(own, 0)) * max((1, *state_weights))
    if max(birth | survival, default=0) > most:
        raise refusal(text, f"has a count past the {most:,} that its neighbourhood can reach")
    if middle == "1" and 0 in survival:
        raise refusal(text, "has survival on 0, but with M1 a live cell counts itself")
    # What a cell adds to its own count is known, so it comes off the counts here.
    dead, live = state_weights[:2] or (0, 1)
    counts = Counts(
        birth=frozenset(count - own * dead for count in birth),
        survival=frozenset(count - own * live for count in survival),
        states=states,
        neighbourhood=neighbourhood,
        state_weights=state_weights,
    )
    start = f"R{r},C{states if states > 2 else 0}"
    shape = shape[0] + shape[1:].lower().replace("h", "H")
    if middle:
        spans = f"S{min(survival)}..{max(survival)},B{min(birth)}..{max(birth)}"
        return checked(ParsedRule(counts, f"{start},M{middle},{spans},N{shape}"), text)
    lists = f"S{spell_list(survival, '-')},B{spell_list(birth, '-')}"
    return checked(ParsedRule(counts, f"{start},{lists}{f',N{shape}' * (shape != 'M')}"), text)


def _neighbourhood(
    shape: str, r: int, states: int, text: str
) -> tuple[Neighbourhood, int, tuple[int, ...]]:
    """The shape, the weight that it gives the centre, and any weights of the states."""
    cells = (2 * r + 1) ** 2
    if shape in _SHAPES:
        return Neighbourhood(_SHAPES[shape], r), (r + 1) ** 2 * (shape == "G"), ()
    if re.fullmatch(r"(?:[@W].*)?L", shape):
        raise refusal(text, "is not supported: it is on a triangular grid")
    # A last H asks only that the cells be drawn as hexagons.
    match = re.fullmatch(r"@([0-9A-F]+)H?|W([0-9A-F]+)(?:,([0-9A-F]+))?H?", shape)
    if match is None:
        raise refusal(text, f"has no known shape. After N comes one of {' '.join(_SHAPES)} @ W")
    if match[1]:
        if len(match[1]) != cells // 4:
            raise refusal(text, f"needs {cells // 4:,} hex digits after N@")
        weights = list(map(int, f"{int(match[1], 16):0{cells - 1}b}"))
        weights.insert(cells // 2, 0)
    else:
        if len(match[2]) not in (cells, 2 * cells):
            raise refusal(text, f"needs {cells:,} or {2 * cells:,} hex digits after NW")
        width = len(match[2]) // cells
        sign = 1 << 4 * width - 1
        raw = (int(match[2][at : at + width], 16) for at in range(0, cells * width, width))
        weights = [value if value < sign else sign - value for value in raw]
    if match[3] and len(match[3]) != states:
        raise refusal(text, f"needs one weight for each of its {states} states")
    own, weights[cells // 2] = weights[cells // 2], 0
    state_weights = tuple(int(digit, 16) for digit in match[3] or "")
    return Neighbourhood("weighted", r, tuple(weights)), own, state_weights
