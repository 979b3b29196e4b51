"""What has two readings is refused, and what a command reads is not lost under its output."""

import json
import os

import numpy as np
import pytest
from formats_support import GLIDER, png_bytes, read
from support import CASES

from hyperlife import HyperlifeError, Pattern, Rule, Universe, load
from hyperlife._cli.group import dispatch

RLE = "x = 3, y = 3, rule = {}\nbo$2bo$3o!\n"
HISTORY = "x = 4, y = 3, rule = LifeHistory\n.A.B$2.AD$ACA!\n"
TABLE = "@RULE {}\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,1\n"
MOSTLY_BLACK = png_bytes(np.eye(5, dtype=np.uint8) * 255)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, content):
    with open(name, "wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return name


def content_of(name):
    with open(name, "rb") as file:
        return file.read()


@pytest.mark.parametrize(
    ("content", "both", "format", "population"),
    [
        ("0 0\n1 0\n0 1\n", "coordinates of 3 cells, or a grid", "coordinates", 3),
        ("0,0\n1,0\n0,1\n1,1\n", "coordinates of 4 cells, or a grid", "csv", 4),
        ("12 12\n4 5\n5 4\n5 5\n", "a size or a cell", "coordinates", 4),
        ("6 30\n24 5\n25 4\n25 5\n", "a size or a cell", "coordinates", 4),
        ("[M2]\n**$\n*$\n4 0 0 0 2\n", "cut off: some nodes", "macrocell", 1),
        ("[M2]\n**$\n", "cut off: it ends with a leaf", "macrocell", 2),
        ("0,1,0\n1,1,0\n\n0,0,1\n1,0,0\n", "layers, or one grid", "csv", 5),
        ('{"cells": [[4, 2]], "birth": [3, 6]}', "the key 'birth'", "json", 1),
        ("!\n.O.\n\nOOO\n", "dead cells, or a stray line", "cells", 4),
        (MOSTLY_BLACK, "black pixels or the white", "png", 20),
    ],
    ids=range(10),
)
def test_two_readings_are_named_and_a_format_chooses(content, both, format, population):
    with pytest.raises(HyperlifeError, match=both) as refusal:
        read(content)
    assert f"--from {format}" in str(refusal.value)
    assert read(content, format=format).population == population


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("[[0, 0], [1, 0], [0, 1]]", "coordinates of 3 cells, or a grid"),
        ("x = 9, y = 2\n9o$3o", "cut off, or may lack only its '!'"),
        ("x = 3, y = 1\n3o!\n" + TABLE.format("Mine"), "under Life or under this rule"),
        ("!Rule: Mystery\n.O\nOO\n", "'Mystery' is not supported"),
    ],
)
def test_what_is_not_surely_meant_is_refused(content, words):
    with pytest.raises(HyperlifeError, match=words):
        read(content)


def test_small_coordinates_may_be_a_grid_only_under_a_rule_with_such_states():
    text = "2 3 2\n3 0 3\n3 3 1\n"
    assert set(read(text).pattern) == {(2, 3, 2), (3, 0, 3), (3, 3, 1)}
    with pytest.raises(HyperlifeError, match="3 dimensions, or a grid"):
        read(text, rule="Star Wars")
    assert read(text, format="coordinates", rule="Star Wars").population == 3


@pytest.mark.parametrize(
    ("name", "theirs"), [("Amoeba", "B357/S1358"), ("clouds", "B2e3aceij"), ("Bugs", "B3567")]
)
def test_a_flat_file_cannot_use_a_name_that_lifeviewer_reads_otherwise(name, theirs):
    for text in (RLE.format(name), f"!Rule: {name}\n.O\nOO\n"):
        with pytest.raises(HyperlifeError, match=f"{theirs}.* in LifeViewer, and .* here"):
            load(put("a", text))
    assert load(put("a", RLE.format(name)), rule=name).rule == Rule(name)


@pytest.mark.parametrize("text", ["B14/S13..26", "B26,/S23", "B13/S4,5", "13..26/14/3"])
def test_digits_beside_a_list_are_refused(text):
    with pytest.raises(HyperlifeError, match=r"Write '\d,\d' or '\d\d,'"):
        Rule(text)


@pytest.mark.parametrize("format", ["json", "printout", "ndrle"])
def test_a_file_that_we_saved_with_digits_beside_a_list_keeps_its_meaning(format):
    rule = Rule.from_counts([1, 4], range(13, 27))
    assert str(rule) == "B1,4/S13..26"
    text = Universe(GLIDER, dimensions=3, rule=rule).to_text(format)
    as_released = text.replace("B1,4", "B14").replace("B1;4", "B14")
    assert as_released != text
    assert read(as_released).rule == read(text).rule == rule


def test_a_history_file_keeps_its_states_and_life_gives_its_live_cells():
    states = {1: 4, 2: 1, 3: 1, 4: 1}
    assert dispatch(["convert", put("h.rle", HISTORY), "h.rle"]) == 0
    assert (load("h.rle").rule, load("h.rle").pattern.states) == (Rule("LifeHistory"), states)
    assert Pattern(HISTORY).states == states
    assert load("h.rle", rule="Life").pattern == GLIDER


