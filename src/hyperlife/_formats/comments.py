"""A pattern's name and comments as lines of a file, and a rule that is stated among them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from .._base.errors import BadValueError
from .._document import Document
from .._rules import Rule

# Golly reads the rest of a very long line as a new one.
_LONGEST_COMMENT = 4000
RULE_REMARK = re.compile(r"\s*rule *[:=] *(\S.*)", re.IGNORECASE)


def comment_text(line: str) -> str:
    """A comment without its `#`, `#C`, `#D` or `#O`."""
    return re.sub(r"^#(?:[CcDdOo](?![A-Za-z]))?[ \t]?", "", line).rstrip()


def with_stated_rule(document: Document) -> Document:
    """Heed the last title or comment like `Rule: B36/S23`, in a format with no place for a rule."""
    lines = (document.name or "", *document.comments)
    stated = [found for line in lines if (found := RULE_REMARK.fullmatch(line))]
    if not stated:
        return document
    line, words = stated[-1][0], stated[-1][1]
    # It stays text, so that a rule file or the caller's rule can stand in for a name.
    first = words.split()[0]
    rule = first if re.search(r"[0-9/]", first) else words.partition("(")[0].strip(" .,;") or words
    for text in (first, words.partition("(")[0], words):
        with suppress(BadValueError):
            Rule(text := text.strip(" .,;"))
            rule = text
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
