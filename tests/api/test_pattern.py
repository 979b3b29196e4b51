"""Patterns behave as sets of tuples, whichever form holds the cells."""

import operator
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperlife import HyperlifeError, Pattern, Universe
from hyperlife._cells import Bitmap, CellList, place
from hyperlife._cells.tree import CellTree

near = st.integers(-100, 100)
cell_sets = st.sets(st.tuples(near, near), min_size=1, max_size=40)
anywhere = st.one_of(near, st.sampled_from([2**61 - 1, 2**63, -(2**63), 10**30]))
far_sets = st.sets(st.tuples(anywhere, anywhere, anywhere), max_size=8)


def forms(cells):
    listed = Pattern.from_cells(cells)
    bitmap = Bitmap.of(listed.to_array(), tuple(axis.start for axis in listed.bounds))
    tree = CellTree.of(listed._cells)
    moved = CellTree.of(Pattern.from_cells((x + 37, y - 5) for x, y in cells)._cells)
    others = bitmap, tree, tree.reframed((-333, -1001), 12), place(moved, (-37, 5))
    return [listed, *map(Pattern._of, others)]


@given(cell_sets)
def test_every_form_is_the_same_set(cells):
    xs, ys = zip(*cells, strict=True)
    for pattern in forms(cells):
        assert list(pattern) == sorted(cells, key=lambda cell: cell[::-1])
        assert pattern.population == len(cells)
        assert pattern.bounds == (range(min(xs), max(xs) + 1), range(min(ys), max(ys) + 1))
        for x, y in list(cells)[:3]:
            assert (x, y) in pattern
            assert ((x + 1, y) in pattern) == ((x + 1, y) in cells)
    assert len(set(forms(cells))) == 1


@given(cell_sets)
def test_one_moved_cell_makes_forms_differ(cells):
    frame = cells | {(-101, -101), (102, 102)}
    for first in forms(frame | {(101, 0)}):
        assert all(first != second for second in forms(frame | {(101, 1)}))


@given(cell_sets, near, near, st.integers(0, 90), st.integers(0, 90))
def test_windows(cells, left, top, width, height):
    xs, ys = range(left, left + width), range(top, top + height)
    expected = np.array([(x, y) in cells for y in ys for x in xs]).reshape(height, width)
    for pattern in forms(cells):
        assert np.array_equal(pattern.to_array((xs, ys)), expected)


@given(cell_sets, near, near, st.integers(0, 13))
def test_shades_are_each_pixels_share(cells, left, top, zoom):
    expected = np.zeros((7, 9))
    for x, y in cells:
        column, row = x - left >> zoom, y - top >> zoom
        if 0 <= column < 9 and 0 <= row < 7:
            expected[row, column] += 4.0**-zoom
    box = range(left, left + (9 << zoom)), range(top, top + (7 << zoom))
    for pattern in forms(cells):
        assert np.array_equal(pattern._cells.shades(box, zoom), [expected])


@given(far_sets, far_sets)
def test_operators_at_any_distance(first, second):
    ours = [Pattern.from_cells(cells, dimensions=3) for cells in (first, second)]
    for operation in (operator.or_, operator.and_, operator.sub, operator.xor):
        assert set(operation(*ours)) == operation(first, second)


@given(far_sets, anywhere)
def test_moves_at_any_distance(cells, step):
    pattern = Pattern.from_cells(cells, dimensions=3)
    assert set(pattern.shift(step, 1)) == {(x + step, y + 1, z) for x, y, z in cells}
    assert set(pattern.rotate()) == {(-y, x, z) for x, y, z in cells}
    assert set(pattern.rotate(-1, axes=(1, 2))) == {(x, z, -y) for x, y, z in cells}
    assert set(pattern.flip(2)) == {(x, y, -z) for x, y, z in cells}
    assert all(cell in pattern for cell in cells)
    assert pickle.loads(pickle.dumps(pattern)) == pattern


@given(st.sets(st.tuples(anywhere, anywhere), min_size=1, max_size=6))
def test_a_tree_holds_cells_at_any_distance(cells):
    tree = Pattern._of(CellTree.of(CellList.of(np.array(list(cells), object))))
    assert set(tree) == cells
    assert all(cell in tree for cell in cells)


def test_numpy_values_and_bools_count_as_integers():
    pattern = Pattern([(1, 255)])
    assert set(pattern.flip(True)) == {(1, -255)}
    assert np.array([1, 255]) in pattern
    assert pattern.to_array([range(3), np.uint8(255)]).tolist() == [0, 1, 0]


def test_arrays_index_the_other_way_round():
    array = np.zeros((2, 3, 4), int)
    array[1, 2, 3] = 1
    pattern = Pattern.from_array(array)
    array[0, 0, 0] = 1
    assert set(pattern) == {(3, 2, 1)}
    assert pattern.to_array((range(4), range(3), 1)).tolist() == array[1].tolist()


def test_a_window_in_more_dimensions_than_an_array_has():
    pattern = Universe("glider", dimensions=1000).pattern
    assert pattern.to_array().tolist() == [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def test_nothing_is_false_and_has_no_bounds():
    nothing = Pattern.from_cells([])
    assert (bool(nothing), nothing.bounds, nothing.to_array().shape) == (False, None, (0, 0))


def test_a_seed_gives_the_same_soup_in_every_release():
    assert Pattern.random((8, 2), seed=1).to_array().tolist() == [
        [1, 1, 1, 1, 1, 1, 1, 1],
        [0, 1, 1, 0, 0, 1, 1, 0],
    ]


@pytest.mark.parametrize("density", [0, 0.03, 0.5, 0.7, 1])
def test_soups_have_their_density(density):
    soup = Pattern.random((100, 50, 40), density, seed=2)
    assert soup.population / 200_000 == pytest.approx(density, abs=0.005)
    assert density == 0 or soup.bounds == (range(100), range(50), range(40))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Pattern.from_cells([(1, 2), (1, 2, 3)]),
        lambda: Pattern.from_cells([(1.5, 2)]),
        lambda: Pattern.from_cells([1, 2]),
        lambda: Pattern.from_cells([(1, 2, 3)], dimensions=2),
        lambda: Pattern.from_array([[0, 256]]),
        lambda: Pattern.from_array([[0.5, 1]]),
        lambda: Pattern.from_array([[0, 1], [1]]),
        lambda: Pattern.from_array("glider"),
        lambda: Pattern.random((4, 4), density=2),
        lambda: Pattern.random(4),
        lambda: Pattern.random(np.array(4)),
        lambda: Pattern([(0, 0)]).flip(10**5000),
        lambda: Pattern([(0, 0)]).shift(1, 2, 3),
        lambda: Pattern([(0, 0)]).flip(2),
        lambda: Pattern([(0, 0)]) | Pattern([(0, 0, 0)]),
        lambda: Pattern([(0, 0)]).to_array([range(3)]),
        lambda: Pattern([(0, 0), (10**30, 0)]).to_array(),
    ],
)
def test_mistakes_are_named(mistake):
    with pytest.raises(HyperlifeError) as error:
        mistake()
    assert isinstance(error.value, ValueError)
