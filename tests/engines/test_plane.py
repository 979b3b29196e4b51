"""Tiles and HashLife, under every kind of rule that they take."""

import _thread
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from cells_support import repeated, state_tree
from hypothesis import given, settings
from hypothesis import strategies as st
from plane_support import assert_follows_the_rule, engine_for, run, soup
from support import ROOT

from hyperlife._base.errors import MemoryLimitError
from hyperlife._cells import from_listed
from hyperlife._engines import tiles
from hyperlife._engines.tiles import engine as tile_engine

SEEDS = st.integers(0, 2**32)
SHAPES = st.tuples(st.integers(1, 70), st.integers(1, 70))
STEPS = st.lists(st.sampled_from([1, 2, 3, 4, 5, 8, 16, 19, 32]), min_size=1, max_size=5)


def digits(least, most):
    return st.sets(st.integers(least, most)).map(lambda counts: "".join(map(str, sorted(counts))))


def spelled(form, *parts):
    return st.tuples(*parts).map(lambda values: form.format(*values))


# Each of these costs each engine one kernel, whatever rules are drawn.
STENCILS = {
    "counts, B0 too": st.one_of(
        spelled("B{}/S{}", digits(1, 8), digits(0, 8)),
        spelled("B0{}/S{}", digits(1, 8), digits(0, 7)),
    ),
    "letters": st.sampled_from(
        ["B3/S2-i34q", "B2-a/S12", "B1e2n/S0", "B02ik3/S1c2", "W30", "W110"]
    ),
    "hexagonal ageing": spelled("{}/{}/{}H", digits(0, 6), digits(1, 6), st.integers(5, 8)),
}
TREES = st.sampled_from(["LifeSuper", "B36/S23Super", "B2-a/S12Super", "LifeInvestigator"])


@pytest.mark.parametrize("engine", ["tiles", "hashlife"])
@pytest.mark.parametrize("family", STENCILS)
@settings(max_examples=20)
@given(st.data(), SHAPES, SEEDS, STEPS)
def test_bit_planes_follow_the_rule(engine, family, data, shape, seed, steps):
    rule = data.draw(STENCILS[family])
    assert_follows_the_rule(engine, rule, soup(rule, shape, seed), steps)


@settings(max_examples=12)
@given(TREES, SHAPES, SEEDS, STEPS)
def test_byte_leaves_follow_the_rule(rule, shape, seed, steps):
    assert_follows_the_rule("hashlife", rule, soup(rule, shape, seed), steps)


@settings(max_examples=10)
@given(SEEDS, st.lists(st.sampled_from([1, 4, 7, 8, 64, 201, 1000]), min_size=4, max_size=9))
def test_sleeping_tiles_and_remembered_results_know_whose_turn_it_is(seed, steps):
    rule = "B0123478/S0123467"  # most of it settles, though the background flashes
    array = soup(rule, (30, 30), seed)
    tiles, tree = (engine_for(name, rule, array) for name in ("tiles", "hashlife"))
    for generations in steps:
        assert run(tiles, generations).same_as(run(tree, generations))


@pytest.mark.parametrize(("rule", "memory"), [("LifeSuper", 200_000), ("2345/2/5H", 150_000)])
def test_hashlife_keeps_states_through_collections(rule, memory):
    array = soup(rule, (40, 40), 3)
    engine = assert_follows_the_rule("hashlife", rule, array, [64, 137], memory=memory)
    assert engine._now.store.collections


@pytest.fixture
def cuts(monkeypatch):
    """Threads join in however few tiles are awake. Gives the bands that they were dealt."""
    made, cut = [], tile_engine._cut
    monkeypatch.setattr(tiles, "_LEAST_A_BAND", 2)
    monkeypatch.setattr(tile_engine, "_VISITS_ALONE", 16)
    monkeypatch.setattr(tile_engine, "_cut", lambda *given: made.append(cut(*given)) or made[-1])
    return made


@pytest.mark.parametrize("threads", [2, 3, 8])
@pytest.mark.parametrize("rule", ["B3/S23", "B013/S0124", "34/2/6H"])
def test_threads_change_no_cell(cuts, rule, threads):
    array = soup(rule, (300, 90), threads)
    alone, together = (engine_for("tiles", rule, array, threads=n) for n in (1, threads))
    for generations in (200, 1, 103, 64):
        assert run(together, generations).same_as(run(alone, generations))
    assert any(cut and cut.signal.round.get() > 2 for cut in cuts)


def test_tiles_in_one_row_stay_on_one_thread(cuts):
    array = np.tile(np.array([[0, 1, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0]], np.uint8), 200)
    assert_follows_the_rule("tiles", "B3/S23", array, [8, 8], threads=2)
    assert tile_engine._cut(np.full(500, 7, np.uint32), 2, 100, 100) is None


