"""The layered printout: what `hyperlife run` prints, and what the exercise and the puzzle do."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from ..._base.arguments import MAX_GENERATIONS
from ..._base.errors import BadValueError
from ..._base.machine import Memory
from ..._base.text import brief, digits, printable, quoted
from ..._cells import MAX_LISTED, CellList, Cells, States, from_listed
from ..._cells.base import narrowed, slices, translated
from ..._document import Document, frame_of, rule_of, space_of
from ..._rules import LIFE, with_commas
from ..._space import (
    MAX_DIMENSIONS,
    PLAIN_SEAM,
    Box,
    Cell,
    Seam,
    Size,
    Space,
    axis_name,
    corner,
    lengths,
    volume,
)
from ..._text import printouts
from ..._text.lines import whole

if TYPE_CHECKING:
    from ..._text.printouts.claims import CycleBlock, Printout

MAX_PRINTED = 10**5
_MAX_FILE = 2**30
# A file takes one shared frame unless that costs more than both of these.
_ROOMY_FILE, _ROOMY_CELL = 10**7, 100
_OPENING = (
    rf"(?im)^[^\S\n]*(?:{printouts.VERSION_WORDS}|starting condition|before any cycles"
    r"|after [0-9]+ cycle|total active:|z *= *[-+−]?[0-9])"
)

_STRIP = 64
_ROWS_A_BAND = 2**12
_MAX_SCANNED = 2**24
_MAX_SPANS = 8


def recognises(text: str) -> bool:
    return re.search(_OPENING, text[:4096]) is not None


def read(text: str, origin: str) -> Document:
    """The last generation that the text shows."""
    # Every run prints, and few read.
    from ..._text.printouts.assembly import readings
    from ..._text.printouts.claims import Expectation
    from ..settings import checked_space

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
        checked_space(cells.dimensions, edges or "dead", size, seam)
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
    is_worded = any(total.is_plain for total in block.totals)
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
    sizes = ((len(layer), len(layer[0].states)) for layer in block.layers.values())
    if not _is_ours(printout, block) and len(set(sizes)) > 1 and rows[0].y is None:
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
        (shown.x or 0, index if shown.y is None else shown.y, *layer)[:dimensions]
        for layer, shown_rows in block.layers.items()
        for index, shown in enumerate(shown_rows)
    ]
    coordinates = narrowed(np.array(starts, object))[row]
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


def write(document: Document, stream: BinaryIO) -> None:
    from .. import settings

    cells = document.cells
    too_large = BadValueError(
        f"A printout of these {brief(cells.population)} cells would pass the limit of 10^8 cells "
        "or 1 GiB. Use the format hyperlife."
    )
    if (
        cells.population > MAX_LISTED
        or 5 * _least_layer_count(cells) * cells.dimensions > _MAX_FILE
    ):
        raise too_large
    room = max(_ROOMY_FILE, _ROOMY_CELL * cells.population)
    plan = _plan(document, room)
    body = framed(cells, *plan) if plan else _in_strips(cells)
    version = 1 if settings.fit_version_1(document) else printouts.VERSION
    lines = chain(
        [f"{printouts.VERSION_WORDS} {version}", *_opening(document)], body, [_total_line(cells)]
    )
    written = 0
    while batch := list(islice(lines, 256)):
        text = "\n".join(batch) + "\n"
        written += len(text)
        if written > _MAX_FILE:
            raise too_large
        stream.write(text.encode())


def render(document: Document, *, seconds: float | None = None) -> str:
    """One generation for a terminal, from its heading to its total, with no final line break."""
    cells = document.cells
    plan = _plan(document, MAX_PRINTED)
    body = list(framed(cells, *plan)) if plan else []
    if cells.bounds and (not plan or sum(map(len, body)) + len(body) > MAX_PRINTED):
        body = _summary(cells.bounds)
    time = [] if seconds is None else [f"Time: {seconds:.6f} s"]
    return "\n".join([*_opening(document), *body, *time, _total_line(cells)])


def _total_line(cells: Cells) -> str:
    return f"Total active: {digits(cells.population)}"


def _least_layer_count(cells: Cells) -> int:
    return -(-cells.population // volume(cells.bounds[:2])) if cells.bounds else 0


def _plan(document: Document, room: int) -> tuple[Box, list[Cell]] | None:
    """A frame and its layers within `room` characters: the board, or else the cells' own box."""
    cells = document.cells
    window = document.window or (None,) * cells.dimensions
    layers = None
    if not cells.population and all(axis and axis.stop - axis.start == 1 for axis in window[2:]):
        layers = [tuple(axis.start for axis in window[2:] if axis)]
    for on_board in (True, False):
        sides = document.size if on_board and document.size else (None, None)
        if not cells.population and not all(
            a or b for a, b in zip(window[:2], sides, strict=False)
        ):
            continue
        frame = frame_of(document, on_board)[:2]
        length = _layer_length(frame, cells.dimensions) * printouts.width_for(cells.top_state)
        if length * max(1, _least_layer_count(cells)) <= room:
            layers = used_layers(cells) if layers is None else layers
            if length * len(layers) <= room:
                return frame, layers
    return None if cells.population else ((range(0),), [])


