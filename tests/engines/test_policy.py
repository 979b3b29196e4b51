"""What `auto` chooses, and that it chooses again."""

from functools import lru_cache

import pytest

from hyperlife import Pattern, Rule, Universe
from hyperlife._api.universe import inside
from hyperlife._base.errors import KernelError
from hyperlife._base.machine import Memory
from hyperlife._compiler import Readiness, demand
from hyperlife._engines import PLAIN, auto, kind_of, make
from hyperlife._engines.auto import chooser
from hyperlife._engines.auto.chooser import Headway, Running, Situation, choose, pace_ahead
from hyperlife._engines.base import Job, Settings
from hyperlife._space import Space

PLANE, BOARD = ("sparse", "dense", "tiles"), ("sparse", "dense")


def situation(engines, population, size, jump, horizon=None, **more):
    """With every kernel cached. HashLife is on offer except on a board."""
    space = Space(len(size), "dead", size) if engines == BOARD else Space(len(size))
    job, settings = (
        Job(population, size, jump, horizon or jump),
        Settings(Rule(), space, 1, Memory()),
    )
    paces = {name: kind_of(name).pace(job, settings) for name in engines}
    by_trial = None if engines == BOARD else "hashlife"
    return Situation(job, paces, by_trial, lambda name: 0.03 * (name not in PLAIN))._replace(**more)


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
        (situation(PLANE, 36, (36, 9), 65_000), "hashlife"),
        (situation(PLANE, 10, (10**9, 10**9), 2**34), "hashlife"),
    ],
)
def test_first_choices(now, engine):
    assert choose(now) == engine


@pytest.mark.parametrize(
    ("population", "size", "excels"),
    [
        (5, (3, 3, 1, 1), True),
        (5, (3, 3), False),
        (10, (4000, 4000, 1, 1, 1, 1), False),
        (10, (4000, 4000, *[1] * 38), True),
    ],
)
def test_flat_seeds_go_to_symmetric_unless_they_are_scattered(population, size, excels):
    settings = Settings(Rule(), Space(len(size)), 1, Memory())
    assert kind_of("symmetric").excels(Job(population, size, 6, 6), settings) == excels


@pytest.mark.parametrize(
    ("rule", "is_fresh", "engine"),
    [("Life", True, "dense"), ("5766", True, "bricks"), ("5766", False, "dense")],
)
def test_a_soup_in_space_starts_on_bricks_unless_its_rule_fills_space(rule, is_fresh, engine):
    settings = Settings(Rule(rule), Space(3), 1, Memory())
    job = Job(500_000, (128, 128, 128), 100, 100, is_fresh)
    assert min(("dense", "bricks"), key=lambda name: kind_of(name).pace(job, settings)) == engine


def test_a_table_on_the_plane_goes_to_hashlife_unless_the_job_is_tiny():
    def table(*figures):
        return situation(["general"], *figures, has_compiled_rival=False)

    assert choose(table(2_000_000, (2048, 2048), 10)) == "hashlife"
    assert choose(table(5, (3, 3), 4)) == "general"


def test_a_short_job_does_not_compile():
    assert (
        choose(situation(PLANE, 7, (7, 3), 500, price=lambda e: 0.4 * (e != "sparse"))) == "sparse"
    )


def test_hashlife_gets_a_trial_when_tiles_are_slow_and_loses_it_when_slower():
    slow = situation(PLANE, 2_000_000, (2048, 2048), 10**5, running=Running("tiles", 0.3, 2e-5))
    assert choose(slow) == "hashlife"
    assert choose(slow._replace(running=Running("tiles", 0.3, 1e-6))) == "tiles"
    assert choose(slow._replace(failed_trial=Running("hashlife", 1.0, 1e-4))) == "tiles"
    for seconds, pace, engine in [
        (0.3, 1e-2, "hashlife"),
        (5, 1e-2, "tiles"),
        (5, 1e-6, "hashlife"),
    ]:
        trial = slow._replace(running=Running("hashlife", seconds, pace), paces={"tiles": 2e-5})
        assert choose(trial) == engine


@pytest.mark.parametrize(("width", "rival"), [(10**6, "tiles"), (1000, "dense")])
def test_a_trial_is_given_up_for_an_estimate_only_as_far_as_that_is_sure(width, rival):
    settings = Settings(Rule(), Space(2), 1, Memory(), specialised=False)
    job, cells = (
        Job(400_000, (width, width), 1000, 1000),
        inside(Universe("acorn")).document().cells,
    )
    pace = kind_of(rival).pace(job, settings) * kind_of(rival).doubt
    for slower, engine in [(0.5, "hashlife"), (2, rival)]:
        running = Running("hashlife", 5.0, pace * slower)
        assert chooser.Chooser(settings).choose(cells, settings, job, running) == engine


