"""David Bell's dbLife: `!` comments, then rows of `O` and `.` that may have counts.

A line such as `2k3h@!` moves the top-left corner with the keys of vi: 2 up and 3 left.
"""

import re

from ..._base.text import quoted
from ..._cells import place
from ..._document import Document
from ..._text.lines import Source
from ..comments import with_stated_rule
from . import run_lengths
from .run_lengths import Alphabet, StrayCharacterError

_ALPHABET = Alphabet(".", "O*", "\n", ignored=" \t")
_OPENING = re.compile(r"(?:\s*+!.*+)*+\s*+(?:((?:[0-9]{0,100}[hjkl])*+)@!?[ \t]*+\n)?")
_MOVES = {"h": (-1, 0), "l": (1, 0), "k": (0, -1), "j": (0, 1)}


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    opening = _OPENING.match(text)
    assert opening is not None
    if not opening[0].strip():
        raise source.error(0, "a dbLife file starts with a '!' comment.")
    x = y = 0
    for times, key in re.findall(r"([0-9]*)(.)", opening[1] or ""):
        x, y = (at + step * int(times or 1) for at, step in zip((x, y), _MOVES[key], strict=True))
    start = opening.end()
    stop = re.compile(r"^!|\Z", re.MULTILINE).search(text, start)
    assert stop is not None
    if more := re.compile(r"^[ \t]*+[^!\s]", re.MULTILINE).search(text, stop.start()):
        raise source.error(more.start(), "the cells go on after a comment. Move it to the top.")
    if count := re.compile(r"[0-9][ \t]*+\n").search(text, start, stop.start()):
        raise source.error(count.start(), "a count has no cell after it.")
    try:
        cells, _ = run_lengths.parse(source, start, stop.start(), _ALPHABET)
    except StrayCharacterError as stray:
        fault = "is not part of a row. Use 'O', '.' and counts."
        raise source.error(stray.position, f"{quoted(text[stray.position])} {fault}") from None
    comments = tuple(line.strip() for line in re.findall(r"(?m)^[ \t]*!(.*)", text))
    return with_stated_rule(Document(place(cells, (x, y)), comments=comments))
