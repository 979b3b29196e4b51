"""NDCell's RLE, for three to six dimensions. The RLE reader takes both kinds."""

from typing import BinaryIO

from ..._document import Document
from ..holding import cannot_hold, check_dimensions, check_listable, check_no_board, rule_of
from .rle import read, write_extended

__all__ = ["check_settings", "read", "write"]


def check_settings(document: Document) -> None:
    check_dimensions("ndrle", document, 3, 6)
    check_no_board("ndrle", document)


def write(document: Document, stream: BinaryIO) -> None:
    check_listable("ndrle", document)
    if document.background:
        raise cannot_hold("ndrle", "a live background", document)
    # NDCell splits its header at commas, and would take B5/S4,10 for B5/S4.
    write_extended(document, document.cells, str(rule_of(document)).replace(",", ";"), stream)
