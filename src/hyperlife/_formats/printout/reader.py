"""The cells and settings of a printout's last generation."""

import numpy as np

from ..._base.errors import BadValueError
from ..._base.memory import Memory
from ..._base.text import MAX_GENERATIONS, brief, printable, quoted
from ..._cells import CellList, Cells, from_listed
from ..._cells.base import narrowed
from ..._document import Document
from ..._rules import with_commas
from ..._space import MAX_DIMENSIONS
from ..._text.marks import ADVICE
from .. import settings
from ..rows import live_places
from .parser import Block, Printout


def read(text: str, origin: str) -> Document:
    """The last generation that the text shows."""
    printout = Printout(text, origin)
    if not printout.blocks:
        raise BadValueError(f"{printable(origin)} is not a printout: it has no heading or layer.")
    block = printout.blocks[-1]
    _check_whole(printout, block)
    _check_rows_are_placed(printout, block)
    cells = _cells(block, _dimensions(printout, block))
    if block.total not in (None, cells.population):
        raise printout.error(
            block.total_at,
            f"the total is {brief(block.total or 0)}, "
            f"but the layers show {brief(cells.population)} live cells.",
        )
    if block.size:
        settings.checked_space(cells.dimensions, block.edges or "dead", block.size, block.seam)
    return Document(
        cells,
        rule=block.rule and with_commas(block.rule),
        edges=block.edges,
        size=block.size,
        seam=block.seam,
        background=block.background,
        extent=_extent(block),
        generation=block.cycle or 0,
        format="printout",
        left_out=("all but its last generation",) * (len(printout.blocks) > 1)
        + ("its other lines",) * bool(printout.unread),
    )


def _check_whole(printout: Printout, block: Block) -> None:
    """Refuse a text that holds less than the cells, or more than a title."""
    if unread := [at for at in printout.unread if at > printout.blocks[0].at]:
        words = quoted(printout.rest_of_line(unread[0]))
        raise printout.error(unread[0], f"{words} is not part of a printout.")
    is_bare = block.total or (block.total == 0 and block.cycle is None)
    if block.is_summary or (is_bare and not block.layers):
        kind = "a summary" if block.is_summary else "a total"
        raise printout.error(
            block.at, f"this is only {kind}, without the cells. Save them with -o FILE."
        )
    if block.total is None and (
        block.is_ours
        or not any(block.rows())
        or any(earlier.total is not None for earlier in printout.blocks)
    ):
        raise printout.error(len(printout.text.rstrip()), "the printout is cut off here.")
    if (block.cycle or 0) > MAX_GENERATIONS:
        raise printout.error(block.at, "the generation is past the limit of 10^1000.")


def _check_rows_are_placed(printout: Printout, block: Block) -> None:
    """Refuse rows whose true place the text does not give."""
    if block.lost_ruler:
        raise printout.error(block.at, "the 0 that marks x=0 no longer stands above its column.")
    rows = list(block.rows())
    if odd := next((row for row in rows if (row.y is None) != (rows[0].y is None)), None):
        raise printout.error(odd.at, "some rows have numbers and some have none.")
    if not rows or rows[0].y is not None or block.is_ours:
        return
    if odd := next((row for row in rows if len(row.marks) != len(rows[0].marks)), None):
        raise printout.error(odd.at, f"this row is not as long as the first. {ADVICE}")
    if len({len(layer) for layer in block.layers.values()}) > 1:
        raise printout.error(
            block.at,
            "the layers differ in height and their rows have no numbers, so the cells have no "
            "certain place. `hyperlife check` can still compare such a printout.",
        )


def _dimensions(printout: Printout, block: Block) -> int:
    shown = 2 + len(next(iter(block.layers), ()))
    stated = len(block.size) if block.size else block.dimensions
    if stated is None:
        return shown
    is_line = stated == 1 and shown == 2 and all(row.y is None for row in block.rows())
    if not 1 <= stated <= MAX_DIMENSIONS or (block.layers and stated != shown and not is_line):
        raise printout.error(block.at, f"the layers do not fit {stated} dimensions.")
    if block.size and 0 in block.size:
        raise printout.error(block.at, "a board is at least one cell long on each axis.")
    return stated


def _cells(block: Block, dimensions: int) -> Cells:
    column, row = live_places([row.marks for row in block.rows()], "#")
    if not len(row):
        return CellList.empty(dimensions)
    Memory().require(32 * len(row) * dimensions, "Reading the printout")
    starts = [
        (row.x or 0, index if row.y is None else row.y)
        for rows in block.layers.values()
        for index, row in enumerate(rows)
    ]
    heights = [len(rows) for rows in block.layers.values()]
    layer = np.repeat(np.arange(len(heights)), heights)[row]
    places = narrowed(np.array(starts, object))[row]
    depths = narrowed(np.array(list(block.layers), object))[layer]
    coordinates = np.hstack([places, depths])[:, :dimensions]
    coordinates[:, 0] += column
    if not block.key:
        return CellList.of(coordinates)
    states = b"".join(row.states or b"\1" * row.marks.count("#") for row in block.rows())
    return from_listed(coordinates, np.frombuffer(states.replace(b"\0", b""), np.uint8))


def _extent(block: Block) -> tuple[int, ...] | None:
    """The size of plain layers that count from 0, as of an array."""
    rows = list(block.rows())
    if not rows or rows[0].y is not None or block.is_ours:
        return None
    depth = (max(1, max(axis) + 1) for axis in zip(*block.layers, strict=True))
    return len(rows[0].marks), len(rows) // len(block.layers), *depth
