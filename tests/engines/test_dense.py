"""The dense engine on every stencil and surface, against `Transition.apply` and `Space.fold`."""

import _thread
import random
import threading
from dataclasses import replace

import pytest
from dense_support import SURFACES, advance, check_board, check_endless, soup, stepped
from stencil_support import random_transition

from hyperlife import Pattern, Rule, Universe
from hyperlife._api.universe import inside
from hyperlife._base.errors import MemoryLimitError
from hyperlife._base.machine import Memory
from hyperlife._cells import from_states
from hyperlife._compiler import load_kernels
from hyperlife._compiler.demand import Demand
from hyperlife._engines.base import Settings
from hyperlife._engines.dense import boards
from hyperlife._engines.dense.engine import DenseEngine
from hyperlife._rules import transition_of
from hyperlife._space import Space
from hyperlife._stencils import choice
from hyperlife._stencils.choice import general_stencil

# Each costs a compile: the family, the dimensions, the states, and whether it is specialised.
KERNELS = [
    ("Moore", 2, 2, False),
    ("Moore", 2, 4, False),
    ("MAP", 2, 2, False),
    ("MAP", 2, 3, True),
    ("isotropic", 2, 2, False),
    ("hexagonal", 2, 2, False),
    ("History", 2, 7, True),
    ("Moore", 3, 2, False),
    ("Moore", 3, 5, False),
    ("hexahedral", 3, 3, False),
    ("von Neumann", 4, 2, False),
]


@pytest.mark.parametrize(("family", "dimensions", "states", "specialised"), KERNELS)
def test_every_surface(family, dimensions, states, specialised, monkeypatch):
    chance = random.Random(f"{family} {dimensions} {states}")
    rule = random_transition(chance, family, dimensions, states, b0=False)
    for cut_small in (False, True):
        if cut_small:
            monkeypatch.setattr(boards, "_MOST_ROW_WORDS", 4)
            monkeypatch.setattr(boards, "_MOST_ROWS", 1)
            monkeypatch.setattr(boards, "_LEAST_ROWS", 21)
            monkeypatch.setattr(boards, "_LEAST_SHARED", 1e-9)
        for surface in SURFACES:
            if not specialised:
                rule = random_transition(chance, family, dimensions, states)
            check_board(
                chance, rule, dimensions, surface, 1 + 2 * cut_small, specialised=specialised
            )
    check_endless(chance, rule, dimensions, specialised=specialised)


@pytest.mark.parametrize("size", [(512, 32), (1024, 96), (256, 17), (513, 32), (4200, 1100)])
@pytest.mark.parametrize("surface", ["dead", "wrap"])
def test_boards_that_fill_whole_vectors_or_many_blocks(size, surface):
    chance = random.Random(1)
    check_board(
        chance,
        random_transition(chance, "Moore", 2),
        2,
        surface,
        size=size,
        most=3 if size[1] > 99 else 70,
    )


@pytest.mark.parametrize("seed", range(6))
def test_lines(seed):
    chance = random.Random(seed)
    rule = random_transition(chance, "Moore", 1, 2 + seed % 2 * 2)
    check_board(chance, rule, 1, chance.choice(["dead", "wrap"]))
    check_endless(chance, rule, 1)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("seed", range(6))
def test_tubes_strips_and_b0_on_endless_space(dimensions, seed):
    chance = random.Random(seed)
    check_endless(chance, random_transition(chance, "Moore", dimensions), dimensions)


@pytest.mark.parametrize("rule", ["B3/S23:K200*,90", "B2/S345/C4:T500,500", "B4/S4:S600"])
def test_the_memory_limit_holds(rule):
    universe = Universe(
        Pattern.random((90, 90), seed=1), rule=rule, engine="dense", max_memory=9000
    )
    with pytest.raises(MemoryLimitError):
        universe.step()
    assert universe.generation == 0


