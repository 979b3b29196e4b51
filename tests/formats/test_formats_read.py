"""What each reader takes, and what it refuses."""

import json

import numpy as np
import pytest
from formats_support import GLIDER, black_on_white, gzipped, npy_bytes, png_bytes, read
from hypothesis import given
from hypothesis import strategies as st
from support import cases

from hyperlife import HyperlifeError, Pattern, Rule, Universe, load
from hyperlife._formats import reading
from hyperlife._formats.golly import run_lengths


@pytest.mark.parametrize("case", cases("inputs.json"), ids=lambda case: case["name"])
def test_the_recorded_inputs(case, tmp_path):
    path = tmp_path / f"input{case['suffix']}"
    path.write_bytes(case["text"].encode())
    if "error_names" in case:
        with pytest.raises(HyperlifeError) as refusal:
            load(path, **case.get("options", {}))
        assert case["error_names"] in str(refusal.value)
    else:
        universe = load(path, **case.get("options", {}))
        universe.step(case["generations"])
        assert set(universe.pattern) == set(map(tuple, case["cells"]))


SAMPLES = {
    "picture.txt": ".#.\n..#\n###\n",
    "headed.rle": "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n",
    "bare.rle": "bo$2bo$3o!\n",
    "plain.cells": "!Name: Glider\n.O.\n..O\nOOO\n",
    "grid.csv": "0,1,0\n0,0,1\n1,1,1\n",
    "coordinates.csv": "x,y\n1,0\n2,1\n0,2\n1,2\n2,2\n",
    "blocks.lif": "#Life 1.05\n#D A glider\n#N\n#P 0 0\n.*\n..*\n***\n",
    "list.lif": "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "tree.mc": "[M2] (golly 3.3)\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
}
SAVINGS = {
    "as it is": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CR doubled by a Windows program": lambda text: text.replace("\n", "\r\r\n").encode(),
    "DOS end of file": lambda text: text.encode() + b"\x1a",
    "no last line end": lambda text: text.rstrip().encode(),
    "capitals": lambda text: text.upper().encode(),
    "lower case": lambda text: text.lower().encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t \n").encode(),
    "trailing no-break spaces": lambda text: text.replace("\n", "\xa0\n").encode(),
    "indented": lambda text: "".join(f"    {line}\n" for line in text.splitlines()).encode(),
    "empty lines around": lambda text: f"\n\n{text}\n \n\n".encode(),
    "double-spaced": lambda text: text.replace("\n", "\n\n").encode(),
    "a title": lambda text: f"My first glider\n\n{text}".encode(),
    "a title in a Windows code page": lambda text: f"Planeur créé\n\n{text}".encode("cp1252"),
    "in a Markdown fence": lambda text: f"```text\n{text}```\n".encode(),
    "gzip": lambda text: gzipped(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_reads_the_same_however_it_was_saved_or_named(name, saving):
    data = SAVINGS[saving](SAMPLES[name])
    for called in (name, name.upper(), "standard input"):
        assert read(data, called).pattern == GLIDER


@pytest.mark.parametrize(
    "text",
    [
        "0;1;0\n0;0;1\n1;1;1\n",
        "0\t1\t0\n0\t0\t1\n1\t1\t1\n",
        "0|1|0\n0|0|1\n1|1|1\n",
        "0 1 0\n0 0 1\n1 1 1\n",
        "0, 1, 0\n0, 0, 1\n1, 1, 1\n",
        '"0","1","0"\n"0","0","1"\n"1","1","1"\n',
        "sep=;\n0;1;0\n0;0;1\n1;1;1\n",
        "0,0;1,0;0,0\n0,0;0,0;1,0\n1,0;1,0;1,0\n",
        "0.000e+00,1.000e+00,0.0\n0,0,1\n1,1,1\n",
        "FALSE,TRUE,FALSE\nFalse,False,True\ntrue,true,true\n",
        ",1,\n,,1\n1,1,1\n,,\n",
        "\t1\t\n\t\t1\n1\t1\t1\n",
        "Glider,,\n,,\n0,1,0\n,,\n0,0,1\n1,1,1\n,,\n",
        ",0,1,0,,\n,0,0,1,,\n,1,1,1,,\n",
        "X;Y\n1;0\n2;1\n0;2\n1;2\n2;2\n",
        'id,x,y,Remarks\na,1,0,"top, middle"\nb,2,1\n# a comment\nc,0,2,\nd,1,2,\ne,2,2,\n',
        "0e+00,1e+00,0\n# a comment\n0,0,1\n1,1,1\n",
        "y,x\n0,1\n1,2\n2,0\n2,1\n2,2\n",
        "x y\n1 0\n2 1\n0 2\n1 2\n2 2\n",
        "# x,y\n1.0e+00,0.0e+00\n2,1\n0,2\n1,2\n2,2\n",
        ",x,y\n0,1,0\n1,2,1\n2,0,2\n3,1,2\n4,2,2\n",
        '"","x","y"\n"1",1,0\n"2",2,1\n"3",0,2\n"4",1,2\n"5",2,2\n',
        "Cells, June;;\n;;\n x ; y ;\n+1;0,0;\n;;\n2;1;\n0;2;\n1;2;\n2;2;\n2;2;\n",
    ],
)
def test_csv_reads_as_spreadsheets_save_it(text):
    assert read(text, "sheet.csv").pattern == GLIDER


def test_an_empty_row_is_a_row_in_a_grid_whose_dead_cells_are_blank():
    assert set(read("1,\n,\n,1\n", "sheet.csv").pattern) == {(0, 0), (1, 2)}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a", "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!"),
        ("a", "x=3;y=3;rule=b3/s23;\nbo$2b\n#C a comment, in the body!\no$3o!"),
        ("a", "A title with no blank line!\nx = 3, y = 3\nb o $ 2bo $ 3o !"),
        ("a", "x = 999999999999, y = 999999999999\nbo$2bo$3o!"),
        ("a", "x = 1, y = 1\nbo$02bo$ooo3$!"),
        ("a.cells", ".*\n..*\n***\n"),
        ("a.cells", "!\n. O .\n. . O\nO O O\n"),
        ("a.cells", ".O\n! between the rows\n..O\nOOO\n"),
        ("a.cells", "x = 3, y = 3\nbo$2bo$3o!"),
        ("a.rle", ".#.\n..#\n###\n"),
        ("a.lif", "1 0\n2 1\n0 2\n1 2\n2 2\n"),
        ("a.lif", "#P\n.*\n..*\n***\n"),
        ("a", "[M2]\n1 0 0 0 1\n1 0 0 0 0\n2 0 0 1 2\n1 0 0 1 1\n1 1 0 1 0\n"
         "2 4 5 0 0\n3 0 3 0 6\n"),
    ],
)  # fmt: skip
def test_other_spellings_of_a_glider(name, text):
    assert read(text, name).pattern == GLIDER


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.rle", "", "no RLE"),
        ("a.rle", "#C only words\n", "no RLE"),
        ("a", "x = 3, y = 3\nbo$\n2b?$3o!", "line 3: '?'"),
        ("a", "x = 3, y = 3\nbo$2bé$3o!", "line 2: 'é'"),
        ("a", "x = 3, y = 3\nbo$\n0o!", "line 3: a count cannot be 0"),
        ("a", "x = 3, y = 3\nbo$2bo$", "line 2: the pattern is cut off"),
        ("a", "x = 3, y = 3\nbo/o!", "line 2: '/'"),
        ("a", "x = 3, y = 3, rlue = B36/S23\no!", "'rlue'"),
        ("a", "x = 3, y = 3, rule: B36/S23\no!", "line 1"),
        ("a", "x = 2, y = 1\nAB!", "state 2"),
        ("a", "x = 2, y = 1, rule = Codd\npA!", "'Codd'"),
        ("a", "x = 5, y = 1, rule = B3/S23:T4,4\n5o!", "outside the 4x4 board"),
        ("a", "#CXRLE Pos=1,a\nx = 1, y = 1\no!", "line 1: a position"),
        ("a", "#CXRLE Gen=-4\nx = 1, y = 1\no!", "line 1: the generation"),
        ("a", "999999999999o!", "limit of 10^8"),
        ("a", "9" * 5000 + "bo!", "limit of 4,000 digits"),
        ("a", "3D version=2\nx=1 y=1 z=1 rule=3D5/6\no!", "version '2'"),
        ("a", "3D version=1 size=101\nx=1 y=1 z=1 rule=3D5/6\no!", "between 3 and 100"),
        ("a", "3D version=1 size=9 pos=8,0,0\nx=2 y=1 z=1 rule=3D5/6\n2o!", "outside"),
        ("a", "!Name: a\n.O\n.?O\n", "line 3: '?'"),
        ("a", "!Name: a\nno mark before these words\n.O\n", "line 2"),
        ("a", "#Life 1.05\n#P 1\n*\n", "line 2"),
        ("a", "#Life 1.05\n#P 1 1\n*?\n", "line 3: '?'"),
        ("a", "#Life 1.06\n1 1\n2 2 2\n", "line 3: expected 2 numbers, not 3"),
        ("a", "#Life 1.06\n1 1\n2\n", "line 3: expected 2 numbers, not 1"),
        ("a.csv", "0,1\n0.5,1\n", "coordinates need a header"),
        ("a.csv", "0,x,0\n0,0,1\n", "line 1: 'x'"),
        ("a.csv", "0,1,0\n0,,1\n", "line 2: a value is empty"),
        ("a.csv", "0,1,0\n0,1,1\n0,1\n", "line 3: this row has 2 values"),
        ("a.csv", "0;1\n0,5;1\n", "line 2"),
        ("a.csv", "x,y\n1,1\n1.5,2\n", "line 3: '1.5' is not a whole number"),
        ("a.csv", "x;y\n1.000;2\n", "thousands separator"),
        ("a.csv", "x,y\n1.23457E+11,2\n", "rounded"),
        ("a.csv", "x,y\n1,2,3\n", "line 2: expected 2 numbers, not 3"),
        ("a.csv", "x,y,alive\n1,2,0\n", "'alive'"),
        ("a.csv", "x,y\n#DIV/0!,2\n", "line 2: '#DIV/0!'"),
        ("a.csv", "#N/A,1,0\n0,1,0\n", "line 1: '#n/a'"),
        ("a.csv", "0,1\n#REF!,1\n", "line 2"),
        ("a.csv", "0,1\n_,1\n", "line 2: '_'"),
        ("a.csv", 'x,y\n"1,500",2\n', "thousands separator"),
        ("a.csv", "x,z\n1,2\n", "no column y"),
        ("a.csv", "x,y,y\n1,2,3\n", "two columns"),
        ("a", "[M2]\n*$\n4 0 0 0 2\n", "line 3: a forward reference"),
        ("a", "[M2]\n*$\n4 0 0 0 3\n**$\n", "line 3: a forward reference"),
        ("a", "[M2]\n*$\n5 0 0 0 1\n", "line 3: the children"),
        ("a", "[M2]\n4097 0 0 0 0\n", "4,096"),
        ("a", "[M2]\n*$\n4 0 0 0 1\n**$\n", "line 4: the file is cut off"),
        ("a", "[M2]\n*$\n4 0 0 1\n", "line 3: expected 5 numbers"),
        ("a", "[M2]\n*$\n4 0 0 0 -1\n", "line 3"),
        ("a", "[M2]\n*$\n........*$\n4 0 0 1 2\n", "line 3: a leaf is larger"),
        ("a", "[M2]\n*$\n.o$\n4 0 0 1 2\n", "line 3: 'o'"),
        ("a", "[M2]\n#R WireWorld\n1 0 4 3 0\n", "'WireWorld'"),
        ("a", "[M2]\n1 0 256 3 0\n", "line 2: a state"),
        ("a", "x = 1, y = 1, rule = 3/2/256\no$\nyP!", "line 3: 'yP'"),
        ("a", "#C\nx = 1, y = 1, rule = B3/S23:K0,4\no!", "line 2: the board ':K0,4'"),
        ("a", ".$.\n#..\n###\n", "line 1"),
        ("a.npy", "3 cells\n", ".npy"),
        ("a", b"PK\x03\x04" + bytes(99), "zip"),
        ("a", b"\x00\x01\x00\x00\x03", "not text"),
        ("a", gzipped(b"3o!")[:-5], "gzip"),
        ("a", "3o!".encode("utf-16")[:-1], "UTF-16"),
        ("a", "3o!".encode("utf-16-le"), "byte-order mark"),
        ("a", npy_bytes(np.array([[0, 2]])), "other than 0 and 1"),
        ("a", npy_bytes(np.array([[np.nan, 1]])), "other than 0 and 1"),
        ("a", npy_bytes(np.array([None])), "pickled"),
        ("a", npy_bytes(np.ones((0, 3))), "no cells"),
        ("a", npy_bytes(np.ones(1)).replace(b"1,), }" + b" " * 11, b"100000000000,), }"), "length"),
        ("a", png_bytes(np.uint8([[0, 255, 128]])), "pixel at (2, 0)"),
        ("a", png_bytes(np.uint16([[0, 255]])), "pixel at (1, 0)"),
        ("a", png_bytes(np.uint8([[[0, 0, 0, 0]]])), "transparent"),
        ("a", png_bytes(np.uint8([[0, 255]]), Software="hyperlife"), "drawn by hyperlife"),
        ("a", png_bytes(np.uint8([[0, 255]]))[:-20], "damaged"),
    ],
    ids=lambda value: str(value)[:30],
)  # fmt: skip
def test_a_refusal_names_its_cause(name, text, words):
    with pytest.raises(HyperlifeError) as refusal:
        read(text, name)
    assert words in str(refusal.value)


