"""HashLife in every dimension, on threads, and through opposed streams."""

import _thread
import os
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from plane_support import run
from stencil_support import random_transition
from support import ROOT

from hyperlife import Pattern, Rule, Universe
from hyperlife._base.errors import MemoryLimitError
from hyperlife._base.machine import Memory
from hyperlife._cells import from_states, place
from hyperlife._compiler import load_kernels
from hyperlife._engines import make
from hyperlife._engines.base import Settings
from hyperlife._engines.hashlife import jumps, store
from hyperlife._rules import transition_of
from hyperlife._space import Space

LIFE = transition_of(Rule("Life"))


def engine_for(name, phases, cells, threads=1, memory=None, specialised=False):
    space = Space(cells.dimensions)
    return make(
        name, cells, Settings(Rule("Life"), space, threads, Memory(memory), phases, specialised)
    )


def random_job(chance, family, dimensions, states):
    """The rules that take turns, and a soup that may lie far from the origin."""
    rule = random_transition(chance, family, dimensions, states, b0=states == 2)
    phases = (rule,)
    if rule.has_b0:  # the background flashes, or stays alive
        is_kept = int(rule.apply(np.ones((3,) * dimensions, np.uint8), dimensions).item())
        phases = (rule.inverted(0, 1, dimensions), rule.inverted(1, 0, dimensions))
        phases = (rule.inverted(1, 1, dimensions),) if is_kept else phases
    shape = [chance.randint(1, (150, 40, 11, 5)[dimensions - 1]) for _ in range(dimensions)]
    numbers = np.random.default_rng(chance.getrandbits(32))
    array = (numbers.integers(1, states, shape) * (numbers.random(shape) < 0.4)).astype(np.uint8)
    far = chance.choice([0, 1000, 10**30])
    return phases, place(from_states(array), tuple(chance.randint(-far, far) for _ in shape))


def check_family(family, dimensions, states, rules=8, **options):
    chance = random.Random(f"{family} {dimensions} {states}")
    lengths = ([1, 5, 32, 64, 100], [1, 2, 16, 19], [1, 2, 3, 4, 8], [1, 2, 3, 4])[dimensions - 1]
    for _ in range(rules):
        phases, cells = random_job(chance, family, dimensions, states)
        tree = engine_for("hashlife", phases, cells, **options)
        general = engine_for("general", phases, cells)
        for generations in chance.sample(lengths, 2):
            assert run(tree, generations).same_as(run(general, generations)), phases


@pytest.mark.parametrize(
    ("family", "dimensions", "states"),
    [
        ("Moore", 1, 2),
        ("Moore", 1, 5),
        ("Moore", 3, 2),
        ("Moore", 3, 5),
        ("von Neumann", 3, 3),
        ("edge", 3, 2),
        ("corner", 3, 2),
        ("hexahedral", 3, 2),
        ("Moore", 4, 2),
        ("von Neumann", 4, 3),
    ],
)
def test_every_family_matches_the_general_engine(family, dimensions, states):
    check_family(family, dimensions, states)


@pytest.mark.parametrize("dimensions", [3, 4])
def test_a_kernel_that_holds_its_rule(dimensions):
    soup = Pattern.random((9,) * dimensions, 0.3, seed=1)
    assert soup.after(8, engine="hashlife") == soup.after(8, engine="general")


def test_a_ship_is_never_skipped_past_a_far_block():
    ship = Pattern("glider-5766")
    step = [a.start - b.start for a, b in zip(ship.after(4).bounds, ship.bounds, strict=True)]
    block = Pattern.from_cells(product((0, 1), repeat=3))

    def outcome(distance, engine):
        scene = ship | block.shift(*(distance * by for by in step))
        after = scene.after(4 * distance + 100, engine=engine)
        return after.shift(*(-distance * by for by in step))

    assert outcome(10**12, "hashlife") == outcome(12, "general")
    assert outcome(12, "general") != ship.after(100) | block


@pytest.fixture
def eager(monkeypatch):
    """Threads join every jump and every collection, claim small nodes, and often pause."""
    monkeypatch.setattr(jumps, "WORK_ALONE", 20)
    monkeypatch.setattr(jumps, "_WORK_TOGETHER", 3000)
    monkeypatch.setattr(jumps, "SHARED_LEVELS", (1, 1, 1, 1))
    monkeypatch.setattr(store, "_LEAST_SHARED", 100)
    monkeypatch.setattr(store, "_FIRST_CAPACITY", dict.fromkeys(store._FIRST_CAPACITY, 512))
    with ThreadPoolExecutor(8) as pool:  # however few cores there are
        monkeypatch.setattr("hyperlife._base.threads._pool", lambda: pool)
        yield