@pytest.mark.parametrize("edges", ["wrap", "klein"])
def test_a_board_that_repeats_skips_every_long_step(edges):
    universe, slow = (
        Universe("glider", size=(8, 9), edges=edges, engine=engine)
        for engine in ("dense", "general")
    )
    seen = {}
    while (cells := frozenset(slow.pattern)) not in seen:
        seen[cells] = slow.generation
        slow.step()
    first, period = seen[cells], slow.generation - seen[cells]
    for generations in (10**12, 10**11, 7, *[10**9 + 1] * 50):
        universe.step(generations)
        assert seen[frozenset(universe.pattern)] == first + (universe.generation - first) % period


@pytest.mark.parametrize("size", [(70, 40), (70, 9, 4, 3)])
def test_kernels_can_be_swapped_in_the_middle_of_a_run(size, monkeypatch):
    chance, life = random.Random(1), transition_of(Rule())
    space, states = Space(len(size), "dead", size), soup(chance, life, size)
    states &= soup(chance, life, size) & soup(chance, life, size) | (len(size) == 2)
    monkeypatch.setattr(choice, "is_life", lambda _: False)
    monkeypatch.setattr(choice.RuleKernels, "quickest", lambda _: general_stencil(life, len(size)))
    monkeypatch.setattr(boards, "rule_kernels", choice.RuleKernels)
    monkeypatch.setattr(Demand, "kernels", lambda *_, wait: None)
    engine = DenseEngine(from_states(states), Settings(Rule(), space, 1, Memory()))
    advance(engine, 2)
    monkeypatch.setattr(Demand, "kernels", lambda _, *key, wait: load_kernels(*key[:2]))
    assert engine._board.tuning.review(1.0)
    advance(engine, 3)
    for _ in range(5):
        states = stepped(states, life, space)
    assert states.any()
    assert (engine.cells().state_window(space.board).ravel() == states.ravel()).all()


@pytest.mark.parametrize(
    ("rule", "size", "edges"),
    [("345/2/4", (700, 700), "klein"), ("9-26/5-7/5/M", (70, 50, 50), "cross")],
)
def test_an_interruption_leaves_a_whole_generation(rule, size, edges):
    start = Pattern.random(size, 0.3, seed=1)
    stopped, steady = (
        Universe(start, rule=rule, size=size, edges=edges, engine="dense", threads=threads)
        for threads in (2, 1)
    )
    for stepper in (inside(stopped).stepper, inside(steady).stepper):
        stepper.settings = replace(stepper.settings, specialised=False)
    stopped.step()
    for delay in range(1, 9):
        timer = threading.Timer(0.0013 * delay, _thread.interrupt_main)
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            while True:
                stopped.step(997)
        timer.join()
        steady.step(stopped.generation - steady.generation)
        assert stopped.pattern == steady.pattern


@pytest.mark.parametrize("edges", ["dead", "wrap", "infinite"])
@pytest.mark.parametrize(
    ("rule", "size"),
    [
        ("B3/S23", (9, 9, 23)),
        ("B03/S23", (5, 4, 3, 11)),
        ("0-6/1,3/2/N", (9, 9, 23)),
        ("B2/S12V", (5, 4, 3, 11)),
    ],
)
def test_rounds_taken_as_a_wave(rule, size, edges, monkeypatch):
    options = {"rule": rule, "edges": edges, "size": None if edges == "infinite" else size}
    soup, waves = Pattern.random(size, 0.2, seed=1), []
    make = boards.VolumeBoard.__init__

    def with_a_small_cache(board, box, *others):
        make(board, box, *others)
        monkeypatch.setattr(boards, "_CACHED_WORDS", 2 * board._buffer_words * 7 // len(box[-1]))
        make(board, box, *others)
        waves.append(board._wave)

    monkeypatch.setattr(boards.VolumeBoard, "__init__", with_a_small_cache)
    found = soup.after(7, engine="dense", threads=1, **options)
    assert found == soup.after(7, engine="general", **options)
    assert max(waves) > 1
