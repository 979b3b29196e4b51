"""Cycles, layers and totals, told by their shape where the words do not say.

The numbers in one place of lines with the same words make a series. A series that counts up is the
cycle. One that stands over pictures and creeps or goes below 0 is the layer. One that is set out
as a result is a total, and any other is not read.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from .claims import Expectation, Wording
from .phrases import Number, Phrase, Role
from .scanner import CellItem, Item, Picture

_BARE = " # "


@dataclass
class _NumberSeries:
    numbers: list[Number] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # among the items

    @property
    def values(self) -> list[int]:
        return [number.value for number in self.numbers]

    @property
    def is_open(self) -> bool:
        return self.numbers[0].role is Role.OPEN

    def become(self, role: Role) -> None:
        for number in self.numbers:
            number.role, number.is_inferred = role, True


def settle(items: list[Item], expected: Expectation) -> None:
    """Give a role to every number that has none."""
    found: dict[object, _NumberSeries] = defaultdict(_NumberSeries)
    roles = set()
    for place, phrase in enumerate(items):
        if not isinstance(phrase, Phrase):
            continue
        is_bare = phrase.shape == _BARE and phrase.style == _BARE
        above = items[place - 1] if place else None
        for index, number in enumerate(phrase.numbers):
            if is_bare and isinstance(above, Phrase) and not above.numbers:
                number.role = Role.OTHER if above.names_other_data else number.role
            roles.add(number.role)
            if number.role is Role.OPEN:
                series = found[phrase.style, is_bare and _tops_cells(items, place), index]
                series.numbers.append(number)
                series.phrases.append(phrase)
                series.places.append(place)
    every = list(found.values())
    for series in every:
        is_zeros = all(phrase.text == "0" for phrase in series.phrases)
        if is_zeros and _is_cells(items, series.places[0] + 1):
            series.become(Role.RULER)
        elif series.phrases[0].style == _BARE and not _tops_cells(items, series.places[0]):
            cycles = expected.generations or 0
            if (
                expected.dimensions > 2
                and 2 < cycles < len(series.numbers)
                and min(series.values) >= 0
            ):
                series.become(Role.TOTAL)
                _mark_progress(series, cycles)
    if not expected.is_plain:
        if Role.CYCLE not in roles:
            _find_cycles(every, items, expected, has_layers=Role.LAYER in roles)
        _find_layers(every, items, expected, has_layers=Role.LAYER in roles)
    _find_totals([series for series in every if series.is_open], expected, roles)


def _is_cells(items: list[Item], place: int) -> bool:
    return place < len(items) and isinstance(items[place], CellItem)


def _tops_cells(items: list[Item], place: int) -> bool:
    """Whether cells follow an item, at once or under the name of their layer."""
    below = items[place + 1] if place + 1 < len(items) else None
    return isinstance(below, CellItem) or bool(
        isinstance(below, Phrase) and below.having(Role.LAYER)
    )


def _mark_progress(series: _NumberSeries, cycles: int) -> None:
    """A loop may print its counter alone, and then the answer."""
    values = series.values
    counters = [list(range(cycles)), list(range(1, cycles + 1))]
    for start in range(0, len(values) - cycles, cycles + 1):
        if values[start : start + cycles] in counters:
            for number in series.numbers[start : start + cycles]:
                number.role = Role.IDLE


def _counts_up(values: list[int]) -> bool:
    """By one step, but for the first and the last. It may start again, for another run."""
    steps = [after - before for before, after in pairwise(values) if after != values[0]]
    return bool(steps) and values[0] >= 0 and min(steps) > 0 and len(set(steps[1:-1] or steps)) == 1


def _find_cycles(
    every: list[_NumberSeries], items: list[Item], expected: Expectation, has_layers: bool
) -> None:
    first_cells = next((at for at in range(len(items)) if _is_cells(items, at)), len(items))
    has_cells = first_cells < len(items)

    def heads(series: _NumberSeries) -> bool:
        values, phrase = [value for value, _ in groupby(series.values)], series.phrases[0]
        leads = len(phrase.numbers) > 1 and phrase.numbers[0] is series.numbers[0]
        ends_well = values[-1] == expected.generations
        if expected.dimensions > 2 and not has_layers and _is_over_flat_pictures(series, items):
            return False
        if len(series.numbers) == 1:
            is_top = len(phrase.numbers) == 1 and series.places[0] < first_cells < len(items)
            is_terse = expected.generations is None and len(phrase.shape.split()) == 2
            return values[0] >= 0 and (leads or is_top) and (ends_well or is_terse)
        if leads and not has_cells and values == [1, 2] and expected.generations not in (None, 2):
            series.become(Role.IDLE)  # the two parts of the puzzle
            return False
        is_free = leads or len(every) > 1 or _tops_cells(items, series.places[0])
        return _counts_up(values) and (values[0] <= 1 or ends_well) and is_free

    if headings := [series for series in every if series.is_open and heads(series)]:
        max(headings, key=lambda series: len(set(series.values))).become(Role.CYCLE)


def _is_over_flat_pictures(series: _NumberSeries, items: list[Item]) -> bool:
    """Whether each line has one picture under it, and no more."""
    below = (items[place + 1 : place + 3] for place in series.places)
    return all(
        [isinstance(item, Picture) for item in pair] in ([True], [True, False]) for pair in below
    )


def _find_layers(
    every: list[_NumberSeries], items: list[Item], expected: Expectation, has_layers: bool
) -> None:
    shape = None
    for series in (series for series in every if series.is_open):
        values, phrase = series.values, series.phrases[0]
        named = len(phrase.having(Role.LAYER))
        tops_cells = 2 * sum(_is_cells(items, place + 1) for place in series.places) > len(values)
        creeps = 2 * sum(abs(b - a) <= 1 for a, b in pairwise(values)) >= len(values) - 1
        creeps &= (len(values) > 1 or values == [0]) and named < expected.dimensions - 2
        is_free = named or (not has_layers and shape is None)
        if is_free and tops_cells and (min(values) < 0 or creeps):
            series.become(Role.LAYER)
            shape = phrase.shape


def _find_totals(left: list[_NumberSeries], expected: Expectation, roles: set[Role]) -> None:
    has_rivals = len(left) > 1 or Role.TOTAL in roles or Role.OTHER in roles
    for series in left:
        number, phrase = series.numbers[0], series.phrases[0]
        is_alone = len(phrase.numbers) - len(phrase.having(Role.CYCLE, Role.IDLE)) == 1
        is_result = len(series.numbers) > 1 or bool(phrase.having(Role.CYCLE))
        is_result = is_result or (number.is_announced and not has_rivals)
        is_total = number.wording is Wording.NONE or (is_result and not expected.is_plain)
        series.become(
            Role.TOTAL if is_total and is_alone and min(series.values) >= 0 else Role.OTHER
        )
