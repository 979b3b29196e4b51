"""`evolve` gives what a `Universe` gives, whichever way it runs."""

import os
import signal
import subprocess
import sys
import threading
import tracemalloc
from random import Random

import families
import naive
import numpy as np
import pytest
from batch_support import only
from support import ROOT

from hyperlife import HyperlifeError, Pattern, Rule, Universe, evolve
from hyperlife._engines.batch.runner import Arrays, LaneRunner, Universes

BOUNDED = ("dead", "wrap", "shifted", "klein", "cross", "sphere")
# One for each way through the kernel, since each takes a compile.
IN_LANES = (
    "Moore 1-D",
    "Moore 2-D",
    "B0 2-D",
    "Generations 2-D",
    "Moore 3-D",
    "von Neumann Generations 4-D",
    "MAP",
    "Wolfram",
    "History",
)


def soups(count, size, states=2, seed=0):
    chance = np.random.default_rng(seed)
    shape = (count, *size[::-1])
    return (chance.integers(1, states, shape) * (chance.random(shape) < 0.45)).astype(np.uint8)


def by_universe(board, generations, rule="B3/S23", edges="dead"):
    universe = Universe(board, rule=rule, edges=edges, size=board.shape[::-1], engine="general")
    universe.step(generations)
    return universe.to_array()


