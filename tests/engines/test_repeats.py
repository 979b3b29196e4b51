"""A pattern that repeats, in place or moved, is not stepped through."""

from random import Random

import naive
import pytest

from hyperlife import Pattern, Universe
from hyperlife._api.universe import inside
from hyperlife._base.cycles import CycleFinder
from hyperlife._engines.auto.repeats import Repeats

GLIDER = Pattern("glider")
AGES = 10**15


@pytest.fixture
def always_looking(monkeypatch):
    """At every other generation, so that short runs skip too, on any machine."""
    monkeypatch.setattr(Repeats, "next_look", lambda _, now, *more: now + 2 - now % 2)
    monkeypatch.setattr("hyperlife._engines.auto._WORTH_MOVING", 1)


def after(start, generations, **options):
    universe = Universe(start, **options)
    universe.step(generations)
    assert universe.generation == generations
    return universe.pattern


@pytest.mark.parametrize("patience", [0.25, 1.0])
@pytest.mark.parametrize(("lead_in", "period"), [(0, 1), (0, 97), (500, 1), (33, 12)])
def test_the_finder_gives_the_period(lead_in, period, patience):
    finder = CycleFinder(0, 0, patience)
    states = (min(time, lead_in) + max(0, time - lead_in) % period for time in range(1, 1500))
    assert next(filter(None, map(finder.see, states, range(1, 1500)))) == period


@pytest.mark.parametrize("engine", ["auto", "general", "sparse", "dense"])
@pytest.mark.parametrize("width", [64, 1009])
@pytest.mark.parametrize("generations", [AGES, 4 * 10**40 + 3])
def test_a_glider_winds_down_a_tube(engine, width, generations):
    far = GLIDER.after(generations % 4).shift(generations // 4, generations // 4)
    found = after(GLIDER, generations, size=(width, None), edges="wrap", engine=engine)
    assert set(found) == {(x % width, y) for x, y in far}


def test_a_glider_goes_round_a_vast_torus():
    size, moves = (10**9 + 7, 10**9 + 9), (10**9 + 7) * 10**6 - 1  # it ends astride an edge
    found = after(GLIDER, 4 * moves, size=size, edges="wrap")
    assert set(found) == {((x + moves) % size[0], (y + moves) % size[1]) for x, y in GLIDER}


def test_a_glider_on_tiles():
    assert after(GLIDER, 4 * AGES, engine="tiles") == GLIDER.shift(AGES, AGES)


def test_a_ship_of_a_wide_range():
    start = Universe("bug")
    rule, bug = start.rule, start.pattern
    start.step()
    while start.pattern.shift(*(-a.start for a in start.pattern.bounds)) != bug:
        start.step()
    turns = AGES // start.generation
    moved = bug.shift(*(turns * axis.start for axis in start.pattern.bounds))
    assert after("bug", AGES) == after(moved, AGES % start.generation, rule=rule)


@pytest.mark.parametrize("engine", ["general", "sparse"])
def test_a_ship_in_five_dimensions(engine):
    """Life's glider, two cells thick along each added axis."""
    thick = [(x, y, z, w, v) for x, y in GLIDER for z in (0, 1) for w in (0, 1) for v in (0, 1)]
    ship, rule = Pattern.from_cells(thick), "B24,/S23,31"
    options = {"rule": rule, "engine": engine}
    assert after(ship, 4 * AGES, **options) == ship.shift(AGES, AGES, 0, 0, 0)


@pytest.mark.parametrize("dimensions", [5, 40])
def test_a_flat_seed_that_settles_in_many_dimensions(dimensions):
    universe = Universe("##.# ##..", dimensions=dimensions, rule="B/S23")
    expected = universe.pattern.after(9, rule="B/S23")
    universe.step(AGES)
    assert (universe.pattern, inside(universe).stepper.running) == (expected, "symmetric")
    assert expected.population


@pytest.mark.parametrize("engine", ["general", "sparse", "dense"])
@pytest.mark.parametrize("distance", [40, 301])
def test_a_ship_is_never_skipped_past_a_far_block(engine, distance, always_looking):
    block = Pattern("block").shift(distance, distance)
    generations, start = 4 * distance + 60, GLIDER | block
    expected = naive.after(Universe(start), generations)
    assert not expected >= set(block)
    found = after(start, generations, size=(512, None), edges="wrap", engine=engine)
    assert set(found) == expected


@pytest.mark.parametrize("engine", ["general", "dense"])
@pytest.mark.parametrize(
    ("size", "edges"), [((50, None), "dead"), ((23, 21), "klein"), ((23, 21), "cross")]
)
def test_a_ship_is_never_skipped_through_a_wall_or_a_twist(size, edges, engine, always_looking):
    slow = Universe(GLIDER.shift(3, 1), size=size, edges=edges, engine=engine)
    quick = slow.copy()
    quick.step(400)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Repeats, "next_look", lambda *_: None)
        slow.step(400)
    assert quick.pattern == slow.pattern


RULES = ["B3/S23", "B2/S", "B2/S/C3", "B36/S125", "B0/S8", "B013/S02", "B2-a/S12", "W6", "B2/S34H"]
SPACES = [
    {},
    {"size": (7, None), "edges": "wrap"},
    {"size": (None, 6), "edges": "wrap"},
    {"size": (None, 5), "edges": "dead"},
    {"size": (9, 11), "edges": "wrap"},
    {"size": (6, 6), "edges": "klein"},
]


@pytest.mark.parametrize("rule", RULES)
def test_skipping_changes_no_cell(rule, always_looking):
    chance, skipped = Random(rule), 0
    for options in SPACES * 5:
        if rule.startswith("B0") and None in options.get("size", ()) and options["edges"] == "dead":
            continue
        seed = Pattern.random((3, 3), seed=chance.randrange(999))
        seed = seed if options else seed.shift(-(10**20), 10**20)
        quick = Universe(seed, rule=rule, engine="general", **options)
        slow = quick.copy()
        for steps in (chance.randrange(9), chance.randrange(20, 50), 7):
            quick.step(steps)
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(Repeats, "next_look", lambda *_: None)
                slow.step(steps)
            assert (quick.pattern, quick.background) == (slow.pattern, slow.background), options
        skipped += bool(inside(quick).stepper._repeats.period and quick.population)
    assert skipped
