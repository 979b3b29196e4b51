"""Patterns from text and back, stepped, printed and saved."""

import copy
import io
import pickle

import pytest
from PIL import Image

from hyperlife import HyperlifeError, Pattern, Universe, load

GLIDER = Pattern([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])
COLOURED = Pattern.from_array([[0, 2, 1], [255, 0, 2]])


@pytest.mark.parametrize("text", ["bo$2bo$3o!", "glider", ".#. ..# ###"])
def test_a_pattern_is_read_from_text(text):
    assert Pattern(text) == GLIDER


def test_text_may_hold_states_with_no_rule_for_them():
    assert Pattern("x = 3, y = 1\nA.C!").states == {1: 1, 3: 1}
    assert Pattern("x = 3, y = 1, rule = WireWorld\nABC!").states == {1: 1, 2: 1, 3: 1}
    assert Pattern("x = 3, y = 1, rule = LifeHistory\nABC!") == Pattern("obo!")
    assert Pattern(COLOURED.to_text()) == COLOURED


def test_no_text_is_no_cells():
    assert not Pattern("")


def test_a_pattern_steps_under_any_settings():
    assert GLIDER.after(4) == GLIDER.shift(1, 1)
    assert GLIDER.after() == GLIDER.after(1) != GLIDER.after(0) == GLIDER
    assert Pattern("2o!").after(1, rule="Seeds") == Pattern([(0, -1), (1, -1), (0, 1), (1, 1)])
    assert GLIDER.after(6, dimensions=4).population == 848
    assert GLIDER.after(32, size=(8, 8), edges="wrap") == GLIDER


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
