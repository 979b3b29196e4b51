"""Headings, layers and totals, told by their shape where the words do not say.

The numbers in one place of lines with the same words make a series. A series that counts up is
the cycle. One that stands over pictures and creeps or goes below 0 is the layer. Any other may be
the total, which only a comparison with the truth can show.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from .claims import Passed, Question
from .phrases import Number, Phrase, Role
from .scanning import Item, Picture

_MAX_GUESSES = 8
TOTALS = (Role.ALIVE, Role.COUNT, Role.ANSWER)


class Guess(NamedTuple):
    """Numbers that may be totals. They are believed if the first ones are right."""

    numbers: list[Number]
    trial: frozenset[int]  # the lines of those first ones
    is_answer: bool  # one of several answers, and so wrong if none of them is right
    is_firm: bool  # set out as a result is, and so wrong if the text claims nothing else


@dataclass
class _Series:
    numbers: list[Number] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # among the items

    @property
    def role(self) -> Role:
        return self.numbers[0].role

    @property
    def values(self) -> list[int]:
        return [number.value for number in self.numbers]

    def become(self, role: Role) -> None:
        for number in self.numbers:
            number.role = role


def settle(items: list[Item], question: Question) -> list[Guess]:
    """Give every number its role, and return the guesses, the likeliest first."""
    _set_aside_other_dimensions(items, question)
    _settle_bare_numbers(items)
    found: dict[object, _Series] = defaultdict(_Series)
    for place, item in enumerate(items):
        for index, number in enumerate(item.numbers if isinstance(item, Phrase) else ()):
            assert isinstance(item, Phrase)
            series = found[item.shape, item.punctuation, index, number.role]
            series.numbers.append(number)
            series.phrases.append(item)
            series.places.append(place)
    every = list(found.values())
    for series in _with_role(every, Role.OPEN):
        if [number.may_be_title for number in series.numbers] == [True]:
            series.become(Role.LABEL)
    _find_cycles(every, items, question)
    _find_layers(every, items, question)
    _doubt_totals(every, items)
    return _guesses(every, items, question)


def own_part(items: list[Item], question: Question) -> list[Item]:
    """Of the puzzle's two parts, each with its cycles, the one in these dimensions."""
    titles = [
        (place, item)
        for place, item in enumerate(items)
        if isinstance(item, Phrase) and item.shape.startswith("part # ") and len(item.numbers) == 1
    ]
    if [title.numbers[0].value for _, title in titles] != [1, 2]:
        return items
    (first, one), (second, two) = titles
    if second - first <= 2 or question.dimensions not in (3, 4):
        return items
    other, kept = (two, items[:second]) if question.dimensions == 3 else (one, items[second:])
    return [*kept, replace(other, numbers=[Number(0, Role.OTHER)])]


def _with_role(every: list[_Series], *roles: Role) -> list[_Series]:
    return [series for series in every if series.role in roles]


def _is_cells(items: list[Item], place: int) -> bool:
    return 0 <= place < len(items) and not isinstance(items[place], Phrase)


def _set_aside_other_dimensions(items: list[Item], question: Question) -> None:
    """Of `3D: 112` and `4D: 848`, only the one in these dimensions is an answer."""
    labelled = [
        (int(named[0]), item)
        for item in items
        if isinstance(item, Phrase) and item.numbers
        if len(named := re.findall(r"(?i)\b([0-9])-?d\b", item.text)) == 1
    ]
    if any(dimensions == question.dimensions for dimensions, _ in labelled):
        for dimensions, phrase in labelled:
            for number in phrase.numbers if dimensions != question.dimensions else ():
                number.role = Role.OTHER