@pytest.mark.parametrize("name", ["Clouds", "WireWorld", "LifeHistory"])
def test_a_rule_file_beside_the_pattern_beats_a_built_in_name(name):
    put(f"{name}.rule", TABLE.format(name))
    wanted = Rule(TABLE.format(name))
    assert load(put("a.rle", RLE.format(name))).rule == wanted
    assert load(put("b.rle", RLE.format("B3/S23")), rule=name).rule == wanted


def test_a_rule_file_with_only_colours_is_passed_by(monkeypatch):
    os.mkdir("rules")
    monkeypatch.setenv("HYPERLIFE_RULES", "rules")
    put("rules/Mine.rule", TABLE.format("Mine"))
    for name, wanted in (("Mine", Rule(TABLE.format("Mine"))), ("Seeds", Rule("B2/S"))):
        put(f"{name}.rule", colours := f"@RULE {name}\n@COLORS\n1 10 20 30\n")
        assert load(put("a.rle", RLE.format(name) + colours)).rule == wanted


@pytest.mark.parametrize("board", ["", "#BOARD 9x9\n#WRAP 0\n", "#BOARD 9x9\n#WRAP 1\n"])
def test_mcell_holds_true_cells_under_b0(board):
    universe = read(f"#MCell 4.00\n#GAME Life\n#RULE 34678/0123478\n{board}#L .A$..A$3A\n")
    assert (universe.population, universe.background) == (5, 0)


@pytest.mark.parametrize(
    ("name", "content", "options", "lost"),
    [
        ("a.rle", RLE.format("Life") * 2, [], "its other patterns"),
        ("a.rle", RLE.format("Life") + "Found in 1969\n", [], "the text after"),
        ("a.rle", HISTORY, ["--rule", "Life"], "its states"),
        ("a.rle", RLE.format("Mine") + TABLE.format("Mine"), ["--rule", "Life"], "its rule file"),
        ("a.rle", RLE.format("Life"), ["--slice", "x=0..1"], "all but the slice"),
        ("a.rle", RLE.format("HighLife"), ["--to", "csv"], "its rule"),
        ("a.rle", RLE.format("Life"), ["--to", "vox"], "it"),
        ("a.txt", "My glider\n\n.#.\n..#\n###\n", [], "its title"),
        ("a.txt", "After 1 cycle:\nz=0\n##\n\nAfter 2 cycles:\nz=0\n#.\n", [], "all but its last"),
        ("a.csv", "x,y,notes\n4,2,head\n", [], "its other columns"),
        ("a.json", json.dumps({"cells": [[4, 2]], "author": "me"}), [], "its other keys"),
        ("a.png", png_bytes(255 - np.eye(5, dtype=np.uint8) * 255), [], "it"),
    ],
    ids=range(12),
)
def test_a_file_is_not_replaced_with_less_than_it_held(name, content, options, lost, capsys):
    before = content_of(put(name, content))
    os.link(name, link := f"link-{name}")
    for command in (["convert", name, link], ["run", name, "-o", name]):
        assert dispatch([*command, *options]) == 2
        assert f"would lose {lost}" in capsys.readouterr().err
        assert content_of(name) == before
    assert dispatch(["convert", name, f"other-{name}", *options]) == 0


@pytest.mark.parametrize("name", ["a.rle", "a.mc", "a.txt", "a.csv", "a.json", "a.hyperlife"])
def test_a_file_that_loses_nothing_runs_in_place(name):
    Universe(GLIDER).save(name)
    for _ in range(2):
        assert dispatch(["run", name, "-n", "4", "-o", name, "--count"]) == 0
    assert load(name).pattern == GLIDER.shift(2, 2)


def test_a_rule_file_is_not_replaced_with_the_cells():
    put("mine.txt", table := TABLE.format("Mine"))
    for command in (["convert", "glider", "mine.txt"], ["run", "glider", "-o", "mine.txt"]):
        assert dispatch([*command, "--rule", "mine.txt"]) == 2
    assert content_of("mine.txt").decode() == table


def test_coordinates_with_exponents_are_no_grid():
    assert set(read("4E+00,2\n5E+00,2\n3E+00,3\n", "a.csv").pattern) == {(4, 2), (5, 2), (3, 3)}


def test_load_takes_the_format_as_its_second_argument():
    assert load(put("a.csv", "bo$2bo$3o!"), "rle").pattern == GLIDER


@pytest.mark.parametrize("name", ["digits-beside-a-list", "wolfram"])
def test_a_released_checkpoint_resumes(name, capsys):
    rule = ["-d", "3", "--rule", "B1,4/S13..26"] if name != "wolfram" else ["--rule", "W30"]
    put("c.hyperlife", (CASES / "released" / f"{name}.hyperlife").read_bytes())
    assert (
        dispatch(["run", "glider", *rule, "-n", "2", "--checkpoint", "c.hyperlife", "--count"]) == 0
    )
    assert "Resuming from generation 1" in capsys.readouterr().err