def test_the_callers_rule_replaces_one_of_another_family():
    assert read("x = 3, y = 3, rule = B2-a/S12\nbo$2bo$3o!", rule="Life").pattern == GLIDER


@pytest.mark.parametrize(
    "text",
    [
        "#r 23/36\nx = 1, y = 1\no!",
        "x = 1, y = 1, rule = B36 / S23\no!",
        "x = 1, y = 1, rule = HighLife:T0,0\no!",
        "!Rule: B36/S23\nO\n",
        "#Life 1.06\n#R 23/36\n0 0\n",
    ],
)
def test_a_rule_is_found_wherever_the_file_states_it(text):
    universe = read(text)
    assert (universe.rule, universe.size) == (Rule("B36/S23"), None)


def test_rle_keeps_its_name_and_the_comments_above_and_below():
    document = reading.read_text("#N Glider\n#O Richard Guy\n#C\nx = 1, y = 1\no!\n#C 1969\n")
    assert (document.name, document.comments) == ("Glider", ("Richard Guy", "", "1969"))


def test_an_rle_that_may_not_be_what_was_meant_comes_with_a_notice():
    assert "closing '!'" in reading.read_text("bo$2bo$3o").notices[0]
    assert "first" in reading.read_text("x = 1, y = 1\no!\nx = 2, y = 1\n2o!").notices[0]


