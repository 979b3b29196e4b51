"""Every edit, on every storage form, against Python's own sets and dictionaries."""

from itertools import product

import numpy as np
import pytest
from cells_support import FORMS, listed, scatter, states_of

from hyperlife import HyperlifeError, Pattern, Universe
from hyperlife._base.machine import Memory
from hyperlife._cells import algebra, base
from hyperlife._cells.editing import recoloured
from hyperlife._cells.tree import CellTree

SIZES = [(700,), (5, 4), (75, 41), (45, 30, 1), (70, 5, 4), (7, 5, 5, 4)]
every_form = pytest.mark.parametrize("form", FORMS)
every_size = pytest.mark.parametrize("size", SIZES, ids=str)
with_states = pytest.mark.parametrize("top", [1, 5])


@pytest.fixture(autouse=True)
def small_patterns_count_as_large(monkeypatch):
    monkeypatch.setattr(algebra, "_MANY", 600)
    monkeypatch.setattr(Pattern, "_compact", lambda pattern: pattern._cells)


def made(form, states, dimensions):
    return Pattern._of(FORMS[form](states, dimensions))


def read(pattern):
    return states_of(pattern._cells)


def added(cell, offset):
    return tuple(a + b for a, b in zip(cell, offset, strict=True))


def shifted(states, offset):
    return {added(cell, offset): state for cell, state in states.items()}


def around(cell, reach=1):
    return product(*(range(value - reach, value + reach + 1) for value in cell))


def naive_find(states, piece, isolated):
    first = next(iter(piece))
    halo = {near for cell in piece for near in around(cell)} - piece.keys() if isolated else ()
    shifts = (added(cell, [-value for value in first]) for cell in states)
    return {
        shift
        for shift in shifts
        if all(states.get(added(cell, shift)) == state for cell, state in piece.items())
        and not any(added(cell, shift) in states for cell in halo)
    }


def naive_replace(states, old, new, shifts):
    gone = {added(cell, shift) for cell in old for shift in shifts}
    by_state = sorted(new.items(), key=lambda item: item[1])
    stamped = {added(cell, shift): state for cell, state in by_state for shift in shifts}
    return {cell: state for cell, state in states.items() if cell not in gone} | stamped


def seeded(*things):
    return np.random.default_rng(list(repr(things).encode()))


@every_form
@every_size
@with_states
def test_set_operators(form, size, top):
    random = seeded(form, size, top)
    origin = random.integers(-20, 20, len(size)).tolist()
    a = scatter(random, size, 0.4, top, origin)
    ours = made(form, a, len(size))
    for other, gap in zip(random.choice(list(FORMS), 4), (0, 3, 50, 10**25), strict=True):
        b = scatter(random, size, random.choice([0.02, 0.4]), top, [origin[0] + gap, *origin[1:]])
        theirs = made(other, b, len(size))
        both = b | a
        assert read(ours | theirs) == both
        assert read(ours & theirs) == {cell: a[cell] for cell in a.keys() & b.keys()}
        assert read(ours - theirs) == {cell: a[cell] for cell in a.keys() - b.keys()}
        assert read(ours ^ theirs) == {cell: both[cell] for cell in a.keys() ^ b.keys()}
        assert (ours <= theirs, ours >= theirs) == (a.keys() <= b.keys(), a.keys() >= b.keys())
        part = made(other, dict(list(a.items())[1:]), len(size))
        assert (part <= ours, part < ours, ours <= part, ours < ours) == (True, True, False, False)
    assert read(ours ^ ours) == {}


@pytest.mark.parametrize(("form", "other"), list(product(FORMS, repeat=2)))
def test_any_two_forms_combine(form, other):
    random = seeded(form, other)
    a, b = (scatter(random, (40, 35), 0.3, 3) for _ in range(2))
    assert read(made(form, a, 2) | made(other, b, 2)) == b | a


