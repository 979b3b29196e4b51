"""Every engine against the naive reference."""

import random

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cases

from hyperlife import HyperlifeError, Pattern, Rule, Universe

GLIDER = Pattern.from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
AWKWARD = (1, 2, 3, 7, 8, 9, 17, 63, 64, 65)
PLANE_ENGINES = ("sparse", "dense", "tiles", "hashlife", "auto")


def random_rule(seed, least_birth, most):
    chance = random.Random(seed)
    birth = [n for n in range(least_birth, most + 1) if chance.random() < 0.4]
    survival = [n for n in range(most + 1) if chance.random() < 0.5]
    return str(Rule.from_counts({*birth, least_birth}, survival))


# Each rule costs a compile, so compiled engines meet a few, and each meets many patterns.
PLANE_RULES = ("B3/S23", "B36/S23", random_rule(1, 1, 8), random_rule(2, 2, 8), "B2/S0")
PLANE_BOARD_RULES = (*PLANE_RULES, random_rule(3, 0, 8), "B/S")
VOLUME_RULES = ("B3/S23", "B1/S", "B6/S567", random_rule(4, 2, 26))
VOLUME_BOARD_RULES = (*VOLUME_RULES, random_rule(5, 0, 12))

seeds = st.integers(0, 2**32)
densities = st.sampled_from([0.03, 0.2, 0.5, 0.95])
edges = st.sampled_from(["dead", "wrap"])


@st.composite
def sizes(draw, dimensions, most_cells):
    size = [1] * draw(dimensions)
    for axis in draw(st.permutations(range(len(size)))):
        room = most_cells // int(np.prod(size))
        size[axis] = draw(st.sampled_from([n for n in (*AWKWARD, 129) if n <= room]))
    return tuple(size)


@st.composite
def rules(draw, least_birth):
    counts = st.sets(st.integers(least_birth, 8), max_size=4), st.sets(st.integers(0, 8))
    return Rule.from_counts(*map(draw, counts))


def assert_steps_rightly(universe, *steps):
    for generations in steps:
        expected, goal = naive.after(universe, generations), universe.generation + generations
        universe.step(generations)
        assert (universe.generation, universe.population) == (goal, len(expected))
        assert set(universe.pattern) == expected


@pytest.mark.parametrize("case", cases("exercise.json"), ids=lambda case: case["name"])
@pytest.mark.parametrize("engine", [*PLANE_ENGINES, "symmetric"])
def test_the_exercise_series(case, engine):
    options = {"dimensions": case["dimensions"], "engine": engine}
    if engine == "tiles" and case["dimensions"] > 2:
        with pytest.raises(HyperlifeError, match="2-D plane"):
            Universe(case["text"], **options)
    else:
        series = Universe(case["text"], **options).populations(len(case["populations"]) - 1)
        assert series == case["populations"]


@pytest.mark.parametrize("engine", PLANE_ENGINES)
def test_a_glider_moves_one_cell_diagonally_in_four_generations(engine):
    universe = Universe(GLIDER.shift(-(10**30), 7), engine=engine)
    universe.step(400)
    assert universe.pattern == GLIDER.shift(100 - 10**30, 107)


@settings(max_examples=150)
@given(sizes(st.integers(1, 5), 150), densities, seeds, rules(0), edges)
def test_sparse_on_boards(size, density, seed, rule, edges):
    soup = Pattern.random(size, density, seed)
    assert_steps_rightly(Universe(soup, size=size, edges=edges, rule=rule, engine="sparse"), 2)


@given(sizes(st.integers(1, 5), 8), seeds, rules(1))
def test_sparse_on_infinite_space(size, seed, rule):
    universe = Universe(Pattern.random(size, 0.6, seed), rule=rule, engine="sparse")
    assert_steps_rightly(universe, 2 if len(size) < 5 else 1)


@pytest.mark.parametrize("rule", PLANE_BOARD_RULES)
@settings(max_examples=30)
@given(sizes(st.integers(1, 2), 600), densities, seeds, edges, st.sampled_from([1, 3, 33]))
def test_dense_on_plane_boards(rule, size, density, seed, edges, generations):
    soup = Pattern.random(size, density, seed)
    universe = Universe(soup, size=size, edges=edges, rule=rule, engine="dense")
    assert_steps_rightly(universe, generations, 1)