def test_hashlife_comes_back_at_once_if_its_rival_proves_far_slower():
    lost = Running("hashlife", 1.0, 1e-5)
    now = situation(["tiles"], 10**6, (2048, 2048), 10**5, failed_trial=lost)
    assert choose(now._replace(running=Running("tiles", 0.1, 1e-5))) == "tiles"
    assert choose(now._replace(running=Running("tiles", 0.1, 1e-3))) == "hashlife"


def test_jumps_that_keep_doubling_are_expected_to_go_on_so():
    ahead = 10**6 - 1000
    assert pace_ahead(Headway(1.0, 500), Headway(2.0, 1000), ahead) == pytest.approx(2e-3)
    assert pace_ahead(Headway(), Headway(2.0, 1000), ahead) == pytest.approx(2e-3)
    assert pace_ahead(Headway(1.0, 1), Headway(2.0, 1000), ahead) * ahead == pytest.approx(2.0)


def test_a_run_that_far_outlasts_the_settling_of_a_soup_moves_to_hashlife_early():
    def ash(population=90_000, jump=40_000, pace=2e-5, **more):
        running = Running("tiles", 0.1, pace)
        return choose(situation(PLANE, population, (3000, 3000), jump, running=running, **more))

    assert ash() == "hashlife"
    assert (
        ash(jump=8000)
        == ash(900_000)
        == ash(900, pace=2e-6)
        == ash(failed_trial=Running("hashlife", 0.1, 1))
        == "tiles"
    )


def test_a_plane_that_is_all_awake_moves_to_the_dense_engine():
    def soup(side, *running):
        return choose(
            situation(PLANE, 2_000_000, (side, side), 300, 2000, running=Running(*running))
        )

    assert soup(2048, "tiles", 1.0, 1e-4) == "dense"
    assert soup(8192, "dense", 1.0, 3e-4) == "tiles"


@pytest.fixture
def fake_machine(monkeypatch, tmp_path):
    """Every kernel is cached, and time passes only as engines step, at a fixed pace for each."""
    now = [0.0]
    costs = {"hashlife": lambda engine, done: 1e-4 + 1e-9 * done}
    costs["general"] = lambda engine, done: done * (2e-4 + 1e-7 * engine.population())
    costs["sparse"] = lambda engine, done: 1e-6 * done * engine.population()

    def timed(name, cells, settings):
        engine = make(name, cells, settings)

        def advance(generations, real=engine.advance):
            goal = engine.elapsed + generations
            while engine.elapsed < goal:
                real(goal - engine.elapsed)
            now[0] += costs.get(name, lambda _, done: 1e-6 * done)(engine, generations)

        engine.advance = advance
        return engine

    def cached(name):
        kind = kind_of(name)
        return kind._replace(readiness=kind.readiness and (lambda _: found[0]))

    found = [Readiness.CACHED]
    monkeypatch.setattr(auto, "working_clock", lambda: now[0])
    monkeypatch.setattr(auto, "make", timed)
    monkeypatch.setattr(chooser, "kind_of", cached)
    monkeypatch.setattr(chooser, "demand_for", lru_cache(lambda *work: demand.Demand(work)))
    monkeypatch.setattr(demand.cache, "lost_file", lambda _: tmp_path / "lost")
    return found


def running(universe):
    return inside(universe).stepper.running


def test_a_growing_run_leaves_the_sparse_engine(fake_machine):
    universe = Universe(Pattern.random((3, 3, 3), seed=1))
    universe.step()
    assert running(universe) in PLAIN
    while running(universe) in PLAIN and universe.generation < 90:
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


def engine_of_a_short_run(generations):
    universe = Universe(Pattern.random((32, 32), seed=1), size=(32, 32), edges="wrap")
    universe.step(generations)
    return running(universe)


def test_many_short_runs_come_to_load_kernels(fake_machine):
    engines = [engine_of_a_short_run(20) for _ in range(30)]
    assert (engines[0], engines[-1]) == ("general", "dense")


def test_a_short_script_that_is_run_again_and_again_comes_to_compile(fake_machine):
    fake_machine[0], engines = Readiness.UNCOMPILED, []
    while "dense" not in engines and len(engines) < 100:
        chooser.demand_for.cache_clear()  # as in a new process
        engines += [engine_of_a_short_run(100) for _ in range(3)][-1:]
    assert (engines[0], engines[-1]) == ("general", "dense")


def test_with_no_kernel_auto_carries_on_in_numpy(monkeypatch):
    def plain_only(name, cells, settings):
        if name not in PLAIN:
            raise KernelError("No kernel can be built.")
        return make(name, cells, settings)

    monkeypatch.setattr(auto, "make", plain_only)
    monkeypatch.setattr(demand.Demand, "price", lambda *_: 0.0)
    soup = Pattern.random((200, 200), seed=1)
    assert soup.after(200) == soup.after(200, engine="sparse")
    with pytest.raises(KernelError):
        soup.after(1, engine="tiles")
