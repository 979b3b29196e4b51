"""States, other rule families and other surfaces in files."""

import hashlib
import io
import json
import warnings
from dataclasses import replace

import numpy as np
import pytest
from cells_support import state_tree
from formats_support import GLIDER, read, written
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, cases

from hyperlife import HyperlifeError, Pattern, Rule, Universe, load
from hyperlife._cells import from_listed, from_states
from hyperlife._document import Document
from hyperlife._formats import reading, spelling, writing
from hyperlife._formats.binary import native
from hyperlife._formats.golly import run_lengths
from hyperlife._space import Seam

TABLE = """@RULE Blink
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:rotate4
0,1,0,0,0,1
1,0,0,0,0,2
@COLORS
2 10 20 30
"""


def states_of(universe):
    return {cell: universe.pattern.state(cell) for cell in universe.pattern}


def everything(universe):
    document = universe._inside.document()
    settings = (universe.rule, universe.size, universe.edges, document.seam, universe.background)
    return universe.pattern, universe.generation, settings


@pytest.mark.parametrize("case", cases("rule-files.json"), ids=lambda case: case["name"])
def test_the_answer_keys_match_cell_for_cell(case, tmp_path):
    if "source" in case:
        universe = Universe(Pattern(case["source"]["cells"]), rule=case["rule"])
    else:
        for name, text in case.get("rule_files", {}).items():
            (tmp_path / f"{name}.rule").write_text(text)
        (tmp_path / case["file_name"]).write_text(case["text"])
        rule = case["rule"] if case["family"] in ("History", "Super") else None
        universe = load(tmp_path / case["file_name"], rule=rule)
    universe.step(case["generations"])
    middle = [(side or 0) // 2 for side in universe.size or [0] * universe.dimensions]
    pattern = universe.pattern.shift(*(-half for half in middle))
    cells = sorted(pattern, key=lambda cell: cell[::-1])
    lines = "".join(f"{' '.join(map(str, cell))} {pattern.state(cell)}\n" for cell in cells)
    assert {str(state): count for state, count in pattern.states.items()} == case["states"]
    assert [end for axis in pattern.bounds for end in (axis[0], axis[-1])] == case["bounds"]
    assert hashlib.sha256(lines.encode()).hexdigest()[:16] == case["digest"]


@st.composite
def fields(draw, dimensions):
    places = st.integers(-3, 6) | st.integers(-70, 70) | st.sampled_from([2**40, -(10**30)])
    axes = [draw(st.sampled_from([places, st.integers(-3, 3)])) for _ in range(dimensions)]
    states = st.integers(1, draw(st.sampled_from([1, 3, 35, 255])))
    return draw(st.dictionaries(st.tuples(*axes), states, min_size=1, max_size=40))


@pytest.mark.parametrize(
    ("format", "dimensions"),
    [
        *((format, 2) for format in ("rle", "macrocell", "printout", "csv", "json", "hyperlife")),
        *((format, 4) for format in ("ndrle", "printout", "csv", "json", "hyperlife")),
        *((format, 1) for format in ("printout", "csv")),
    ],
)
@given(data=st.data())
def test_states_read_back(format, dimensions, data):
    field = data.draw(fields(dimensions))
    cells = from_listed(np.array(list(field), object), list(field.values()))
    text = written(Universe(Document(cells), rule="2/2/256"), format)
    assert states_of(read(text, rule="2/2/256")) == field


@pytest.mark.parametrize("format", ["rle", "macrocell", "printout", "csv", "json", "npy"])
@pytest.mark.parametrize("top", [3, 255])
def test_a_crowded_field_is_written_in_batches_and_read_in_chunks(format, top, monkeypatch):
    monkeypatch.setattr(spelling, "_VALUES_A_BATCH", 100)
    monkeypatch.setattr(run_lengths, "_CHUNK", 37)
    array = np.random.default_rng(1).integers(0, top + 1, (20, 45)).repeat(2, axis=1)
    universe = Universe(array, rule="2/2/256")
    assert np.array_equal(read(written(universe, format), rule="2/2/256").pattern.to_array(), array)


def test_rle_spells_states_as_golly_does():
    universe = Universe(np.array([[1, 0, 24, 25, 25, 255]]), rule="2/2/256")
    assert written(universe, "rle") == b"x = 6, y = 1, rule = 2/2/256\nA.X2pAyO!\n"
    mixed = read("x = 1, y = 1, rule = 2/2/256\nob2pq\nBx!")
    assert mixed.pattern.to_array().tolist() == [[1, 0, 1, 1, 50, 1]]


def test_a_printout_has_a_key_for_its_states():
    text = written(Universe(np.array([[1, 0, 2], [9, 10, 35]]), rule="2/2/36"), "printout").decode()
    assert text.splitlines()[0].endswith("version 2")
    assert text.splitlines()[-3:] == [" 0 #.2", " 1 9AZ", "Total active: 5"]


def test_a_macrocell_with_states_is_never_expanded():
    lines = [f"{level} {level - 1} 0 {level - 1} {level - 1}" for level in range(2, 300)]
    universe = read("\n".join(["[M2]", "#R WireWorld", "1 3 0 2 3", *lines, ""]))
    assert universe.pattern.states == {2: 3**298, 3: 2 * 3**298}
    for format in ("macrocell", "hyperlife"):
        assert read(written(universe, format)).pattern == universe.pattern


@pytest.mark.parametrize("format", ["cells", "picture", "life105", "life106"])
def test_a_format_of_two_states_refuses_more(format):
    with pytest.raises(HyperlifeError, match="Use rle"):
        Pattern.from_array([[1, 2]]).to_text(format)


@pytest.mark.parametrize(
    "rule",
    [
        *("B3/S23:T0,9", "B3/S23:P9,0", "B3/S23:T9-2,8", "B3/S23:T9,8+3", "B3/S23:K8*+1,9"),
        *("345/2/4:K9,8*", "B2/S34H:C9,8", "B3/S2-i34q:S9", "B03/S23", "B03/S23:T9,8"),
        *("B0123478/S01234678:K9,8", "B03/S23:T0,8", "R2,C3,M0,S4..9,B5..7,NC:T9,8", "W30", TABLE),
    ],
)
@pytest.mark.parametrize("format", ["rle", "json", "hyperlife", "printout"])
def test_every_setting_reads_back(rule, format):
    universe = Universe(GLIDER.shift(2, 2), rule=rule)
    for _ in range(3):
        universe.step()
        is_named = (format, rule) == ("printout", TABLE)
        back = read(written(universe, format), rule=TABLE if is_named else None)
        assert everything(back) == everything(universe)


def test_golly_s_b0_files_hold_what_differs_from_the_background():
    antilife = "x = 3, y = 3, rule = B0123478/S01234678{}\nbo$2bo$3o!"
    endless, torus = read(antilife.format("")), read(antilife.format(":T5,4"))
    assert (endless.background, endless.pattern) == (1, GLIDER)
    assert (torus.background, torus.population) == (0, 20 - 5)
    assert read("#CXRLE Gen=3\nx = 1, y = 1, rule = B03/S23\no!").background == 1
    with pytest.raises(HyperlifeError, match="dead background"):
        written(Universe(GLIDER, rule="AntiLife"), "rle")
    with pytest.raises(HyperlifeError, match=":P board under B0"):
        read("x = 1, y = 1, rule = B03/S23:P4,4\no!")


@pytest.mark.parametrize(
    ("format", "options", "words"),
    [
        ("rle", {"rule": "Bosco", "size": (30, 30), "edges": "klein"}, "Klein bottle"),
        ("rle", {"rule": "Bosco", "size": (9, 9)}, "Golly does not run"),
        ("macrocell", {"rule": "Bosco"}, "Larger than Life rule. Use rle"),
        ("macrocell", {"rule": "B03/S23"}, "background blinks"),
        ("rle3", {"rule": "4/4/5/M", "size": (9, 9, 9), "edges": "wrap"}, "two states"),
        ("board", {"size": (9, None)}, "dead edges"),
    ],
)
def test_what_the_other_program_would_not_run_is_not_written(format, options, words):
    with pytest.raises(HyperlifeError, match=words):
        written(Universe(GLIDER, **options), format)


@pytest.mark.parametrize("rule", ["3D1,3/2F", "3D2..4/3E", "3D1/2C", "3D3/3H"])
def test_rle3_keeps_its_neighbourhood(rule):
    universe = Universe(GLIDER, rule=rule, size=(5, 5, 5), edges="wrap")
    assert read(written(universe, "rle3")).rule == Rule(rule)


@pytest.mark.parametrize("rule", ["B5/S4,10", "B26,/S2,3", "9-26/5-7,12-13,15/5/M"])
def test_ndcell_finds_no_comma_in_a_rule(rule):
    text = written(Universe(GLIDER, rule=rule, dimensions=3), "ndrle").decode()
    assert all("=" in field for field in text.splitlines()[0].split(","))
    assert read(text).rule == Rule(rule)


def test_a_rule_file_after_the_pattern_is_the_rule_if_the_header_names_it():
    text = f"x = 1, y = 1, rule = {{}}\nB!\n#C a comment\n{TABLE}# the rule's own\n"
    document = reading.read_text(text.format("Blink:T4,4"))
    assert (document.rule, document.size) == (Rule(TABLE), (4, 4))
    assert document.comments == ("a comment",)
    assert "not the rule" in reading.read_text(text.format("WireWorld")).notices[0]
    with pytest.raises(HyperlifeError, match="line 9"):
        read(text.format("Blink").replace("0,1,0,0,0,1", "0,1,0"))
    assert read(text.format("Blink").replace("0,1,0,0,0,1", "0,1,0"), rule="/2/3").population == 1


def test_a_format_with_no_room_for_a_rule_file_says_so():
    document = Universe(GLIDER, rule=TABLE)._inside.document()
    assert "rule file" in writing.loss_notice(document, "macrocell")
    assert writing.loss_notice(document, "rle") is None
    assert writing.loss_notice(replace(document, rule=Rule("WireWorld")), "macrocell") is None


MCELL = "#MCell 4.20\n#GAME {}\n#RULE {}\n#D Words\n#L {}\n"


def test_mcell_has_its_own_prefixes_and_makes_lacking_states_1():
    document = reading.read_text(MCELL.format("Generations", "2/2/30", "2.A\n#L $aAaFjO"))
    assert states_of(Universe(document)) == {(2, 0): 1, (0, 1): 25, (1, 1): 1, (2, 1): 1}
    assert (document.comments, len(document.notices)) == (("Words",), 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (MCELL.format("Cyclic CA", "R1/T3/C3/NM", "A"), "Cyclic CA"),
        (MCELL.format("Life", "23/3", "Aa."), "line 5: 'a'"),
        (MCELL.format("Life", "23/3", "jP"), "line 5: 'j'"),
        (MCELL.format("Life", "23/3", "A$3"), "cut off"),
        (MCELL.format("Life", "23/3\n#BOARD 60", "A"), "line 4: a board"),
        (MCELL.format("Life", "23/3", "A\nAA"), "line 6"),
        ("#MCell 4.20\n#GAME Life\n", "cut off"),
    ],
)
def test_an_mcell_file_that_would_be_misread_is_refused(text, words):
    with pytest.raises(HyperlifeError, match=words):
        read(text)


