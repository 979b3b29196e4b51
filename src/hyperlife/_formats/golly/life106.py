"""Life 1.06: one `x y` line for each live cell."""

from typing import BinaryIO

from ..._cells import CellList
from ..._document import Document
from ..._text.columns import Layout, integer_rows
from ..._text.lines import Source
from ..holding import check_listable
from ..numbers import batches, spelled_rows
from .remarks import HashLines


def read(text: str, origin: str) -> Document:
    source = Source(text, origin)
    start = HashLines.signature(source, r"# ?Life +1\.06")
    found = HashLines(source)
    found.add_all(start or 0)
    spaced = Source(text.replace(",", " ").replace(";", " "), origin)
    rows = integer_rows(spaced, start or 0, Layout(2, [0, 1]))
    if start is None and not len(rows):
        raise source.error(0, "there is no '#Life 1.06' line, nor any cell.")
    return found.document(CellList.of(rows))


def write(document: Document, stream: BinaryIO) -> None:
    check_listable(document)
    stream.write(b"#Life 1.06\n")
    for batch in batches(document.cells):
        stream.write(spelled_rows(batch, " "))
