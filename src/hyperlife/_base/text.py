"""Numbers and lists as text, users' text made harmless, and tables of names."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from decimal import Decimal

_ALWAYS_SPELLED = 10**600  # the lowest limit that `str` can be given is 640 digits
_PUNCTUATION = str.maketrans("", "", "-_&^'\u2019 \t")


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


def counted(number: int, noun: str) -> str:
    return f"{brief(number)} {noun}{'' if number == 1 else 's'}"


def either(items: Iterable[str]) -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} or {last}" if most else last


def printable(text: str) -> str:
    """The text on one line, with anything that a terminal would act on escaped."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def quoted(text: str) -> str:
    """A user's text for a message: quoted, harmless and cut short."""
    return f"'{printable(text if len(text) <= 60 else text[:57] + '...')}'"


def aligned(rows: Sequence[Sequence[str]], sides: str) -> str:
    """A table, with `<` or `>` for each column but the last, which may be of any length."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    specs = [f"{side}{width}" for side, width in zip(sides, widths, strict=False)]
    return "\n".join("  ".join(map(format, row, [*specs, ""])).rstrip() for row in rows)


def data_text(module_file: str, name: str) -> str:
    """A text file that lies beside the module that reads it."""
    with open(os.path.join(os.path.dirname(module_file), name), encoding="utf-8") as file:
        return file.read()


def data_rows(module_file: str, name: str) -> list[list[str]]:
    """Each line's columns, which `|` separates. A line that starts with `# ` is a comment."""
    lines = data_text(module_file, name).split("\n")
    kept = (line for line in lines if line and not line.startswith("# "))
    return [[column.strip() for column in line.split("|")] for line in kept]


def loosely(name: str) -> str:
    """What is left of a name when letter case, spaces and punctuation do not count."""
    return name.strip().lower().translate(_PUNCTUATION)


def nearest(name: str, names: dict[str, str]) -> str | None:
    """What `names` holds for the key that is most like the name, `loosely`, if one is close."""
    from difflib import get_close_matches

    close = get_close_matches(loosely(name[:60]), names, n=1, cutoff=0.75)
    return names[close[0]] if close else None
