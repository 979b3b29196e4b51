"""Symmetries, apgsearch's soups, given patterns, and soups that grow."""

import hashlib
import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from support import CASES, assert_refused, cases, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, census, identify
from hyperlife._analysis import settler
from hyperlife._analysis.symmetry import box_symmetry
from hyperlife._formats.plain.apgcode import BLOCK_LAYING, GLIDER_PRODUCING

LIFELIB = cases("lifelib-codes.json")


@pytest.mark.parametrize("rule", LIFELIB["soups"])
def test_a_text_seed_gives_lifelibs_soup_for_every_symmetry(rule):
    for symmetry, digest in LIFELIB["soups"][rule].items():
        soup = census(0, seed="k_abc", symmetry=symmetry, rule=rule).soup(7).pattern.to_array()
        assert hashlib.sha256(repr(soup.tolist()).encode()).hexdigest()[:16] == digest, symmetry


@pytest.mark.parametrize(
    ("symmetry", "shape", "images"),
    [
        ("all", (6, 6, 6), [np.flip, np.transpose, lambda a: a.swapaxes(0, 1), lambda a: a[::-1]]),
        ("x:odd", (3, 3, 5), [lambda a: a[..., ::-1]]),
        ("z, y=x", (6, 3, 3), [lambda a: a[::-1], lambda a: a.swapaxes(1, 2)]),
    ],
)
def test_mirrors_and_swaps(symmetry, shape, images):
    found = census(0, size=(3, 3, 3), symmetry=symmetry)
    box = [range(side) for side in shape[::-1]]
    soups = [found.soup(number).pattern.to_array(box) for number in range(20)]
    assert all(np.array_equal(image(soup), soup) for soup in soups for image in images)
    assert np.any(soups, axis=0).all()


def test_a_mirror_makes_ships_common_in_three_dimensions():
    def ships(**options):
        found = census(2000, rule="4555", dimensions=3, **options).objects
        return sum(count for code, count in found.items() if code.startswith("xq"))

    assert ships(symmetry="z") > 5 * ships() + 5


def test_a_symmetric_census_resumes(tmp_path):
    options = {"seed": "k_abc", "symmetry": "D8_1"}
    census(50, output=tmp_path / "results", **options)
    assert census(120, output=tmp_path / "results", **options) == census(120, threads=1, **options)


def test_switch_engines_are_counted_but_not_in_a_file_of_version_1(tmp_path):
    both = ["block-laying switch engine", "glider-producing switch engine", "infinite-growth"]
    found = census(both)
    assert (found.objects, found.unsettled) == ({BLOCK_LAYING: 2, GLIDER_PRODUCING: 1}, 0)

    path = shutil.copy(CASES / "census-version-1.sqlite", tmp_path)
    number = 225_767
    assert census([census(0, seed=1).soup(number)]).objects == {GLIDER_PRODUCING: 1}
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("UPDATE progress SET soups = ?", (number,))
        old = census(number + 1, seed=1, output=path)
        assert (old.samples["unsettled"], GLIDER_PRODUCING in old.objects) == (number, False)
        assert database.execute("PRAGMA user_version").fetchone() == (1,)


def test_a_results_file_of_version_2_still_resumes(tmp_path):
    path = shutil.copy(CASES / "census-version-2.sqlite", tmp_path)
    options = {"seed": "k_abc", "symmetry": "D8_1"}
    assert census(320, output=path, **options) == census(320, **options)


def test_a_new_rule_needs_no_kernel_of_its_own():
    stencils = {
        settler.kernels_for(census(0, rule=rule)._settings.automaton).quickest()
        for rule in ("B356/S238", "B37/S2358")
    }
    assert len(stencils) == 1


def test_patterns_of_every_form_are_counted_as_identify_counts_them():
    block = Pattern("block")
    patterns = [
        *(Pattern.random((5, 5), seed=seed).shift(-seed, 99) for seed in range(40)),
        *("glider", "3o!", np.ones((2, 2)), Universe("acorn"), Pattern()),
        *(block.shift(10**30, 0), block | block.shift(10**12, 5), block | block.shift(9000, 9000)),
    ]
    found = census(iter(patterns))
    assert found.soups == len(patterns)
    assert found.objects == sum((Counter(identify(one).objects) for one in patterns), Counter())
    assert "xq4_153" in identify(found.soup(found.samples["xq4_153"])).objects
    assert census([]).soups == 0


def test_patterns_bring_their_rule_and_states():
    ship = "x = 3, y = 2, rule = 345/2/4\nCBA$CBA!"
    assert census([ship, Universe(ship).pattern.rotate()]).objects == {"xq1_11_66_22": 2}


