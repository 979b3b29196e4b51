"""What `auto` chooses, and that it chooses again."""

from collections import defaultdict
from dataclasses import replace

import pytest

from hyperlife import Pattern, Rule, Universe
from hyperlife._api.universe import inside
from hyperlife._base.memory import Memory
from hyperlife._compiler import KernelError
from hyperlife._engines.auto import stepper
from hyperlife._engines.auto.policy import READY, Situation, choose, tile_surprise
from hyperlife._engines.base import Job, Settings
from hyperlife._engines.catalogue import kind_of
from hyperlife._space import Space

PLANE = frozenset({"sparse", "dense", "tiles", "hashlife"})
BOARD = frozenset({"sparse", "dense"})


def situation(engines, population, size, jump, **more):
    def cached(engine):
        return 0 if engine in READY else 0.03

    def estimate(engine):
        board = None if "hashlife" in engines or "symmetric" in engines else size
        space = Space(len(size), "dead" if board else "infinite", board)
        job = Job(population, size, jump, more.get("horizon", jump))
        return kind_of(engine).pace(job, Settings(Rule(), space, 1, Memory())) or 0.0

    return replace(Situation(engines, population, size, jump, jump, cached, estimate), **more)


SOUP = situation(PLANE, 2_000_000, (2048, 2048), 10_000)


@pytest.mark.parametrize(
    ("now", "engine"),
    [
        (situation(PLANE, 5, (3, 3), 4), "sparse"),
        (situation(PLANE, 7, (7, 3), 5206), "tiles"),
        (SOUP, "tiles"),
        (situation(PLANE, 36, (36, 9), 2**100), "hashlife"),
        (situation(PLANE, 36, (36, 9), 1, horizon=2**20), "tiles"),
        (situation(PLANE, 10**30, (10**29, 10**29), 1, is_tree=True), "hashlife"),
        (situation(PLANE, 10**7, (10**5, 10**5), 100, is_tree=True), "hashlife"),
        (situation(BOARD, 8_000_000, (4096, 4096), 1000), "dense"),
        (situation(BOARD, 5, (10**6, 10**6), 1000), "sparse"),
        (situation(BOARD, 2_000_000, (256, 256, 256), 1), "dense"),
        (situation(BOARD | {"symmetric"}, 5, (3, 3, 1, 1), 10), "symmetric"),
        (situation(BOARD | {"symmetric"}, 10, (4000, 4000, 1, 1, 1, 1), 6), "sparse"),
        (situation(BOARD | {"symmetric"}, 10, (4000, 4000, *[1] * 38), 6), "symmetric"),
        (situation(PLANE, 36, (36, 9), 65_000), "hashlife"),
    ],
)
def test_first_choices(now, engine):
    assert choose(now) == engine


def test_a_table_on_the_plane_goes_to_hashlife_unless_the_job_is_tiny():
    table = frozenset({"general", "hashlife"})
    assert choose(replace(SOUP, engines=table, jump=10, horizon=10)) == "hashlife"
    assert choose(situation(table, 5, (3, 3), 4)) == "general"


def test_a_short_job_does_not_compile():
    def uncompiled(engine):
        return 0 if engine == "sparse" else 0.4

    assert choose(situation(PLANE, 7, (7, 3), 500, loading=uncompiled)) == "sparse"


def test_hashlife_gets_a_trial_when_tiles_are_slow_and_loses_it_when_slower():
    slow = replace(SOUP, running="tiles", stint=0.3, pace=2e-5, jump=10**5, horizon=10**5)
    assert choose(slow) == "hashlife"
    assert choose(replace(slow, pace=1e-6)) == "tiles"
    assert choose(replace(slow, failed_trial=1.0)) == "tiles"
    trial = replace(slow, running="hashlife", pace=1e-2, tile_surprise=tile_surprise(slow))
    assert choose(trial) == "hashlife"
    assert choose(replace(trial, stint=5.0)) == "tiles"
    assert choose(replace(trial, stint=5.0, pace=1e-6)) == "hashlife"


