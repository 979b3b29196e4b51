import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import naive
import pytest
import support
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperlife import HyperlifeError, Pattern, Rule, Universe, formula, load
from hyperlife._base import threads
from hyperlife._cells.symmetric import DiagramCells, OrbitPlanes
from hyperlife._engines.symmetric import applies, engine, workspace
from hyperlife._engines.symmetric.engine import Planner
from hyperlife._space import Space

EXERCISE = ".#..#### .#.#...# #..#.#.# ###..##. ..##...# ..##.### #.....#. ..##..##"
# Each costs a compile. Their sums take 3, 2 and 4 bits.
KERNEL_RULES = ["B3/S23", "B1/S0", "B25/S0367"]

seeds = st.sets(st.tuples(st.integers(-2, 2), st.integers(0, 3)), max_size=9)
rules = st.builds(
    Rule.from_counts, st.sets(st.integers(1, 6), max_size=3), st.sets(st.integers(0, 6), max_size=4)
)


def use(method, patch):
    """Overrule the estimates of cost."""
    patch.setattr(Planner, "_planes_beat", lambda *_: method != "diagram")
    patch.setattr(Planner, "_kernel_pays", lambda *_: method == "kernel")


def stepped(method, source, generations, **options):
    with pytest.MonkeyPatch.context() as patch:
        use(method, patch)
        universe = Universe(source, engine="symmetric", **options)
        universe.step(generations)
    return universe


def form(universe):
    cells = universe.pattern._cells
    return type(getattr(cells, "base", cells))


def assert_like_the_reference(method, seed, rule, dimensions):
    generations = {2: 6, 3: 5, 4: 3, 5: 2}[dimensions]
    start = Pattern.from_cells(seed, dimensions)
    expected = naive.step(start, rule.birth, rule.survival, generations=generations)
    found = stepped(method, start, generations, rule=rule).pattern
    listed = Pattern.from_cells(expected, dimensions)
    assert list(found) == list(listed)
    assert (found.population, found.bounds) == (listed.population, listed.bounds)


@pytest.mark.parametrize("method", ["diagram", "numpy"])
@given(seed=seeds, rule=rules, dimensions=st.integers(2, 5))
def test_cells_match_the_reference(method, seed, rule, dimensions):
    assert_like_the_reference(method, seed, rule, dimensions)


@pytest.mark.parametrize("rule", KERNEL_RULES)
@settings(max_examples=15)
@given(seed=seeds, dimensions=st.integers(3, 5))
def test_the_kernel_s_cells_match_the_reference(rule, seed, dimensions):
    assert_like_the_reference("kernel", seed, Rule(rule), dimensions)


@pytest.mark.parametrize("method", ["diagram", "numpy"])
@pytest.mark.parametrize("rule", ["B1/S", "B2/S0", "B1,9..14/S0,20..30", "B3,90/S2,3,100..200"])
def test_low_and_high_counts_in_five_dimensions(method, rule):
    universe = stepped(method, "## #.", 3, dimensions=5, rule=rule)
    assert set(universe.pattern) == naive.after(Universe("## #.", dimensions=5, rule=rule), 3)


@pytest.mark.parametrize("rule", KERNEL_RULES)
@pytest.mark.parametrize(("dimensions", "generations"), [(3, 40), (4, 20), (6, 9), (9, 5)])
@pytest.mark.parametrize("threads", [1, 3])
def test_the_kernel_agrees_with_numpy_as_planes_grow(
    rule, dimensions, generations, threads, monkeypatch
):
    monkeypatch.setattr(workspace, "_LEAST_SHARED", 1)
    options = {"dimensions": dimensions, "rule": rule, "threads": threads}
    found = stepped("kernel", EXERCISE, generations, **options)
    assert found.pattern == stepped("numpy", EXERCISE, generations, **options).pattern


@pytest.mark.parametrize("size", [(8, 16), (16, 48), (48, 8), (63, 1), (1, 65), (520, 3)])
def test_the_kernel_fills_a_plane_to_its_very_corners(size):
    corners = Pattern([(x, y) for x in (0, size[0] - 1) for y in (0, size[1] - 1)])
    found, expected = (
        stepped(method, corners, 17, dimensions=3, rule="B1/S0") for method in ("kernel", "numpy")
    )
    assert found.pattern == expected.pattern


