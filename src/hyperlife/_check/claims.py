"""What a student's text claims: a printout, a framed board, or a bare table of totals."""

import re
from bisect import bisect_left

from .._errors import BadValueError
from .._formats import board, decoding
from .._formats.printout_parser import Printout
from .._text import printable, quoted
from .tables import bare_totals


def read_claims(text: str, origin: str) -> Printout:
    """A printout with at least one block, each of which has something to compare."""
    text = decoding.clean(text)
    if board.recognises(text):
        board.read(text, origin)  # for its errors
        text = "\n".join(map(_without_frame, text.split("\n")))
    if totals := bare_totals(text, origin):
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
