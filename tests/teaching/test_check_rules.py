"""`check` under other rules and surfaces, and the usual mistakes that it names."""

import tracemalloc
from itertools import product

import naive
import numpy as np
import pytest

from hyperlife import Pattern, Universe, check

SOURCE = ".#..#. ##.#.. ..###. #..#.. ......"
CELLS = {(x, y, 0) for x, y in Universe(SOURCE).pattern}


def in_place(cells, cycles):
    cells = set(cells)
    for _ in range(cycles):
        axes = [range(min(axis) - 1, max(axis) + 2) for axis in zip(*cells, strict=True)]
        for cell in product(*axes):
            count = sum(other in cells for other in naive.neighbours(cell))
            (cells.add if count == 3 or (count == 2 and cell in cells) else cells.discard)(cell)
    return cells


def fixed(cells, cycles):
    for _ in range(cycles):
        cells = {c for c in naive.step(cells) if 0 <= c[0] < 6 and 0 <= c[1] < 5}
    return cells


MISTAKES = {
    "cycle-too-few": lambda cells, n: naive.step(cells, generations=n - 1),
    "cycle-too-many": lambda cells, n: naive.step(cells, generations=n + 1),
    "dimensions": lambda cells, n: naive.step({(*cell, 0) for cell in cells}, generations=n),
    "counts-itself": lambda cells, n: naive.step(cells, survival=(1, 2), generations=n),
    "fixed-grid": fixed,
    "in-place": in_place,
}


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize("shown", [len, set])
def test_a_usual_mistake_is_named_from_cells_or_a_lone_total(mistake, shown):
    printout = str(shown(MISTAKES[mistake](CELLS, 3)))
    verdict = check(SOURCE, printout, dimensions=3, generations=3)
    assert (verdict.correct, verdict.mistake) == (False, mistake)
    assert "\nLikely cause: " in verdict.message


@pytest.mark.parametrize(
    ("width", "cycles", "mistake"),
    [(30_000, 5, "in-place"), (40_000, 2, "in-place"), (40_000, 5, None)],
)
def test_a_wide_source_is_tried_in_place_for_fewer_cycles(width, cycles, mistake):
    soup = set(Universe(SOURCE).pattern)
    block = set(product((-width, 1 - width), (1, 2)))
    shown = str(in_place(soup, cycles) | block)
    verdict = check(Pattern(soup | block), shown, generations=cycles)
    assert (verdict.verdict, verdict.mistake) == ("wrong", mistake)


def test_a_printout_that_stops_one_short_runs_a_cycle_too_few():
    text = "Cycle 4: 58\nCycle 5: 101"
    assert check("glider", text, dimensions=3, generations=6).mistake == "cycle-too-few"


def test_no_mistake_is_named_that_does_not_explain_it():
    assert check("glider", "Cycle 5: 58\nCycle 6: 111", dimensions=3).mistake is None


SETTINGS = [
    {"rule": "B2/S/3"},
    {"rule": "B2/S345/12", "size": (7, 6), "edges": "klein"},
    {"rule": "B13/S013V"},
    {"rule": "B2/S1234H", "size": (6, 6), "edges": "sphere"},
    {"rule": "B2-a/S12", "size": (6, 5), "edges": "cross"},
    {"rule": "R2,C0,M1,S4..9,B4..6,NM", "size": (8, None), "edges": "wrap"},
    {"rule": "B3/S23:T8+2,7"},
    {"rule": "B013/S23"},
    {"rule": "LifeHistory"},
    {"rule": "WireWorld"},
    {"rule": "W110"},
    {"rule": "0-6/1,3/4/N"},
]


def after(options, cycles):
    universe = Universe(SOURCE, **options)
    universe.step(cycles)
    return universe


@pytest.mark.parametrize("options", SETTINGS, ids=lambda options: options["rule"])
def test_our_own_printout_is_right_under_any_rule_and_surface(options):
    text = "\n".join(after(options, cycle).to_text("printout") for cycle in range(3))
    verdict = check(SOURCE, text, **options)
    assert verdict.message == "Correct: the cells and totals of cycles 0 to 2."
    assert verdict.notices == ()


@pytest.mark.parametrize("options", SETTINGS, ids=lambda options: options["rule"])
def test_a_cell_in_the_wrong_state_is_explained_under_any_rule_and_surface(options):
    universe = after(options, 3)
    states = {cell: universe.pattern.state(cell) for cell in universe.pattern}
    assert check(SOURCE, str(states), generations=3, **options)
    cell = sorted(states)[len(states) // 2]
    states[cell] = (states[cell] + 1) % universe.rule.states
    verdict = check(SOURCE, str(states), generations=3, **options)
    assert verdict.cell == cell
    assert "In cycle 2 it was " in verdict.message
    assert "No other cell differs" in verdict.message


@pytest.mark.parametrize("spelling", ["{}", "[{}]"])
def test_rows_of_digits_are_states(spelling):
    def text(array):
        gap = " " * (spelling != "{}")
        return "\n".join(spelling.format(gap.join(map(str, row))) for row in array)

    array = np.pad(after({"rule": "B2/S/3"}, 2).pattern.to_array(), 1)
    assert check(SOURCE, text(array), generations=2, rule="B2/S/3")
    array[tuple(np.argwhere(array == 2)[0])] = 1
    verdict = check(SOURCE, text(array), generations=2, rule="B2/S/3")
    assert "should be in state 2, not in state 1" in verdict.message
    assert "it starts to age" in verdict.message


def test_a_neighbour_across_a_twisted_edge_is_counted():
    """On this Klein bottle, the top left lies below the bottom right."""
    source = "....... ....... ....... ....... ...###."
    verdict = check(source, "Cycle 1\n(4, 3) (4, 4)", rule="B3/S23:K7*,5")
    assert (verdict.cell, verdict.neighbours) == ((2, 0), 3)


def test_a_large_printout_takes_a_few_bytes_a_cell():
    start = Universe(Pattern.random((1000, 1000), seed=1))
    text = "\n".join(map("".join, np.where(start.pattern.to_array(), "#", ".")))
    text = text[:-1] + {"#": ".", ".": "#"}[text[-1]]
    tracemalloc.start()
    try:
        verdict = check(start, text, generations=0)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert verdict.cell == (999, 999)
    assert peak < 15 * len(text)