def check_family(name, runner, rounds=1):
    dimensions, make = families.FAMILIES[name]
    chance = Random(name)
    for kind in (BOUNDED if dimensions > 1 else BOUNDED[:2]) * rounds:
        size, edges, seam, suffix = families.surface(chance, kind, dimensions)
        models = [make(chance) for _ in range(1 if name == "History" else 3)]
        if suffix and models[0].text[0] in "R@":  # these take no such suffix
            seam, suffix = (1, (0, 0)), ""
        count = chance.choice([1, 3] if runner is Universes else [1, 7, 9, 130, 515])
        chosen = [chance.choice(models) for _ in range(count)]
        boards = soups(count, size, min(model.states for model in models), count)
        generations, rules = chance.randint(1, 5), [model.text + suffix for model in chosen]
        with only(runner):
            found = evolve(
                boards, generations, rule=rules, edges=edges, dimensions=dimensions, threads=2
            )
        for at in {0, count // 2, count - 1}:
            expected = by_universe(boards[at], generations, rules[at], edges)
            assert np.array_equal(found[at], expected), (rules[at], size, edges)
        cells = as_cells(boards[-1])
        for _ in range(generations):
            cells, _ = naive.step_states(cells, chosen[-1], size, edges, seam)
        assert as_cells(found[-1]) == cells
        if runner is LaneRunner:
            with only(Arrays):
                again = evolve(boards, generations, rule=rules, edges=edges, dimensions=dimensions)
                assert np.array_equal(found, again)


def as_cells(board):
    return {tuple(at[::-1]): int(board[*at]) for at in np.argwhere(board).tolist()}


@pytest.mark.parametrize("runner", [Arrays, Universes])
@pytest.mark.parametrize("name", families.FAMILIES)
def test_every_family_on_every_board(name, runner):
    check_family(name, runner)


@pytest.mark.parametrize("name", IN_LANES)
def test_one_board_a_bit(name):
    check_family(name, LaneRunner)


@pytest.mark.parametrize(
    ("name", "env"),
    [
        ("Moore 2-D", {"HYPERLIFE_BOUNDSCHECK": "1"}),
        ("Moore 3-D", {"HYPERLIFE_CPU": "generic"}),
    ],
    ids=["with bounds checks", "without wide vectors"],
)
def test_the_kernel_elsewhere(name, env):
    program = (
        f"from api.test_evolve import *; check_family({name!r}, LaneRunner, 2); watched({name!r})"
    )
    subprocess.run(
        [sys.executable, "-c", program], env={**os.environ, **env}, cwd=ROOT / "tests", check=True
    )


def watched(name):
    from hyperlife import survey

    dimensions, make = families.FAMILIES[name]
    rules = [make(Random(seed)).text for seed in range(30)]
    found = []
    for runner in (LaneRunner, Arrays):
        with only(runner):
            found.append(survey(rules, size=3, dimensions=dimensions, generations=150, soups=5))
    assert found[0] == found[1]


@pytest.mark.parametrize("edges", ["dead", "wrap", "klein"])
def test_threads_share_one_group_of_large_boards(edges):
    boards = soups(20, (90, 77))
    with only(LaneRunner):
        found = evolve(boards, 41, edges=edges, threads=3)
    assert np.array_equal(found, [by_universe(board, 41, edges=edges) for board in boards])


def test_a_list_may_mix_families_and_boards():
    rules = ["B36/S23", Rule("Brian's Brain"), "WireWorld", "Bosco", "B2-a/S12", "B3/S23:K12*,11"]
    rules = [*rules, "B0/S8", "LifeHistory", "LifeSuper", *rules]
    boards = soups(len(rules), (12, 11))
    for board, rule, found in zip(boards, rules, evolve(boards, 4, rule=rules), strict=True):
        assert np.array_equal(found, by_universe(board, 4, rule, None))


@pytest.mark.parametrize("size", [(3, 2, 3, 2, 3), (2,) * 7, (2, 1, 3, *[1] * 13)])
def test_more_dimensions(size):
    boards = soups(3, size) & soups(3, size, seed=1)
    after = evolve(boards, 2, rule="B2,5/S1..9", dimensions=len(size))
    for board, found in zip(boards, after, strict=True):
        universe = Universe(board, rule="B2,5/S1..9", edges="dead")
        universe.step(2)
        assert np.array_equal(found, universe.to_array())


@pytest.mark.parametrize(
    "change",
    [
        lambda boards: boards,
        lambda boards: boards[::-2, :, ::3],
        lambda boards: boards.T,
        lambda boards: np.broadcast_to(boards[0], boards.shape),
        lambda boards: boards.astype(bool),
        lambda boards: (boards * 255).view(bool),  # as Pillow gives them
        lambda boards: boards.astype(">i8"),
        lambda boards: boards.astype(np.float16),
        lambda boards: boards.tolist(),
    ],
)
@pytest.mark.parametrize("runner", [LaneRunner, Arrays])
def test_any_array_will_do_and_is_left_as_it_was(change, runner):
    boards = change(soups(11, (13, 9)))
    before = np.array(boards) != 0
    with only(runner):
        found, unchanged = evolve(boards, 3), evolve(boards, 0)
    assert found.dtype == unchanged.dtype == np.uint8
    assert np.array_equal(found, [by_universe(board, 3) for board in before.astype(int)])
    assert np.array_equal(unchanged, before)
    assert not np.shares_memory(unchanged, boards)
    assert np.array_equal(np.array(boards) != 0, before)


def test_the_axes_before_the_last_few_count_boards():
    boards = soups(6, (9, 7))
    expected = evolve(boards, 3, edges="wrap")
    for pick in (0, (slice(None), None), (None, None)):
        found = evolve(boards[pick], 3, edges="wrap", dimensions=2)
        assert np.array_equal(found, expected[pick])
    rules = ["Life", "Seeds", "HighLife"] * 2
    found = evolve(boards.reshape(2, 3, 7, 9), rule=rules, dimensions=2)
    assert np.array_equal(found, evolve(boards, rule=rules).reshape(2, 3, 7, 9))
    assert np.array_equal(evolve(boards, 2, dimensions=3), by_universe(boards, 2))


def test_a_rule_of_one_dimension_says_what_rows_are():
    history = evolve([0, 0, 1, 0, 0], 2, rule="Rule 30", history=True)
    assert history.tolist() == [[0, 0, 1, 0, 0], [0, 1, 1, 1, 0], [1, 1, 0, 0, 1]]
    assert np.array_equal(evolve(history[:2], rule="W30"), history[1:])


def test_patterns_bring_their_rules_and_dimensions():
    ship = Pattern("glider-4555")
    expected = by_universe(ship.to_array(), 1, ship.rule)
    assert expected.any()
    assert np.array_equal(evolve(ship), expected)
    assert np.array_equal(evolve([ship, ship]), [expected, expected])


@pytest.mark.parametrize("runner", [LaneRunner, Arrays, Universes])
@pytest.mark.parametrize("rules", ["Life", ["Life", "/2/3", "Life", "HighLife", "/2/3"]])
@pytest.mark.parametrize("kind", [np.uint8, np.float32])
def test_a_history_holds_every_generation_from_0(runner, rules, kind):
    boards = soups(5, (11, 7))
    with only(runner):
        found = evolve(boards.astype(kind), 6, rule=rules, edges="wrap", history=True)
        alone = evolve(boards[0], 6, edges="wrap", dimensions=2, history=True)
    assert found.shape == (5, 7, 7, 11)
    assert np.array_equal(alone, found[0])
    for board, frames, rule in zip(boards, found, np.broadcast_to(rules, 5).tolist(), strict=True):
        assert np.array_equal(frames, [by_universe(board, n, rule, "wrap") for n in range(7)])
    assert np.array_equal(evolve(boards, 0, history=True), boards[:, None])


@pytest.mark.parametrize("runner", [LaneRunner, Arrays])
def test_a_call_leaves_nothing_behind_for_the_next(runner):
    with only(runner):
        for seed, rule in enumerate(["Life", "Life", "HighLife", "HighLife", "B34/S34"]):
            boards = soups(9 - seed % 2, (6, 5), seed=seed)
            expected = [by_universe(board, 3, rule) for board in boards]
            assert np.array_equal(evolve(boards, 3, rule=rule), expected)


def test_no_boards():
    assert evolve(np.zeros((0, 4, 5)), 3, rule=[]).shape == (0, 4, 5)


def test_a_glider_comes_home_after_very_many_generations():
    boards = Universe("glider", size=(8, 8)).to_array()[None]
    assert np.array_equal(evolve(boards, 32 * 10**20, edges="wrap"), boards)


BOARDS = np.zeros((3, 4, 5), np.uint8)


def with_cell(value):
    boards = BOARDS.astype(type(value))
    boards[2, 1, 3] = value
    return boards


@pytest.mark.parametrize(
    ("boards", "options", "words"),
    [
        ([0, 1], {}, r"shape \[board, ..., y, x\].*not \(2,\)"),
        (np.zeros((3, 0, 4)), {}, "a cell or more"),
        ([[[0]], [[0, 1]]], {}, "differ in shape"),
        ("glider", {}, "not 'str'"),
        (with_cell(np.uint8(2)), {}, r"boards\[2, 1, 3\] is 2, .* 'B3/S23' .* 0 and 1"),
        (with_cell(np.int8(-1)), {"rule": "/2/256"}, "is -1"),
        (with_cell(257), {}, "is 257"),
        (with_cell(0.5), {}, "is 0.5"),
        (with_cell(float("nan")), {}, "is nan"),
        (
            with_cell(3),
            {"rule": ["/2/4", "/2/4", "/2/3"]},
            "'/2/3' has no states other than 0 to 2",
        ),
        (BOARDS, {"rule": ["Life"] * 2}, "length 2, but the number of boards is 3"),
        (BOARDS, {"rule": ["Life", "B9/S", "Life"]}, "Board 1: .* counts 9 neighbours"),
        (BOARDS, {"rule": ["Life", "Life", None]}, "Board 2: A rule is text"),
        (BOARDS, {"rule": {"Life", "Seeds", "HighLife"}}, "not set"),
        (BOARDS[0], {"rule": "WireWorld", "dimensions": 1}, "runs in 2 dimensions"),
        (BOARDS[0], {}, "one 2-D board or 4 boards of one dimension. Give dimensions=2 or"),
        (BOARDS[:, None], {"edges": "wrap"}, "channel, give dimensions=2; .* give dimensions=3"),
        (BOARDS[..., None], {}, "channel, squeeze it out; .* give dimensions=3"),
        (BOARDS, {"dimensions": 4}, r"Boards of 4 dimensions .* not \(3, 4, 5\)"),
        (BOARDS, {"dimensions": 0}, "at least 1"),
        (BOARDS, {"dimensions": 2.0}, "whole number"),
        (with_cell(7)[None], {"dimensions": 2}, r"boards\[0, 2, 1, 3\] is 7"),
        (BOARDS, {"generations": 10**30, "history": True}, "history needs .* past the memory"),
        (BOARDS, {"rule": "B3/S23:T4,5"}, "board of 4x5, but the boards are 5x4"),
        (BOARDS, {"rule": "B3/S23:T5,4", "edges": "dead"}, "another kind of edges"),
        (BOARDS, {"edges": "infinite"}, "dead, wrap, klein, cross or sphere"),
        (BOARDS, {"edges": "sphere"}, "as wide as it is high"),
        (BOARDS, {"generations": -1}, "at least 0"),
        (BOARDS, {"threads": 0}, "at least 1"),
        (np.broadcast_to(BOARDS[0], (10**15, 4, 5)), {}, "past the memory limit"),
    ],
)
def test_refusals(boards, options, words):
    with pytest.raises(HyperlifeError, match=words):
        evolve(boards, **options)


@pytest.mark.parametrize(("count", "size"), [(40_000, (24, 24)), (8, (1500, 1500))])
def test_memory_is_in_proportion_to_the_result(count, size):
    boards = np.broadcast_to(soups(1, size)[0], (count, *size))
    evolve(boards, 2, threads=1)
    tracemalloc.start()
    evolve(boards, 2, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * boards.size


@pytest.mark.parametrize("runner", [LaneRunner, Arrays, Universes])
def test_ctrl_c_stops_every_thread(runner, monkeypatch):
    real = runner.step

    def step(self, generations, pause):
        def interrupt():
            if threading.current_thread() is threading.main_thread():
                signal.raise_signal(signal.SIGINT)
            pause()

        real(self, generations, interrupt)

    monkeypatch.setattr(runner, "step", step)
    with only(runner), pytest.raises(KeyboardInterrupt):
        evolve(soups(1100, (40, 40)), 10**7, rule="B34/S34", edges="wrap", threads=2)
    assert not [thread for thread in threading.enumerate() if "batch" in thread.name]


SMALL_CALL = """
import sys, hyperlife
assert hyperlife.evolve([[[0, 0, 0], [1, 1, 1], [0, 0, 0]]] * 50, 9)[49, :, 1].all()
assert "llvmlite" not in sys.modules and "subprocess" not in sys.modules
"""
NO_KERNEL = """
from api.test_evolve import *
from hyperlife import _compiler
from hyperlife._compiler import demand
_compiler.link, demand.Demand.price = None, lambda *_: 0.0
boards = soups(300, (16, 16))
assert np.array_equal(evolve(boards, 9)[-1], by_universe(boards[-1], 9))
assert _compiler._failures
"""


@pytest.mark.parametrize("program", [SMALL_CALL, NO_KERNEL], ids=["a small call", "no kernel"])
def test_numpy_serves(program):
    subprocess.run([sys.executable, "-c", program], cwd=ROOT / "tests", check=True)
