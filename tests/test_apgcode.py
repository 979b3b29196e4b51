import random
from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_refused, cases, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, identify
from hyperlife._formats.text import apgcode


def still_code(cells):
    return apgcode.encode([list(cells)], len(next(iter(cells))), moves=False)


def orientations(cells):
    dimensions = len(next(iter(cells)))
    for axes, signs in product(
        permutations(range(dimensions)), product((1, -1), repeat=dimensions)
    ):
        yield {tuple(cell[a] * s for a, s in zip(axes, signs, strict=True)) for cell in cells}


def at_origin(cells):
    low = [min(axis) for axis in zip(*cells, strict=True)]
    return {tuple(a - b for a, b in zip(cell, low, strict=True)) for cell in cells}


def test_a_code_spells_columns_of_five_with_the_top_cell_lowest():
    assert set(Universe("xq4_153").pattern) == {(0, 0), (1, 0), (1, 2), (2, 0), (2, 1)}
    assert set(Universe("xs2_gz01").pattern) == {(0, 4), (1, 5)}


def test_dashes_step_along_the_further_axes():
    cells = {(0, 0, 0, 0), (0, 1, 2, 0), (1, 0, 0, 2)}
    assert set(Universe("xs3d4_1-0-2--0--01").pattern) == cells


@pytest.mark.parametrize(
    ("gap", "text"),
    [(1, "0"), (2, "w"), (3, "x"), (4, "y0"), (39, "yz"), (40, "yz0"), (43, "yzy0"), (78, "yzyz")],
)
def test_runs_of_empty_columns(gap, text):
    column = {(0, y) for y in range(5)}
    pair = column | {(gap + 1, y) for _, y in column}
    assert set(Universe(f"xs10_v{text}v").pattern) == pair
    assert still_code(pair) == f"xs10_v{text}v"


def test_two_far_blocks_have_one_code():
    block = Universe("block").pattern
    assert identify(block | block.shift(45, 0)).code == "xs8_33yzy033"


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4])
def test_every_orientation_has_one_code_that_reads_back_as_one_of_them(dimensions):
    dice = random.Random(dimensions)
    for _ in range(12):
        sides = [dice.choice([1, 2, 3, 3, 7]) for _ in range(dimensions)]
        cells = {tuple(dice.randrange(side) for side in sides) for _ in range(dice.randint(1, 9))}
        views = [at_origin(view) for view in orientations(cells)]
        (code,) = {still_code(view) for view in views}
        assert set(Universe(code).pattern) in views


def test_a_symmetric_shape_in_many_dimensions_does_not_list_its_orientations():
    star = [tuple(step * (i == axis) for i in range(12)) for axis in range(12) for step in (-1, 1)]
    assert Universe(still_code(star)).pattern == Pattern(at_origin(star))


def test_the_objects_of_our_soups_are_what_their_codes_say():
    """The benchmark checks these codes against lifelib's."""
    codes = cases("soup-objects.json")["samples"]
    assert len(codes) >= 200
    for code in codes:
        found = identify(Universe(code).pattern.rotate().flip(), engine="sparse")
        assert (found.code, found.objects) == (code, {code: 1})


@pytest.mark.parametrize("text", ["x", "xq4", "xenon", "xs4_33.rle", "x = 2, y = 2\n2o$2o!"])
def test_other_text_is_no_code(text):
    assert apgcode.read(text) is None


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("xs5_33", "holds 4 cells, not 5"),
        ("xq4_15y", "no length"),
        ("xs8_33-33", "more axes"),
        ("xs2d1_3", "more axes"),
        ("xp2_", "no cells"),
        ("xs1d99999_1", "limit"),
    ],
)
def test_a_broken_code_is_refused(code, words):
    assert_refused(hyperlife("run", code), words)


@given(st.sampled_from(["xp2", "xq4d3", "xp3d1", "xp2d5"]), st.text("-01vwxyz", max_size=12))
def test_any_body_reads_or_is_refused(prefix, body):
    try:
        document = apgcode.read(f"{prefix}_{body}")
    except HyperlifeError as error:
        assert "The code" in str(error)
    else:
        assert document.cells.population > 0
