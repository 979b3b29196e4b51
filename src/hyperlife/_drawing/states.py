"""The colour of each state, for every kind of picture."""

import colorsys
import re
from functools import lru_cache

from .._base.errors import HyperlifeError
from .._base.text import printable
from .._rules import LIFE, Rule, source_of, transition_of
from .._rules.notations.sections import is_rule_file, sections
from .scene import BLACK, PALETTES, WHITE, Colour, Theme, mix

# For a rule whose colours would vanish on ours: rule files choose them for Golly's dark grey.
_GROUND_OF_RULE_FILES = (48, 48, 48)
_GOLDEN_TURN = 0.382  # between hues, so that no two states are near each other for long


def has_state_colours(rule: Rule) -> bool:
    """Whether a cell's colour tells its state. Otherwise it tells its layer."""
    return rule.states > 2 or bool(transition_of(rule).colours)


def state_colours(rule: Rule | str | None, states: int, theme: str = "light") -> list[Colour]:
    """A colour for each of at least `states` states, from state 0: the rule's own if it has any."""
    transition = transition_of(known_rule(rule))
    ages = transition.ages and transition.states >= states
    usual = _usual(max(states, transition.states), ages, PALETTES[theme])
    own = dict(transition.colours)
    if 0 not in own and any(_looks_like(colour, usual[0]) for colour in own.values()):
        own[0] = _GROUND_OF_RULE_FILES
    if 0 in own:
        usual = _usual(len(usual), ages, PALETTES["dark" if _is_dark(own[0]) else "light"])
    return [own.get(state, colour) for state, colour in enumerate(usual)]


@lru_cache(8)
def _names_in(source: str) -> dict[int, str]:
    """From a rule file's @NAMES, whose lines are a state and its name."""
    found = (part for part in sections(source, "The rule", 1) if part.kind == "NAMES")
    lines = (re.fullmatch(r"([0-9]{1,3})\s+(.+)", line) for part in found for _, line in part.lines)
    return {int(line[1]): printable(line[2])[:40] for line in lines if line}


def state_names(rule: Rule) -> list[str]:
    """A word for each state, where there is one."""
    if transition_of(rule).ages:
        return ["dead", "alive", "ageing", *[""] * rule.states][: rule.states]
    names = _names_in(source) if is_rule_file(source := source_of(rule)) else {}
    return [names.get(state, "") for state in range(rule.states)]


def known_rule(rule: Rule | str | None) -> Rule:
    """A picture can be drawn without its rule, so one that cannot be read counts as Life."""
    try:
        return Rule(rule or LIFE)
    except HyperlifeError:
        return LIFE


def _looks_like(first: Colour, second: Colour) -> bool:
    return abs(_lightness(first) - _lightness(second)) < 30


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