@pytest.mark.parametrize("threads", range(1, 9))
def test_threads_change_no_cell_while_the_store_grows_and_collects(eager, threads):
    cells = Pattern.random((150, 150), 0.4, seed=threads)._cells
    tiles = engine_for("tiles", (LIFE,), cells)
    tree = engine_for("hashlife", (LIFE,), cells, threads, memory=700_000)
    for generations in (1024, 3, 1000):
        assert run(tree, generations).same_as(run(tiles, generations))
    assert tree._now.store.collections
    assert (len(tree._now.store._workers) > 1) == (threads > 1)


@pytest.mark.parametrize(
    ("dimensions", "side", "generations"), [(1, 3000, 500), (3, 12, 16), (4, 5, 8)]
)
def test_threads_in_other_dimensions(eager, dimensions, side, generations):
    cells = Pattern.random((side,) * dimensions, 0.3, seed=2)._cells
    phases = (transition_of(Rule("B1/S1")),) if dimensions == 1 else (LIFE,)
    together = engine_for("hashlife", phases, cells, threads=4)
    assert run(together, generations).same_as(run(engine_for("dense", phases, cells), generations))
    assert len(together._now.store._workers) > 1


def stream(chance, count, spacing):
    """Gliders that fly south-east along one lane, in any phase."""
    phases = [Pattern("glider").after(phase) for phase in range(4)]
    cells, at = Pattern(), 0
    for _ in range(count):
        at += chance.randint(6, spacing)
        cells |= chance.choice(phases).shift(at, at)
    return cells


def opposed(chance, lanes, count=12, spacing=40):
    """Every other stream flies back, and all meet in the middle."""
    cells = Pattern()
    for number, lane in enumerate(lanes):
        one = stream(chance, count, spacing).shift(-count * spacing, -count * spacing)
        cells |= (one.rotate(2).shift(9, 9) if number % 2 else one).shift(lane, 0)
    cells = cells.flip(0) if chance.random() < 0.5 else cells
    return cells.shift(chance.randrange(64), chance.randrange(64))._cells


def paired(cells, **options):
    """An engine that steps a pair of trees whether that wins or not."""
    engine = engine_for("hashlife", (LIFE,), cells, **options)
    assert engine._now.store.keep_drifts(True)
    engine._now = engine._paired(load_kernels(jumps.STREAMS_KERNEL, engine._rule.form))
    engine._streams = None
    return engine


def check_streams(chance, lanes, **options):
    cells = opposed(chance, lanes)
    tiles, tree = engine_for("tiles", (LIFE,), cells), paired(cells, **options)
    for generations in (chance.choice([1, 2, 3, 4, 8]), 512, 1024, chance.randrange(2000)):
        assert run(tree, generations).same_as(run(tiles, generations)), lanes
    return tree


@pytest.mark.parametrize("lane", range(-16, 17))
def test_streams_that_collide_graze_and_pass_on_every_lane(lane):
    for seed in range(4):
        check_streams(random.Random(seed), (0, lane))


@pytest.mark.parametrize("lanes", [(0, 65, 130, 195), (0, 256), (0, 30, 260, 254), (0, 20, 3, 40)])
def test_streams_that_interleave(lanes):
    check_streams(random.Random(1), lanes)


def test_backward_gliders_go_to_the_second_tree():
    tree = check_streams(random.Random(1), (0, 30))
    _, kept, node, level, *_ = tree._now
    leaves = (kept.tables(part, level)[0] for part in kept.children(node)[:2])
    assert [int(np.bitwise_count(each).sum()) > 0 for each in leaves] == [True, True]


@pytest.mark.parametrize("threads", [1, 2, 5, 8])
def test_streams_on_threads_under_a_memory_limit(eager, threads):
    trees = [
        check_streams(random.Random(n), (0, 2, 40, 60), threads=threads, memory=900_000)
        for n in range(3)
    ]
    assert any(tree._now.store.collections for tree in trees)


@pytest.fixture
def trials(monkeypatch):
    monkeypatch.setattr(jumps, "WORK_ALONE", 1500)
    monkeypatch.setattr(jumps, "LEAST_WORK", 3000)
    monkeypatch.setattr(jumps, "_JUMPS_A_TRIAL", 2)
    load_kernels(
        jumps.STREAMS_KERNEL, engine_for("hashlife", (LIFE,), Pattern("glider")._cells)._rule.form
    )