@pytest.mark.parametrize("rule", VOLUME_BOARD_RULES)
@settings(max_examples=30)
@given(sizes(st.integers(3, 5), 400), densities, seeds, edges)
def test_dense_on_volume_boards(rule, size, density, seed, edges):
    soup = Pattern.random(size, density, seed)
    assert_steps_rightly(Universe(soup, size=size, edges=edges, rule=rule, engine="dense"), 2, 1)


@pytest.mark.parametrize("rule", VOLUME_RULES)
@settings(max_examples=8)
@given(sizes(st.integers(3, 5), 9), seeds)
def test_dense_on_infinite_volumes(rule, size, seed):
    universe = Universe(Pattern.random(size, 0.7, seed), rule=rule, engine="dense")
    assert_steps_rightly(universe, {3: 5, 4: 2, 5: 1}[len(size)])


@pytest.mark.parametrize("rule", PLANE_RULES)
@pytest.mark.parametrize("engine", ["dense", "tiles", "hashlife"])
@settings(max_examples=10)
@given(sizes(st.just(2), 300), densities, seeds, st.lists(st.integers(0, 12), max_size=4))
def test_compiled_engines_on_the_infinite_plane(rule, engine, size, density, seed, steps):
    soup = Pattern.random(size, density, seed).shift(-30, -5)
    assert_steps_rightly(Universe(soup, rule=rule, engine=engine), *steps)


@pytest.mark.parametrize("edges", ["dead", "wrap"])
@pytest.mark.parametrize(
    ("size", "density", "generations"),
    [
        ((449, 513), 0.4, 70),
        ((1350, 1100), 0.05, 100),
        ((896, 5), 0.4, 70),
        ((130, 27, 40), 0.1, 3),
        ((700, 150, 150), 0.02, 3),
        ((20, 13, 9, 11), 0.03, 3),
    ],
)
def test_boards_of_many_blocks_agree_on_any_threads(size, density, generations, edges):
    soup = Pattern.random(size, density, seed=1)
    found = []
    for engine, threads in (("sparse", 1), ("dense", 1), ("dense", 3)):
        universe = Universe(soup, size=size, edges=edges, engine=engine, threads=threads)
        universe.step(generations)
        found.append(universe.pattern)
    assert found[0].population
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize("rule", PLANE_RULES)
@settings(max_examples=5)
@given(
    seeds, st.lists(st.tuples(st.sampled_from(PLANE_ENGINES[1:]), st.integers(1, 150)), max_size=5)
)
def test_steps_add_up_across_engine_changes(rule, seed, legs):
    pattern = Pattern.random((50, 40), 0.4, seed)
    whole = Universe(pattern, rule=rule, engine="dense")
    whole.step(sum(generations for _, generations in legs))
    for engine, generations in legs:
        leg = Universe(pattern, rule=rule, engine=engine)
        leg.step(generations)
        pattern = leg.pattern
    assert pattern == whole.pattern


@settings(max_examples=10)
@given(seeds, st.lists(st.sampled_from([1, 2, 3, 4, 5, 8, 16, 64, 999]), min_size=3, max_size=12))
def test_sleeping_tiles_follow_any_mix_of_step_lengths(seed, steps):
    soup = Pattern.random((30, 30), 0.3, seed) | Universe("pulsar").pattern.shift(-60, 10)
    tiles, tree = (Universe(soup, engine=engine) for engine in ("tiles", "hashlife"))
    for generations in steps:
        tiles.step(generations)
        tree.step(generations)
        assert tiles.pattern == tree.pattern


@settings(max_examples=5)
@given(seeds, st.integers(1000, 3000), st.integers(1, 3000))
def test_hashlife_is_exact_through_forced_collections(seed, first, second):
    soup = Pattern.random((150, 150), 0.4, seed)
    cramped = Universe(soup, engine="hashlife", max_memory="150kB")
    cramped.step(first)
    cramped.step(second)
    roomy = Universe(soup, engine="tiles")
    roomy.step(first + second)
    assert cramped._stepper._current.engine._now.store.collections > 2
    assert cramped.pattern == roomy.pattern