def _settle_bare_numbers(items: list[Item]) -> None:
    """A number with no words takes them from the line above, or is the exercise's ruler."""
    bare = [
        (place, item)
        for place, item in enumerate(items)
        if isinstance(item, Phrase)
        and item.shape == " # "
        and not item.punctuation
        and item.having(Role.OPEN)
    ]
    above_rows = [item.numbers[0].value for place, item in bare if _is_cells(items, place + 1)]
    if len(bare) > 1 and _counts_up(above_rows) and len(above_rows) == len(bare):
        return
    for place, phrase in bare:
        number, above = phrase.numbers[0], items[place - 1] if place else None
        below = items[place + 1] if place + 1 < len(items) else None
        if phrase.text == "0" and isinstance(below, Picture) and not below.gap:
            number.role = Role.RULER
        elif isinstance(above, Phrase) and above.names_other_data and not above.numbers:
            number.role = Role.OTHER
        elif isinstance(above, Phrase) and (above.having(Role.CYCLE) or above.is_start):
            number.role = Role.OPEN if above.having(*TOTALS) else Role.COUNT
        elif isinstance(above, Phrase) and above.shape.startswith("part # "):
            number.role = Role.OPEN if above.having(*TOTALS) else Role.ANSWER
        number.is_announced = True


def _counts_up(values: list[int]) -> bool:
    steps = [after - before for before, after in pairwise(values)]
    return bool(steps) and values[0] >= 0 and min(steps) > 0 and len(set(steps[1:-1] or steps)) == 1


def _find_cycles(every: list[_Series], items: list[Item], question: Question) -> None:
    if _with_role(every, Role.CYCLE):
        return
    first_cells = next((at for at in range(len(items)) if _is_cells(items, at)), len(items))
    has_cells = first_cells < len(items)
    has_layers = bool(_with_role(every, Role.LAYER))

    def heads(series: _Series) -> bool:
        values = [value for value, _ in groupby(series.values)]
        ends_well = values[-1] == question.generations
        if question.dimensions > 2 and not has_layers and _is_over_flat_pictures(series, items):
            return False
        if len(series.numbers) == 1:
            phrase = series.phrases[0]
            leads = len(phrase.numbers) > 1 and phrase.numbers[0] is series.numbers[0]
            is_top = len(phrase.numbers) == 1 and has_cells and series.places[0] < len(items) - 1
            is_terse = question.generations is None and len(phrase.shape.split()) == 2
            is_above = series.places[0] < first_cells
            return values[0] >= 0 and (leads or (is_top and is_above)) and (ends_well or is_terse)
        if not has_cells and values == [1, 2] and question.generations not in (None, 2):
            return False  # the two parts of the puzzle
        is_alone = not has_cells and len(every) == 1
        return _counts_up(values) and (values[0] <= 1 or ends_well) and not is_alone

    if headings := list(filter(heads, _with_role(every, Role.OPEN))):
        max(headings, key=lambda series: len(set(series.values))).become(Role.CYCLE)


def _is_over_flat_pictures(series: _Series, items: list[Item]) -> bool:
    """Whether each line has one picture under it, and no more."""
    below = (items[place + 1 : place + 3] for place in series.places)
    return all(
        [isinstance(item, Picture) for item in pair] in ([True], [True, False]) for pair in below
    )


def _find_layers(every: list[_Series], items: list[Item], question: Question) -> None:
    def tops_cells(series: _Series) -> bool:
        return 2 * sum(_is_cells(items, place + 1) for place in series.places) > len(series.places)

    for series in _with_role(every, Role.LAYER):
        # "Active in layer 0: 3" names a layer, but starts none.
        if not tops_cells(series) and series.phrases[0].having(*TOTALS, Role.OPEN, Role.OTHER):
            for number in (number for phrase in series.phrases for number in phrase.numbers):
                number.role = Role.OTHER
    named = {series.phrases[0].shape for series in _with_role(every, Role.LAYER)}
    for series in _with_role(every, Role.OPEN):
        values, phrase = series.values, series.phrases[0]
        creeps = 2 * sum(abs(b - a) <= 1 for a, b in pairwise(values)) >= len(values) - 1
        creeps &= len(values) > 1 or values == [0]
        has_room = len(phrase.having(Role.LAYER)) < question.dimensions - 2
        is_free = not named or phrase.shape in named
        if is_free and tops_cells(series) and (min(values) < 0 or (creeps and has_room)):
            series.become(Role.LAYER)
            named.add(phrase.shape)


