"""The brick engine, against the general one."""

import numpy as np
import pytest

from hyperlife import Pattern, Rule, Universe
from hyperlife._api.universe import inside
from hyperlife._base.errors import MemoryLimitError
from hyperlife._cells import from_states
from hyperlife._cells.tree import CellTree
from hyperlife._engines import bricks
from hyperlife._engines.bricks import engine as brick_engine

SHIP = Pattern.from_cells(
    (x, y, z) for x, y in [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)] for z in (0, 1)
)  # under 5766
CUBE = Pattern.from_cells((x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1))
RULES = [
    (3, "B3/S23"),
    (3, "5766"),
    (3, "B0,2,3,24/S1,2,23"),
    (3, "B0,5/S4,5,20,26"),
    (3, "4/4/5/M"),
    (3, "0-2,4/1,3/2/N"),
    (3, "3D2,3,4/3E"),
    (4, "B10,/S8..11"),
    (4, "B0,6/S3..9"),
    (4, "2,3/2/3/N"),
]


def soup(rule, dimensions, seed, density=0.25):
    random = np.random.default_rng(seed)
    shape = random.integers(5, 14 if dimensions == 3 else 9, dimensions)
    states = np.where(random.random(shape) < 0.7, 1, random.integers(1, Rule(rule).states, shape))
    return Pattern._of(from_states(states * (random.random(shape) < density)))


def engine_of(universe):
    return inside(universe).stepper._current.engine


@pytest.mark.parametrize(("dimensions", "rule"), RULES)
def test_scattered_soups_step_as_in_the_general_engine(dimensions, rule):
    far = [2**70, -(2**65), 3, 10**30][:dimensions]
    gap = [2**55 + 3, -77, 2**40, 21][:dimensions]
    start = soup(rule, dimensions, 1) | soup(rule, dimensions, 2).shift(*gap)
    start = (start | soup(rule, dimensions, 3, 0.05).shift(11, -9, 4)).shift(*far)
    ours, judge = (Universe(start, rule=rule, engine=name) for name in ("bricks", "general"))
    for generations in (1, 1, 2, 3, 8 if dimensions == 3 else 1):
        ours.step(generations)
        judge.step(generations)
        assert ours.population == judge.population
        assert ours.pattern == judge.pattern
    assert judge.population


@pytest.mark.parametrize("threads", [1, 3])
def test_a_growing_cloud_outlasts_its_room_on_any_threads(threads, monkeypatch):
    monkeypatch.setattr(brick_engine, "_LEAST_ROOM", 256)
    monkeypatch.setattr(brick_engine, "_LINKS_A_CALL", 50)
    monkeypatch.setattr(bricks, "_LEAST_A_THREAD", 4)
    start = soup("4/4/5/M", 3, 4, 0.15) | soup("4/4/5/M", 3, 5, 0.15).shift(14)
    ours = Universe(start, rule="4/4/5/M", engine="bricks", threads=threads)
    ours.step(61)
    assert ours.pattern == start.after(61, rule="4/4/5/M", engine="general")
    assert ours.population > 300


def test_a_tree_goes_in_and_an_empty_space_stays_empty():
    for dimensions, rule in [(3, "4/4/5/M"), (4, "2,3/2/3/N")]:
        start = soup(rule, dimensions, 6)
        tree = Universe(start, rule=rule, engine="bricks")
        tree.step(1)
        assert isinstance(tree.pattern._cells, CellTree)
        expected = start.after(4, rule=rule, engine="general")
        assert tree.pattern.shift(5).after(3, rule=rule, engine="bricks") == expected.shift(5)
        assert not (start - start).after(10**30 + 1, rule=rule, engine="bricks").population


def test_ash_sleeps_and_a_ship_wakes_it():
    ash = Pattern.from_cells(
        (x + 20 * i, y - 20 * j - 30, z) for x, y, z in CUBE for i in range(30) for j in range(30)
    )
    assert ash.after(10**30 + 1, rule="5766", engine="bricks") == ash
    start = ash | SHIP | CUBE.shift(40, 40, 0)
    ours = Universe(start, rule="5766", engine="bricks")
    ours.step(100)
    assert 0 < engine_of(ours)._bricks.busy <= 8
    ours.step(150)
    assert ours.pattern == ash | (start - ash).after(250, rule="5766", engine="general")
    assert ours.pattern != ash | CUBE.shift(40, 40, 0) | SHIP.after(
        250, rule="5766", engine="bricks"
    )


def test_auto_takes_soups_that_lie_far_apart():
    start = soup("B3/S23", 3, 1) | soup("B3/S23", 3, 2).shift(5000, 5000, 5000)
    start.after(1, engine="bricks")  # so that the kernel costs nothing
    universe = Universe(start)
    universe.step(100)
    assert inside(universe).stepper.running == "bricks"


def test_a_ship_leaves_no_bricks_behind():
    ours = Universe(SHIP, rule="5766", engine="bricks", max_memory="1MB")
    ours.step(400_000)
    assert ours.pattern == SHIP.shift(100_000, 100_000)


def test_the_memory_limit_leaves_a_whole_generation():
    start = soup("B3/S23", 3, 7)
    ours = Universe(start, engine="bricks", max_memory="600kB")
    with pytest.raises(MemoryLimitError):
        ours.step(1000)
    assert ours.generation > 10
    assert ours.pattern == start.after(ours.generation, engine="general")


@pytest.mark.parametrize("during", ["together", "aligned_zeros"])
def test_ctrl_c_leaves_a_whole_generation_and_the_run_goes_on(during, monkeypatch):
    monkeypatch.setattr(brick_engine, "_LEAST_ROOM", 256)
    start = soup("B3/S23", 3, 8)
    ours, original = Universe(start, engine="bricks"), getattr(brick_engine, during)
    ours.step(3)

    def interrupted(*arguments):
        original(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(brick_engine, during, interrupted)
        with pytest.raises(KeyboardInterrupt):
            ours.step(27)
    assert 3 <= ours.generation < 30
    assert ours.pattern == start.after(ours.generation, engine="general")
    ours.step(30 - ours.generation)
    assert ours.pattern == start.after(30, engine="general")