@every_form
@every_size
@with_states
def test_turns_flips_and_crops(form, size, top):
    random = seeded(form, size, top)
    states = scatter(random, size, 0.5, top)
    pattern = made(form, states, len(size))
    for _ in range(4):
        axis, *others = random.permutation(len(size)).tolist()
        cells = np.array(list(states))
        if others and random.random() < 0.7:
            turns = int(random.integers(-3, 4))
            pattern = pattern.rotate(turns, (axis, others[0]))
            for _ in range(turns % 4):
                cells[:, [axis, others[0]]] = cells[:, [others[0], axis]] * [-1, 1]
        else:
            pattern = pattern.flip(axis)
            cells[:, axis] *= -1
        states = dict(zip(map(tuple, cells.tolist()), states.values(), strict=True))
        assert read(pattern) == states
        box = [
            range(*sorted(random.integers(used.start - 2, used.stop + 3, 2).tolist()))
            if len(used) > 5
            else used
            for used in pattern.bounds
        ]
        inside = {c: s for c, s in states.items() if all(map(range.__contains__, box, c))}
        assert read(pattern.crop(box)) == inside
        expected = Pattern._of(listed(states, len(size))).to_array(box)
        assert np.array_equal(pattern.to_array(box), expected)


@every_form
@every_size
@with_states
@pytest.mark.parametrize("isolated", [True, False])
def test_find_and_replace(form, size, top, isolated):
    random = seeded(form, size, top, isolated)
    dimensions = len(size)
    small = [min(length, 2) for length in size]
    old = {(0,) * dimensions: top} | scatter(random, small, 0.3, top, [0] * dimensions)
    states = scatter(random, [size[0] * 2, *size[1:]], 0.3, top, [0] * dimensions)
    for _ in range(8):
        copy = shifted(old, [int(random.integers(length)) for length in size])
        halo = {near for cell in copy for near in around(cell)}
        states = {cell: state for cell, state in states.items() if cell not in halo} | copy
    old = shifted(old, random.integers(-50, 50, dimensions).tolist())
    new = scatter(random, [40, *small[1:]], 0.1, top)
    pattern, piece, other = (made(form, cells, dimensions) for cells in (states, old, new))
    shifts = naive_find(states, old, isolated)
    assert shifts
    assert read(pattern.find(piece, isolated)) == dict.fromkeys(shifts, 1)
    assert read(pattern.replace(piece, other, isolated)) == naive_replace(states, old, new, shifts)


@every_form
@with_states
def test_a_large_piece_is_found(form, top):
    random = seeded(form, top)
    piece = scatter(random, (70, 40), 0.1, top)
    states = shifted(piece, (0, 0)) | shifted(piece, (101, 7)) | shifted(piece, (-3, 55))
    states |= shifted(dict(list(piece.items())[:-1]), (90, 70))
    last = list(piece)[-1]
    states[added(last, (102, 7))] = 1
    pattern, sought = made(form, states, 2), made(form, piece, 2)
    assert set(pattern.find(sought)) == {(0, 0), (-3, 55)}
    assert set(pattern.find(sought, isolated=False)) == {(0, 0), (101, 7), (-3, 55)}


@every_form
@every_size
def test_components(form, size):
    random = seeded(form, size)
    states, reach = scatter(random, size, 0.4 ** len(size), 3), int(random.integers(1, 3))
    left, expected = dict(states), []
    for start in sorted(states, key=lambda cell: cell[::-1]):
        if start in left:
            group, queue = {start: left.pop(start)}, [start]
            for cell in queue:
                for near in left.keys() & around(cell, reach):
                    group[near] = left.pop(near)
                    queue.append(near)
            expected.append(group)
    assert list(map(read, made(form, states, len(size)).components(reach))) == expected


@every_form
def test_states_can_be_mapped(form):
    states = scatter(seeded(form), (50, 40), 0.4, 6)
    table = [0, 1, 0, 9, 0, 1, 2]
    expected = {cell: table[state] for cell, state in states.items() if table[state]}
    assert states_of(recoloured(FORMS[form](states, 2), table)) == expected


