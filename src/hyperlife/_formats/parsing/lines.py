"""What the readers of text share: errors that name a line, and whole numbers in headers."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from ..._base.errors import BadValueError
from ..._base.text import MAX_GENERATIONS, quoted
from ..._document import Document
from ..._rules import Rule
from .rows import line_error

# `int` refuses much longer numbers, because its time grows with the square of their length.
MAX_DIGITS = 4000
# Golly reads the rest of a very long line as a new one.
_LONGEST_COMMENT = 4000
RULE_REMARK = re.compile(r"\s*rule *[:=] *(\S.*)", re.IGNORECASE)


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


def comment_text(line: str) -> str:
    """A comment without its `#`, `#C`, `#D` or `#O`."""
    return re.sub(r"^#(?:[CcDdOo](?![A-Za-z]))?[ \t]?", "", line).rstrip()


def with_stated_rule(document: Document, origin: str) -> Document:
    """Heed the last title or comment like `Rule: B36/S23`, in a format with no place for a rule."""
    lines = (document.name or "", *document.comments)
    stated = [found for line in lines if (found := RULE_REMARK.fullmatch(line))]
    if not stated:
        return document
    line, words = stated[-1][0], stated[-1][1]
    first = words.split()[0]
    rule: Rule | str | None = first if re.search(r"[0-9/]|life$", first, re.IGNORECASE) else None
    for text in (first, words.partition("(")[0], words):
        with suppress(BadValueError):
            rule = Rule(text.strip(" .,;"))
    if rule is None:
        notice = f"{origin}: {quoted(words)} is not a known rule, and is ignored."
        return replace(document, notices=(*document.notices, notice))
    return replace(
        document,
        rule=rule,
        name=None if document.name == line else document.name,
        comments=tuple(comment for comment in document.comments if comment != line),
    )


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
