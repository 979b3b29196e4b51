"""The themes, and the colour of each layer and each state, for every kind of picture."""

import colorsys
from functools import lru_cache
from typing import NamedTuple

from .._base.errors import HyperlifeError
from .._rules import LIFE, Rule, transition_of
from .._rules.transition import Colour

HUES = 9
# For a rule whose colours would vanish on ours: rule files choose them for Golly's dark grey.
_GROUND_OF_RULE_FILES = (48, 48, 48)
_GOLDEN_TURN = 0.382  # between hues, so that no two states are near each other for long


def hex_colour(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


class Theme(NamedTuple):
    paper: Colour
    ink: Colour
    muted: Colour
    tile: Colour
    # Live cells in the middle layer, half way out, and in the outermost layers.
    ramp: tuple[Colour, Colour, Colour]

    def hue(self, distance: float) -> Colour:
        """The colour of live cells, from 0 in the middle layer to 1 in the outermost."""
        along = 2 * round(min(1, distance) * (HUES - 1)) / (HUES - 1)
        near, half, far = self.ramp
        return mix(near, half, along) if along < 1 else mix(half, far, along - 1)


def distance_out(index: int, count: int) -> float:
    """How far a layer is from the middle of `count`: 0 there, and up to 1 at the ends."""
    return abs(2 * index - count + 1) / max(count - 1, 6)


BLACK, WHITE = (0, 0, 0), (255, 255, 255)
PALETTES = {
    "light": Theme(
        paper=WHITE,
        ink=(24, 26, 46),
        muted=(98, 103, 128),
        tile=(232, 234, 244),
        ramp=((61, 64, 214), (200, 52, 146), (240, 124, 20)),
    ),
    "dark": Theme(
        paper=(13, 15, 30),
        ink=(238, 240, 250),
        muted=(148, 154, 184),
        tile=(33, 37, 64),
        ramp=((255, 204, 92), (255, 112, 166), (125, 190, 255)),
    ),
}


def has_state_colours(rule: Rule) -> bool:
    """Whether a cell's colour tells its state. Otherwise it tells its layer."""
    return rule.states > 2 or bool(transition_of(rule).colours)


def state_colours(rule: Rule | str | None, states: int, theme: str = "light") -> list[Colour]:
    """A colour for each of at least `states` states, from state 0: the rule's own if it has any."""
    transition = transition_of(known_rule(rule))
    ages = transition.ages and transition.states >= states
    usual = _usual(max(states, transition.states), ages, PALETTES[theme])
    own = dict(transition.colours)
    contrasts = (abs(_lightness(colour) - _lightness(usual[0])) for colour in own.values())
    if 0 not in own and any(contrast < 30 for contrast in contrasts):
        own[0] = _GROUND_OF_RULE_FILES
    if 0 in own:
        usual = _usual(len(usual), ages, PALETTES["dark" if _is_dark(own[0]) else "light"])
    return [own.get(state, colour) for state, colour in enumerate(usual)]


def state_names(rule: Rule) -> list[str]:
    """A word for each state, where there is one."""
    if transition_of(rule).ages:
        return ["dead", "alive", "ageing", *[""] * rule.states][: rule.states]
    names = transition_of(rule).state_names
    return [names.get(state, "") for state in range(rule.states)]


def known_rule(rule: Rule | str | None) -> Rule:
    """A picture can be drawn without its rule, so one that cannot be read counts as Life."""
    try:
        return Rule(rule or LIFE)
    except HyperlifeError:
        return LIFE


def _is_dark(colour: Colour) -> bool:
    return _lightness(colour) < 128


def _lightness(colour: Colour) -> float:
    red, green, blue = colour
    return 0.3 * red + 0.59 * green + 0.11 * blue


@lru_cache(16)
def _usual(states: int, ages: bool, theme: Theme) -> tuple[Colour, ...]:
    """Ageing states fade toward the ground. Others are as unlike each other as can be."""
    near, half, far = theme.ramp
    others = []
    for index in range(states - 2):
        if ages:
            age = 2 * index / max(2, states - 3)
            faded = mix(far, theme.tile, 0.62)
            others.append(mix(half, far, age) if age < 1 else mix(far, faded, age - 1))
        else:
            hue = colorsys.rgb_to_hsv(*near)[0] + _GOLDEN_TURN * (index + 1)
            red, green, blue = (round(v) for v in colorsys.hsv_to_rgb(hue % 1, 0.8, 235))
            shade = 0.22 * (index // 7 % 3)
            others.append(
                mix((red, green, blue), WHITE if _is_dark(theme.paper) else BLACK, 0.1 + shade)
            )
    return theme.tile, near, *others
