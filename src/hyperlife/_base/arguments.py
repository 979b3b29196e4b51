"""Checks on what a caller passes. `what` names the argument, as the start of a sentence."""

import operator
import re
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

from .errors import BadValueError
from .text import brief, decimal, either, quoted

MAX_GENERATIONS: int = 10**1000

# Told how far long work has come. It may raise to stop the work.
Progress = Callable[[int], object]


def whole_number(value: Any, what: str, least: int | None = None, most: int | None = None) -> int:
    """The value as a Python integer. NumPy's integers are taken too."""
    try:
        number = int(operator.index(value))
    except TypeError:
        raise BadValueError(f"{what} must be a whole number, not {quoted(str(value))}.") from None
    if least is not None and number < least:
        raise BadValueError(f"{what} must be at least {least}, not {brief(number)}.")
    if most is not None and number > most:
        raise BadValueError(f"{what}, {brief(number)}, is past the limit of {most:,}.")
    return number


def real_number(value: Any, what: str, least: float, most: float) -> float:
    if not isinstance(value, Real) or not least <= value <= most:  # type: ignore[operator]
        raise BadValueError(
            f"{what} must lie between {least:,} and {most:,}, not {quoted(str(value))}."
        )
    return float(value)


def one_of(value: Any, what: str, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise BadValueError(f"{what} must be {either(choices)}, not {quoted(str(value))}.")
    return str(value)


def progress_function(progress: Progress | None) -> Progress:
    """The caller's function, or one that does nothing."""
    if progress is not None and not callable(progress):
        raise BadValueError("progress must be a function that takes a number: how far the work is.")
    return progress or int


def generation_count(value: Any) -> int:
    """A number of generations, checked against the limit."""
    count = whole_number(value, "The number of generations", least=0)
    if count > MAX_GENERATIONS:
        raise BadValueError("The number of generations is past the limit of 10^1000.")
    return count


def parse_count(text: str, what: str = "generations") -> int:
    """Read `1000000`, `1e6` or `2^20`, exactly."""
    plain = text.strip().lower().replace("**", "^").replace("_", "")
    if plain.startswith("-"):
        raise BadValueError(f"The number of {what} cannot be negative: {quoted(text)}.")
    if re.fullmatch(r"[0-9]{1,3}(,[0-9]{3})+", plain):
        plain = plain.replace(",", "")
    past_limit = BadValueError(f"The number of {what} is past the limit of 10^1000.")
    count: int | None = None
    if len(plain) > 1100:
        raise past_limit
    if re.fullmatch(r"[0-9]{1,600}", plain):
        count = int(plain)
    elif power := re.fullmatch(r"([0-9]+)\^([0-9]+)", plain):
        base, exponent = map(int, power.groups())
        if (base.bit_length() - 1) * exponent > MAX_GENERATIONS.bit_length():
            raise past_limit
        count = base**exponent
    elif number := re.fullmatch(r"[0-9]+(?:\.[0-9]+)?(?:e\+?([0-9]+))?", plain):
        if int(number[1] or 0) > 2200:
            raise past_limit
        numerator, denominator = decimal(plain).as_integer_ratio()
        count = numerator if denominator == 1 else None
    if count is None:
        raise BadValueError(
            f"{quoted(text)} is not a number of {what}. Write it like 1000, 1e6 or 2^20."
        )
    if count > MAX_GENERATIONS:
        raise past_limit
    return count