def test_an_rle_gives_its_size_to_a_board():
    assert read("x = 9, y = 2\nbo$2bo$3o!", edges="wrap").size == (9, 3)


def test_ndcell_leaves_out_axes_of_length_one():
    universe = read("#CXRLE Pos=1,2,3\nx = 2, y = 1, w = 2, v = 3\n2o%Wbo2%V/o!")
    assert set(universe.pattern) == {
        (1, 2, 3, 0, 0, 0),
        (2, 2, 3, 0, 0, 0),
        (2, 2, 3, 1, 0, 0),
        (1, 2, 4, 0, 0, 2),
    }


def test_far_apart_cells_do_not_allocate_their_box():
    far = 10**40
    assert set(read(f"o{far}$2o{far}bo!").pattern) == {(0, 0), (0, far), (1, far), (far + 2, far)}


def test_a_deep_macrocell_is_not_expanded():
    lines = [f"{level} {' '.join([str(level - 3)] * 4)}" for level in range(4, 4097)]
    universe = read("\n".join(["[M2]", "**$**$", *lines]))
    assert universe.pattern.population == 4 * 4**4093
    assert (-(2**4095), 1 - 2**4095) in universe.pattern


TOKENS = st.tuples(
    st.sampled_from([1, 1, 1, 2, 9, 10, 63, 64, 65, 130]), st.sampled_from("bbooo$/")
) | st.tuples(st.sampled_from([10**9, 10**13 - 1, 2**62, 10**30]), st.sampled_from("b$/"))


