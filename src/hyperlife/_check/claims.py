"""What a student's text claims: a printout, a framed board, or a bare table of totals."""

import re
from bisect import bisect_left

from .._base.errors import BadValueError
from .._base.text import printable, quoted
from .._formats import decoding
from .._formats.printout.parser import Block, Printout
from .._formats.text import board
from .marks import with_plain_marks, without_colours
from .tables import bare_totals


def read_claims(text: str, origin: str) -> Printout:
    """A printout with at least one block, each of which has something to compare."""
    text = without_colours(decoding.clean(text))
    if board.recognises(text):
        board.read(text, origin)  # for its errors
        text = "\n".join(map(_without_frame, text.split("\n")))
    if totals := bare_totals(text, origin):
        printout = Printout("", origin)
        printout.text, printout.blocks = text, totals
        return printout

    text = with_plain_marks(text)
    printout = Printout(text, origin)
    blocks = printout.blocks
    ends = [block.at for block in blocks[1:]] + [len(text)]
    shown = {block.cycle for block in blocks if block.layers or block.total is not None}
    printout.blocks = []
    for block, end in zip(blocks, ends, strict=False):
        if _is_aside(block, shown):
            continue
        printout.blocks.append(block)
        first = bisect_left(printout.unread, block.at)
        unread = printout.unread[first : first + 1]
        lacks_rows = block.total is None or (block.total and block.layers)
        if lacks_rows and not any(block.rows()) and unread and unread[0] < end:
            words = quoted(printout.rest_of_line(unread[0]))
            raise printout.error(
                unread[0], f"{words} is neither a row of '#' and '.' nor 'Total active: N'."
            )
    if not any(block.total is not None or any(block.rows()) for block in blocks):
        raise BadValueError(
            f"{printable(origin)} has nothing to compare: no rows of '#' and '.', and no totals."
        )
    return printout


def _is_aside(block: Block, shown: set[int | None]) -> bool:
    """A mere mention of a cycle that is shown elsewhere, or a line of `#` between two cycles."""
    if block.total is not None or block.is_summary:
        return False
    if block.cycle is not None:
        return not block.layers and block.cycle in shown
    rows = [row.marks for row in block.rows()]
    return bool(shown - {None}) and len(rows) == 1 and len(rows[0]) > 4 and "." not in rows[0]


def _without_frame(line: str) -> str:
    row = re.fullmatch(r"\s*#([ *]+)#\s*", line)
    return row[1].replace(" ", ".") if row else ""