def test_the_kernel_stays_within_its_arrays():
    script = """
from hyperlife import Universe
from hyperlife._engines.symmetric.engine import Planner
Planner._planes_beat = Planner._kernel_pays = lambda *_: True
for dimensions, generations in ((3, 20), (4, 20), (7, 6)):
    universe = Universe("glider", dimensions=dimensions)
    universe.step(generations)
    print(universe.population)
"""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYPERLIFE_BOUNDSCHECK", "1")
        output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["2224", "115192", "178720"]


def is_quick(case):
    return case["generations"] < 100 and (case["dimensions"] < 20 or case["rule"] == "B3/S23")


@pytest.mark.parametrize(
    "case",
    list(filter(is_quick, support.cases("high-dimensions.json"))),
    ids="{0[rule]}-d{0[dimensions]}-n{0[generations]}".format,
)
def test_known_populations(case):
    universe = Universe(case["text"], dimensions=case["dimensions"], rule=case["rule"])
    universe.step(case["generations"])
    assert universe.population == int(case["population"])


@pytest.mark.parametrize("method", ["diagram", "numpy"])
def test_the_exercise_s_series(method, monkeypatch):
    use(method, monkeypatch)
    for case in support.cases("exercise.json"):
        universe = Universe(case["text"], dimensions=case["dimensions"], engine="symmetric")
        assert universe.populations(len(case["populations"]) - 1) == case["populations"]


@pytest.mark.parametrize(("dimensions", "expected"), [(4, OrbitPlanes), (40, DiagramCells)])
def test_single_steps_choose_by_cost_too(dimensions, expected):
    universe = Universe("glider", dimensions=dimensions)
    for _ in range(6):
        universe.step()
    assert form(universe) is expected


def test_the_exercise_and_many_dimensions_need_no_compiling(tmp_path):
    for dimensions, generations in ((4, 10), (10, 6), (12, 6), (1000, 6)):
        result = support.hyperlife(
            *("run", EXERCISE, "-d", dimensions, "-n", generations, "--count"),
            env={"XDG_CACHE_HOME": tmp_path},
        )
        assert (result.returncode, result.stderr) == (0, "")
    assert not list(tmp_path.rglob("*.kernel"))


@pytest.mark.parametrize("method", ["diagram", "numpy", "kernel"])
def test_a_seed_may_lie_anywhere(method):
    offset = (10**30, -7, 5, -(10**25))
    start = Universe("glider", dimensions=4).pattern
    moved = stepped(method, start.shift(*offset), 3).pattern
    assert set(moved) == naive.step(start.shift(*offset), generations=3)
    assert moved == stepped("diagram", start, 3).pattern.shift(*offset)


@pytest.mark.parametrize("method", ["diagram", "numpy", "kernel"])
def test_a_seed_that_dies_reaches_any_generation_at_once(method):
    universe = stepped(method, "##", 10**100, dimensions=6)
    assert (universe.generation, universe.population) == (10**100, 0)
    assert universe.pattern.bounds is None


def test_a_pattern_that_stays_flat_stays_small_in_many_dimensions():
    universe = Universe("## ##", dimensions=10_000, rule="B/S3")
    start = set(universe.pattern)
    universe.step(100)
    assert set(universe.pattern) == start


def test_snapshots_outlive_the_kernel_s_buffers(monkeypatch):
    use("kernel", monkeypatch)
    universe = Universe("glider", dimensions=4)
    snapshots = []
    for _ in range(10):
        universe.step()
        snapshots.append(universe.pattern)
    expected = support.cases("exercise.json")[-1]["populations"][1:]
    assert [snapshot.population for snapshot in snapshots] == expected


@pytest.mark.parametrize("first", ["diagram", "numpy", "kernel"])
@pytest.mark.parametrize("then", ["diagram", "kernel"])
def test_a_saved_run_goes_on(first, then, tmp_path):
    stepped(first, "glider", 3, dimensions=8).save(tmp_path / "half.hyperlife")
    half = load(tmp_path / "half.hyperlife")
    assert stepped(then, half._inside.document(), 3).population == 900288


def test_which_patterns_suit_the_engine():
    def suits(pattern, dimensions, *board):
        cells = Universe(pattern, dimensions=dimensions).pattern._cells
        return applies(cells, Space(dimensions, *board))

    glider = Universe("glider").pattern
    grown = stepped("numpy", glider, 2, dimensions=4).pattern
    assert suits(glider, 3)
    assert suits(grown.shift(1, 2, 3, 4), 4)
    assert not suits(grown, 5)
    assert not suits(Pattern(list(grown)), 4)
    assert not suits(glider, 3, "wrap", (8, 8, 8))
    assert not suits(glider | glider.shift(10**30), 4)


