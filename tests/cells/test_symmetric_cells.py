from collections import Counter
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperlife import HyperlifeError, Pattern, Universe
from hyperlife._cells import orbits, place, tables
from hyperlife._cells.symmetric import DiagramCells, OrbitPlanes
from hyperlife._engines.symmetric.engine import centred
from hyperlife._engines.symmetric.steps import DiagramStep
from hyperlife._rules import LIFE

FORMS = [DiagramCells, OrbitPlanes]


@cache
def glider(form, dimensions, generations):
    diagram = centred(Universe("glider").pattern._cells)[0].diagram
    for _ in range(generations):
        diagram, _ = DiagramStep(LIFE, lambda size: None)(diagram)
    cells = DiagramCells(diagram, dimensions - 2, (-3, 11))
    return cells if form is DiagramCells else OrbitPlanes.of(cells)


def pattern(*arguments):
    return Pattern._of(glider(*arguments))


@pytest.mark.parametrize("axes", range(5))
def test_orbits_are_numbered_in_dictionary_order_and_share_out_all_layers(axes):
    expected = sorted(values[::-1] for values in combinations_with_replacement(range(4), axes))
    numbers = np.arange(orbits.count(axes, 3))
    found = orbits.numbered(numbers, axes, 3)
    assert list(map(tuple, found)) == expected
    assert orbits.numbers_of(found).tolist() == numbers.tolist()
    layers = orbits.layers_of(found)
    assert [tuple(layer[::-1]) for layer in layers] == list(product(range(-3, 4), repeat=axes))
    sizes = Counter(map(tuple, orbits.holding(layers)))
    assert orbits.sizes(found, object).tolist() == [sizes[orbit] for orbit in expected]


def test_rows_with_equal_hashes_stay_distinct(monkeypatch):
    good = tables._multipliers
    monkeypatch.setattr(tables, "_multipliers", lambda n, seed: good(n, seed) * np.uint64(seed))
    rows = np.array([[1, 2], [2, 1], [1, 2]], np.int32)
    different, places = tables.distinct(rows)
    assert len(different) == 2
    assert (different[places] == rows).all()


