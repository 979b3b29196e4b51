"""From items to blocks: which run, cycle and layer each picture and total belongs to."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..._base.text import quoted
from ..._space import MAX_DIMENSIONS, Cell, axis_name
from ..words import ADVICE
from . import own
from .claims import (
    Ambiguity,
    CycleBlock,
    Expectation,
    Misgiving,
    PrintedRow,
    PrintedRun,
    Printout,
    Total,
    Unread,
)
from .phrases import Number, Phrase, Role
from .runs import finished
from .scanner import CellItem, DeepArray, Item, Listed, Picture, Setting, rows_of, scan
from .series import settle
from .values import Order, listed_rows

_NAME_LAYERS = "each layer with one like 'z=0' or 'z=0, w=1'"
_HEAD_CYCLES = f"Start each cycle with a line like 'After 2 cycles', and {_NAME_LAYERS}."
_WIDE_GAP = 2


def readings(text: str, expected: Expectation) -> Iterator[Printout]:
    """The text under each order of axes and each notation that it may have, the usual first."""
    for is_unusual in (False, True):
        ambiguity = Ambiguity(is_unusual)
        items = scan(text, expected, ambiguity)
        settle(items, expected)
        for order in _orders(items):
            yield replace(_Assembly(items, expected, order).printout(), is_unusual=is_unusual)
        if not ambiguity.is_ambiguous:
            return


def _orders(items: list[Item]) -> list[Order]:
    """The orders of axes that read these items differently."""
    listings = [item.listing for item in items if isinstance(item, Listed)]
    widths = {listing.cells.shape[1] for listing in listings if not listing.is_x_first}
    widths |= {item.array.ndim for item in items if isinstance(item, DeepArray)}
    orders: dict[tuple[int, ...], Order] = {}
    for order in Order:
        orders.setdefault(tuple(order.places(max(widths, default=0))), order)
    return list(orders.values())


class _Assembly:
    def __init__(self, items: list[Item], expected: Expectation, order: Order) -> None:
        self._items, self._expected, self._order = items, expected, order
        self._printout = Printout(expected.origin, [PrintedRun()])
        self._block: CycleBlock | None = None  # the last of the last run
        self._has_footers = not expected.is_plain and _has_footers(items)
        self._has_numbers = any(isinstance(i, Phrase) and i.having(Role.CYCLE) for i in items)
        self._has_narrow_gaps = any(isinstance(item, Picture) and item.gap == 1 for item in items)
        # Whether w has lines of its own, and so holds for several lines that name z.
        self._has_outer_axes = any(
            isinstance(item, Phrase) and len(item.numbers) == 1 and item.numbers[0].axis == "w"
            for item in items
        )
        self._forget_places()

    def printout(self) -> Printout:
        for item in self._items:
            match item:
                case Phrase(is_place=True):
                    self._take_place(item)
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
                case Listed():
                    self._take_listed(item)
        self._printout.ends_with_label = self._label is not None
        return finished(self._printout, self._expected)

    def _forget_places(self) -> None:
        self._layer: Cell | None = None  # as the last line that names one does
        self._label: Phrase | None = None  # that line, until cells follow it
        self._axes: dict[str, Number] = {}
        self._x: int | None = None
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
        if setting.kind == "version" and not 1 <= int(setting.match["number"]) <= own.VERSION:
            problem = f"a printout of version {setting.match['number']} needs a newer hyperlife."
            raise self._printout.error(setting.line, problem)
        is_title = self._block is None or self._block.has_claims
        if setting.kind == "version":
            self._printout.is_ours = True
        elif setting.kind == "dimensions" and is_title and not self._expected.is_plain:
            self._take_dimensions(int(setting.match["count"]))
            self._printout.names_dimensions = True
        else:
            (self._block or self._add(CycleBlock(setting.line))).settings[setting.kind] = (
                setting.match
            )

    def _take_dimensions(self, count: int) -> None:
        run = self._printout.runs[-1]
        if self._has_answer or (run.dimensions != count and run.has_claims):
            self._new_run(count)
        else:
            run.dimensions = count

    def _take_place(self, phrase: Phrase) -> None:
        if phrase.numbers[0].role is Role.COLUMN:
            self._x = phrase.numbers[0].value
        else:
            self._take_layer(phrase, phrase.numbers)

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
            elif number.role is Role.COLUMN:
                self._x = number.value
            elif number.role is Role.RULER:
                self._ruler = phrase.column
        says_something = len(phrase.numbers) > len(phrase.having(Role.IDLE)) or dimensions
        is_data = not is_read or phrase.spells_a_number
        if is_data or not (says_something or phrase.is_start or phrase.is_silent):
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
        block.totals.append(
            Total(number.value, phrase.line, phrase.text, number.wording, phrase.style)
        )
        self._is_closed |= block.has_cells

    def _take_layer(self, phrase: Phrase, numbers: list[Number]) -> None:
        if self._has_outer_axes and len(numbers) == 1 and numbers[0].axis:
            self._axes[numbers[0].axis] = numbers[0]
            numbers = list(self._axes.values())
        names = [axis_name(axis) for axis in range(2, min(len(numbers) + 2, MAX_DIMENSIONS))]
        values = {number.axis: number.value for number in numbers if number.axis}
        unnamed = (number.value for number in numbers if not number.axis)
        if list(values) == ["w"] and len(numbers) == 1:
            names = ["w"]  # z is still to come, or is an array's
        if len(numbers) != len(names) or not values.keys() <= set(names):
            problem = "a layer is named by z, w, x5, x6 and so on, each once."
            self._pass_over(Unread(phrase.line, phrase.text, True, problem))
        else:
            self._layer = tuple(values[n] if n in values else next(unnamed, 0) for n in names)
            self._label, self._between = phrase, None
        if self._block is None and self._expected.is_plain:
            self._add(CycleBlock(phrase.line))

    def _block_for(self, item: CellItem, goes_on: bool) -> CycleBlock:
        """The block that cells belong to. They go on with the last ones, or start anew."""
        if self._has_answer:
            self._new_run()
        block, label = self._block or self._add(CycleBlock(item.line)), self._label
        if label and block.layers:
            goes_on = self._is_next_layer(block, self._layer or ())
        if block.has_cells and not (goes_on and isinstance(item, Listed) == block.is_listed):
            if self._is_headed(block) or (self._expected.is_plain and not self._is_closed):
                block.doubt = block.doubt or self._repeated(item)
                block = self._add(
                    CycleBlock(
                        item.line, block.cycle, block.heading, block.is_start, doubt=block.doubt
                    )
                )
            else:
                block = self._add(CycleBlock(item.line))
        block.doubt = block.doubt or self._doubt
        block.is_inferred |= bool(label and any(number.is_inferred for number in label.numbers))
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
        has_places = picture.rows[0].y is not None or self._x is not None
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
        x = self._x if self._ruler is None else picture.column - self._ruler
        block.has_column_mark |= self._x is not None
        rows = block.layers.setdefault(layer, [])
        rows += (
            picture.rows
            if x is None
            else [PrintedRow(r.states, x, r.y, r.line) for r in picture.rows]
        )
        odd = (row for row in picture.rows if len(row.states) != len(rows[0].states))
        if not has_places and (row := next(odd, None)):
            problem = f"this row is not as long as the first. {ADVICE}"
            block.doubt = block.doubt or Misgiving(row.line, problem)

    def _next_unnamed_layer(self, block: CycleBlock, picture: Picture, is_wide: bool) -> Cell:
        dimensions = self._expected.dimensions
        if () in block.layers:
            block.layers = {(0,) * min(dimensions - 2, 2): block.layers[()]}
        if dimensions > 3 or is_wide or block.cycle is None:
            block.doubt = block.doubt or Misgiving(
                picture.line, f"this layer has no name. {_HEAD_CYCLES}"
            )
        block.is_inferred = self._printout.has_unnamed_layers = True
        z, *others = next(reversed(block.layers))
        return (0, others[0] + 1) if others and is_wide else (z + 1, *others)

    def _take_volume(self, volume: DeepArray) -> None:
        """The outermost axis is the last, unless the order of this reading says otherwise."""
        array, block = self._order.array(volume.array), self._block
        layers = {
            index[::-1] + (self._layer or ()): index for index in np.ndindex(array.shape[:-2])
        }
        goes_on = self._label and block and block.layers and layers.keys().isdisjoint(block.layers)
        self._label = None
        block = self._block_for(volume, bool(goes_on))
        for layer, index in layers.items():
            block.layers[layer] = rows_of(array[index], volume.line, 1)

    def _take_listed(self, item: Listed) -> None:
        listing, last, expected = item.listing, self._block, self._expected
        width = listing.cells.shape[1]
        is_in_layer = self._layer is not None and width <= 2
        # Cells one to a line go on past an unread line, and under a heading past a blank one.
        goes_on = last is not None and last.is_listed
        if self._label and not is_in_layer:
            self._label = None  # whole coordinates, sorted under the names of their layers
        elif last and goes_on:
            is_open = not (item.is_whole or self._is_closed)
            goes_on = is_open and (last.is_placed or bool(self._doubt) or not last.layers)
        block = self._block_for(item, goes_on)
        block.is_listed = True
        for layer, row in listed_rows(listing, self._order, item.line):
            block.layers.setdefault(self._layer or () if is_in_layer else layer, []).append(row)
        if len(set(map(len, block.layers))) > 1:
            raise self._printout.error(item.line, "these cells have other axes than those above.")
        if expected.states > 2 and listing.states is None and len(listing.cells):
            problem = f"the rule has {expected.states} states, but these cells have none."
            block.doubt = block.doubt or Misgiving(item.line, problem)
        elif width == 2 < expected.dimensions and len(listing.cells) and not is_in_layer:
            block.doubt = block.doubt or Misgiving(
                item.line, "these pairs are not whole coordinates."
            )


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