ARRAY = np.array([[[0, 2, 0], [0, 0, 2], [2, 2, 2]], [[1, 0, 0], [0, 0, 0], [0, 0, 2]]])
VERSION_2 = {
    "list": lambda: Document(
        from_listed(np.array([(0, 1), (2**70, 2)], object), [2, 1]),
        rule=Rule(TABLE),
        edges="wrap",
        size=(None, 4),
    ),
    "planes": lambda: Document(from_states(ARRAY, (-1, 0, 2**70)), rule=Rule("4/4/5/M")),
    "state-tree": lambda: Document(
        state_tree(from_states(ARRAY[1])),
        rule=Rule("345/2/4"),
        edges="klein",
        size=(6, 5),
        seam=Seam(0, (1, 0)),
    ),
    "bitmap": lambda: Document(from_states(ARRAY[0] // 2), rule=Rule("B03/S23"), background=1),
}


@pytest.mark.parametrize("suffix", ["hyperlife", "json", "txt"])
@pytest.mark.parametrize("form", VERSION_2)
def test_files_with_states_and_surfaces_still_open(form, suffix):
    expected = Universe(VERSION_2[form]())
    rule = TABLE if (form, suffix) == ("list", "txt") else None
    path = CASES / "version-2" / f"{form}.{suffix}"
    assert everything(load(path, rule=rule)) == everything(expected)
    assert suffix != "hyperlife" or native.pack(reading.read_file(path).cells)[0] == form


@pytest.mark.parametrize(
    ("options", "version"),
    [
        ({"rule": "Clouds"}, 1),
        ({"rule": "B0/S", "size": (4, 4)}, 1),
        ({"rule": "B0/S"}, 2),
        ({"rule": "B2/S34H"}, 2),
        ({"size": (4, None)}, 2),
    ],
)
def test_our_format_takes_version_2_only_for_what_version_1_cannot_hold(options, version):
    with np.load(io.BytesIO(written(Universe(GLIDER, **options), "hyperlife"))) as archive:
        assert json.loads(archive["hyperlife.json"])["version"] == version


def test_an_array_or_a_csv_of_a_board_is_saved_with_a_warning(tmp_path):
    universe = Universe(GLIDER.shift(4, 1), size=(12, 9), rule="HighLife")
    for name in ("a.npy", "a.csv"):
        with pytest.warns(UserWarning, match="does not keep the rule or the board") as caught:
            universe.save(tmp_path / name)
        assert caught[0].filename == __file__
        assert load(tmp_path / name).pattern == universe.pattern
    assert np.load(tmp_path / "a.npy").shape == (9, 12)
    with warnings.catch_warnings(action="error"):
        Universe(GLIDER.shift(4, 1)).save(tmp_path / "a.npy")


def test_an_open_file_may_take_text_or_bytes(tmp_path):
    document = Document(GLIDER._cells)
    for mode in ("w", "wb"):
        with (tmp_path / "a.rle").open(mode) as file:
            writing.save(document, file)
        assert (tmp_path / "a.rle").read_text() == writing.to_text(document, "rle")
    with pytest.raises(HyperlifeError, match="not text"):
        writing.save(document, io.StringIO(), "npy")
    with (tmp_path / "a.rle").open("rb") as file, pytest.raises(HyperlifeError, match="not open"):
        writing.save(document, file)
