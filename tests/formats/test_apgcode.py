import random
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_refused, cases, hyperlife

from hyperlife import HyperlifeError, Pattern, Rule, Universe, identify
from hyperlife._analysis.automaton import automaton_of
from hyperlife._analysis.objects import encode
from hyperlife._formats.plain import apgcode
from hyperlife._rules import LIFE, transition_of


def still_code(cells):
    automaton = automaton_of(transition_of(LIFE), len(next(iter(cells))))
    return encode([[(*cell, 1) for cell in cells]], automaton, moves=False)[0]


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
        ("xq1_03_3", "Give the rule"),
        ("ov_s400", "too large to spell"),
        ("zz_LINEAR", "could not classify"),
        ("yl4_1_2_0123abcd", "Give a sample soup"),
        (apgcode.BLOCK_LAYING, "'block-laying switch engine'"),
    ],
)
def test_a_broken_code_is_refused(code, words):
    assert_refused(hyperlife("run", code), words)


@given(st.sampled_from(["xp2", "xq4d3", "xp3d1", "xp2d5"]), st.text("-01vwxyz_", max_size=12))
def test_any_body_reads_or_is_refused(prefix, body):
    try:
        document = apgcode.read(f"{prefix}_{body}", "345/2/4")
    except HyperlifeError as error:
        assert "The code" in str(error)
    else:
        assert document.cells.population > 0


def test_every_name_is_a_source_that_becomes_its_own_code():
    assert len(apgcode.names()) > 200
    for code, name in apgcode.names().items():
        assert identify(name.upper().replace(" ", "_")).code == code


def test_codes_with_states_need_a_rule_that_has_them():
    ship = Universe("xq1_11_66_22", rule="345/2/4").pattern
    assert sorted(ship.states.items()) == [(1, 2), (2, 2), (3, 2)]
    with pytest.raises(HyperlifeError, match="lacks"):
        Universe("xq1_11_66_22", rule="/2/3")


@pytest.mark.parametrize("rule", cases("lifelib-codes.json")["objects"])
def test_other_families_have_lifelibs_codes(rule):
    """Each object is turned, in a later phase, and written by lifelib."""
    for code, rle in cases("lifelib-codes.json")["objects"][rule].items():
        assert identify(rle, rule=rule).code == code
        assert identify(code, rule=rule).code == code


@pytest.mark.parametrize(
    ("rule", "dimensions", "count"),
    [
        ("tlife", 2, 8),
        ("B2/S34H", 2, 12),
        ("B2/S34HHistory", 2, 12),
        ("WireWorld", 2, 8),
        ("W110", 2, 1),
        ("W90", 2, 2),
        ("R2,C2,S2-3,B3,N3", 2, 6),
        ("3D4/5H", 3, 12),
    ],
)
def test_objects_are_equal_only_under_the_symmetries_of_their_rule(rule, dimensions, count):
    assert len(automaton_of(transition_of(Rule(rule)), dimensions).turns) == count


def test_a_mirror_image_is_another_object_on_a_hexagonal_grid():
    assert identify("#. .#", rule="B/S1H").code == identify("##", rule="B/S1H").code == "xs2_3"
    assert identify(".# #.", rule="B/S0H").objects == {"xs1_1": 2}


def test_states_in_three_dimensions_have_one_code_in_every_orientation():
    automaton = automaton_of(transition_of(Rule("4/4/5/M")), 3)
    cells = np.random.default_rng(1).integers(0, 5, (2, 3, 3))
    views = [
        np.flip(cells, axis).transpose(order)
        for axis in range(3)
        for order in permutations(range(3))
    ]
    (code,) = {
        encode(
            [[(*at, int(view[at])) for at in zip(*view.nonzero(), strict=True)]] * 2,
            automaton,
            moves=False,
        )[0]
        for view in views
    }
    again = Universe(code, rule="4/4/5/M").pattern
    assert again.states == Pattern.from_array(cells).states
