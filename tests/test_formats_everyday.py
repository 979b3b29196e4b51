"""Files as forums, NumPy, pandas and spreadsheets leave them."""

import pytest

from hyperlife import HyperlifeError, Rule, Universe, load
from hyperlife._formats import read_text

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
PICTURE = ".#.\n..#\n###\n"
CELLS = ".O\n..O\nOOO\n"
RUNS = "bo$2bo$3o!"
GRID = "0,1,0\n0,0,1\n1,1,1\n"


@pytest.fixture
def opened(tmp_path):
    def save_and_load(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load(tmp_path / name)

    return save_and_load


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"[code]x = 3, y = 3, rule = B36/S23\n{RUNS}[/code]"),
        ("a.txt", f"Code: Select all x = 3, y = 3, rule = B36/S23\n\n{RUNS}"),
        ("a.rle", f"y = 3, x = 3, rule = B36/S23\n\n{RUNS}"),
        ("a.rle", f"rule = B36/S23\nx = 3, y = 3\n{RUNS}"),
        ("a.rle", f"#r HighLife\nx = 3, y = 3\n{RUNS}"),
        ("a.cells", f"!Rule: B36/S23 (HighLife)\n{CELLS}"),
        ("a.txt", f"Rule: B36/S23\n\n{PICTURE}"),
        ("a.csv", f"Rule: HighLife,,\n{GRID}"),
    ],
)
def test_a_stated_rule_is_never_dropped(name, text, opened):
    universe = opened(name, text)
    assert (set(universe.pattern), universe.rule) == (GLIDER, Rule("B36/S23"))


def test_a_rule_in_a_comment_may_be_a_name_and_an_unknown_one_is_remarked_on():
    assert Universe(f"!Rule: Seeds\n{CELLS}").rule == Rule("B2/S")
    assert "not a known rule" in read_text(f"!Rule: as in class\n{CELLS}").notices[0]


@pytest.mark.parametrize(
    "text", [f"!Rule: B36/S23\n{CELLS}", f"#C Rule: B36/S23\nx = 3, y = 3\n{RUNS}"]
)
def test_an_old_comment_does_not_change_the_rule_of_a_saved_file(text, tmp_path):
    Universe(text, rule="Life").save(tmp_path / "a.cells")
    assert load(tmp_path / "a.cells").rule == Rule("Life")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", GRID.replace("0", "0.0").replace("1", "1.0").replace(",", " ")),
        ("a.txt", GRID.replace("0", "0.000e+00").replace("1", "1.000e+00").replace(",", " ")),
        ("a.txt", GRID.replace("0", "FALSE").replace("1", "TRUE").replace(",", "\t")),
        ("a.txt", GRID.replace("0", "").replace(",", "\t")),
        ("a.csv", ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n"),
        ("a.csv", '"","V1","V2","V3"\n"1",0,1,0\n"2",0,0,1\n"3",1,1,1\n'),
        ("a.csv", f"0,1,2\n{GRID}"),
        ("a.csv", f"A,B,C\n{GRID}"),
        ("a.csv", GRID.replace("0", "").replace("1", "x")),
        ("a.csv", GRID.replace("0", ".").replace("1", "#")),
        ("a.csv", GRID.replace(",", "")),
        ("a.md", f"# Glider\n\n```text\n{PICTURE}```\n"),
        ("a.txt", "#P 0 0\n.*\n..*\n***\n"),
    ],
)
def test_it_reads_as_a_glider(name, text, opened):
    assert set(opened(name, text).pattern) == GLIDER


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.rle", ".o.\n..o\nooo\n", "no RLE here"),
        ("a.txt", "#\n# #\n", "a space is not a cell"),
        ("a.csv", "row,col\n0,0\n0,1\n1,0\n1,1\n", "name the columns"),
        ("a.csv", ",0,1,2\n0,0,1,0\n0,0,0,1\n", "not row numbers"),
    ],
)
def test_what_would_be_misread_is_refused(name, text, words, opened):
    with pytest.raises(HyperlifeError, match=words):
        opened(name, text)


def test_a_grid_that_looks_like_layers_is_remarked_on():
    assert "not layers" in read_text(f"{GRID}\n{GRID}").notices[0]


@pytest.mark.parametrize("name", ["a.jpg", "a.PDF", "a.xlsx", "a.tsv", "a.svg.gz"])
def test_a_file_is_not_written_under_another_format_s_suffix(name, tmp_path):
    with pytest.raises(HyperlifeError, match="suffix is not one of ours"):
        Universe("glider").save(tmp_path / name)
    assert not (tmp_path / name).exists()