@given(st.lists(TOKENS, max_size=30), st.integers(1, 40), st.integers(1, 80))
def test_runs_are_read_rightly_wherever_chunks_and_lines_end(tokens, chunk, width):
    x = y = z = 0
    expected = set()
    for count, tag in tokens:
        if tag == "o":
            expected |= {(x + step, y, z) for step in range(count)}
        x, y, z = {"$": (0, y + count, z), "/": (0, 0, z + count)}.get(tag, (x + count, y, z))
    body = "".join(f"{count if count > 1 else ''}{tag}" for count, tag in tokens)
    lines = [body[start : start + width] for start in range(0, len(body), width)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run_lengths, "_CHUNK", chunk)
        assert set(read("\n".join(["x = 1, y = 1, z = 1", *lines, "!"])).pattern) == expected


@pytest.mark.parametrize("kind", ["?", "u1", ">i4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_npy_is_indexed_z_y_x(kind, order):
    array = np.zeros((2, 3, 4), kind, order)
    array[1, 2, 3] = array[0, 1, 0] = 1
    universe = read(npy_bytes(array), edges="dead")
    assert (set(universe.pattern), universe.size) == ({(3, 2, 1), (0, 1, 0)}, (4, 3, 2))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_black_pixels_are_live_cells(mode):
    assert read(png_bytes(black_on_white(GLIDER), mode)).pattern == GLIDER


def test_a_png_may_have_sixteen_bits():
    assert read(png_bytes(black_on_white(GLIDER) * np.uint16(257))).pattern == GLIDER


def test_our_plain_drawing_reads_back_in_place_unless_it_was_edited():
    pixels = black_on_white(GLIDER).repeat(4, axis=0).repeat(4, axis=1)
    placement = json.dumps({"version": 1, "scale": 4, "x": "-7", "y": str(10**30)})
    chunks = {"Software": "hyperlife", "hyperlife": placement}
    assert read(png_bytes(pixels, **chunks)).pattern == GLIDER.shift(-7, 10**30)
    pixels[1, 1] = 0
    with pytest.raises(HyperlifeError, match="edited"):
        read(png_bytes(pixels, **chunks))


def test_a_named_format_beats_the_content():
    assert read("0 1\n1 1\n", format="life106").pattern == Pattern([(0, 1), (1, 1)])
    with pytest.raises(HyperlifeError, match="not in the npy format"):
        read("0 1\n", format="npy")
    with pytest.raises(HyperlifeError, match="Choose from picture"):
        read("0 1\n", format="xlsx")


def test_a_name_may_be_an_object_code():
    assert Universe("xs4_33").pattern == Universe("## ##").pattern


def test_text_is_never_taken_for_a_path(tmp_path):
    path = tmp_path / "glider.rle"
    path.write_text("bo$2bo$3o!")
    with pytest.raises(HyperlifeError):
        Universe(str(path))


def test_a_file_that_cannot_be_opened_is_named(tmp_path):
    for path in (tmp_path / "absent.rle", tmp_path):
        with pytest.raises(HyperlifeError, match=f"Cannot read .*{path.name}"):
            load(path)