@pytest.mark.parametrize(("dimensions", "limit"), [(40, 10**7), (5, 10**7), (4, 10**6)])
def test_the_memory_limit_holds_and_leaves_a_whole_generation(dimensions, limit):
    # Loading the kernel is not working data, nor is importing the engines that `auto` would try.
    stepped("kernel", "glider", 1, dimensions=min(dimensions, 5))
    universe = Universe("glider", dimensions=dimensions, max_memory=limit, engine="symmetric")
    tracemalloc.start()
    try:
        with pytest.raises(HyperlifeError, match="Stopped at generation") as caught:
            universe.step(1000)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert limit / 4 < peak < limit + 10**5  # Python's own small objects are not counted
    assert f"generation {universe.generation}." in str(caught.value)
    unlimited = Universe("glider", dimensions=dimensions)
    unlimited.step(universe.generation)
    assert universe.pattern == unlimited.pattern


def test_planes_take_over_from_a_diagram_that_outgrows_the_memory_limit():
    universe = stepped("diagram", EXERCISE, 6, dimensions=5, max_memory="1MB")
    assert (form(universe), universe.population) == (OrbitPlanes, 13604)


def test_the_command_exits_3_with_the_last_whole_generation():
    result = support.hyperlife("run", "glider", "-d", 40, "-n", 1000, "--max-memory", "5MB")
    support.assert_refused(result, "Stopped at generation", "memory limit", status=3)
    reached = int(result.stderr.split()[3].rstrip("."))
    assert result.stdout.startswith(f"After {reached} cycles")
    assert result.stdout.endswith(f"Total active: {formula('glider', reached).population(40)}\n")


@pytest.mark.parametrize("method", ["diagram", "numpy", "kernel"])
def test_a_run_goes_on_rightly_after_ctrl_c(method, monkeypatch):
    use(method, monkeypatch)
    monkeypatch.setattr(engine, "_QUICK", 0)
    wait, calls = engine.BackgroundWork.wait, iter(range(10**6))

    def interrupted_now_and_then(move, seconds=None):
        if next(calls) % 3 == 2:
            raise KeyboardInterrupt
        return wait(move)

    monkeypatch.setattr(engine.BackgroundWork, "wait", interrupted_now_and_then)
    case = support.cases("exercise.json")[-1]
    universe = Universe(case["text"], dimensions=4)
    while universe.generation < 6:
        with pytest.raises(KeyboardInterrupt):
            universe.step(10 - universe.generation)
        assert universe.population == case["populations"][universe.generation]


def test_a_move_whose_thread_has_vanished_as_in_a_fork_is_made_again(monkeypatch):
    monkeypatch.setattr(engine, "_QUICK", 0)
    run, calls = threads._WorkThread.run, iter(range(10**6))
    monkeypatch.setattr(threads._WorkThread, "run", lambda worker: next(calls) % 2 and run(worker))
    assert stepped("diagram", "glider", 6, dimensions=4).population == 848


def test_progress_comes_during_a_long_generation_and_dropping_the_run_ends_its_work():
    reached = []

    def stop_when_stuck(generation):
        reached.append(generation)
        if reached.count(generation) == 3:
            raise TimeoutError

    before = set(threading.enumerate())
    universe = Universe(EXERCISE, dimensions=1000, rule="B36/S23")
    with pytest.raises(TimeoutError):
        universe.step(1000, progress=stop_when_stuck)
    workers = set(threading.enumerate()) - before
    del universe
    for worker in workers:
        assert worker.cancelled.is_set()
        worker.join()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_the_command_with_a_whole_generation():
    command = [*support.COMMAND, "run", "glider", "-d", "40", "-n", "1000", "--each", "--count"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        lines = [run.stdout.readline() for _ in range(10)]
        time.sleep(0.1)
        run.send_signal(signal.SIGINT)
        lines += run.stdout.readlines()
        assert run.stderr.read() == f"Interrupted at generation {len(lines) - 1}.\n"
    assert run.returncode == 130
    assert lines[6] == "Total active: 340237074283468428587040768\n"


def test_a_count_of_thousands_of_digits_prints():
    for style in ("--count", "--json"):
        result = support.hyperlife("run", "glider", "-d", 10_000, "-n", 6, style)
        assert max(map(len, result.stdout.replace(",", " ").split())) == 6028
