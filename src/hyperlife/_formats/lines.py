"""What the readers of text share: errors that name a line, and whole numbers in headers."""

import re
from collections.abc import Iterable

from .._document import Document
from .._errors import BadValueError
from .._text import MAX_GENERATIONS, quoted

# `int` refuses much longer numbers, because its time grows with the square of their length.
MAX_DIGITS = 4000
# Golly reads the rest of a very long line as a new one.
_LONGEST_COMMENT = 4000


class Source:
    """Text, with the name that its errors start with."""

    def __init__(self, text: str, origin: str) -> None:
        self.text = text
        self.origin = origin

    def error(self, position: int, message: str) -> BadValueError:
        """An error about the line that holds the character at `position`."""
        return self.line_error(self.text.count("\n", 0, position), message)

    def line_error(self, index: int, message: str) -> BadValueError:
        return BadValueError(f"{self.origin}, line {index + 1}: {message}")

    def integer(self, word: str, position: int, what: str) -> int:
        if not re.fullmatch(r"[-+]?[0-9]+", word):
            raise self.error(position, f"{what} must be a whole number, not {quoted(word)}.")
        if len(word) > MAX_DIGITS:
            raise self.error(position, f"{what} is past the limit of {MAX_DIGITS:,} digits.")
        return int(word)

    def generation(self, word: str, position: int) -> int:
        generation = self.integer(word.replace(",", ""), position, "The generation")
        if not 0 <= generation <= MAX_GENERATIONS:
            raise self.error(position, "The generation must lie between 0 and 10^1000.")
        return generation

    def line_end(self, position: int) -> int:
        end = self.text.find("\n", position)
        return len(self.text) if end < 0 else end


def remarks(document: Document, name_mark: str, comment_mark: str) -> list[str]:
    """The name and the comments as lines, none of which can break out of its mark."""
    lines = [name_mark + " ".join(document.name.split())] if document.name else []
    for comment in document.comments:
        lines += [comment_mark + line for line in comment.splitlines() or [""]]
    return [
        (comment_mark * (start > 0) + line[start : start + _LONGEST_COMMENT]).rstrip()
        for line in lines
        for start in range(0, len(line), _LONGEST_COMMENT)
    ]


def encoded(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).replace("\0", " ").encode(errors="replace")
