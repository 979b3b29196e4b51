"""Numbers as text, and users' text made harmless."""

import operator
import re
from typing import TYPE_CHECKING, Any

from .errors import BadValueError

if TYPE_CHECKING:
    from decimal import Decimal

MAX_GENERATIONS: int = 10**1000
_ALWAYS_SPELLED = 10**600  # the lowest limit that `str` can be given is 640 digits


def decimal(value: int | str) -> "Decimal":
    """Most commands never need one, and importing it would lengthen their start-up."""
    from decimal import Decimal

    return Decimal(value)


def digits(number: int) -> str:
    """A whole number in decimal, however long: `str` refuses more than 4,300 digits."""
    return f"{number:d}" if abs(number) < _ALWAYS_SPELLED else str(decimal(number))


def brief(number: int) -> str:
    """A whole number short enough for a message."""
    return f"{number:,}" if abs(number) < 10**15 else f"{decimal(number):.2e}"


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would act on escaped."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: str) -> str:
    """A user's text for a message: quoted, harmless and cut short."""
    return f"'{printable(text if len(text) <= 60 else text[:57] + '...')}'"


def whole_number(value: Any, what: str, least: int | None = None, most: int | None = None) -> int:
    """The value as a Python integer, or an error that names `what`."""
    try:
        number = int(operator.index(value))
    except TypeError:
        raise BadValueError(f"{what} must be a whole number, not {quoted(str(value))}.") from None
    if least is not None and number < least:
        raise BadValueError(f"{what} must be at least {least}, not {brief(number)}.")
    if most is not None and number > most:
        raise BadValueError(f"{what}, {brief(number)}, is past the limit of {most:,}.")
    return number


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