def heading(generation: int) -> str:
    return f"After {digits(generation)} cycles" if generation else "Starting condition"


def _opening(document: Document) -> list[str]:
    """The heading, and the settings that differ from the default or that no layer would show."""
    lines = [heading(document.generation)]
    cells = document.cells
    if (rule := rule_of(document)) != LIFE:
        lines.append(f"Rule: {rule}")
    if document.size is not None:
        lines.append(_board_line(space_of(document)))
    elif cells.dimensions == 1 or (cells.dimensions > 2 and not cells.population):
        lines.append(f"Dimensions: {cells.dimensions}")
    if document.background:
        lines.append(printouts.BACKGROUND_WORDS)
    if cells.top_state > 1:
        lines.append(printouts.KEYS[printouts.width_for(cells.top_state)])
    return lines


def _board_line(space: Space) -> str:
    parts = ["x".join(digits(n) if n else "inf" for n in space.sides), f"{space.edges} edges"]
    if space.edges == "klein":
        parts.append(f"{axis_name(space.seam.twist)} reversed")
    shifts = enumerate(space.seam.shift)
    parts += [f"{axis_name(axis)} shifted {digits(shift)}" for axis, shift in shifts if shift]
    return f"Board: {', '.join(parts)}"


def layer_name(layer: Cell) -> str:
    return ", ".join(f"{axis_name(axis)}={digits(at)}" for axis, at in enumerate(layer, 2))


def _layer_length(frame: Box, dimensions: int) -> int:
    """About how many characters one layer takes, and no more than it does."""
    width, height, *_ = (*lengths(frame), 1)
    return 5 * max(0, dimensions - 2) + height * (width + 1 + _margin(frame))


def used_layers(cells: Cells) -> list[Cell]:
    """The (z, w, ...) of each layer that has a live cell, in reading order."""
    if cells.dimensions <= 2 or cells.bounds is None:
        return [()] if cells.dimensions <= 2 else []
    if volume(cells.bounds[2:]) == 1:
        return [corner(cells.bounds[2:])]
    layers = cells.coordinates()[:, 2:]
    is_first = np.append(True, (layers[1:] != layers[:-1]).any(axis=1))
    return list(map(tuple, layers[is_first].tolist()))


def framed(cells: Cells, frame: Box, layers: list[Cell]) -> Iterator[str]:
    """The layers, all in one frame of x and y."""
    margin, width = _margin(frame), printouts.width_for(cells.top_state)
    for layer, grids in zip(layers, _layer_grids(cells, frame, layers), strict=True):
        if layer:
            yield layer_name(layer)
        yield f"{'':{margin}}x={digits(frame[0].start)}"
        rows = (row for grid in grids for row in _spelled(grid, width))
        if cells.dimensions == 1:
            yield from rows
        else:
            for y, row in zip(frame[1], rows, strict=True):
                yield f"{digits(y):>{margin - 1}} {row}"


