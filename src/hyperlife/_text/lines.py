"""Text as lines: errors that name one, titles, and whole numbers in headers."""

import re
from collections.abc import Iterator

from .._base.arguments import MAX_GENERATIONS
from .._base.errors import BadValueError
from .._base.machine import Memory
from .._base.text import decimal, printable, quoted
from . import DEAD_MARKS, LIVE_MARKS

# `int` refuses much longer numbers, because its time grows with the square of their length.
MAX_DIGITS = 4000
_BYTES_A_LINE = 160
_MAX_TITLE_LINES = 100
_LINE = re.compile(r"\s*(.*)(\n[^\S\n]*\n)?")
_UNDERLINE = re.compile(r"[-=~]{3,}")


class Source:
    """Text, with the name that its errors start with. Lines and positions count from 0."""

    def __init__(self, text: str, origin: str) -> None:
        self.text = text
        self.origin = origin

    def error(self, position: int, message: str) -> BadValueError:
        """An error about the line that holds the character at `position`."""
        return self.line_error(self.text.count("\n", 0, position), message)

    def line_error(self, line: int, message: str) -> BadValueError:
        return line_error(self.origin, line + 1, message)

    def integer(self, word: str, line: int, what: str) -> int:
        if not re.fullmatch(r"[-+]?[0-9]+", word):
            raise self.line_error(line, f"{what} must be a whole number, not {quoted(word)}.")
        if len(word) > MAX_DIGITS:
            raise self.line_error(line, f"{what} is past the limit of {MAX_DIGITS:,} digits.")
        return int(word)

    def generation(self, word: str, line: int) -> int:
        generation = self.integer(word.replace(",", ""), line, "the generation")
        if not 0 <= generation <= MAX_GENERATIONS:
            raise self.line_error(line, "the generation must lie between 0 and 10^1000.")
        return generation

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, each with its index."""
    index = position = 0
    for match in re.finditer(r"\S.*", text):
        index += text.count("\n", position, match.start())
        position = match.end()
        yield index, match[0].rstrip()


def whole(text: str) -> int:
    """A number in decimal, however long: `int` refuses more than 4,300 digits."""
    return int(text) if len(text) < 600 else int(decimal(text))


def line_error(origin: str, line: int, problem: str) -> BadValueError:
    return BadValueError(f"{printable(origin)}, line {line}: {problem}")


def is_prose(line: str) -> bool:
    """Tell words from a row of cells, even one with a slip in it."""
    sample = line[:200]
    others = sum(c.isalnum() and c not in LIVE_MARKS + DEAD_MARKS for c in sample)
    return others > 0 and others >= min(3, sum(c in ".#*01" for c in sample))


def split_title(text: str) -> tuple[tuple[str, ...], int]:
    """The lines of words that stand above a blank line, and where the text after them starts."""
    title: list[str] = []
    kept = start = 0
    for match, _ in zip(_LINE.finditer(text), range(_MAX_TITLE_LINES), strict=False):
        line = match[1].rstrip()
        if is_prose(line):
            title.append(line)
        elif not (len(title) > kept and _UNDERLINE.fullmatch(line)):
            break
        if match[2]:
            kept, start = len(title), match.end()
    return tuple(title[:kept]), start


def lines_from(text: str, start: int) -> tuple[list[str], int]:
    """The lines from `start` on, less trailing spaces and outer blanks; and the first's number."""
    if not (first := re.compile(r"\S").search(text, start)):
        return [], 1
    start = text.rfind("\n", 0, first.start()) + 1
    body = text[start:].rstrip()
    Memory().require(4 * len(body) + _BYTES_A_LINE * body.count("\n"), "Reading the picture")
    return [line.rstrip() for line in body.split("\n")], text.count("\n", 0, start) + 1