def _doubt_totals(every: list[_Series], items: list[Item]) -> None:
    """Set aside counts of one layer, and vague counts beside plain ones."""
    cycle_of, cycles = [], 0
    for item in items:
        cycles += isinstance(item, Phrase) and bool(item.having(Role.CYCLE) or item.is_start)
        cycle_of.append(cycles)
    cells_before = list(accumulate(_is_cells(items, place) for place in range(len(items))))
    for series in _with_role(every, *TOTALS, Role.OPEN):
        is_in_each_layer = any(
            0 < cycle_of[first] == cycle_of[second]
            and cells_before[first] < cells_before[second]
            and not _opens_cycle(items, first)
            for first, second in pairwise(series.places)
        )
        if is_in_each_layer or series.phrases[0].having(Role.LAYER) or min(series.values) < 0:
            series.become(Role.OTHER)
    for series in _with_role(every, Role.COUNT):
        is_title = series.places == [0] and len(series.phrases[0].numbers) == 1 and len(every) > 1
        if is_title and not series.numbers[0].is_announced:
            series.become(Role.OPEN)
    if sure := _with_role(every, Role.ALIVE):
        counted = {cycle_of[place] for series in sure for place in series.places}
        for series in _with_role(every, Role.COUNT):
            if all(cycle_of[place] in counted for place in series.places):
                series.become(Role.OPEN)


def _opens_cycle(items: list[Item], place: int) -> bool:
    """Whether a total stands at the top of its cycle, so that another may stand at the bottom."""
    lines = [item for item in items[max(0, place - 1) : place + 1] if isinstance(item, Phrase)]
    return any(phrase.having(Role.CYCLE) for phrase in lines)


def _guesses(every: list[_Series], items: list[Item], question: Question) -> list[Guess]:
    answers = [
        (number, phrase)
        for series in _with_role(every, Role.ANSWER)
        for number, phrase in zip(series.numbers, series.phrases, strict=True)
        if not phrase.having(Role.CYCLE)
    ]
    guesses = []
    # The puzzle's first part is in three dimensions, and its second in four.
    direction = -1 if question.dimensions > 3 else 1
    differ = len({number.value for number, _ in answers}) > 1
    are_parts = len(answers) > 1 and answers[0][1].having(Role.LABEL)
    if are_parts or (differ and question.generations is not None):
        for number, phrase in answers[::direction]:
            number.role = Role.GUESS
            guesses.append(Guess([number], frozenset([phrase.line]), True, True))

    first = next((at for at, item in enumerate(items) if _claims_something(item)), 0)
    for series in reversed(_with_role(every, Role.OPEN)):
        series.become(Role.GUESS if series.places[0] >= first else Role.OTHER)
        if series.role is Role.GUESS:
            lines = [phrase.line for phrase in series.phrases]
            is_headed = bool(series.phrases[0].having(Role.CYCLE))
            is_firm = series.numbers[0].is_announced or len(lines) > 1 or is_headed
            is_firm &= len(series.phrases[0].numbers) <= 2 + is_headed
            trial = frozenset(lines[: 1 + (len(lines) > 2)])
            guesses.append(Guess(series.numbers, trial, False, is_firm))
            if len(lines) == 2 and not is_headed:
                pairs = list(zip(series.numbers, lines, strict=True))[::direction]
                guesses += [Guess([one], frozenset([at]), False, is_firm) for one, at in pairs]
    return guesses[:_MAX_GUESSES]


def _claims_something(item: Item) -> bool:
    if isinstance(item, Phrase):
        return bool(item.having(Role.CYCLE, Role.LAYER))
    return not isinstance(item, Passed)
