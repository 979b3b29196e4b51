"""Patterns from text and back, stepped, printed and saved."""

import copy
import io
import operator
import pickle
import pickletools
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hyperlife import HyperlifeError, Pattern, Rule, Universe, census, identify, load

GLIDER = Pattern([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
COLOURED = Pattern.from_array([[0, 2, 1], [255, 0, 2]])


@pytest.mark.parametrize("text", ["bo$2bo$3o!", "glider", ".#. ..# ###"])
def test_a_pattern_is_read_from_text(text):
    assert Pattern(text) == GLIDER


def test_text_may_hold_states_with_no_rule_for_them():
    assert Pattern("x = 3, y = 1\nA.C!").states == {1: 1, 3: 1}
    assert Pattern("x = 3, y = 1, rule = WireWorld\nABC!").states == {1: 1, 2: 1, 3: 1}
    assert Pattern("x = 3, y = 1, rule = LifeHistory\nABC!").states == {1: 1, 2: 1, 3: 1}
    assert Pattern(COLOURED.to_text()) == COLOURED


def test_no_text_is_no_cells():
    assert not Pattern("")


def test_a_pattern_steps_under_any_settings():
    assert GLIDER.after(4) == GLIDER.shift(1, 1)
    assert GLIDER.after() == GLIDER.after(1) != GLIDER.after(0) == GLIDER
    assert Pattern("2o!").after(1, rule="Seeds") == Pattern([(0, -1), (1, -1), (0, 1), (1, 1)])
    assert GLIDER.after(6, dimensions=4).population == 848
    assert GLIDER.after(32, size=(8, 8), edges="wrap") == GLIDER


def test_a_pattern_keeps_the_rule_that_it_was_read_under():
    ship = Pattern("glider-4555")
    assert (ship.rule, Universe(ship).rule) == (Rule("4555"), Rule("4555"))
    assert ship.after(4).population == ship.population
    assert identify(ship).kind == "spaceship"
    assert GLIDER.rule is Pattern("glider").rule is Pattern("bo$2bo$3o!").rule is None
    assert Pattern("x = 2, y = 1, rule = B2/S\n2o!").after(1).population == 4
    assert ship.after(0, rule="Life").rule == Rule("Life")


@pytest.mark.parametrize("rule", ["Seeds", "Brian's Brain", "B03/S23", "B0123478/S01234678"])
def test_a_pattern_keeps_the_rule_that_it_was_stepped_under(rule):
    assert GLIDER.after(1, rule=rule).after(1).after(1) == GLIDER.after(3, rule=rule)
    assert Universe(GLIDER, rule=rule).pattern.rule == Rule(rule)


def test_an_edit_keeps_the_first_rule_and_equality_ignores_it():
    high, seeds = (GLIDER.after(0, rule=rule) for rule in ("HighLife", "Seeds"))
    edits = [high.shift(1), high.rotate(), high.flip(), high.crop([0, 0]), *high.components()]
    edits += [high | seeds, GLIDER & high, Pattern() ^ high, (high - high) - seeds, Pattern(high)]
    edits += [GLIDER.replace(GLIDER, high), Pattern.from_cells(high, 3)]
    assert {edit.rule for edit in edits} == {Rule("HighLife")}
    assert len({high, seeds, GLIDER}) == 1


def test_an_unknown_rule_is_never_taken_for_life():
    pattern = Pattern("x = 3, y = 1, rule = Nonesuch\n3o!")
    with pytest.raises(HyperlifeError, match="Nonesuch"):
        pattern.shift(1).after()
    assert pattern.after(2, rule="Life") == pattern == Pattern(pattern.to_text())


def test_a_census_does_not_mix_the_rules_of_its_patterns():
    with pytest.raises(HyperlifeError, match="Pattern 1 is under B36/S23"):
        census([GLIDER, GLIDER.after(0, rule="HighLife")])


@pytest.mark.parametrize("format", ["rle", "json", "macrocell", "printout"])
def test_a_file_names_the_patterns_rule(format):
    high = GLIDER.after(0, rule="HighLife")
    assert Pattern(high.to_text(format)).rule == Rule("HighLife")
    assert Pattern(high.to_text(format, rule="Seeds")).rule == Rule("Seeds")


@pytest.mark.parametrize("format", ["picture", "cells", "life106", "csv"])
def test_a_format_that_cannot_hold_the_patterns_rule_takes_its_cells(format):
    with warnings.catch_warnings(action="error"):
        assert GLIDER.after(0, rule="HighLife").to_text(format) == GLIDER.to_text(format)


def test_dropping_a_rule_that_was_given_warns_at_the_callers_line():
    with pytest.warns(UserWarning, match="does not keep the rule") as caught:
        GLIDER.to_text("csv", rule="HighLife")
    assert caught[0].filename == __file__


def test_numpy_sees_a_pattern_as_its_states():
    assert np.asarray(COLOURED).tolist() == [[0, 2, 1], [255, 0, 2]]
    assert np.array(GLIDER.shift(9, 9), dtype=bool).sum() == 5
    assert np.asarray(Pattern()).shape == (0, 0)


def test_a_pickle_names_only_public_classes_and_keeps_everything():
    universe = Universe("glider", rule="B03/S23", threads=1, max_memory="50MB")
    universe.step()
    things = [universe, universe.pattern, Rule("WireWorld:T9,9"), Rule("4555"), COLOURED]
    data = pickle.dumps(things, protocol=2)
    names = {name for code, name, _ in pickletools.genops(data) if code.name == "GLOBAL"}
    ours = {name for name in names if "hyperlife" in name}
    assert ours == {"hyperlife Universe", "hyperlife Pattern", "hyperlife Rule"}
    twin, pattern, *others = pickle.loads(data)
    assert (twin.generation, twin.background, twin.threads) == (1, 1, 1)
    assert twin.pattern.after() == pattern.after() == GLIDER.after(2, rule="B03/S23")
    assert (others, others[-1].rule) == (things[2:], None)


@pytest.mark.parametrize("operation", [operator.or_, operator.and_, operator.sub, operator.xor])
def test_small_patterns_combine_like_sets_on_both_sides_of_one_integers_width(operation):
    first, second = (Pattern.random((7, 7), seed=seed) for seed in (1, 2))
    for offset in product([-122, -121, -3, 0, 121, 122], repeat=2):
        for other in (second.shift(*offset), first.shift(*offset), first - first):
            found, expected = operation(first, other), Pattern(operation(set(first), set(other)))
            assert (list(found), found.bounds) == (list(expected), expected.bounds)
            assert (hash(found), found) == (hash(expected), expected)


def test_states_are_counted_read_and_compared():
    assert (COLOURED.population, COLOURED.states) == (4, {1: 1, 2: 2, 255: 1})
    assert [COLOURED.state((x, 0)) for x in range(4)] == [0, 2, 1, 0]
    assert COLOURED.rotate().to_array().tolist() == [[255, 0], [0, 2], [2, 1]]
    assert Pattern(list(COLOURED)) != COLOURED == Pattern(COLOURED)
    assert len({COLOURED, pickle.loads(pickle.dumps(COLOURED)), copy.deepcopy(COLOURED)}) == 1


def test_a_small_pattern_prints_as_its_picture():
    assert str(GLIDER.shift(50, -7)) == ".#.\n..#\n###"
    assert str(Pattern.from_array([[1, 0, 2]])).split()[-1] == "#.2"
    layers = str(Pattern([(0, 0, 0), (1, 0, 2)]))
    assert layers.split() == ["z=0", "x=0", "0", "#.", "z=2", "x=0", "0", ".#"]
    for other in (Pattern(), GLIDER | GLIDER.shift(10**30), Pattern.random((20, 20, 20), seed=1)):
        assert str(other) == repr(other)


@pytest.mark.parametrize("format", ["rle", "printout", "life106", "macrocell", "csv", "json"])
def test_text_reads_back(format):
    moved = GLIDER.shift(-40, 7)
    assert Pattern(moved.to_text(format)) == moved


def test_text_can_name_a_rule():
    assert str(Universe(GLIDER.to_text("rle", rule="HighLife")).rule) == "B36/S23"


@pytest.mark.parametrize("kind", [Path, str, bytes])
@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.rle", b"x = 3")])
def test_an_open_file_gets_the_format_of_its_name_however_that_was_given(
    kind, name, start, tmp_path
):
    with io.FileIO(kind(tmp_path / name), "w") as file:
        GLIDER.save(file)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_a_pattern_is_saved_to_a_path_or_an_open_file(tmp_path):
    GLIDER.save(tmp_path / "a.rle")
    with open(tmp_path / "b.rle", "w") as text, open(tmp_path / "c.png", "wb") as binary:
        GLIDER.save(text)
        GLIDER.save(binary)
    GLIDER.save(tmp_path / "d.png")
    assert [load(path).pattern for path in tmp_path.iterdir()] == [GLIDER] * 4
    GLIDER.save(stream := io.BytesIO(), "svg")
    assert b"<svg" in stream.getvalue()
    with pytest.raises(HyperlifeError, match="'wb'"):
        GLIDER.save(io.StringIO(), "png")


def test_a_console_gets_a_png():
    assert Image.open(io.BytesIO(GLIDER._repr_png_())).format == "PNG"
