"""Files as forums, NumPy, pandas and spreadsheets leave them."""

import io
import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from formats_support import read
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from support import cases

from hyperlife import HyperlifeError, Rule, Universe, load
from hyperlife._cli.files import info_command
from hyperlife._cli.run import run_command
from hyperlife._formats.reading import read_text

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


def test_a_rule_in_a_comment_may_be_a_name():
    assert Universe(f"!Rule: Seeds\n{CELLS}").rule == Rule("B2/S")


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
        ("a.rle", "bob\nbbo\nooo\n", "no RLE here"),
        ("a.txt", "#\n# #\n", "a space is not a cell"),
        ("a.csv", "row,col\n0,0\n0,1\n1,0\n1,1\n", "name the columns"),
        ("a.csv", ",0,1,2\n0,0,1,0\n0,0,0,1\n", "not row numbers"),
    ],
)
def test_what_would_be_misread_is_refused(name, text, words, opened):
    with pytest.raises(HyperlifeError, match=words):
        opened(name, text)


@pytest.mark.parametrize("name", ["a.jpg", "a.FBX", "a.xlsx", "a.tsv", "a.svg.gz"])
def test_a_file_is_not_written_under_another_format_s_suffix(name, tmp_path):
    with pytest.raises(HyperlifeError, match="suffix is not one of ours"):
        Universe("glider").save(tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("case", cases("everyday-files.json"), ids=lambda case: case["name"])
def test_the_recorded_files(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / case["file_name"]).write_text(case["text"])
    name, *arguments = case["args"]
    command = {"run": run_command, "info": info_command}[name]
    result = CliRunner().invoke(command, arguments)
    if case["name"] == "ragged-picture-with-blank-rows":
        assert "--from cells" in str(result.exception)
        result = CliRunner().invoke(command, [*arguments, "--from", "cells"])
    facts = {"exit": result.exit_code, **json.loads(result.stdout)}
    assert {key: facts[key] for key in case["expect"]} == case["expect"]


ROWS = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
LISTED = sorted(GLIDER)
FLAT = "0,1,0,0,0,1,1,1,1"


@pytest.mark.parametrize(
    "text",
    [
        f"x = 3, y = 3, h = -1, v = -1, fps = 15\n{RUNS}",
        f"x = 3, y =\n{RUNS}",
        "x = 3, y = 3\nbx$2by$ozo!",
        "! a comment\n.O\n2.O\n3O\n",
        "!\n0k0h@!\n.O\n..O\nOOO\n! the end\n",
        "#Life 1.05\n#P 1 0\n*\n2 1\n#P 0 2\n***\n",
        *(f"{size}\n{PICTURE}" for size in ("3 3", "3x3", "3,3", "3", "3\n3", "Size\n\n3 by 3")),
        f"3,3\n{GRID}",
        "3 3\n" + GRID.replace(",", " "),
        "5 3\n" + CELLS,
        " #\n  #\n###\n",
        "Glider\n\n    O\n     O\n   OOO\n",
        *("".join(form.format(*cell) for cell in LISTED) for form in ("{} {}\n", "{},{}\n")),
        *("".join(form.format(*cell) for cell in LISTED) for form in ("({}, {})\n", "{}\t{}\n")),
        "# cells\n5\n" + "".join(f"{x};{y}\n" for x, y in LISTED),
        *map(str, (LISTED, GLIDER, ROWS, np.array(ROWS), np.array(ROWS, float))),
        *map(repr, (np.array(ROWS, np.uint8), np.array(ROWS, bool), frozenset(GLIDER))),
        str([tuple(map(np.int64, cell)) for cell in LISTED]),
        *map(str, (PICTURE.split(), np.array(list(map(list, PICTURE.split()))))),
        "\n".join(map(str, ROWS)),
        f"# the start\ngrid = np.array({ROWS})",
        "int board[3][3] = {{0, 1, 0}, {0, 0, 1}, {1, 1, 1}};",
        json.dumps(ROWS, indent=2),
        json.dumps(LISTED, indent=2),
        json.dumps({"name": "x = 1, y = 1", "grid": ROWS}, indent=1),
        json.dumps({"width": 3, "height": 3, "cells": LISTED}),
        json.dumps({"width": 3, "height": 3, "cells": [cell for row in ROWS for cell in row]}),
        "3\n010\n001\n111\n",
        json.dumps([{"y": y, "x": x} for x, y in LISTED]),
        f"id,delta,{','.join(f'start_{n}' for n in range(9))}\n1,1,{FLAT}\n",
        f"id,delta,{','.join(f'stop.{n + 1}' for n in range(9))}\n77,5,{FLAT}\n78,1,{FLAT}\n",
        f"delta,{','.join(f'start_{8 - n}' for n in range(9))},id\n1,{FLAT[::-1]},1\n",
        "id,left,middle,right\n0,0,1,0\n1,0,0,1\n2,1,1,1\n",
        "2 1\n\n1 0\n0 2\n1 2\n2 2\n\n",
        "My cells,\n,\n2,1\n,\n1,0\n0,2\n1,2\n2.0e+00,2\n",
        "sep=,\n2,1\n1,0\n0,2\n1,2\n2,2\n",
        f"grid = {ROWS}\n\n",
        "[1] Glider\n\n" + GRID,
        "17, 4\n\n.,#,.\n.,.,#\n#,#,#\n",
        "id,c1,c2,c3\n0,0,1,0\n1,0,0,1\n2,1,1,1\n",
        "x,y,state\n9,9,0\n" + "".join(f"{x},{y},1\n" for x, y in LISTED),
    ],
)
def test_what_people_write_by_hand_reads_as_a_glider(text, opened):
    assert set(opened("a.txt", text).pattern) == GLIDER


def test_json_keys_that_are_not_read_are_named():
    (notice,) = read_text('{"cells": [[1, 2]], "colour": "red", "author": "A"}').notices
    assert "'colour'" in notice


def test_coordinates_on_one_line_may_have_semicolons_between_them():
    assert set(read("1 0; 2 1; 0 2; 1 2; 2 2", format="coordinates").pattern) == GLIDER


def test_lists_and_grids_have_any_number_of_dimensions(opened):
    assert set(opened("a.txt", "4 -2 7\n0 0 1\n").pattern) == {(4, -2, 7), (0, 0, 1)}
    layers = np.array([np.zeros((3, 3), int), ROWS])
    assert set(opened("a.txt", str(layers)).pattern) == {(*cell, 1) for cell in GLIDER}


def test_dblife_places_its_corner():
    assert set(Universe("!\n2k3h@!\n2.O\n\nO\n").pattern) == {(-1, -2), (-3, 0)}


def test_a_size_line_gives_the_board_either_way_round():
    for line in ("5 3", "3 5"):
        assert Universe(f"{line}\n{CELLS}", edges="wrap").size == (5, 3)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.rle", "x = 63", "cut off"),
        ("a.rle", "#N Name\nx = 63, y = 0, rule = B3/S2", "cut off"),
        ("a.rle", f"x = 3, y = 3, r = B36/S23\n{RUNS}", "'r'"),
        ("a.txt", f"4 5\n{PICTURE}", "line 1: the size here is 4 by 5"),
        ("a.txt", "3 3\n.#.\n.?#\n###\n", "line 3: '?'"),
        ("a.txt", "3\n4 2\n5 2\n", "not the 2 cells"),
        ("a.txt", "4 2\n5 2\n3", "line 3: expected 2 numbers"),
        ("a.txt", "#\n# j\n", "a space is not a cell"),
        ("a.csv", "nan,2,2,3,2\n0,2,1,0,0\n", "line 1"),
        ("a.csv", "#DIV/0!,2\n5,2\n3,3\n", "line 1"),
        ("a.csv", "id,delta,start_0,start_1,start_2\n0,1,0,1,1\n", "no square board"),
        ("a.csv", "0,1,0\n0,2,1\n1,1,1\n", "--from coordinates or --from csv"),
        ("a.txt", "###\n# #\n##\n", "--from picture"),
        ("a.rle", ". O .\nO * O\n", "not part of RLE"),
        ("a.txt", str(np.zeros((50, 50), int)), "NumPy left cells out"),
        ("a.json", "[[0, 1], [1]]", "different lengths"),
        ("a.json", "[[0, 1], [1, 0", "cut off"),
        ("a.json", "[[0, 0.5], [1, 0]]", "'0.5' is not a whole number"),
        ("a.json", '{"cells": [[0, 1]', "not JSON"),
        ("a.json", '{"format": "hyperlife", "version": 2}', "later version"),
        ("a.json", "[" * 100_000, "deep"),
        ("a.vox", "VOX \0", "written, but not read"),
    ],
    ids=lambda value: value[:30],
)
def test_a_doubtful_file_is_refused_with_its_cause_or_its_flag(name, text, words, opened):
    with pytest.raises(HyperlifeError) as refusal:
        opened(name, text)
    assert words in str(refusal.value)


def test_a_png_may_have_long_notes_but_no_transparency_at_any_depth():
    notes, stream = PngInfo(), io.BytesIO()
    notes.add_text("Comment", "a" * 2**21, zip=True)
    Image.fromarray(np.uint8([[0, 255]])).save(stream, "PNG", pnginfo=notes)
    assert set(read(stream.getvalue()).pattern) == {(0, 0)}
    for clear, place in ((0, 0), (65535, 1)):
        stream = io.BytesIO()
        Image.fromarray(np.uint16([[0, 65535]])).save(stream, "PNG", transparency=clear)
        with pytest.raises(HyperlifeError, match=rf"\({place}, 0\) is .* transparent"):
            read(stream.getvalue())


def test_the_formats_and_the_built_in_names_load_no_numpy():
    script = "import sys, hyperlife._formats.builtins; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