def passing(count):
    """Two long streams that lie side by side from the start."""
    chance = random.Random(5)
    there, back = (stream(chance, count, 30) for _ in range(2))
    return there | back.rotate(2).shift(18 * count + 20, 18 * count)


def test_streams_are_tried_and_kept_where_they_win(trials):
    cells = passing(400)._cells
    tree = engine_for("hashlife", (LIFE,), cells)
    assert run(tree, 8192).same_as(run(engine_for("tiles", (LIFE,), cells), 8192))
    assert tree._now.streams


def test_streams_are_not_tried_where_none_pass(trials):
    tree = engine_for("hashlife", (LIFE,), Pattern.random((200, 200), 0.4, seed=1)._cells)
    run(tree, 2048)
    assert tree._streams._next_trial and not tree._streams._length


def test_streams_are_tried_and_dropped_where_they_lose(trials, monkeypatch):
    monkeypatch.setattr(jumps, "_LEAST_PASSING", 0)
    cells = Pattern.random((200, 200), 0.4, seed=1)._cells
    tree = engine_for("hashlife", (LIFE,), cells)
    assert run(tree, 2048).same_as(run(engine_for("tiles", (LIFE,), cells), 2048))
    assert tree._streams._length and not tree._now.streams


def test_a_pair_that_falls_behind_becomes_one_tree_again(trials, monkeypatch):
    cells = passing(400)._cells
    tree = engine_for("hashlife", (LIFE,), cells)
    run(tree, 8192)
    assert tree._now.streams
    tree._streams._plain_work = 1
    monkeypatch.setattr(jumps, "WORK_ALONE", 100)
    assert run(tree, 8192).same_as(run(engine_for("tiles", (LIFE,), cells), 2 * 8192))
    assert not tree._now.streams


@pytest.mark.parametrize("dimensions", [2, 3])
def test_ctrl_c_leaves_a_whole_generation_on_threads(eager, trials, dimensions):
    soup = passing(100) if dimensions == 2 else Pattern.random((9, 9, 9), 0.3, seed=1)
    last, chance = (3000, 24)[dimensions - 2], random.Random(1)
    engine = engine_for("hashlife", (LIFE,), soup._cells, threads=3, memory=20_000_000)
    for _ in range(20):
        timer = threading.Timer(chance.uniform(0, 0.003), _thread.interrupt_main)
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            while True:
                engine.advance(last - engine.elapsed)
        timer.join()
        assert engine.cells().population == soup.after(engine.elapsed).population
    assert run(engine, last - engine.elapsed).same_as(soup.after(last)._cells)


@pytest.mark.parametrize("dimensions", [3, 4])
def test_the_memory_limit_leaves_a_whole_generation_in_more_dimensions(eager, dimensions):
    soup = Pattern.random((4,) * dimensions, 0.2, seed=3)
    engine = engine_for("hashlife", (LIFE,), soup._cells, threads=2, memory=3_000_000)
    with pytest.raises(MemoryLimitError):
        run(engine, 10**6 + 7)
    assert engine.elapsed
    assert engine.cells().same_as(soup.after(engine.elapsed, engine="dense")._cells)


def test_a_deep_tree_fits_a_thread_s_stack():
    still = Pattern.from_cells(product((0, 1), (0, 1), (0,), (0,)))
    universe = Universe(still | still.shift(2**4000), rule="B10,/S3", engine="hashlife")
    worker = threading.Thread(target=universe.step, args=(5,))
    worker.start()
    worker.join()
    assert (universe.generation, universe.population) == (5, 8)


SWEEP = """
from engines.test_hashlife import *
jumps.WORK_ALONE, jumps.SHARED_LEVELS = 20, (1, 1, 1, 1)
for job in (("Moore", 1, 2), ("Moore", 3, 3), ("von Neumann", 4, 2)):
    check_family(*job, rules=2, threads=2)
check_streams(random.Random(1), (0, 12, 60, 61), threads=2, memory=900_000)
"""


@pytest.mark.parametrize(
    "env", [{"HYPERLIFE_BOUNDSCHECK": "1"}, {"HYPERLIFE_CPU": "generic"}], ids=str
)
def test_with_bounds_checks_and_without_wide_vectors(env):
    command = [sys.executable, "-c", SWEEP]
    subprocess.run(command, env={**os.environ, **env}, cwd=ROOT / "tests", check=True)
