"""What a student's text claims: a printout, a framed board, or a bare table of totals."""

import json
import re
from bisect import bisect_left

from .._errors import BadValueError
from .._formats import board, decoding
from .._formats.printout_parser import Block, Printout, whole
from .._formats.rows import is_prose
from .._text import printable, quoted

_NUMBERS = re.compile(r"[\[(]?\s*+[0-9]++(?:[\s,;:]++[0-9]++)*+[\s,;]*+[\])]?")
_GROUPED = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+")


def read_claims(text: str, origin: str) -> Printout:
    """A printout with at least one block, each of which has something to compare."""
    text = decoding.clean(text)
    if board.recognises(text):
        board.read(text, origin)  # for its errors
        text = "\n".join(map(_without_frame, text.split("\n")))
    if totals := _json_totals(text) or _table_totals(text):
        printout = Printout("", origin)
        printout.text, printout.blocks = text, totals
        return printout

    printout = Printout(text, origin)
    blocks = printout.blocks
    ends = [block.at for block in blocks[1:]] + [len(text)]
    for block, end in zip(blocks, ends, strict=False):
        unread = printout.unread[bisect_left(printout.unread, block.at) :][:1]
        if block.total is None and not any(block.rows()) and unread and unread[0] < end:
            words = quoted(printout.rest_of_line(unread[0]))
            raise printout.error(
                unread[0], f"{words} is neither a row of '#' and '.' nor 'Total active: N'."
            )
    if not any(block.total is not None or any(block.rows()) for block in blocks):
        raise BadValueError(
            f"{printable(origin)} has nothing to compare: no rows of '#' and '.', and no totals."
        )
    return printout


def _without_frame(line: str) -> str:
    row = re.fullmatch(r"\s*#([ *]+)#\s*", line)
    return row[1].replace(" ", ".") if row else ""


def _lines(text: str) -> list[tuple[int, str]]:
    """Each line that is not blank, with its place in the text."""
    return [(line.start(), line[0].rstrip()) for line in re.finditer(r"\S.*", text)]


def _json_totals(text: str) -> list[Block]:
    """The output of `hyperlife run --json`."""
    if not text.lstrip().startswith("{"):
        return []
    blocks = []
    for at, line in _lines(text):
        try:
            entry = json.loads(line, parse_int=whole)
            cycle, total = entry["generation"], entry["population"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return []
        if type(cycle) is not int or type(total) is not int or cycle < 0:
            return []
        blocks.append(Block(at, cycle, total=total, total_at=at))
    return blocks


def _table_totals(text: str) -> list[Block]:
    """Totals alone, or a cycle and a total on each line, under an optional line of words."""
    if "#" in text:
        return []
    lines = _lines(text)
    if lines and is_prose(lines[0][1]) and not re.search("[0-9]", lines[0][1]):
        del lines[0]
    if not all(_NUMBERS.fullmatch(line) for _, line in lines):
        return []
    if all(line.isdigit() or _GROUPED.fullmatch(line) for _, line in lines):
        rows = [[line.replace(",", "")] for _, line in lines]
    else:
        rows = [re.findall("[0-9]+", line) for _, line in lines]
    places = [at for at, _ in lines]
    if len(rows) > 1 and all(len(row) == 2 for row in rows):
        return [
            Block(at, whole(cycle), total=whole(total), total_at=at)
            for at, (cycle, total) in zip(places, rows, strict=True)
        ]
    if len(rows) > 1 and any(len(row) > 1 for row in rows):
        return []
    return [
        Block(at, total=whole(total), total_at=at)
        for at, row in zip(places, rows, strict=True)
        for total in row
    ]