@pytest.mark.parametrize("dimensions", [4, 7])
def test_symmetric_forms_are_edited_like_any_other(dimensions):
    universe = Universe("glider", dimensions=dimensions, engine="symmetric")
    universe.step(5 if dimensions == 4 else 2)
    pattern = universe.pattern
    cells = set(pattern)
    turned = pattern.rotate(1, (0, 2))
    assert set(turned) == {(-z, y, x, *rest) for x, y, z, *rest in cells}
    assert np.array_equal(turned.to_array(), Pattern(turned).to_array())
    assert set(pattern - turned) == cells - set(turned)
    added_axes = max(cells)[2:]
    layer = pattern.crop([range(-9, 9), range(-9, 9), *added_axes])
    assert set(layer) == {cell for cell in cells if cell[2:] == added_axes}
    assert set(pattern.find(layer, isolated=False)) == naive_find(
        dict.fromkeys(cells, 1), dict.fromkeys(layer, 1), isolated=False
    )


def test_a_layer_is_cut_from_a_pattern_too_large_to_list():
    universe = Universe("glider", dimensions=70)
    universe.step(3)
    pattern, bounds = universe.pattern, [range(-9, 9), range(-9, 9), 0, *[1] * 67]
    for cells in (pattern, pattern.flip(1).rotate(1, (0, 1))):
        assert cells.population > 10**8
        assert cells.crop(bounds).population == cells.to_array(bounds).sum() > 0
    assert pattern.rotate(1, (0, 5)).rotate(-1, (0, 5)) == pattern


def test_pieces_are_found_in_many_dimensions_and_far_apart():
    block = Pattern.from_cells([(0, 0), (0, 1), (1, 0), (1, 1)], dimensions=100)
    far, touching = (10**30, *[5] * 99), Pattern([(2, 2, *[1] * 98)])
    pattern = block | block.shift(*far) | touching
    assert list(pattern.find(block)) == [far]
    assert pattern.components() == [block | touching, block.shift(*far)]
    assert pattern.replace(block, Pattern()) == block | touching


def test_large_forms_in_three_dimensions_are_never_listed(monkeypatch):
    monkeypatch.setattr(base, "MAX_LISTED", 1000)
    glider = Pattern.from_cells(Pattern("glider"), dimensions=3)
    stream = Pattern("gosper-gun").after(30 * 2**40, engine="hashlife")
    stream = Pattern.from_cells(stream, dimensions=3)
    for large in (stream, Pattern.random((64, 64, 64), seed=1)):
        far = glider.shift(10**20, 0, 500)
        both = large | far
        assert both.population == large.population + 5
        assert (both - far, both ^ large, both & far) == (large, far, far)
        assert both == far | large != large | far.shift(0, 1)
        assert large < both
        assert both.flip(2).crop([range(10**21), range(3), -500]).flip(2) == far
        assert both.find(glider) == large.find(glider) | Pattern([(10**20, 0, 500)])


def test_a_tree_too_large_to_list_is_edited():
    universe = Universe("gosper-gun", engine="hashlife")
    universe.step(30 * 2**80)
    gun, stream = Universe("gosper-gun").pattern, universe.pattern
    assert stream.crop(gun.bounds) == gun < stream
    assert (stream - gun).population == 5 * 2**80
    assert (stream | gun.shift(-100, 0)) ^ stream == gun.shift(-100, 0)
    assert stream.rotate().flip().rotate().flip() == stream != stream.rotate()
    glider = (stream - gun).crop([range(1000, 1100)] * 2).components(2)[3]
    assert stream.find(glider).population == 2**79
    assert stream.replace(glider, Pattern()).population == 36 + 5 * 2**79


