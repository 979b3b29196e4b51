"""The colour of each state, for every kind of picture."""

from .._rules import Rule
from .scene import PALETTES, Colour, mix


def state_colours(rule: Rule | str | None, states: int, theme: str = "light") -> list[Colour]:
    """A colour for each of at least `states` states, from state 0."""
    palette = PALETTES[theme]
    _, half, far = palette.ramp
    ageing = [mix(half, far, age / max(1, states - 3)) for age in range(states - 2)]
    return [palette.tile, palette.hue(0), *ageing]
