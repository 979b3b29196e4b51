"""What a file or a piece of text says, before the caller's settings are applied."""

from dataclasses import dataclass
from typing import NamedTuple

from ._cells import Cells
from ._rules import Rule
from ._space import PLAIN_SEAM, Seam, Size


class Doubt(NamedTuple):
    """A second reading of a source. It is refused, unless the caller names the format."""

    message: str
    states: int = 2  # the fewest that a rule needs for the second reading to run


@dataclass(frozen=True)
class Document:
    """Cells and settings. None means that the source is silent."""

    cells: Cells
    # Text stays unparsed until it is needed, so that the caller's rule can replace a foreign one.
    rule: Rule | str | None = None
    edges: str | None = None
    size: Size | None = None
    # The size of the picture or array, dead margins included: the board, if edges need one.
    extent: tuple[int, ...] | None = None
    generation: int = 0
    name: str | None = None
    comments: tuple[str, ...] = ()
    format: str | None = None
    # One-line remarks for the command to show on standard error.
    notices: tuple[str, ...] = ()
    seam: Seam = PLAIN_SEAM
    # On endless space under B0, the state of all the cells that are not listed.
    background: int = 0
    doubt: Doubt | None = None
    # What the source holds besides all this, such as "its other patterns".
    left_out: tuple[str, ...] = ()
    # Why its own rule cannot run. A caller who gives another rule never hears of it.
    rule_fault: str | None = None
    # The part that was asked for, with None for a whole axis. The cells are cropped to it.
    window: tuple[range | None, ...] | None = None
