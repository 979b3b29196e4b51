"""Each method alone, and both in turn, against trying every pattern."""

import math
import random
from functools import partial
from itertools import product

import families
import naive
import numpy as np
import pytest
from search_support import METHODS, as_sets, using

from hyperlife import Pattern, predecessors, search
from hyperlife._analysis.symmetry import box_symmetry
from hyperlife._search import sat

SEARCHABLE = {
    name: family
    for name, family in families.FAMILIES.items()
    if not name.startswith(("Larger", "table"))
} | {"20 states": (1, partial(families.moore, dimensions=1, states=20))}
BOARDS = ("dead", "wrap", "shifted", "klein", "cross", "sphere")


def sized(chance, dimensions, states, patterns):
    """A box that holds at most so many patterns, and is not much smaller."""
    size = [1] * dimensions
    for _ in range(20):
        size[axis := chance.randrange(dimensions)] += 1
        size[axis] -= states ** math.prod(size) > patterns
    return tuple(size)


def every_pattern(cells, states):
    for values in product(range(states), repeat=len(cells)):
        yield {cell: state for cell, state in zip(cells, values, strict=True) if state}


def pattern_of(cells, size):
    array = np.zeros(size, np.uint8)
    for cell, state in cells.items():
        array[cell] = state
    return Pattern.from_array(array.T)


def moved(cells, shift):
    return {tuple(map(sum, zip(cell, shift, strict=True))): state for cell, state in cells.items()}


def endless_step(model, dimensions):
    """As `naive.step_states`, but quick enough for thousands of patterns."""

    def step(cells, background):
        after = model.fate(background, [background] * len(model.offsets))
        near = {tuple(map(int.__sub__, c, o)) for c in cells for o in model.offsets} | set(cells)
        found = {}
        for cell in near:
            around = [cells.get(tuple(map(int.__add__, cell, o)), 0) for o in model.offsets]
            state = model.fate(cells.get(cell, 0) ^ background, [s ^ background for s in around])
            if state ^ after:
                found[cell] = state ^ after
        return found, after

    return step


def check(ask, expected, chance, monkeypatch):
    """`ask(**options)` has just these solutions, whichever way it is asked."""
    expected = [frozenset(cells.items()) for cells in expected]
    most = len(chance.choice(expected)) - chance.randrange(2) if expected else 3
    for method in METHODS:
        with using(method, monkeypatch) as threads:
            for limit in (None, max(0, most)):
                wanted = {cells for cells in expected if limit is None or len(cells) <= limit}
                solutions = ask(threads=threads, max_population=limit)
                assert solutions.count() == len(wanted)
                if limit is None:
                    found = as_sets(solutions)
                    assert (len(found), set(found)) == (len(wanted), wanted)
                first, smallest = solutions.first(), solutions.smallest()
                if wanted:
                    assert set(as_sets([first, smallest])) <= wanted
                    assert smallest.population == min(map(len, wanted))
                else:
                    assert first is None and smallest is None


@pytest.mark.parametrize("family", SEARCHABLE)
def test_the_predecessors_on_a_board_are_those_that_running_every_pattern_finds(
    family, monkeypatch
):
    chance, (dimensions, make) = random.Random(family), SEARCHABLE[family]
    model, generations = make(chance), chance.randint(1, 2)
    kind = BOARDS[list(SEARCHABLE).index(family) % (len(BOARDS) if dimensions > 1 else 2)]
    while True:
        size, edges, seam, suffix = families.surface(chance, kind, dimensions)
        if 8 <= model.states ** math.prod(size) <= 2**9 / dimensions**2 * 4:
            break
    futures = []
    for start in every_pattern(list(product(*map(range, size))), model.states):
        cells = start
        for _ in range(generations):
            cells, _ = naive.step_states(cells, model, size, edges, seam)
        futures.append((start, cells))
    target = chance.choice(futures)[1]
    board = {"rule": model.text + suffix, "size": size, "edges": edges}
    ask = partial(predecessors, pattern_of(target, size), generations, **board)
    check(ask, [start for start, cells in futures if cells == target], chance, monkeypatch)


@pytest.mark.parametrize("seed", range(8))
def test_predecessors_along_an_endless_axis(seed, monkeypatch):
    chance = random.Random(seed)
    is_free, is_tube, generations = seed & 1, seed & 2, 1 + (seed >> 2)
    size = (None, 2) if is_tube else (None,)
    model = families.moore(chance, len(size))
    margin = 1 - is_free if is_tube else 2 - is_free
    target = {(-5, 0)[: len(size)]: 1} | ({} if is_tube else {(-3,): 1})
    reach = margin + generations * is_free
    xs = range(-5 - reach, max(target)[0] + reach + 1)
    box = list(product(xs, *map(range, size[1:])))
    matched = [c for c in box if xs[0] + reach - margin <= c[0] <= xs[-1] - reach + margin]
    expected = []
    if is_free and is_tube:  # the cell's own bounds, and not the whole width
        matched = list(target)
    for start in every_pattern(box, 2):
        cells, stays = start, True
        for _ in range(generations):
            cells, _ = naive.step_states(cells, model, size, "wrap")
            stays &= is_free or set(cells) <= set(box)
        if stays and all(cells.get(cell) == target.get(cell) for cell in matched):
            expected.append(start)
    options = {"rule": model.text, "size": size, "edges": "wrap", "margin": margin, "free": is_free}
    check(
        partial(predecessors, Pattern(target), generations, **options),
        expected,
        chance,
        monkeypatch,
    )


