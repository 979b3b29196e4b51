"""Flat pictures and the challenge's framed boards."""

import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_refused, cases, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, load
from hyperlife._formats.plain import board, picture
from hyperlife._formats.writing import output_format

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
BOARDS = cases("boards.json")
FRAMED = "#####\n# * #\n#  *#\n#***#\n#####\n"


def written(module, universe):
    stream = io.BytesIO()
    module.write(universe._inside.document(), stream)
    return stream.getvalue().decode()


@pytest.mark.parametrize(
    "text",
    [
        ".#. ..# ###",
        "  .#.\t..#   ###\n",
        ".#\n..#\n###",
        "\n\n    .#.  \n    ..#\n    ###\t\n\n",
        "\t.#.\r\n\t..#\r\n\t###\r\n",
        ". # .\n. . #\n# # #",
        ".  #  .\n.  .  #\n#  #  #",
        ".\t#\t.\n.\t.\t#\n#\t#\t#",
        ".,#,.\n.,.,#\n#,#,#",
        ".O.\n..o\nOOo",
        ".*.\n..*\n***",
        "-x-\n--X\nxxx",
        "010 001 111",
        "0 1 0\n0 0 1\n1 1 1",
        "□■□\n□□■\n■■■",
        ".#.\n\n..#\n\n###",
        "My glider\n\n.#. ..# ###",
        "# Day 17\n\n.#.\n..#\n###",
        "Task 28.1\n=========\nby Zoë\n\nInput:\n\n.#.\n..#\n###",
    ],
)
def test_a_picture_reads_the_same_however_it_is_typed(text):
    assert set(Universe(text).pattern) == GLIDER


@pytest.mark.parametrize(
    ("text", "cells", "extent"),
    [
        ("### ###", {(x, y) for x in range(3) for y in range(2)}, (3, 2)),
        ("# . #", {(0, 0), (0, 2)}, (1, 3)),
        ("# #\n# #", {(0, 0), (1, 0), (0, 1), (1, 1)}, (2, 2)),
        ("…#\n....", {(3, 0)}, (4, 2)),
        ("...\n...", set(), (3, 2)),
        ("." * 9999 + "#" + "\n." * 9999 + "#", {(9999, 0), (1, 9999)}, (10_000, 10_000)),
    ],
    ids=["one line", "one column", "spaced", "ellipsis", "empty", "ragged"],
)
def test_a_picture_starts_at_the_origin_and_keeps_its_margins(text, cells, extent):
    universe = Universe(text, edges="wrap")
    assert (set(universe.pattern), universe.size) == (cells, extent)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (".#.\n.?#\n###", "line 2: '?' is not a cell. Use '#'"),
        ("Title\n\n\n.#.\n..#\n#!#", "line 6: '!'"),
        (".?.\n\n..#\n###", "line 1: '?'"),
        (".a.\n\n..#\n###", "line 1: 'a'"),
        (".#.\n.x#\n###", "line 2: 'x' is not a cell in a picture of '#' and '.'"),
        ("XOX\nOXO\nXXX", "line 1: 'O'"),
        (".#.\n.0#\n###", "line 2: '0'"),
        (".#.\n.\x1b#", r"line 2: '\x1b'"),
        (" #\n  #\n#.#", "line 1: this row is indented"),
        ("##.\n# #\n.##", "line 2: a space"),
        ("# # #\n#   #\n# # #", "line 2: the cells are not evenly spaced"),
        ("My glider\n.#.\n..#", "A title needs a blank line"),
        (".#\n\n###", "line 2: a blank line"),
        (".#.\n###\n\n#..\n..#", "put z=0, z=1"),
        ("glidr", "'glidr' is neither a picture nor a built-in name"),
        ("Title\n\n", "no picture under 'Title'"),
        (" \n", "is empty"),
    ],
)
def test_a_doubtful_picture_is_refused_with_its_cause(text, words):
    with pytest.raises(ValueError, match=r"^typed") as refusal:
        picture.read(text, "typed")
    assert words in str(refusal.value)


def test_a_blank_line_inside_is_refused_unless_the_format_is_named(tmp_path):
    with pytest.raises(HyperlifeError, match="line 2: a blank line may be a row"):
        Pattern(".#.\n\n..#\n###")
    (tmp_path / "a.txt").write_text(".#.\n\n..#\n###")
    assert load(tmp_path / "a.txt", "picture").pattern == Pattern("glider")


