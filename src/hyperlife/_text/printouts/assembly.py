"""From items to blocks: which run, cycle and layer each picture and total belongs to."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise, repeat
from operator import itemgetter

import numpy as np

from ..._base.text import quoted
from ..._space import MAX_DIMENSIONS, Cell, axis_name
from .. import ADVICE
from . import VERSION
from .claims import (
    CycleBlock,
    Expectation,
    Misgiving,
    PrintedRow,
    PrintedRun,
    Printout,
    Total,
    Unread,
    Wording,
)
from .phrases import Number, Phrase, Role
from .rows import Picture
from .scanner import CellItem, Item, Setting, scan
from .values import DeepArray, Listing, rows_of

_NAME_LAYERS = "each layer with one like 'z=0' or 'z=0, w=1'"
_HEAD_CYCLES = f"Start each cycle with a line like 'After 2 cycles', and {_NAME_LAYERS}."
_WIDE_GAP = 2
_STRIP = 64  # listed cells become short rows, so that far-apart ones take no room
# How a program may order a cell's coordinates, and with them an array's indices. The layers of an
# array are never transposed in place.
_ORDERS = {"xyzw": "wzyx", "yxzw": "yxzw", "wzyx": "xyzw", "zwxy": "wzyx", "zwyx": "zwyx"}


def readings(text: str, expected: Expectation) -> Iterator[Printout]:
    """The text under each order of axes and each notation that it may have, the usual first."""
    items = scan(text, expected)
    widths = [item.width for item in items if isinstance(item, Listing) and not item.is_x_first]
    widths += [item.array.ndim for item in items if isinstance(item, DeepArray)]
    orders: dict[Cell, str] = {}  # those that read these items differently
    for order in _ORDERS:
        orders.setdefault(_places(order, max(widths, default=2)), order)
    for order in orders.values():
        yield _Assembly(items, expected, order).printout()
    if expected.is_ambiguous and not expected.is_unusual:
        yield from readings(text, replace(expected, is_unusual=True))


def _places(order: str, width: int) -> Cell:
    """Where x, y, z and so on stand among `width` numbers. Any further axes go the way of w."""
    x, y, *layer = range(max(2, width))
    axes = {"x": [x], "y": [y], "z": layer[:1], "w": layer[1:] if "zw" in order else layer[:0:-1]}
    return tuple(np.argsort([axis for name in order for axis in axes[name]]).tolist())


class _Assembly:
    def __init__(self, items: list[Item], expected: Expectation, order: str) -> None:
        self._items, self._expected, self._order = items, expected, order
        self._printout = Printout(expected.origin, expected.is_unusual, [PrintedRun()])
        self._block: CycleBlock | None = None  # the last of the last run
        self._has_footers = not expected.is_plain and _has_footers(items)
        phrases = [item for item in items if isinstance(item, Phrase) and not item.is_own_layer]
        self._has_numbers = any(phrase.having(Role.CYCLE) for phrase in phrases)
        self._has_narrow_gaps = any(isinstance(item, Picture) and item.gap == 1 for item in items)
        # Whether w has lines of its own, and so holds for several lines that name z.
        self._has_outer_axes = any(
            len(p.numbers) == 1 and p.numbers[0].axis == "w" for p in phrases
        )
        self._forget_places()

    def printout(self) -> Printout:
        for item in self._items:
            match item:
                case Phrase(is_own_layer=True):
                    self._take_layer(item, item.numbers)
                case Phrase():
                    self._take_phrase(item)
                case Setting():
                    self._take_setting(item)
                case Unread():
                    self._pass_over(item)
                case Picture():
                    self._take_picture(item)
                case DeepArray():
                    self._take_volume(item)
                case Listing():
                    self._take_listing(item)
        self._printout.ends_with_label = self._label is not None
        return _finished(self._printout, self._expected)

    def _forget_places(self) -> None:
        self._layer: Cell | None = None  # as the last line that names one does
        self._label: Phrase | None = None  # that line, until cells follow it
        self._axes: dict[str, Number] = {}
        self._ruler: int | None = None
        self._doubt: Misgiving | None = None  # which holds until the next heading
        self._between: Unread | None = None  # the words since the last cells
        self._is_closed = False  # by a footer, or a total under the cells

    def _add(self, block: CycleBlock) -> CycleBlock:
        self._printout.runs[-1].blocks.append(block)
        self._block, self._is_closed = block, False
        return block

    def _new_run(self, dimensions: int | None = None) -> None:
        self._printout.runs.append(PrintedRun(dimensions=dimensions))
        self._block = None

    @property
    def _has_answer(self) -> bool:
        return bool(self._block and self._block.is_answer and self._block.totals)

    def _is_headed(self, block: CycleBlock) -> bool:
        """Whether only the next heading ends a block."""
        is_numbered = block.cycle is not None or (block.is_start and self._has_numbers)
        return is_numbered and not self._has_footers

    def _pass_over(self, unread: Unread) -> None:
        self._printout.unread.append(unread)
        self._between = unread
        if unread.problem:
            self._doubt = self._doubt or Misgiving(unread.line, unread.problem)
            if self._block and not self._is_closed:
                self._block.doubt = self._block.doubt or self._doubt

    def _take_setting(self, setting: Setting) -> None:
        if setting.kind == "version" and not 1 <= int(setting.match["number"]) <= VERSION:
            problem = f"a printout of version {setting.match['number']} needs a newer hyperlife."
            raise self._printout.error(setting.line, problem)
        is_title = self._block is None or self._block.has_claims
        if setting.kind == "version":
            self._printout.is_ours = True
        elif setting.kind == "dimensions" and is_title and not self._expected.is_plain:
            self._take_dimensions(int(setting.match["count"]))
            self._printout.names_dimensions = True
        else:
            block = self._block or self._add(CycleBlock(setting.line))
            block.settings[setting.kind] = setting.match

    def _take_dimensions(self, count: int) -> None:
        run = self._printout.runs[-1]
        if self._has_answer or (run.dimensions != count and run.has_claims):
            self._new_run(count)
        else:
            run.dimensions = count

    def _take_phrase(self, phrase: Phrase) -> None:
        part = phrase.part if self._expected.dimensions in (3, 4) else None
        dimensions = None if self._expected.is_plain else phrase.dimensions or part
        if dimensions:
            self._take_dimensions(dimensions)
            self._printout.names_dimensions |= bool(phrase.dimensions)
        cycles, layer = phrase.having(Role.CYCLE), phrase.having(Role.LAYER)
        is_read = not phrase.having(Role.OTHER)
        if len(cycles) == 1 or (phrase.is_start and is_read and not phrase.having(Role.IDLE)):
            self._take_heading(phrase, cycles[0] if cycles else None)
        elif phrase.is_final and not phrase.numbers and not self._expected.is_plain:
            self._forget_places()
            self._add(CycleBlock(phrase.line, is_answer=True))
        if layer:
            self._take_layer(phrase, layer)
        for number in phrase.numbers:
            if number.role is Role.CYCLE and len(cycles) > 1:
                self._take_heading(phrase, number)
            elif number.role is Role.TOTAL and layer and not cycles:
                is_read = False  # the count of one layer
            elif number.role is Role.TOTAL:
                self._take_total(phrase, number)
            elif number.role is Role.RULER:
                self._ruler = phrase.column
        says_something = len(phrase.numbers) > len(phrase.having(Role.IDLE)) or dimensions
        is_data = not is_read or phrase.spells_a_number
        if is_read and phrase.tells_of_a_crash and not self._expected.is_plain:
            problem = f"{quoted(phrase.text)} suggests that the program failed."
            self._pass_over(Unread(phrase.line, phrase.text, True, problem))
        elif is_data or not (says_something or phrase.is_start or phrase.is_silent):
            self._pass_over(Unread(phrase.line, phrase.text, is_data))
            if cycles or layer:
                self._between = None

    def _take_heading(self, phrase: Phrase, number: Number | None) -> None:
        """With no number, it heads the start."""
        block, cycle = self._block, None if number is None else number.value
        if number and self._has_footers and block and block.has_cells and not block.is_placed:
            block.cycle, block.heading, self._is_closed = cycle, phrase.shape, True
            block.is_inferred |= number.is_inferred
            return
        if block and block.cycle == cycle and (number or block.is_start) and not self._has_answer:
            is_again = block.heading == phrase.shape and block.has_claims
            if not is_again or phrase.having(Role.LAYER):
                return
        blocks = self._printout.runs[-1].blocks
        highest = next((b.cycle for b in reversed(blocks) if b.cycle is not None), None)
        goes_back = highest is not None and (cycle is None or cycle <= highest)
        if goes_back or self._has_answer or (cycle is None and self._printout.runs[-1].has_claims):
            self._new_run(self._printout.runs[-1].dimensions if phrase.dimensions else None)
        self._forget_places()
        is_inferred = bool(number and number.is_inferred)
        self._add(CycleBlock(phrase.line, cycle, phrase.shape, not number, is_inferred=is_inferred))

    def _take_total(self, phrase: Phrase, number: Number) -> None:
        is_answer = number.is_answer and not self._expected.is_plain
        earlier = self._block.totals if self._block and self._block.is_answer else []
        if is_answer and any(total.value != number.value for total in earlier):
            self._new_run()
        block = self._block
        if block and block.is_start and not block.has_claims and block.line < phrase.line:
            block.is_start = block.heading != "start"  # that word alone may only say that it began
        is_full = block and block.totals and block.cycle is None and not block.is_answer
        if block is None or (is_answer and not block.is_answer):
            block = self._add(CycleBlock(phrase.line, is_answer=is_answer))
        elif is_full and (self._is_closed or not block.has_cells or _has_total_on_top(block)):
            block = self._add(CycleBlock(phrase.line))
        total = Total(number.value, phrase.line, phrase.text, number.wording, phrase.style)
        block.totals.append(total)
        self._is_closed |= block.has_cells

    def _take_layer(self, phrase: Phrase, numbers: list[Number]) -> None:
        if self._has_outer_axes and len(numbers) == 1 and numbers[0].axis:
            self._axes[numbers[0].axis] = numbers[0]
            numbers = list(self._axes.values())
        values = {number.axis: number.value for number in numbers}
        # Beside a lone w, z is still to come, or is an array's.
        names = ["w"] if list(values) == ["w"] else _layer_axes(len(numbers))
        if None in values:
            free = (name for name in names if name not in values)
            values = {number.axis or next(free, None): number.value for number in numbers}
        if len(values) == len(numbers) and values.keys() == set(names):
            self._layer = tuple(map(values.__getitem__, names))
            self._label, self._between = phrase, None
        else:
            problem = "a layer is named by z, w, x5, x6 and so on, each once."
            self._pass_over(Unread(phrase.line, phrase.text, True, problem))
        if self._block is None and self._expected.is_plain:
            self._add(CycleBlock(phrase.line))

    def _block_for(self, item: CellItem, goes_on: bool) -> CycleBlock:
        """The block that cells belong to. They go on with the last ones, or start anew."""
        if self._has_answer:
            self._new_run()
        block, label = self._block or self._add(CycleBlock(item.line)), self._label
        if label and block.layers:
            goes_on = self._is_next_layer(block, self._layer or ())
        if block.has_cells and not (goes_on and isinstance(item, Listing) == block.is_listed):
            again = CycleBlock(item.line)
            if self._is_headed(block) or (self._expected.is_plain and not self._is_closed):
                block.suspect(*self._repeated(item))
                again = CycleBlock(item.line, block.cycle, block.heading, block.is_start)
                again.doubt = block.doubt
            block = self._add(again)
        block.doubt = block.doubt or self._doubt
        for number in label.numbers if label else ():
            block.is_inferred |= number.is_inferred
        self._label, self._between, self._is_closed = None, None, False
        return block

    def _is_next_layer(self, block: CycleBlock, layer: Cell) -> bool:
        """With no heading between them, a cycle starts with a layer below the last one's first."""
        first = next(iter(block.layers))
        if layer in block.layers or len(layer) != len(first):
            return False
        is_lower = all(map(int.__le__, layer, first))
        return not is_lower or self._expected.is_plain or self._is_headed(block)

    def _repeated(self, item: CellItem) -> Misgiving:
        if label := self._label:
            problem = f"the layer {quoted(label.text)} comes twice in one cycle, or has other axes."
            return Misgiving(label.line, f"{problem} {_HEAD_CYCLES}")
        line = self._between.line if self._between else item.line
        return Misgiving(line, f"one cycle has several pictures here. {_HEAD_CYCLES}")

    def _take_picture(self, picture: Picture) -> None:
        block, expected, between = self._block, self._expected, self._between
        above = next(reversed(block.layers.values()), []) if block else []
        is_wide = between is not None or (picture.gap >= _WIDE_GAP and self._has_narrow_gaps)
        has_places = picture.rows[0].y is not None or picture.x is not None
        is_double_spaced = picture.gap == len(picture.rows) == 1 and (
            len(above) == 1 or all(b.line - a.line == 2 for a, b in pairwise(above[-2:]))
        )
        is_unnamed = expected.dimensions > 2 and self._layer is None
        is_close = not (picture.gap or between or self._is_closed)
        is_placed_below = has_places and (expected.is_plain or bool(block and block.is_placed))
        goes_on = is_close or is_placed_below or (is_double_spaced and not (is_unnamed or between))
        is_deeper = is_unnamed and not goes_on and bool(above)
        if is_deeper and block and not self._is_headed(block):
            is_deeper = not (is_wide or self._is_closed)
        block = self._block_for(picture, goes_on or is_deeper)
        layer = self._layer or next(reversed(block.layers), ())
        if is_deeper and block.layers:
            layer = self._next_unnamed_layer(block, picture, is_wide)
        is_ruled = picture.x is None and self._ruler is not None
        x = picture.column - (self._ruler or 0) if is_ruled else picture.x
        block.has_column_mark |= picture.x is not None
        rows = block.layers.setdefault(layer, [])
        rows += [row if row.x == x else row._replace(x=x) for row in picture.rows]
        for row in [] if has_places else picture.rows:
            if len(row.states) != len(rows[0].states):
                block.suspect(row.line, f"this row is not as long as the first. {ADVICE}")

    def _next_unnamed_layer(self, block: CycleBlock, picture: Picture, is_wide: bool) -> Cell:
        dimensions = self._expected.dimensions
        if () in block.layers:
            block.layers = {(0,) * min(dimensions - 2, 2): block.layers[()]}
        if dimensions > 3 or is_wide or block.cycle is None:
            block.suspect(picture.line, f"this layer has no name. {_HEAD_CYCLES}")
        block.is_inferred = self._printout.has_unnamed_layers = True
        z, *others = next(reversed(block.layers))
        return (0, others[0] + 1) if others and is_wide else (z + 1, *others)

    def _take_volume(self, volume: DeepArray) -> None:
        places = _places(_ORDERS[self._order], volume.array.ndim)
        array, block = volume.array.transpose(places[::-1]), self._block
        layers = {at[::-1] + (self._layer or ()): at for at in np.ndindex(array.shape[:-2])}
        goes_on = self._label and block and block.layers and layers.keys().isdisjoint(block.layers)
        self._label = None
        block = self._block_for(volume, bool(goes_on))
        for layer, at in layers.items():
            block.layers[layer] = rows_of(array[at], repeat(volume.line))

    def _take_listing(self, listing: Listing) -> None:
        last, expected, line = self._block, self._expected, listing.line
        is_in_layer = self._layer is not None and listing.width <= 2
        # Cells one to a line go on past an unread line, and under a heading past a blank one.
        goes_on = last is not None and last.is_listed
        if self._label and not is_in_layer:
            self._label = None  # whole coordinates, sorted under the names of their layers
        elif last and goes_on:
            is_open = not (listing.is_whole or self._is_closed)
            goes_on = is_open and (last.is_placed or bool(self._doubt) or not last.layers)
        block = self._block_for(listing, goes_on)
        block.is_listed = True
        for layer, row in _listed_rows(listing, self._order):
            block.layers.setdefault(self._layer or () if is_in_layer else layer, []).append(row)
        if len(set(map(len, block.layers))) > 1:
            raise self._printout.error(line, "these cells have other axes than those above.")
        if listing.cells and expected.states > 2 and not listing.has_states:
            problem = f"the rule has {expected.states} states, but these cells have none."
            block.suspect(line, problem)
        elif listing.cells and listing.width == 2 < expected.dimensions and not is_in_layer:
            block.suspect(line, "these pairs are not whole coordinates.")


