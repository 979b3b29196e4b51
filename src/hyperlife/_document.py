"""What a file or a piece of text says, before the caller's settings are applied."""

from dataclasses import dataclass

from ._cells import Cells
from ._rules import Rule


@dataclass(frozen=True)
class Document:
    """Cells and settings. None means that the source is silent."""

    cells: Cells
    # Text stays unparsed until it is needed, so that the caller's rule can replace a foreign one.
    rule: Rule | str | None = None
    edges: str | None = None
    size: tuple[int, ...] | None = None
    # The size of the picture or array, dead margins included: the board, if edges need one.
    extent: tuple[int, ...] | None = None
    generation: int = 0
    name: str | None = None
    comments: tuple[str, ...] = ()
    format: str | None = None
    # One-line remarks for the command to show on standard error.
    notices: tuple[str, ...] = ()