@pytest.mark.parametrize("engine", ["tiles", "hashlife", "auto"])
@pytest.mark.parametrize(
    ("name", "generations", "population"), [("acorn", 5206, 633), ("lidka", 30000, 1623)]
)
def test_methuselahs_end_as_they_are_known_to(engine, name, generations, population):
    universe = Universe(name, engine=engine)
    universe.step(generations)
    assert universe.population == population


def test_a_gun_jumps_any_number_of_generations():
    gun = Universe("gosper-gun")
    gun.step(2**100)
    assert gun.population == 211275100038038233582783867604
    later = gun.copy()
    later.step(30 * 10**40)
    assert later.population == gun.population + 5 * 10**40
    window = (range(-5, 200), range(-5, 200))
    assert np.array_equal(later.pattern.to_array(window), gun.pattern.to_array(window))
    with pytest.raises(HyperlifeError, match="one by one"):
        list(gun.pattern)


@pytest.mark.parametrize("engine", PLANE_ENGINES)
def test_nothing_takes_no_time_however_long(engine):
    universe = Universe("##", engine=engine)
    universe.step(10**1000)
    assert (universe.generation, universe.population) == (10**1000, 0)


@pytest.mark.parametrize("engine", ["tiles", "hashlife", "auto"])
def test_a_blinker_keeps_its_phase_to_the_limit(engine):
    universe = Universe("###", engine=engine)
    universe.step(10**1000 - 1)
    assert set(universe.pattern) == {(1, -1), (1, 0), (1, 1)}


@pytest.mark.parametrize(
    ("engine", "generations"), [("sparse", 8), ("hashlife", 8), ("auto", 8), ("auto", 4 * 10**20)]
)
def test_far_apart_gliders_never_allocate_their_box(engine, generations):
    pair = GLIDER | GLIDER.shift(10**30, -(10**30))
    universe = Universe(pair, engine=engine)
    universe.step(generations)
    assert universe.pattern == pair.shift(generations // 4, generations // 4)


@pytest.mark.parametrize("engine", ["dense", "auto"])
def test_a_small_board_skips_its_cycles(engine):
    universe = Universe(GLIDER, size=(7, 5), edges="wrap", engine=engine)
    for generations in (2**100, 10**30 + 1, 70_001):
        expected = naive.after(universe, generations % 140)
        universe.step(generations)
        assert set(universe.pattern) == expected


def test_dense_starts_on_a_tight_board_when_memory_is_short():
    soup = Pattern.random((4096, 4096), seed=1)
    tight, roomy = (Universe(soup, engine="dense", max_memory=limit) for limit in ("5MB", None))
    assert tight.populations(2) == roomy.populations(2)


def test_far_apart_cells_step_in_any_dimension():
    flat = Pattern.from_cells(GLIDER, dimensions=3)
    assert_steps_rightly(Universe(flat | flat.shift(10**30, 0, 10**25)), 3)


def test_a_vast_board_with_few_cells_steps():
    side = 10**12
    universe = Universe(GLIDER.shift(side - 3, side - 3), size=(side, side), edges="wrap")
    universe.step(12)
    assert universe.pattern == GLIDER


@pytest.mark.parametrize("engine", PLANE_ENGINES)
def test_a_snapshot_outlives_later_steps(engine):
    universe = Universe("r-pentomino", engine=engine)
    universe.step(3)
    snapshot, cells = universe.pattern, set(universe.pattern)
    for _ in range(4):
        universe.step()
    assert set(snapshot) == cells


@pytest.mark.parametrize("engine", PLANE_ENGINES)
def test_the_memory_limit_leaves_a_whole_generation(engine):
    options = {"rule": "B2/S0", "max_memory": "1.5MB"}
    universe = Universe(Pattern.random((9, 9), seed=1), engine=engine, **options)
    with pytest.raises(HyperlifeError, match="memory limit") as stop:
        universe.step(10**6)
    assert universe.generation > 20
    assert f"generation {universe.generation}." in str(stop.value)
    unlimited = Universe(Pattern.random((9, 9), seed=1), rule="B2/S0", engine="dense")
    unlimited.step(universe.generation)
    assert universe.pattern == unlimited.pattern
