"""Our own printouts, and text whose line breaks were lost: the printout format reads both."""

import re
from bisect import bisect_left

from ...._formats.printout.entries import SUMMARY_WORDS, VERSION_WORDS
from ...._formats.printout.parser import Printout
from ...._formats.printout.parser import Row as PrintedRow
from .claims import Block, Doubt, Passed, Reading, Row, looks_like_cells, unread_row

_OURS = re.compile(
    rf"(?m)^[ \t]*+(?:{VERSION_WORDS}|{SUMMARY_WORDS}|(?:Starting condition|After [0-9]++ cycles)"
    r"\s++(?:Rule|Board|Dimensions): )"
)
_RUN_TOGETHER = re.compile(
    r"(?:\.#|#\.)[.#]{0,99}+ {1,9}+[.#]{2}|z ?= ?-?[0-9]++ ++[.#]{2,}+(?!\S)"
)
_STATES = bytes.maketrans(b".#", b"\0\1")


def is_ours_or_pasted(text: str) -> bool:
    is_one_line = "\n" not in text.strip()
    has_rows = is_one_line and re.search(r"(?<!\S)[.#*]++(?!\S)", text) and "[" not in text
    if has_rows and not re.match(r"\s*+(?:#++ ++)?[^\W\d]++ [0-9]++: [0-9]|\s*+# [A-Z]", text):
        return True
    return bool(_OURS.search(text) or _RUN_TOGETHER.search(text))


def read_printout(text: str, origin: str) -> Reading:
    printout = Printout(text, origin)
    breaks = [mark.start() for mark in re.finditer("\n", printout.text)]

    def line(at: int) -> int:
        return bisect_left(breaks, at) + 1

    def row(printed: PrintedRow) -> Row:
        states = printed.states or printed.marks.encode().translate(_STATES)
        return Row(states, printed.x, printed.y, line(printed.at))

    reading = Reading(origin, [])
    for at in printout.unread:
        words = printout.rest_of_line(at)
        words = words if breaks[:-1] else words.partition(" ")[0]
        is_data = looks_like_cells(words) or re.search(r"[0-9]++(?![0-9.]*+ ?m?s\b)", words)
        reading.passed.append(Passed(line(at), words, bool(is_data)))
    ends = [block.at for block in printout.blocks[1:]] + [len(text)]
    for printed, end in zip(printout.blocks, ends, strict=False):
        block = Block(line(printed.at), printed.cycle, is_summary=printed.is_summary)
        block.layers = {layer: list(map(row, rows)) for layer, rows in printed.layers.items()}
        block.total, block.total_line = printed.total, line(printed.total_at)
        printed.layers.clear()  # so that a large printout is not held twice
        inside = reading.passed[
            slice(*(bisect_left(printout.unread, at) for at in (printed.at, end)))
        ]
        if unread := [words for words in inside if words.may_hold_data or not block.has_cells]:
            block.doubt = unread_row(unread[0])
        elif breaks[:-1] and (shared := _shared_line(block)):
            block.doubt = Doubt(shared, "this line holds several rows. Give each its own line.")
        reading.blocks.append(block)
        reading.rule = reading.rule or printed.rule
    return reading.checked()


def _shared_line(block: Block) -> int | None:
    """Rows side by side on some lines, but not all on one, may be layers side by side."""
    last, shared = 0, set()
    for row in block.rows():
        if row.line == last:
            shared.add(last)
        last = row.line
    return min(shared) if len(shared) > len(block.layers) else None