def test_a_census_of_patterns_resumes_only_with_the_same_ones(tmp_path):
    path, patterns = tmp_path / "results", [Pattern.random((5, 5), seed=n) for n in range(60)]
    census(patterns[:25], output=path)
    for others in (patterns[1:], patterns[:24]):
        with pytest.raises(HyperlifeError, match="do not start with them"):
            census(others, output=path)
    found = census(patterns, output=path)
    assert found == census(patterns)
    assert all(found.soup(n).pattern == patterns[n] for n in found.samples.values())


@pytest.mark.parametrize(
    ("patterns", "options", "words"),
    [
        (Pattern("glider"), {}, "use identify"),
        (["glider", "no such thing"], {}, "Pattern 1"),
        (["glider", "x = 1, y = 1, rule = B36/S23\no!"], {}, "Give the rule"),
        ([Universe("glider", size=(9, 9))], {}, "on a board"),
        (["glider", Pattern([(0, 0, 0)])], {}, "3 dimensions"),
        (["glider"], {"seed": 3}, "not for patterns"),
    ],
)
def test_bad_patterns_are_refused(patterns, options, words):
    with pytest.raises(HyperlifeError, match=words):
        census(patterns, **options)


def test_a_file_of_patterns(tmp_path):
    path = tmp_path / "patterns.txt"
    text = (
        "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n\n3o!\nxs4_33\nlong boat\n2o$\n2o!\n"
    )
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    found = json.loads(hyperlife("census", "--from-file", path, "--json").stdout)
    assert found["objects"] == {"xs4_33": 2, "xp2_7": 1, "xq4_153": 1, "xs7_25ac": 1}
    assert "3o!" in hyperlife("census", "--from-file", path, "--sample", 1).stdout
    assert_refused(hyperlife("census", "--from-file", path, "--soups", 2), "not both")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3o!\nx = 3, y = 3\nbo$2bo$", "line 2"),
        ("x = 1, y = 1\no\nx = 1, y = 1\no!", "line 1"),
        ("3o!\n\nblok\n", "line 3"),
        (".#.\n..#\n###\n", "line 1"),
        ("#C nothing\n", "no patterns"),
    ],
)
def test_a_bad_file_of_patterns_is_refused(text, words):
    assert_refused(hyperlife("census", "--from-file", "-", stdin=text), words)


def test_a_second_rle_on_a_line_is_not_dropped(tmp_path):
    (tmp_path / "two.rle").write_text("x = 3, y = 1\n3o! 2o$2o!\n")
    assert_refused(hyperlife("census", "--from-file", tmp_path / "two.rle"), "line 2", "its own")


@pytest.mark.parametrize(
    "name",
    [
        *("C2_1", "C2_2", "C2_4", "C4_1", "C4_4", "D2_+1", "D2_+2", "D2_x", "D4_+1", "D4_+2"),
        *("D4_+4", "D4_x1", "D4_x4", "D8_1", "D8_4", "x:odd,y", "x,y,x=y"),
        *("D2_xo", "C3_1", "C6", "D6_1o"),
    ],
)
def test_a_box_has_the_symmetry_that_a_soup_of_that_name_has(name):
    is_hexagonal = name in ("D2_xo", "C3_1", "C6", "D6_1o")
    soup = census(0, symmetry=name, rule="B2/S34H" if is_hexagonal else "Life").soup(3)
    cells = soup.pattern.to_array()
    if name in ("C3_1", "D6_1o"):  # a triangle's centre is not its box's
        centre = np.argwhere(cells).mean(axis=0).round().astype(int)
        cells = np.pad(cells, 80)[tuple(slice(at + 40, at + 121) for at in centre)]
    leaders = box_symmetry(name, cells.shape[::-1], is_hexagonal=is_hexagonal).leaders
    assert (cells == np.where(leaders < 0, 0, cells.ravel()[leaders])).all()
    order = int(re.match(r"[CD](\d+)", name)[1]) if name[0] in "CD" else 4 + 4 * ("=" in name)
    assert np.bincount(leaders[leaders >= 0]).max() == order


def test_a_bare_mirror_fits_a_box_of_any_length():
    assert box_symmetry("y", (1, 3)).leaders.ravel().tolist() == [0, 1, 0]
    assert box_symmetry("y", (1, 2)).leaders.ravel().tolist() == [0, 0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("y:even", "even length"),
        ("C2_1", "odd sides"),
        ("D2_+2", "even height"),
        ("x=y", "same length"),
        ("8x32", "kind of soup"),
    ],
)
def test_a_box_that_lacks_the_symmetry_is_refused(name, words):
    with pytest.raises(ValueError, match=words):
        box_symmetry(name, (4, 3))
