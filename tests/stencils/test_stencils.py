"""Each stencil, on NumPy planes, against the transition's own `apply`."""

import random
from itertools import product

import numpy as np
import pytest
from stencil_support import FAMILIES, random_transition

from hyperlife._compiler import gates
from hyperlife._rules.counts import Counts
from hyperlife._rules.marked import marked
from hyperlife._rules.neighbourhood import Neighbourhood
from hyperlife._stencils import choice, circuits, has_stencil
from hyperlife._stencils.circuits import add3
from hyperlife._stencils.fates import Moore

LIFE = Counts(birth=frozenset({3}), survival=frozenset({2, 3}))


def stepped(stencil, transition, blocks):
    """The next state of the middle of each block of `[block, ..., y, x]`."""

    def state_at(offset):
        cells = blocks[(slice(None), *(1 + step for step in offset[::-1]))]
        return [cells >> plane & 1 != 0 for plane in range(stencil.planes)]

    def total(later):
        if axes := d - len(later):
            return stencil.add_along(axes, (total((step, *later)) for step in (-1, 0, 1)))
        return [stencil.alive(state_at(later))]

    d, steps = blocks.ndim - 1, (-1, 0, 1)
    state = state_at((0,) * d)
    masks = (choice.mask_words(stencil, [transition])[0] != 0).__getitem__
    if d == 1:
        after = stencil.from_line(state_at((-1,)), state, state_at((1,)), masks)
    elif d == 2:
        rows = [stencil.across(*(stencil.shown(state_at((x, y))) for x in steps)) for y in steps]
        after = stencil.down(state, rows, masks)
    elif stencil.is_separable:
        after = stencil.from_sum(state, total(()), masks)
    else:
        after = stencil.from_cells(state, lambda offset: stencil.alive(state_at(offset)), masks)
    return sum(plane.astype(np.uint8) << place for place, plane in enumerate(after))


def random_blocks(transition, dimensions, seed):
    """Of every density, so that every count comes about."""
    chance = np.random.default_rng(seed)
    shape = (4000, *[3] * dimensions)
    is_alive = chance.random(shape) < np.linspace(0, 1, 4000).reshape(-1, *[1] * dimensions)
    others = chance.integers(transition.states, size=shape) * (chance.random(shape) < 0.4)
    return np.where(is_alive, 1, others).astype(np.uint8)


def test_every_gate_has_a_formula():
    assert [gates.plain_gate(t, 0xF0, 0xCC, 0xAA) & 0xFF for t in range(256)] == [*range(256)]


@pytest.mark.parametrize(("family", "dimensions"), FAMILIES)
@pytest.mark.parametrize("make", [choice.general_stencil, choice.special_stencil])
def test_a_stencil_is_its_rule(family, dimensions, make):
    chance = random.Random(f"{family} {dimensions}")
    all_states = [2, 3, 4, 5, 13, 256]
    for states in all_states if make is choice.general_stencil else chance.sample(all_states, 2):
        transition = random_transition(chance, family, dimensions, states)
        assert has_stencil(transition, dimensions)
        blocks = random_blocks(transition, dimensions, states)
        found = stepped(make(transition, dimensions), transition, blocks)
        assert (found == transition.apply(blocks, dimensions).ravel()).all(), transition


@pytest.mark.parametrize("dimensions", [1, 2, 3, 5])
@pytest.mark.parametrize("states", [2, 3, 4, 6])
def test_life_ages_and_saturates_its_sums(dimensions, states):
    rule = Counts(birth=LIFE.birth, survival=LIFE.survival, states=states)
    blocks = random_blocks(rule, dimensions, 1)
    for make in (choice.general_stencil, choice.special_stencil):
        found = stepped(make(rule, dimensions), rule, blocks)
        assert (found == rule.apply(blocks, dimensions).ravel()).all()


def test_rules_of_one_shape_share_a_general_stencil():
    chance = random.Random(1)
    rules = [random_transition(chance, "Moore", 3, states) for states in (5, 6, 7, 8)]
    assert len({choice.general_stencil(rule, 3) for rule in rules}) == 1
    assert len({choice.special_stencil(rule, 3) for rule in rules}) == 4


def test_an_isotropic_rule_needs_few_masks():
    rules = (random_transition(random.Random(1), family, 2) for family in ("isotropic", "MAP"))
    assert [choice.general_stencil(rule, 2).mask_count for rule in rules] == [106, 512]


def test_some_rules_have_no_stencil():
    around = [Neighbourhood(range=2), Neighbourhood("Gaussian")]
    rules = [Counts(birth=LIFE.birth, survival=LIFE.survival, neighbourhood=n) for n in around]
    rules += [marked(LIFE, "Super"), marked(LIFE, "Investigator")]
    assert not any(has_stencil(rule, 2) for rule in rules)


@pytest.mark.parametrize("planes", [2, 3, 7])
def test_sums_saturate(planes):
    numbers = np.random.default_rng(planes).integers(2**planes, size=(3, 500)) >> [[0], [1], [2]]
    total = circuits.add_numbers(*([n >> p & 1 for p in range(planes)] for n in numbers), planes)
    found = sum(plane << place for place, plane in enumerate(total))
    assert (found == np.minimum(numbers.sum(axis=0), 2**planes - 1)).all()


def test_life_s_three_gates_give_life():
    life = Moore(8, ((3,), (3, 4)))
    for block in product((0, 1), repeat=9):
        rows = [add3(*block[row : row + 3]) for row in (0, 3, 6)]
        lives = life.down(block[4], rows, None) & 1
        assert lives == (sum(block) == 3 or (sum(block) == 4 and block[4]))