def _in_strips(cells: Cells) -> Iterator[str]:
    """Scattered cells, in strips of 64 columns that leave out their empty rows."""
    assert cells.bounds is not None
    left = cells.bounds[0].start
    rows = translated(cells.coordinates(), (-left, *[0] * (cells.dimensions - 1)))
    strips = rows[:, :1] // _STRIP
    keys = np.hstack([rows[:, 1:2], strips, rows[:, 2:]])
    order = np.lexsort(keys.T)
    keys, columns = keys[order], (rows[order, 0] % _STRIP).astype(np.int64)
    is_first = np.append(True, (keys[1:] != keys[:-1]).any(axis=1))
    Memory().require(_STRIP * int(is_first.sum()), "The printout")
    grid = np.zeros((is_first.sum(), _STRIP), np.uint8)
    grid[np.cumsum(is_first) - 1, columns] = cells.listed_states()[order]

    margin, width = _margin(cells.bounds), printouts.width_for(cells.top_state)
    bands = (grid[start : start + _ROWS_A_BAND] for start in range(0, len(grid), _ROWS_A_BAND))
    spelled = (row for band in bands for row in _spelled(band, width))
    shown_layer: list[int] = []
    shown_strip = None
    for key, row in zip(keys[is_first], spelled, strict=True):
        strip, *layer = key[min(1, cells.dimensions - 1) :].tolist()
        if layer != shown_layer:
            yield layer_name(tuple(layer))
        if (layer, strip) != (shown_layer, shown_strip):
            yield f"{'':{margin}}x={digits(left + _STRIP * strip)}"
        shown_layer, shown_strip = layer, strip
        number = f"{digits(int(key[0])):>{margin - 1}} " if margin else ""
        yield number + row.rstrip(".")


def _summary(bounds: Box) -> list[str]:
    """What stands in for layers that would flood a terminal."""
    spans = []
    for span, group in groupby(enumerate(bounds), lambda pair: pair[1]):
        first, *others = (axis_name(axis) for axis, _ in group)
        names = " and ".join([first, *others]) if len(others) < 2 else f"{first} to {others[-1]}"
        spans.append(f"{names} {_short(span.start)}..{_short(span.stop - 1)}")
    if len(spans) > _MAX_SPANS:
        spans[_MAX_SPANS:] = [f"and so on to {axis_name(len(bounds) - 1)}"]
    return [
        f"{printouts.SUMMARY_WORDS} Bounds: {', '.join(spans)}",
        printouts.SUMMARY_ADVICE,
    ]


def _short(number: int) -> str:
    return brief(number).replace(",", "")


def _margin(frame: Box) -> int:
    """The width of the row numbers, with a space on each side."""
    if len(frame) == 1:
        return 0
    return 2 + max(len(digits(frame[1].start)), len(digits(frame[1].stop - 1)))


def _layer_grids(cells: Cells, frame: Box, layers: list[Cell]) -> Iterator[Iterable[States]]:
    """Each layer's rows, in pieces. Small layers are cut from one window, which is quicker."""
    depth = cells.bounds[2:] if cells.bounds else ()
    if len(layers) > 1 and volume(frame + depth) <= _MAX_SCANNED:
        grids = cells.state_window(frame + depth)
        yield from ([grid] for grid in grids[grids.any(axis=(1, 2))])
        return
    for layer in layers:
        box = frame + tuple(range(at, at + 1) for at in layer)
        yield map(cells.state_window, slices(box))


def _spelled(grid: States, width: int) -> list[str]:
    """The rows of a grid of states, with `width` characters to a cell."""
    text = np.array(list(printouts.states_by_mark(width)), np.bytes_)[grid].tobytes().decode()
    length = width * grid.shape[-1]
    return [text[start : start + length] for start in range(0, len(text), length)]