@given(st.sets(st.tuples(st.integers(-70, 70), st.integers(-3, 3)), min_size=1))
def test_a_written_picture_reads_back_at_the_origin(cells):
    pattern = Pattern(cells)
    text = written(picture, Universe(pattern))
    assert Universe(text).pattern == pattern.shift(*(-axis.start for axis in pattern.bounds))


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("picture", {"dimensions": 3}),
        ("picture", {"rule": "B36/S23"}),
        ("picture", {"edges": "dead"}),
        ("board", {}),
        ("board", {"edges": "wrap"}),
        ("board", {"edges": "dead", "rule": "B36/S23"}),
        ("board", {"size": (3, 3, 3)}),
    ],
)
def test_settings_that_would_be_lost_name_a_format_that_holds_them(format, options):
    with pytest.raises(ValueError, match=r"Use .*hyperlife|use the format printout"):
        output_format(None, format, Universe("glider", **options)._inside.document())


def test_a_vast_picture_is_refused():
    with pytest.raises(ValueError, match=r"10\^8"):
        written(picture, Universe(Pattern([(0, 0), (10**30, 0)])))


@pytest.mark.parametrize("header", ["", "\n##### Round 7: 21 Generations #####\n"])
@pytest.mark.parametrize("case", BOARDS, ids=range(len(BOARDS)))
def test_a_real_board_gets_its_exact_reply(case, header):
    universe = Universe(header + "\n".join(case["board"]) + "\n")
    universe.step(case["generations"])
    assert written(board, universe) == "\n".join(case["answer"]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        FRAMED.rstrip(),
        FRAMED.replace("\n", " \r\n"),
        FRAMED.replace("\n", "\n\n"),
        "".join(f"   {line}\n" for line in FRAMED.splitlines()),
        "Round one\n\n" + FRAMED,
        "\n##### Round 1: 16 Generations #####\n" + FRAMED + "\nToo slow!\n",
        "##### Round 1: 16 Generations #####\n\n" + FRAMED,
    ],
)
def test_a_board_reads_the_same_however_it_is_saved(text, tmp_path):
    (tmp_path / "board.txt").write_bytes(text.encode("utf-16"))
    universe = load(tmp_path / "board.txt")
    assert (set(universe.pattern), universe.size, universe.edges) == (GLIDER, (3, 3), "dead")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (FRAMED[:-6], "line 4: the board lacks its bottom row"),
        (FRAMED.replace("#  *#", "# *#"), "line 3: a row of this board is 3 cells"),
        (FRAMED.replace("#  *#", "# ?*#"), "line 3: '?' is not a cell of a board"),
        (FRAMED + FRAMED, "line 5: the board ends here"),
        ("##### Round 1: 16 Generations #####\n", "a board starts with"),
    ],
)
def test_a_damaged_board_is_refused_with_its_line(text, words):
    with pytest.raises(ValueError, match="line") as refusal:
        Universe(text)
    assert words in str(refusal.value)


@pytest.mark.parametrize("text", ["### # #", "###\n###\n###", "###\n#.#\n###", "# # #\n# # #"])
def test_a_picture_with_a_live_border_is_no_board(text):
    assert Universe(text).edges == "infinite"


def test_the_command_prints_the_exact_reply(tmp_path):
    case = BOARDS[0]
    (tmp_path / "board.txt").write_text("\n".join(case["board"]) + "\n")
    result = hyperlife("run", "board.txt", "-n", 21, "--to", "board", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (0, "\n".join(case["answer"]) + "\n")
    assert_refused(hyperlife("run", "glider", "--to", "board"), "dead edges")


def test_the_command_says_when_a_frame_is_empty():
    result = hyperlife("run", "-", stdin="###\n# #\n###\n")
    assert result.stdout.endswith("Total active: 0\n")
    assert "empty framed board" in result.stderr


@settings(max_examples=400)
@given(st.sampled_from([picture, board]), st.text("###..* \n\n\t,O1a?█", max_size=30))
def test_any_text_gives_cells_or_a_refusal(module, text):
    with suppress(HyperlifeError):
        document = module.read("####\n# *#\n" * (module is board) + text, "typed")
        assert document.cells.population <= len(text) + 1
