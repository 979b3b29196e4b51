"""NDCell's RLE, for three to six dimensions. The RLE reader takes both kinds."""

from typing import BinaryIO

from ..._document import Document, rule_of
from ..holding import cannot_hold, check_listable
from .rle import read, write_extended

__all__ = ["read", "write"]


def write(document: Document, stream: BinaryIO) -> None:
    check_listable(document)
    if document.background:
        raise cannot_hold("a live background", document)
    # NDCell splits its header at commas, and would take B5/S4,10 for B5/S4.
    write_extended(document, document.cells, str(rule_of(document)).replace(",", ";"), stream)