@cache
def _layer_axes(count: int) -> list[str]:
    return [axis_name(axis) for axis in range(2, min(count + 2, MAX_DIMENSIONS))]


def _listed_rows(listing: Listing, order: str) -> Iterator[tuple[Cell, PrintedRow]]:
    """Each stretch of a row that holds a live cell, with its layer."""
    is_x_first = listing.is_x_first or listing.width == 1
    in_order = itemgetter(*_places("xyzw" if is_x_first else order, listing.width))
    strips: dict[Cell, bytearray] = defaultdict(lambda: bytearray(_STRIP))
    for cell, state in listing.cells.items():
        if state:
            x, *others = in_order((*cell, 0))  # a line has no y
            column = (x + _STRIP // 2) % _STRIP  # small patterns lie around 0
            strips[x - column, *others][column] = state
    for (left, y, *layer), states in sorted(strips.items()):
        yield tuple(layer), PrintedRow(bytes(states), left, y, listing.line)


def _has_total_on_top(block: CycleBlock) -> bool:
    return all(block.totals[0].line < row.line for row in block.rows())


def _has_footers(items: list[Item]) -> bool:
    """Whether each cycle is named under its cells, not above them."""
    kinds = ""
    cycle = None
    for item in items:
        if isinstance(item, CellItem):
            kinds += "" if kinds.endswith("c") else "c"
        elif isinstance(item, Phrase) and (named := item.having(Role.CYCLE)):
            kinds += "" if named[0].value == cycle else "h"
            cycle = named[0].value
    return len(kinds) > 2 and kinds == "ch" * (len(kinds) // 2)


def _finished(printout: Printout, expected: Expectation) -> Printout:
    """What only a whole run shows: where it ends, its answer, and which totals are rivals."""
    if not expected.is_plain:
        runs = [part for run in printout.runs for part in _split_at_new_axes(run)]
        runs = [part for run in runs for part in _halved(run, expected)]
        runs = [part for run in runs for part in _with_answer(run, expected)]
        for run in runs:
            _mark_extinction(run, printout.unread)
        printout.runs = [run for run in runs if run.has_claims]
    for block in printout.blocks():
        printout.unread += [Unread(total.line, total.text) for total in _drop_rivals(block)]
    printout.unread = sorted(set(printout.unread))
    return printout


def _split_at_new_axes(run: PrintedRun) -> Iterator[PrintedRun]:
    """Cells in 3-D and then in 4-D are two runs. Those whose last axis varies have it for sure."""
    deep = [(at, block) for at, block in enumerate(run.blocks) if block.axes > 2]
    cuts = [at for (_, above), (at, block) in pairwise(deep) if block.axes != above.axes]
    for start, stop in pairwise([0, *cuts, len(run.blocks)]):
        part = PrintedRun(run.blocks[start:stop], None if start else run.dimensions)
        spread = (b.axes for b in part.blocks if len({layer[-1:] for layer in b.layers}) > 1)
        if len(part.blocks) > 1:
            part.dimensions = part.dimensions or next(spread, None)
        yield part


def _may_have_parts(expected: Expectation) -> bool:
    return expected.generations is not None and expected.dimensions in (3, 4)


def _halved(run: PrintedRun, expected: Expectation) -> list[PrintedRun]:
    """Twice as many totals as cycles, and nothing else, are the puzzle's two parts."""
    half, odd = divmod(len(run.blocks), 2)
    cycles = expected.generations or 0
    is_double = not odd and cycles <= half <= cycles + 2 < 2 * half and _may_have_parts(expected)
    if is_double and not any(block.is_placed or block.has_cells for block in run.blocks):
        return [PrintedRun(run.blocks[:half]), PrintedRun(run.blocks[half:])]
    return [run]


def _with_answer(run: PrintedRun, expected: Expectation) -> list[PrintedRun]:
    """A last total that no loop printed is the answer, and two such are those of the two parts."""
    totals = [total for block in run.blocks for total in block.totals]
    if not totals or run.blocks[-1].is_answer:
        return [run]
    closing = [total for total in totals if total.style == totals[-1].style]
    framed = [block for block in run.blocks if block.is_placed or block.has_cells]
    end = max([0, *(b.line for b in framed), *(r.line for b in framed[-1:] for r in b.rows())])
    if closing != totals[-len(closing) :] or closing[0].line <= end:
        return [run]
    if len(closing) > 1 + _may_have_parts(expected):
        return [run]
    if expected.generations is None and len(framed) < 2:
        return [run]
    if framed and _heads_only(framed, closing):
        return [run]
    for block in run.blocks:
        block.totals = [total for total in block.totals if total not in closing]
    run.blocks = [block for block in run.blocks if block.is_placed or block.has_claims]
    *first, last = (CycleBlock(total.line, totals=[total]) for total in closing)
    last.is_answer = True
    if first:
        return [run, PrintedRun(first), PrintedRun([last])]
    run.blocks.append(last)
    return [run]


def _heads_only(blocks: list[CycleBlock], closing: list[Total]) -> bool:
    """Whether the last heading is there for these totals, and does not just show progress."""
    *others, last = blocks
    numbered = [block for block in others if block.cycle is not None]
    is_progress = numbered and not any(block.has_claims for block in numbered)
    is_for_them = not last.has_cells and last.totals == closing
    return (last.cycle is not None or last.is_start) and is_for_them and not is_progress


def _mark_extinction(run: PrintedRun, unread: list[Unread]) -> None:
    """Last headings with nothing under them, after others with cells, say that no cell lives."""
    drawn = {block.heading for block in run.blocks if block.cycle and block.has_cells}
    last_words = max((words.line for words in unread), default=0)
    for block in reversed(run.blocks):
        if block.has_claims or block.settings or block.line <= last_words:
            return
        block.is_listed = block.is_inferred = block.heading in drawn


def _drop_rivals(block: CycleBlock) -> list[Total]:
    """Keep the total that is worded most plainly, if there is one such. Return the others."""
    totals = block.totals
    if len({total.value for total in totals}) == 1 and len(block.layers) < 2:
        block.totals = [max(totals, key=lambda total: total.wording)]
        return []
    counts = Counter(total.style for total in totals)
    single = [total for total in totals if counts[total.style] == 1]  # the others count layers
    best = max(single, key=lambda total: total.wording, default=None)
    rivals = [total for total in single if best and total.value != best.value]
    if best is None or any(total.wording == best.wording for total in rivals):
        block.totals = []
        return totals
    block.totals = [best]
    if rivals:
        best.wording = min(best.wording, Wording.VAGUE)
    return [total for total in totals if total in rivals or counts[total.style] > 1]
