"""The cells and settings of a printout's last generation."""

import numpy as np

from ..._base.arguments import MAX_GENERATIONS
from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._base.text import brief, printable, quoted
from ..._cells import CellList, Cells, from_listed
from ..._cells.base import narrowed
from ..._document import Document
from ..._rules import with_commas
from ..._space import MAX_DIMENSIONS, PLAIN_SEAM, Seam, Size
from ..._text.lines import whole
from ..._text.printouts.assembly import readings
from ..._text.printouts.claims import CycleBlock, Expectation, Printout, Wording
from .. import settings


def read(text: str, origin: str) -> Document:
    """The last generation that the text shows."""
    printout = next(readings(text, Expectation(origin, is_plain=True)))
    blocks = list(printout.blocks())
    for unread in printout.unread:
        if (blocks and unread.line >= blocks[0].line) or (unread.problem and unread.line > 1):
            is_slip = unread.problem and "Total active" not in unread.problem
            problem = f"{quoted(unread.text)} is not part of a printout."
            raise printout.error(unread.line, unread.problem if is_slip else problem)
    if not blocks:
        raise BadValueError(f"{printable(origin)} is not a printout: it has no heading or layer.")
    block = blocks[-1]
    _check_whole(printout, blocks, last_line=text.rstrip().count("\n") + 1)
    _check_rows_are_placed(printout, block)
    size, edges, seam = _board(block)
    cells = _cells(block, _dimensions(printout, block, size))
    for total in block.totals:
        if total.value != cells.population:
            raise printout.error(
                total.line,
                f"the total is {brief(total.value)}, "
                f"but the layers show {brief(cells.population)} live cells.",
            )
    if size:
        settings.checked_space(cells.dimensions, edges or "dead", size, seam)
    rule = block.settings.get("rule")
    return Document(
        cells,
        rule=with_commas(rule["text"]) if rule else None,
        edges=edges,
        size=size,
        seam=seam,
        background=int("background" in block.settings),
        extent=None if _is_ours(printout, block) else _extent(block),
        generation=block.cycle or 0,
        format="printout",
        left_out=("all but its last generation",) * (len(blocks) > 1)
        + ("its other lines",) * bool(printout.unread),
    )


def _is_ours(printout: Printout, block: CycleBlock) -> bool:
    return printout.is_ours or block.has_column_mark


def _check_whole(printout: Printout, blocks: list[CycleBlock], last_line: int) -> None:
    """Refuse a text that holds less than the cells."""
    block = blocks[-1]
    is_headed = block.cycle is not None or block.is_start
    is_bare = any(total.value or not is_headed for total in block.totals)
    if "summary" in block.settings or (is_bare and not block.layers):
        kind = "a summary" if "summary" in block.settings else "a total"
        raise printout.error(
            block.line, f"this is only {kind}, without the cells. Save them with -o FILE."
        )
    is_open = not block.layers or printout.ends_with_label or any(b.totals for b in blocks)
    is_worded = any(total.wording is Wording.PLAIN for total in block.totals)
    if (is_open and not block.totals) or (_is_ours(printout, block) and not is_worded):
        raise printout.error(last_line, "the printout is cut off here.")
    if (block.cycle or 0) > MAX_GENERATIONS:
        raise printout.error(block.line, "the generation is past the limit of 10^1000.")


def _check_rows_are_placed(printout: Printout, block: CycleBlock) -> None:
    """Refuse rows whose true place the text does not give."""
    if "lost ruler" in block.settings:
        raise printout.error(block.line, "the 0 that marks x=0 no longer stands above its column.")
    rows = list(block.rows())
    if odd := next((row for row in rows if (row.y is None) != (rows[0].y is None)), None):
        raise printout.error(odd.line, "some rows have numbers and some have none.")
    if block.doubt and block.doubt.line >= next(printout.blocks()).line:
        raise printout.error(*block.doubt)
    sizes = {(len(layer), len(layer[0].states)) for layer in block.layers.values()}
    if len(sizes) > 1 and rows[0].y is None and not _is_ours(printout, block):
        raise printout.error(
            block.line,
            "the layers differ in height or width and their rows have no numbers, so the cells "
            "have no certain place. `hyperlife check` can still compare such a printout.",
        )


def _board(block: CycleBlock) -> tuple[Size | None, str | None, Seam]:
    if not (board := block.settings.get("board")):
        return None, None, PLAIN_SEAM
    size = tuple(
        None if side == "inf" else whole(side) for side in board["size"].lower().split("x")
    )
    shift = whole(board["shift"] or "0")
    seam = Seam(
        int(board["twist"] not in ("x", "X")),
        (shift, 0) if board["shifted"] in ("x", "X") else (0, shift),
    )
    return size, board["edges"].lower(), seam


def _dimensions(printout: Printout, block: CycleBlock, size: Size | None) -> int:
    if not (size or "dimensions" in block.settings):
        return block.axes
    stated = len(size) if size else int(block.settings["dimensions"]["count"])
    is_line = stated == 1 and block.axes == 2 and all(row.y is None for row in block.rows())
    if not 1 <= stated <= MAX_DIMENSIONS or (block.layers and stated != block.axes and not is_line):
        raise printout.error(block.line, f"the layers do not fit {stated} dimensions.")
    if size and 0 in size:
        raise printout.error(block.line, "a board is at least one cell long on each axis.")
    return stated


def _cells(block: CycleBlock, dimensions: int) -> Cells:
    if not (population := block.population):
        return CellList.empty(dimensions)
    Memory().require(32 * population * (dimensions + 2), "Reading the printout")
    rows = [row.states for row in block.rows()]
    states = np.frombuffer(b"".join(rows), np.uint8)
    places = np.flatnonzero(states != 0)
    offsets = np.cumsum([0, *map(len, rows)])
    row = offsets.searchsorted(places, "right") - 1
    starts = [
        (shown.x or 0, index if shown.y is None else shown.y)
        for layer in block.layers.values()
        for index, shown in enumerate(layer)
    ]
    heights = list(map(len, block.layers.values()))
    layer = np.repeat(np.arange(len(heights)), heights)[row]
    depths = narrowed(np.array(list(block.layers), object))[layer]
    coordinates = np.hstack([narrowed(np.array(starts, object))[row], depths])[:, :dimensions]
    coordinates[:, 0] += places - offsets[row]
    if "key" in block.settings:
        return from_listed(coordinates, states[places])
    return CellList.of(coordinates)


def _extent(block: CycleBlock) -> tuple[int, ...] | None:
    """The size of plain layers that count from 0, as of an array."""
    rows = list(block.rows())
    if not rows or rows[0].y is not None:
        return None
    depth = (max(1, max(axis) + 1) for axis in zip(*block.layers, strict=True))
    return len(rows[0].states), len(rows) // len(block.layers), *depth