def test_a_run_that_far_outlasts_the_settling_of_a_soup_moves_to_hashlife_early():
    ash = situation(PLANE, 90_000, (3000, 3000), 40_000, running="tiles", stint=0.1, pace=2e-5)
    assert choose(ash) == "hashlife"
    assert choose(replace(ash, jump=8000)) == "tiles"
    assert choose(replace(ash, population=900_000)) == "tiles"
    assert choose(replace(ash, pace=2e-6, population=900)) == "tiles"
    assert choose(replace(ash, failed_trial=0.1)) == "tiles"


def test_a_plane_that_is_all_awake_moves_to_the_dense_engine():
    def soup(side):
        figures = {"running": "tiles", "stint": 1.0, "pace": 1e-4, "horizon": 2000}
        return situation(PLANE, 2_000_000, (side, side), 300, **figures)

    boiling = soup(2048)
    assert choose(boiling) == "dense"
    settled = replace(soup(8192), running="dense", pace=3e-4)
    assert choose(settled) == "tiles"
    surprise = tile_surprise(replace(settled, running="tiles", pace=1e-3))
    assert choose(replace(settled, tile_surprise=surprise)) == "dense"


@pytest.fixture
def fake_machine(monkeypatch):
    """Every kernel is cached, and time passes only as engines step, at a fixed pace for each."""
    now = [0.0]
    costs = {"hashlife": lambda engine, done: 1e-4 + 1e-9 * done}
    costs["general"] = lambda engine, done: 1e-7 * done * engine.population()
    costs["sparse"] = lambda engine, done: 1e-6 * done * engine.population()

    def run(self, generations):
        stint = self._stint
        before = stint.engine.elapsed
        while stint.engine.elapsed < before + generations:
            stint.engine.advance(before + generations - stint.engine.elapsed)
        seconds = costs.get(stint.name, lambda _, done: 1e-6 * done)(stint.engine, generations)
        now[0] += seconds
        stint.seconds += seconds
        self.running = stint.name

    monkeypatch.setattr(stepper, "_stepping_clock", lambda: now[0])
    monkeypatch.setattr(stepper, "_seconds_in_numpy", defaultdict(float))
    monkeypatch.setattr(stepper.Stepper, "_run", run)
    monkeypatch.setattr(
        stepper.Stepper, "_loading_price", lambda _, name: 0.03 * (name not in READY)
    )


def running(universe):
    return inside(universe).stepper.running


def test_a_growing_run_leaves_the_sparse_engine(fake_machine):
    universe = Universe(Pattern.random((3, 3, 3), seed=1))
    universe.step()
    assert running(universe) == "sparse"
    while running(universe) in READY and universe.generation < 90:
        universe.step()
    assert running(universe) == "dense"


def test_single_steps_after_a_jump_leave_hashlife(fake_machine):
    universe = Universe("gosper-gun")
    universe.step(10**5)
    assert running(universe) == "hashlife"
    while running(universe) == "hashlife" and universe.generation < 10**5 + 20_000:
        universe.step()
    assert running(universe) == "tiles"


def test_a_long_jump_after_short_steps_moves_to_hashlife():
    universe = Universe("gosper-gun")
    universe.step(3)
    universe.step(2**100 - 3)
    assert universe.population == 211275100038038233582783867604


def test_many_short_runs_come_to_load_kernels():
    short = situation(BOARD, 500, (32, 32), 20)
    assert choose(short) == "sparse"
    assert choose(replace(short, earlier_in_numpy=0.02)) == "dense"


def test_with_no_kernel_auto_carries_on_in_numpy(fake_machine, monkeypatch):
    def make(cells, settings):
        raise KernelError("No kernel can be built.")

    for engine in ("dense", "tiles", "hashlife"):
        monkeypatch.setattr(kind_of(engine), "make", make)
    soup = Pattern.random((200, 200), seed=1)
    assert soup.after(200) == soup.after(200, engine="sparse")
    with pytest.raises(KernelError):
        soup.after(1, engine="tiles")