def test_tiles_that_ships_leave_behind_are_dropped():
    glider = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], np.uint8)
    engine = engine_for("tiles", "B3/S23", glider, memory=2_000_000)
    assert run(engine, 4 * 10**6).bounds == (range(10**6, 10**6 + 3),) * 2


SWEEP = """
from plane_support import assert_follows_the_rule, soup
from hyperlife._engines import tiles
from hyperlife._engines.tiles import engine
tiles._LEAST_A_BAND, engine._VISITS_ALONE = 2, 16
for name, rule, options in (
    ("tiles", "345/2/4", {"threads": 3}),
    ("hashlife", "345/2/4", {"memory": 300_000}),
    ("hashlife", "WireWorld", {"memory": 100_000}),
):
    assert_follows_the_rule(name, rule, soup(rule, (130, 50), 1), [3, 64, 17], **options)
"""


@pytest.mark.parametrize(
    "env",
    [
        pytest.param({"HYPERLIFE_BOUNDSCHECK": "1"}, id="with bounds checks"),
        pytest.param({"HYPERLIFE_CPU": "generic"}, id="plain CPU"),
    ],
)
def test_states_and_threads_are_right(env):
    command = [sys.executable, "-c", SWEEP]
    subprocess.run(command, env={**os.environ, **env}, cwd=ROOT / "tests", check=True)


@pytest.mark.parametrize(
    ("name", "rule", "options"),
    [
        ("tiles", "B3/S23", {"threads": 2}),
        ("tiles", "2345/2/5H", {"threads": 3}),
        ("hashlife", "B013/S0124", {"memory": 2_000_000}),
        ("hashlife", "LifeSuper", {"memory": 4_000_000}),
    ],
)
def test_ctrl_c_leaves_a_whole_generation(cuts, name, rule, options):
    array = soup(rule, (100, 100), 5)
    engine, chance = engine_for(name, rule, array, **options), np.random.default_rng(0)
    for _ in range(8):
        timer = threading.Timer(chance.uniform(0, 0.002), _thread.interrupt_main)
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            while True:
                engine.advance(min(97, 600 - engine.elapsed))
        timer.join()
    run(engine, 10)
    assert engine.cells().same_as(run(engine_for(name, rule, array), engine.elapsed))


@pytest.mark.parametrize(
    ("name", "rule"), [("tiles", "1/1/5H"), ("hashlife", "2345/2/5H"), ("hashlife", "B2/S2Super")]
)
def test_the_memory_limit_leaves_a_whole_generation(name, rule):
    array = soup(rule, (30, 30), 2)
    engine = engine_for(name, rule, array, memory=1_500_000 if name == "tiles" else 150_000)
    with pytest.raises(MemoryLimitError):
        run(engine, 10**6)
    assert engine.elapsed
    assert engine.cells().same_as(run(engine_for(name, rule, array), engine.elapsed))


@pytest.mark.parametrize(("rule", "state"), [("WireWorld", 3), ("23/4/5H", 1)])
def test_hashlife_never_expands_a_tree_of_states(rule, state):
    """4^40 blocks of one state, and as many lone cells in state 2, which are gone or wire soon."""
    leaves = np.zeros((2, 8, 8), np.uint8)
    leaves[1, 1:3, 1:3], leaves[1, 5, 5] = state, 2
    tree = repeated(leaves[1], 40)
    small = run(engine_for("hashlife", rule, leaves[1]), 1000)
    after = run(engine_for("hashlife", rule, tree), 1000)
    assert after.state_counts() == {s: count * 4**40 for s, count in small.state_counts().items()}
    assert after.population


@pytest.mark.parametrize("rule", ["WireWorld", "2345/2/5H"])
@pytest.mark.parametrize("gap", [0, 1, 40, 10**6, 10**30])
@pytest.mark.parametrize("form", [lambda cells: cells, state_tree, lambda cells: cells.occupied])
def test_states_go_in_and_out_of_every_form(rule, gap, form):
    """One bit of the state starts far from the other, or nothing is there at all."""
    places = np.array([[0, 0], [1, 0], [gap + 2, gap], [gap + 3, gap + 1]], object)
    cells = form(from_listed(places, np.array([1, 1, 2, 2]) * (gap > 0)))
    expected = run(engine_for("general", rule, cells), 2)
    for name in ("hashlife", "tiles")[: 1 + ("H" in rule and gap < 10**9)]:
        assert run(engine_for(name, rule, cells), 2).same_as(expected)
