"""The dense engine on every stencil and surface, against `Transition.apply` and `Space.fold`."""

import random

import pytest
from dense_support import SURFACES, check_board, check_endless
from stencil_support import random_transition

from hyperlife import Pattern, Universe
from hyperlife._base.errors import MemoryLimitError
from hyperlife._engines.dense import board, plane
from hyperlife._stencils.tuning import always_specialised, never_specialised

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
    with always_specialised() if specialised else never_specialised():
        for cut_small in (False, True):
            if cut_small:
                monkeypatch.setattr(plane, "_MOST_ROW_WORDS", 4)
                monkeypatch.setattr(plane, "_MOST_ROWS", 1)
                monkeypatch.setattr(plane, "_LEAST_ROWS", 21)
                monkeypatch.setattr(board, "_LEAST_SHARED", 1e-9)
            for surface in SURFACES:
                if not specialised:
                    rule = random_transition(chance, family, dimensions, states)
                check_board(chance, rule, dimensions, surface, threads=1 + 2 * cut_small)
        check_endless(chance, rule, dimensions)


@pytest.mark.parametrize("size", [(512, 16), (1024, 48), (256, 17), (513, 32), (4200, 1100)])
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
