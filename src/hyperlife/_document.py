"""What a file or a piece of text says, before the caller's settings are applied."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ._base.text import printable
from ._cells import Cells
from ._cells.field import on_first_axes
from ._rules import LIFE, Rule
from ._space import PLAIN_SEAM, Box, Seam, Size, Space, lengths, spell_size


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
    format: str | None = None  # that it was read from, or is being written in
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


def rule_of(document: Document) -> Rule:
    return Rule(document.rule or LIFE)


def space_of(document: Document) -> Space:
    edges = (document.edges or "dead") if document.size else "infinite"
    return Space(document.cells.dimensions, edges, document.size, document.seam)


def settings_in_words(document: Document) -> list[str]:
    """The rule and dimensions, then any board. Golly's suffix says where a twist or a shift is."""
    space = space_of(document)
    rule = f"{printable(str(document.rule))} in " if document.rule else ""
    words = [f"{rule}{space.dimensions}-D"]
    if space.size is None:
        return words
    board = space.surface if space.is_twisted else spell_size(space.size)
    return [*words, f"{space.edges} edges" if space.is_plain else f"on {space.name} {board}"]


def frame_of(document: Document, on_board: bool = True) -> Box:
    """What a grid shows on each axis: the window, or else the board, or else the live cells."""
    unknown = (None,) * document.cells.dimensions
    used = document.cells.bounds or (range(1),) * len(unknown)
    sides = document.size if document.size and on_board else unknown
    axes = zip(document.window or unknown, sides, used, strict=True)
    return tuple(asked or (range(side) if side else span) for asked, side, span in axes)


def as_line(document: Document) -> Document:
    """The document in one dimension, if it has just one row. If not, it stays as it is."""
    cells = document.cells
    sides = (*lengths(cells.bounds or ())[1:], *(document.size or ())[1:])
    if any(side not in (1, None) for side in sides):
        return document
    size = document.size[:1] if document.size and document.size[0] else None
    return replace(
        document,
        cells=on_first_axes(cells, 1),
        size=size,
        edges=document.edges if size else None,
        extent=document.extent and document.extent[:1],
    )