@every_form
@pytest.mark.parametrize("size", [(90,), (30, 14), (9, 5, 4)], ids=str)
@with_states
def test_coordinates_where_and_grow(form, size, top):
    states = scatter(np.random.default_rng(top), size, 0.05, top)
    pattern = made(form, states, len(size))
    assert list(map(tuple, pattern.coordinates().tolist())) == list(pattern)
    for state in (1, 3):
        assert read(pattern.where(state)) == {c: s for c, s in states.items() if s == state}
    for reach in (0, 1, 3):
        halo = {near: 1 for cell in states for near in around(cell, reach)}
        assert read(pattern.grow(reach)) == halo | states


def test_far_cells_and_vast_trees_grow():
    assert Pattern([(0, 0), (10**30, 5)]).grow(2).population == 50
    gun, later = (Pattern("gosper-gun").after(30 * n) for n in (4, 4 + 2**70))
    each_glider = gun.after(30).grow().population - gun.grow().population
    assert later.grow().population == gun.grow().population + 2**70 * each_glider


def test_coordinates_are_the_callers_own():
    pattern = Pattern([(3, 1), (5, 0)])
    pattern.coordinates()[:] = 0
    assert pattern.coordinates().tolist() == [[5, 0], [3, 1]]
    assert Pattern.from_cells([], 3).coordinates().shape == (0, 3)


def test_a_slice_holds_coordinates_and_may_have_open_ends():
    soup = Pattern.random((9, 9), seed=1).shift(-4, -4)
    assert set(soup.crop(np.s_[-2:, :1])) == {(x, y) for x, y in soup if x >= -2 and y < 1}
    assert soup.crop(np.s_[:, :]) == soup
    assert not soup.crop(np.s_[50:, :])
    assert soup.to_array(np.s_[-2:, 0]).tolist() == soup.to_array()[4, 2:].tolist()
    board = Universe("###", size=(9, 7))
    assert board.to_array(np.s_[2:, :]).shape == board.history(1, np.s_[2:, :]).shape[1:] == (7, 7)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda p: p.find(Pattern()), "no cells"),
        (lambda p: p.find(Pattern([(0, 0, 0)])), "2 and 3 dimensions"),
        (lambda p: p <= Pattern([(0, 0, 0)]), "2 and 3 dimensions"),
        (lambda p: p.find(7), "Cells are tuples"),
        (lambda p: p.crop([range(3)]), "each of 2 axes"),
        (lambda p: p.components(0), "reach"),
        (lambda p: p.components(10**9), "limit of 1,000"),
        (lambda p: p.grow(-1), "reach"),
        (lambda p: p.from_cells(p, 40).grow(), "10\\^8 cells"),
        (lambda p: p.where(0), "at least 1"),
        (lambda p: p.crop(np.s_[::2, :]), "step of 1"),
        (lambda p: p.crop(np.s_[0.5:, :]), "whole number"),
        (lambda p: p.state((1,)), "2 whole numbers"),
        (lambda p: p.from_array([[256]]), "0 to 255"),
        (lambda p: p.from_array([[0.5]]), "0 to 255"),
        (lambda p: p.from_array([[float("nan")]]), "0 to 255"),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(HyperlifeError, match=words):
        mistake(Pattern([(0, 0)]))


def test_the_empty_pattern_is_edited_like_a_set():
    empty, cube = Pattern(), Pattern([(1, 2, 3)])
    assert empty <= cube
    assert empty.components() == []
    assert empty.find(cube) == empty.replace(cube, cube) == empty.crop([1, 2]) == empty
    assert (empty & cube).dimensions == (empty - cube).dimensions == 3


def test_a_large_bitmap_becomes_a_tree_within_the_memory_limit():
    stripes = Pattern.from_array(np.tile(np.eye(96, 64, dtype=bool), (70, 100)))._cells
    assert CellTree.of(stripes, memory=Memory("30MB")).same_as(stripes)
    with pytest.raises(HyperlifeError, match="memory limit"):
        CellTree.of(Pattern.random((6400, 6400), seed=1)._cells, memory=Memory("25MB"))