def returns(model, size):
    """Every pattern of the box that comes back without leaving it, by its period and shift."""
    step, box, found = endless_step(model, len(size)), list(product(*map(range, size))), {}
    for start in filter(None, every_pattern(box, model.states)):
        cells, background = start, 0
        for period in range(1, 7):
            cells, background = step(cells, background)
            if cells and not background:
                shift = tuple(map(int.__sub__, min(cells), min(start)))
                if moved(start, shift) == cells:
                    found.setdefault((period, shift), []).append(start)
                    break
            if not set(cells) <= set(box):
                break
    return found


@pytest.mark.parametrize(
    "family", [name for name in SEARCHABLE if name not in ("20 states", "MAP B0")]
)
def test_a_search_finds_what_running_every_pattern_finds(family, monkeypatch):
    chance, (dimensions, make) = random.Random(family), SEARCHABLE[family]
    for _ in range(200):
        model = make(chance)
        size = sized(chance, dimensions, model.states, (256, 512, 64, 16)[dimensions - 1])
        if found := returns(model, size):
            break
    period, shift = max(found, key=lambda kind: (any(kind[1]), kind))
    ask = partial(search, size, period=period, shift=shift, rule=model.text)
    check(ask, found[period, shift], chance, monkeypatch)
    twice = tuple(2 * step for step in shift)
    ask = partial(search, size, period=2 * period, shift=twice, rule=model.text)
    if period <= 3:
        assert set(as_sets(ask())) == {
            frozenset(c.items()) for c in found.get((2 * period, twice), [])
        }


@pytest.mark.parametrize(
    ("size", "rule", "period", "shift", "symmetries"),
    [
        ((5, 5), "B3/S23", 1, None, "x y x,y x=y all C2_1 C4_1 D2_x D4_x1 D8_1"),
        ((6, 6), "B3/S23", 2, None, "x:even C2_4 C4_4 D4_+4"),
        ((6, 5), "B3/S23", 2, None, "y:odd C2_2 D2_+1"),
        ((4, 4), "B2/S", 1, (1, 0), "y x"),
        ((4, 4), "B2/S/3", 1, (0, -1), "x"),
        ((5, 5), "B2/S34H", 2, None, "C3_1 C6 D2_xo D6_1 D12 y"),
        ((4, 4, 3), "4555", 1, None, "z x=y x,y"),
    ],
)
def test_a_symmetry_keeps_just_the_solutions_that_have_it(
    size, rule, period, shift, symmetries, monkeypatch
):
    ask = partial(search, size, period=period, shift=shift, rule=rule)
    every = [(pattern, pattern.to_array(list(map(range, size)))) for pattern in ask()]
    for symmetry in symmetries.split():
        leaders = box_symmetry(symmetry, size, is_hexagonal=rule.endswith("H")).leaders
        expected = {p for p, a in every if (a == np.append(a, 0)[leaders]).all()}
        for method in METHODS[:2]:
            with using(method, monkeypatch):
                solutions = ask(symmetry=symmetry, threads=1)
                assert set(solutions) == expected
                assert solutions.first() in (expected or {None})


@pytest.mark.parametrize("seed", range(12))
def test_leaving_out_copies_loses_no_kind_of_solution(seed, monkeypatch):
    """In boxes too large for brute force, and with the population at which solutions run out."""
    chance = random.Random(seed)
    makers = [partial(families.moore, dimensions=2), families.hexagonal, families.mapped]
    with using("backtracking", monkeypatch):
        for _ in range(100):
            ask = partial(
                search,
                (chance.randint(3, 4), chance.randint(3, 5)),
                period=(period := chance.randint(1, 4)),
                shift=(chance.choice([0, 0, 1, -1]), chance.choice([0, 0, period > 1])),
                rule=chance.choice(makers)(chance, states=chance.choice([2, 2, 3])).text,
                symmetry=chance.choice([None, None, "x", "y", "x,y"]),
                threads=1,
            )
            count = ask().count()
            assert (ask().first() is None) == (count == 0)
            if count:
                break
        least = ask().smallest().population
        assert ask(max_population=least - 1).count() == 0 < ask(max_population=least).count()
        assert ask(max_population=least).first().population == least


@pytest.mark.parametrize("largest_totalizer", [0, 10**6])
def test_the_methods_agree_under_a_limit_on_the_population(largest_totalizer, monkeypatch):
    monkeypatch.setattr(sat, "_LARGEST_TOTALIZER", largest_totalizer)
    answers = set()
    for method in METHODS:
        with using(method, monkeypatch) as threads:
            parents = predecessors("glider", max_population=6, threads=threads)
            answers.add((parents.count(), parents.smallest().population))
    assert answers == {
        (sum(p.population <= 6 for p in predecessors("glider", max_population=7)), 5)
    }
