from collections import Counter

import numpy as np
import pytest
from cells_support import FORMS, listed, repeated, scatter, state_tree, states_of

from hyperlife._cells import Field, from_listed, from_planes, from_states, place


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("size", [(90,), (3, 2), (75, 41), (40, 30, 1), (9, 8, 7), (0, 0)])
@pytest.mark.parametrize("top", [1, 2, 5, 255])
def test_every_form_answers_for_states(form, size, top):
    states = scatter(np.random.default_rng(top), size, 0.4, top)
    cells = FORMS[form](states, len(size))
    assert states_of(cells) == states
    assert list(cells.state_counts().items()) == sorted(Counter(states.values()).items())
    assert cells.same_as(listed(states, len(size)))
    assert listed(states, len(size)).same_as(cells)
    box = (range(-7, 30),) * len(size)
    expected = np.zeros((37,) * len(size), np.uint8)
    for cell, state in states.items():
        if all(value in box[0] for value in cell):
            expected[tuple(value + 7 for value in cell[::-1])] = state
    assert np.array_equal(cells.state_window(box).reshape(expected.shape), expected)
    assert np.array_equal(cells.window(box).reshape(expected.shape), expected != 0)
    for cell in [*list(states)[:5], (-99,) * len(size), (3,) * len(size)]:
        assert cells.state_at(cell) == states.get(cell, 0)
        assert cells.contains(cell) == (cell in states)
    if states:
        cell = next(iter(states))
        assert not cells.same_as(listed({**states, cell: states[cell] % 255 + 1}, len(size)))
        far = (2**70,) + (1,) * len(size)
        lifted = {tuple(map(sum, zip((*c, 0), far, strict=True))): s for c, s in states.items()}
        assert states_of(place(cells, far)) == lifted


def test_two_states_give_a_plain_form():
    ones = from_states(np.eye(3))
    assert not isinstance(ones, Field)
    assert from_planes([ones, from_states(np.zeros((2, 2)))]) is ones
    assert len(state_tree(ones).bit_planes) == 1


def test_the_last_state_listed_for_a_cell_holds():
    cells = from_listed(np.array([[1, 0], [0, 0], [1, 0], [0, 0]]), np.array([7, 2, 3, 0]))
    assert states_of(cells) == {(1, 0): 3}


def test_states_of_a_large_bitmap_are_counted():
    array = np.random.default_rng(1).integers(0, 6, (400, 400))
    assert from_states(array).state_counts() == {s: (array == s).sum() for s in range(1, 6)}


def test_a_vast_state_tree_answers_without_expanding():
    leaves = np.zeros((2, 64), np.uint8)
    leaves[1, [0, 9, 63]] = 1, 6, 6
    tree = repeated(leaves[1].reshape(8, 8), 80, (-8, 0))
    assert tree.population == 3 * 4**80
    assert tree.state_counts() == {1: 4**80, 6: 2 * 4**80}
    assert tree.bounds == (range(-8, 2**83 - 8), range(2**83))
    assert tree.state_at((2**70 + 1, 1)) == 6
    assert tree.state_window((range(2**70, 2**70 + 2), range(2))).tolist() == [[[1, 0], [0, 6]]]
    planes = from_planes(tree.bit_planes)
    assert planes.state_counts() == tree.state_counts()
    assert state_tree(planes).same_as(tree)