@pytest.mark.parametrize("width", [1, 3, 4, 63, 64])
@pytest.mark.parametrize("limit", [1, 2, 2**16 - 1, 2**21 - 1, 2**21, 2**31 - 1])
def test_rows_of_ids_come_out_alike_in_any_order_whether_or_not_they_fit_an_integer(limit, width):
    ids = np.array([0, limit // 2, limit - 1], np.int32)
    rows = np.random.default_rng(width).choice(ids, (100, width)).repeat(2, axis=0)
    different, places = tables.distinct_ids(rows, limit)
    assert sorted(different.tolist()) == np.unique(rows, axis=0).tolist()
    assert (different[places] == rows).all()
    assert (tables.distinct_ids(rows[::-1], limit)[0] == different).all()


@pytest.mark.parametrize("form", FORMS)
@given(st.lists(st.tuples(st.integers(-6, 4), st.integers(1, 9)), min_size=5, max_size=5))
def test_windows_cells_and_shades_agree_with_the_listing(form, spans):
    symmetric = pattern(form, 5, 3).shift(0, -14)
    listed = Pattern.from_cells(symmetric._cells.coordinates())
    box = [range(start, start + length) for start, length in spans]
    assert np.array_equal(symmetric.to_array(box), listed.to_array(box))
    cell = tuple(start // 2 for start, _ in spans)
    assert (cell in symmetric) == (cell in listed)
    box[:2] = (range(start, start + 2 * length) for start, length in spans[:2])
    ours, theirs = (each._cells.shades(tuple(box), 1) for each in (symmetric, listed))
    assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("first", FORMS)
@pytest.mark.parametrize("second", FORMS)
def test_patterns_too_large_to_list_compare(first, second):
    ours, theirs = pattern(first, 14, 6), pattern(second, 14, 6)
    assert ours.population > 10**8
    assert ours == theirs
    assert hash(ours) == hash(theirs)
    assert ours != theirs.shift(1)
    assert ours.shift(1, 2, 3) == theirs.shift(1, 2, 3)
    moved = DiagramCells(glider(DiagramCells, 14, 6).diagram, 12, (0, 0))
    assert ours == Pattern._of(moved).shift(-3, 11)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("other_form", FORMS)
def test_a_mirror_image_with_the_same_population_and_bounds_differs(form, other_form):
    cells = glider(DiagramCells, 14, 6)
    flipped = cells.diagram.with_leaves(cells.diagram.leaves[:, :, ::-1])
    mirror = DiagramCells(flipped, 12, (0, 11))
    mirror = mirror if other_form is DiagramCells else OrbitPlanes.of(mirror)
    mirror = place(mirror, (cells.bounds[0].start - mirror.bounds[0].start, *[0] * 13))
    assert (mirror.population, mirror.bounds) == (cells.population, cells.bounds)
    assert pattern(form, 14, 6) != Pattern._of(mirror)


def test_diagrams_that_differ_only_in_other_dimensions_are_equal():
    for_four = centred(Universe("glider").pattern._cells)[0].diagram
    for _ in range(4):
        for_four, _ = DiagramStep(LIFE, lambda size: None, axes=2)(for_four)
    ours, theirs = DiagramCells(for_four, 2, (0, 0)), glider(DiagramCells, 4, 4)
    assert ours.diagram.nbytes != theirs.diagram.nbytes
    gap = [b.start - a.start for a, b in zip(ours.bounds, theirs.bounds, strict=True)]
    assert Pattern._of(ours).shift(*gap) == Pattern._of(theirs)


def test_a_pattern_in_a_thousand_dimensions_answers_without_listing():
    universe = Universe("glider", dimensions=1000)
    universe.step(1)
    found = universe.pattern
    assert found.bounds == (range(3), range(1, 4), *[range(-1, 2)] * 998)
    assert (0, 1, *[1, -1] * 499) in found
    assert (1, 2, *[0] * 998) in found
    assert (1, 2, *[0] * 997, 1) not in found
    assert (0, 1, *[0] * 997, 10**40) not in found
    side, middle = [[1, 0, 0], [0, 0, 1], [0, 1, 0]], [[1, 0, 1], [0, 1, 1], [0, 1, 0]]
    window = found.to_array([range(3), range(1, 4), *[0] * 997, range(-1, 3)])
    assert window.tolist() == [side, middle, side, [[0] * 3] * 3]
    with pytest.raises(HyperlifeError, match="limit of 10"):
        list(found)


def saved(form):
    """The released layouts: in 4-D, a cell at (5, -2, 0, 0) and cells at (6, -1, +-1, +-1)."""
    header = np.array([2, 5, -2], np.int64)
    if form is OrbitPlanes:
        return {"header": header, "bits": np.array([[[1], [0]], [[0], [0]], [[0], [2]]], np.uint8)}
    return {
        "header": header,
        "root": np.array([0], np.int32),
        "shapes": np.array([[3, 1], [1, 3]], np.int64),
        "children": np.array([0, 1, 2, 0, 1, 2], np.int32),
        "leaves": np.array([[[1], [0]], [[0], [0]], [[0], [2]]], np.uint8),
    }


@pytest.mark.parametrize("form", FORMS)
def test_the_saved_layout_stays_readable(form):
    cells = form.from_arrays(saved(form))
    expected = {(5, -2, 0, 0), *((6, -1, z, w) for z in (-1, 1) for w in (-1, 1))}
    assert set(Pattern._of(cells)) == expected
    written = cells.to_arrays()
    assert written.keys() == saved(form).keys()
    assert all(np.array_equal(written[name], array) for name, array in saved(form).items())


@pytest.mark.parametrize("form", FORMS)
def test_arrays_of_either_byte_order_round_trip(form):
    arrays = glider(form, 14, 6).to_arrays()
    swapped = {name: array.astype(array.dtype.newbyteorder()) for name, array in arrays.items()}
    assert Pattern._of(form.from_arrays(swapped)) == pattern(form, 14, 6)


@pytest.mark.parametrize("form", FORMS)
def test_missing_and_misshapen_arrays_are_refused(form):
    for name, array in saved(form).items():
        others = {key: value for key, value in saved(form).items() if key != name}
        with pytest.raises(HyperlifeError, match=name):
            form.from_arrays(others)
        for damaged in (array.astype(float), array.astype(object), array[None], array[:-1]):
            with pytest.raises(HyperlifeError, match="damaged"):
                form.from_arrays({**others, name: damaged})


@pytest.mark.parametrize("form", FORMS)
def test_any_one_wrong_number_is_refused_or_gives_sound_cells(form):
    for name, array in saved(form).items():
        limits = np.iinfo(array.dtype)
        for index, value in product(range(array.size), (limits.min, 0, 1, 3, limits.max)):
            damaged = array.copy()
            damaged.flat[index] = value
            try:
                cells = form.from_arrays({**saved(form), name: damaged})
            except HyperlifeError:
                continue
            listed = Pattern.from_cells(cells.coordinates(), cells.dimensions)
            assert (cells.population, cells.bounds) == (listed.population, listed.bounds)
