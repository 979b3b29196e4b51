"""From items to blocks: which cycle and layer each picture and total belongs to."""

import re
from collections.abc import Sequence

import numpy as np

from ...._base.text import quoted
from ...._space import MAX_DIMENSIONS, Cell, axis_name
from .claims import Block, Doubt, Passed, Question, Reading, Style, Way, unread_row
from .listed import Order, listed_rows
from .phrases import SPELLED_NUMBER, Number, Phrase, Role
from .roles import TOTALS
from .scanning import Item, Layers, Listed, Picture, rows_of

_NAME_LAYERS = "start each layer with a line like 'z=0' or 'z=0, w=1'"
_UNNAMED = "The layers have no names, so they were taken in order. To be sure, start each with "
_WIDE_GAP = 2


class Assembly:
    """`believed` is the guessed numbers to take for totals, and `order` that of coordinates."""

    def __init__(
        self,
        items: list[Item],
        question: Question,
        style: Style,
        order: Order,
        believed: Sequence[Number],
    ) -> None:
        self.reading = Reading(question.origin, [])
        self._question, self._style, self._order = question, style, order
        self._believed = set(map(id, believed))
        self._headings_follow = _may_have_footers(items) and style.takes(Way.HEADINGS_FOLLOW)
        self._has_narrow_gaps = any(isinstance(item, Picture) and item.gap == 1 for item in items)
        # Whether w has lines of its own, and so holds for several lines that name z.
        self._has_outer_axes = any(
            isinstance(item, Phrase) and [number.axis for number in item.numbers] == ["w"]
            for item in items
        )
        self._lesser_doubt: Doubt | None = None
        self._restart()
        for item in items:
            match item:
                case Phrase():
                    self._take_phrase(item)
                case Passed():
                    self.reading.passed.append(item)
                    self._doubt(unread_row(item))
                case Picture():
                    self._take_picture(item)
                case Layers():
                    self._take_layers(item)
                case Listed():
                    self._take_listed(item)

    def _restart(self) -> None:
        self._layer: Cell = ()
        self._printed_layer: Cell | None = None  # None while the layers have no names
        self._axes: dict[str, Number] = {}
        self._x: int | None = None
        self._ruler: int | None = None
        self._between: Passed | None = None  # the words since the last cells
        self._total_shape = ""
        self._is_closed = False

    def _new_block(self, line: int) -> Block:
        self.reading.blocks.append(Block(line))
        self._restart()
        return self.reading.blocks[-1]

    def _open_block(self, line: int) -> Block:
        """The block that cells belong to. A total closes one, unless it stands at the top."""
        if self.reading.blocks and not self._is_closed:
            return self.reading.blocks[-1]
        return self._new_block(line)

    def _doubt(self, doubt: Doubt) -> None:
        if self.reading.blocks and not self._is_closed:
            self.reading.blocks[-1].doubt = self.reading.blocks[-1].doubt or doubt
        elif not self.reading.blocks or self.reading.blocks[-1].has_cells:
            self._between = Passed(doubt.line, self.reading.passed[-1].text, True)

    def _take_phrase(self, phrase: Phrase) -> None:
        cycles = phrase.having(Role.CYCLE)
        if len(cycles) == 1:
            self._take_heading(phrase, cycles[0].value)
        elif phrase.is_start and not cycles and not phrase.having(Role.OTHER, Role.LABEL):
            self._take_start(phrase)
        elif phrase.is_final and not phrase.numbers and not self._is_empty_block():
            self._new_block(phrase.line).is_last = True
        if layer := phrase.having(Role.LAYER):
            self._take_layer(phrase, layer)
        is_read = True
        for number in phrase.numbers:
            if number.role is Role.CYCLE and len(cycles) > 1:
                self._take_heading(phrase, number.value)
            elif number.role in TOTALS or id(number) in self._believed:
                is_read &= self._takes_total(phrase, number)
            elif number.role is Role.COLUMN:
                self._open_block(phrase.line)
                self._x = number.value
            elif number.role is Role.RULER:
                self._open_block(phrase.line)
                self._ruler = phrase.column
            elif number.role in (Role.GUESS, Role.OTHER):
                is_read = False
        says_something = len(phrase.numbers) > len(phrase.having(Role.LABEL))
        if not is_read or not (says_something or phrase.is_start or phrase.is_silent):
            self._pass_over(phrase, not is_read or bool(SPELLED_NUMBER.search(phrase.text)))

    def _pass_over(self, phrase: Phrase, may_hold_data: bool) -> None:
        passed = Passed(phrase.line, phrase.text, may_hold_data)
        self.reading.passed.append(passed)
        if not phrase.having(Role.CYCLE, Role.LAYER):
            self._between = passed
        if may_hold_data and len(phrase.numbers) > 1 and not re.search(r"[^\W\d]{2}", phrase.text):
            for block in self.reading.blocks[-1:]:  # numbers with no words may be a damaged row
                block.doubt = block.doubt or unread_row(passed)
        elif self._is_empty_block() and (phrase.shape or may_hold_data) and not phrase.is_final:
            self._words_under_heading(passed)

    def _is_empty_block(self) -> bool:
        block = self.reading.blocks[-1] if self.reading.blocks else None
        return block is not None and not block.has_cells and block.total is None

    def _words_under_heading(self, passed: Passed) -> None:
        """If no cells follow, these words stand for them. `_cells_for` takes the doubt back."""
        block = self.reading.blocks[-1]
        if block.doubt is None:
            block.doubt = self._lesser_doubt = unread_row(passed)

    def _take_start(self, phrase: Phrase) -> None:
        if not self._headings_follow:
            self._take_heading(phrase, 0)

    def _take_heading(self, phrase: Phrase, cycle: int) -> None:
        block = self.reading.blocks[-1] if self.reading.blocks else None
        if self._headings_follow and block and not block.is_headed:
            block.cycle, self._is_closed = cycle, True
            return
        if block and block.cycle == cycle and (phrase.having(Role.LAYER) or not block.has_cells):
            return
        self._drop_empty_start()
        self._new_block(phrase.line).cycle = cycle
        rest = re.search(r"[0-9][^ ]*+ ++(?:[a-z]+s\b)?\W*+([^\W\d].*)", phrase.text)
        if rest and len(phrase.numbers) == 1 and rest[1].count(" ") > 1:
            self._words_under_heading(Passed(phrase.line, rest[1], True))

    def _drop_empty_start(self) -> None:
        if self._is_empty_block() and self.reading.blocks[-1].cycle == 0:
            block = self.reading.blocks[-1]
            if not block.layers and block.doubt in (None, self._lesser_doubt):
                self.reading.blocks.pop()

    def _takes_total(self, phrase: Phrase, number: Number) -> bool:
        block = self.reading.blocks[-1] if self.reading.blocks else self._new_block(phrase.line)
        is_last = not phrase.having(Role.CYCLE) and (
            number.role is Role.ANSWER or (number.role is Role.GUESS and phrase.having(Role.LABEL))
        )
        asked = self._question.generations
        # A program may echo its input, and then print the answer.
        is_echo = len(self.reading.blocks) == 1 and not block.is_headed and block.has_cells
        is_echo = is_echo and block.total is None and block.population != number.value
        if asked is not None and (is_echo or (is_last and block.cycle not in (None, asked))):
            block = self._new_block(phrase.line)
            block.is_last = True
        elif block.total is not None and not (block.is_headed and block.total == number.value):
            is_stranger = block.is_headed and phrase.shape != self._total_shape
            if is_last and block.is_headed:
                cycle, block = block.cycle, self._new_block(phrase.line)
                block.cycle, block.is_last = cycle, True
            elif is_stranger and (block.cycle or number.role is Role.GUESS):
                return False
            else:
                block = self._new_block(phrase.line)
        elif block.total is not None:
            self._is_closed = block.has_cells
            return True
        block.total, block.total_line, self._total_shape = number.value, phrase.line, phrase.shape
        self._is_closed = block.has_cells or not block.is_headed
        if block.doubt is self._lesser_doubt:
            block.doubt = None
        return True

    def _take_layer(self, phrase: Phrase, numbers: list[Number]) -> None:
        if self._has_outer_axes and len(numbers) == 1 and numbers[0].axis:
            self._axes[numbers[0].axis] = numbers[0]
            numbers = list(self._axes.values())
            if len(numbers) == 1:
                return
        names = [axis_name(axis) for axis in range(2, min(len(numbers) + 2, MAX_DIMENSIONS))]
        values = {number.axis: number.value for number in numbers if number.axis}
        unnamed = (number.value for number in numbers if not number.axis)
        if len(numbers) != len(names) or not values.keys() <= set(names):
            self._pass_over(phrase, True)
            self._open_block(phrase.line)
            self._doubt(
                Doubt(phrase.line, "a layer is named by z, w, x5, x6 and so on, each once.")
            )
            return
        layer = tuple(values[name] if name in values else next(unnamed, 0) for name in names)
        printed = tuple(number.value for number in numbers)
        block = self._open_block(phrase.line)
        is_lower = self._printed_layer is not None and printed <= self._printed_layer
        if is_lower and not block.is_headed and self._style.takes(Way.GAPS_END_CYCLES):
            block = self._new_block(phrase.line)
        if block.layers.get(layer):
            raise self.reading.error(
                phrase.line,
                f"the layer {quoted(phrase.text)} comes twice in one cycle. Start each cycle with "
                f"a line like 'After 2 cycles', and {_NAME_LAYERS}.",
            )
        if block.layers and len(layer) != len(self._layer):
            if block.is_headed or self._printed_layer is not None:
                problem = f"{quoted(phrase.text)} has other axes than the layer before it."
                raise self.reading.error(phrase.line, problem)
            block = self._new_block(phrase.line)
        block.layers[layer] = []
        self._layer, self._printed_layer, self._between = layer, printed, None

    def _cells_for(self, line: int, is_whole: bool) -> Block:
        """The block of cells that start on a line. A whole cycle's cells share theirs with none."""
        block = self._open_block(line)
        if is_whole and block.has_cells:
            was_headed, block = block.is_headed, self._new_block(line)
            if was_headed:
                block.doubt = Doubt(line, "these cells have no heading, unlike those above.")
        if block.doubt is self._lesser_doubt:
            block.doubt = None
        if block.is_last and self._question.generations is None:
            block.doubt = Doubt(block.line, "nothing says which cycle this is. Give it with -n.")
        return block

    def _take_picture(self, picture: Picture) -> None:
        between = self._between
        block = self._cells_for(picture.line, False)
        if block.layers.get(self._layer) and (picture.gap or between):
            block = self._after_gap(block, picture, between)
        elif between and between.may_hold_data and block.line == picture.line:
            block.doubt = block.doubt or unread_row(between)
        x = self._x if self._ruler is None else picture.column - self._ruler
        rows = picture.rows if x is None else [row._replace(x=x) for row in picture.rows]
        block.layers.setdefault(self._layer, []).extend(rows)
        self._between = None

    def _after_gap(self, block: Block, picture: Picture, between: Passed | None) -> Block:
        """A picture under another is more rows of it, the next layer, or the next cycle."""
        dimensions = self._question.dimensions
        is_wide = between is not None or (picture.gap >= _WIDE_GAP and self._has_narrow_gaps)
        is_unnamed = dimensions > 2 and self._printed_layer is None
        if not block.is_headed and self._printed_layer is None:
            is_likely = is_wide if is_unnamed else picture.is_whole or between is not None
            if is_likely != self._style.takes(Way.GAPS_END_CYCLES):
                block = self._new_block(picture.line)
                block.doubt = unread_row(between) if between and between.may_hold_data else None
                return block
        if between and (between.may_hold_data or not is_unnamed):
            block.doubt = block.doubt or unread_row(between)
        if is_unnamed:
            if not self._layer:
                self._layer = (0,) * min(dimensions - 2, 2)
                block.layers = {self._layer: block.layers[()]}
            z, *others = self._layer
            self._layer = (0, others[0] + 1) if others and is_wide else (z + 1, *others)
            self.reading.remark = _UNNAMED + "a line like 'z=0'."
            if dimensions > 3:
                problem = f"the layers have no names: {_NAME_LAYERS}."
                block.doubt = block.doubt or Doubt(picture.line, problem)
        return block

    def _take_layers(self, item: Layers) -> None:
        """The outermost axis is the last, unless the order of this reading says otherwise."""
        array = self._order.array(item.array)
        block = self._cells_for(item.line, self._printed_layer is None)
        if self._printed_layer is not None and not block.layers.get(self._layer):
            block.layers.pop(self._layer, None)
        for index in np.ndindex(array.shape[:-2]):
            block.layers[index[::-1] + self._layer] = rows_of(array[index], item.line, 1)
        self._between = None

    def _take_listed(self, item: Listed) -> None:
        listing = item.listing
        is_flat = self._printed_layer is not None and listing.width <= 2
        last = self.reading.blocks[-1] if self.reading.blocks else Block(0)
        # Cells one to a line go on past an unread line, and under a heading past a blank one.
        unread = self._between if self._between and self._between.may_hold_data else None
        is_unread = last.doubt or unread
        continues = last.is_listed and not item.is_whole and (last.is_headed or is_unread)
        block = self._cells_for(item.line, not (is_flat or continues or self._printed_layer))
        if unread and not item.is_whole:
            block.doubt = block.doubt or unread_row(unread)
        block.is_listed, self._between = True, None
        if not is_flat:
            block.layers = {layer: rows for layer, rows in block.layers.items() if rows}
        for layer, row in listed_rows(listing, self._order, item.line):
            block.layers.setdefault(self._layer if is_flat else layer, []).append(row)
        if len(set(map(len, block.layers))) > 1:
            raise self.reading.error(item.line, "these cells have other axes than those above.")
        if self._question.states > 2 and listing.states is None and listing.numbers:
            problem = f"the rule has {self._question.states} states, but these cells have none."
            block.doubt = block.doubt or Doubt(item.line, problem)
        elif listing.width == 2 < self._question.dimensions and not (is_flat or item.is_whole):
            block.doubt = block.doubt or Doubt(item.line, "these pairs are not whole coordinates.")


def _may_have_footers(items: list[Item]) -> bool:
    """Whether cells come before the first cycle is named, and none after the last."""
    kinds = [
        isinstance(item, Phrase)
        for item in items
        if not isinstance(item, Passed)
        and (not isinstance(item, Phrase) or item.having(Role.CYCLE))
    ]
    return bool(kinds) and not kinds[0] and kinds[-1]
