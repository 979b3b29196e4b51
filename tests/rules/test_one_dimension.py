"""Wolfram's 256 elementary rules, and rule tables on a line."""

import json
import pickle
import random
from itertools import product

import numpy as np
import pytest
from formats_support import read
from naive import Model, step_states

from hyperlife import (
    HyperlifeError,
    Pattern,
    Rule,
    Universe,
    census,
    check,
    evolve,
    identify,
    predecessors,
)
from hyperlife._cli.group import dispatch

ROW = [random.Random(n).getrandbits(1) for n in range(70)]
DRIFT = "@RULE Drift\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n"
DRIFT += "var a={0,1,2}\nvar b={a}\nvar c={a}\na,b,c,b\n"


def naive_run(number, row, edges, generations):
    """The cells that differ from the background, and the background."""
    model = Model("", 2, [(-1,), (1,)], lambda c, at: number >> 4 * at[0] + 2 * c + at[1] & 1)
    cells, background = {(x,): 1 for x, state in enumerate(row) if state}, 0
    size = (None,) if edges == "infinite" else (len(row),)
    for _ in range(generations):
        cells, background = step_states(cells, model, size, edges, background=background)
    return set(cells), background


@pytest.mark.parametrize("edges", ["wrap", "dead", "infinite"])
def test_all_256_rules_match_the_naive_model(edges):
    for number in range(256):
        expected = naive_run(number, ROW, edges, 5)
        for engine in ["general", "dense"] + ["hashlife"] * (
            edges == "infinite" and number in (30, 45)
        ):
            universe = Universe(ROW, rule=f"Rule {number}", edges=edges, engine=engine)
            universe.step(5)
            assert (set(universe.pattern), universe.background) == expected, (number, engine)


@pytest.mark.parametrize("edges", ["wrap", "dead", "infinite"])
@pytest.mark.parametrize("length", [1, 2, 64, 4096, 5001, 100_003])
@pytest.mark.parametrize("number", [30, 45])
def test_a_line_of_any_length_runs_on_bits(number, length, edges):
    row = np.random.default_rng(length).integers(2, size=length, dtype=np.uint8)
    universe = Universe(row, rule=f"W{number}", edges=edges, engine="dense")
    margin = 1001 * (edges == "infinite")
    # The ends of a ring that is wide enough stand in for the endless line.
    row, mode = np.pad(row, margin), "constant" if edges == "dead" else "wrap"
    for generations in (1, 700, 299):
        universe.step(generations)
        for _ in range(generations):
            padded = np.pad(row, 1, mode)
            row = number >> 4 * padded[:-2] + 2 * row + padded[2:] & 1
        ours = universe.to_array([range(-margin, length + margin)]) ^ universe.background
        assert np.array_equal(ours, row)


def test_the_names_of_a_rule_are_one_rule():
    on_a_line = Universe("#", rule="rule-30").rule
    assert {Rule("Rule 30"), Rule("w30"), on_a_line} == {Rule("W30")}
    assert Universe([1], rule=pickle.loads(pickle.dumps(on_a_line))).dimensions == 1
    with pytest.raises(HyperlifeError, match="0 to 255"):
        Rule("Rule 256")


@pytest.mark.parametrize(
    ("source", "options", "dimensions"),
    [
        ("..#..", {"rule": "W30"}, 1),
        ([[0, 1, 0]], {"rule": "W30", "edges": "wrap"}, 1),
        ([[0, 1, 2]], {"rule": DRIFT}, 1),
        ("x = 1, y = 1, rule = W45\no!", {}, 1),
        ("blinker", {"dimensions": 1}, 1),
        ("#", {"rule": "W30", "size": [9]}, 1),
        ("x = 1, y = 1, rule = W30\no!", {}, 2),
        (Pattern("#"), {"rule": "W30"}, 2),
        ("#. ..", {"rule": "W30"}, 2),
        ("#", {"rule": "W30", "dimensions": 2}, 2),
        ("#", {"rule": "W30", "size": (9, 9)}, 2),
    ],
)
def test_one_row_is_a_line_and_a_flat_pattern_is_flat(source, options, dimensions):
    assert Universe(source, **options).dimensions == dimensions


def test_a_flat_pattern_draws_the_generations_of_the_line_downward():
    line = Universe("#", rule="W30")
    assert np.array_equal(line.history(8), Pattern("#").after(8, rule="W30").to_array())
    with pytest.raises(HyperlifeError, match="runs in 1 dimension, not in 2"):
        Universe("glider", rule="W45")


@pytest.mark.parametrize("format", ["hyperlife", "json", "printout", "rle"])
@pytest.mark.parametrize(
    ("rule", "edges"), [("W30", "infinite"), ("W45", "wrap"), ("W204", "dead"), ("W73", "infinite")]
)
def test_a_line_is_saved_and_read_back(format, rule, edges, tmp_path):
    universe = Universe(ROW, rule=rule, edges=edges)
    universe.step(3)
    universe.save(tmp_path / "line", format)
    again = read((tmp_path / "line").read_bytes())
    assert (again.rule, again.dimensions, again.size) == (Rule(rule), 1, universe.size)
    again.step(2)
    assert (set(again.pattern), again.background) == naive_run(int(rule[1:]), ROW, edges, 5)


def test_identify_tells_a_lopsided_rule_s_left_from_its_right():
    ship = identify(Universe("##.#", rule="Rule 170"))
    assert (ship.period, ship.displacement) == (1, (-1,))
    assert identify(Universe("##", rule="W140")).kind == "still life"
    assert identify(Universe([1, 2], rule=DRIFT)).displacement == (1,)


def test_a_census_counts_what_the_soups_become():
    assert set(census(20, rule="Rule 4").objects) == {identify(Universe("#", rule="W4")).code}


@pytest.mark.parametrize("number", [30, 45, 110])
def test_the_parents_on_a_ring_are_those_that_trying_all_finds(number):
    rows = list(product((0, 1), repeat=7))
    child = naive_run(number, rows[44], "wrap", 1)[0]
    parents = [row for row in rows if naive_run(number, row, "wrap", 1)[0] == child]
    found = predecessors(Universe(Pattern(child), rule=f"W{number}", size=[7], edges="wrap"))
    assert sorted(tuple(each.to_array([range(7)]).tolist()) for each in found) == parents


def test_evolve_runs_a_rule_on_each_line():
    rules = [f"Rule {number}" for number in range(256)]
    after = evolve(np.array([ROW] * 256), 5, rule=rules, edges="wrap")
    for number, row in enumerate(after):
        assert {(x,) for x in np.flatnonzero(row)} == naive_run(number, ROW, "wrap", 5)[0]


def test_check_judges_a_line():
    assert check("#", "After 2 cycles\n##..#\n", generations=2, rule="Rule 30")
    assert not check("#", "After 2 cycles\n#..##\n", generations=2, rule="Rule 30")


def test_the_commands_take_a_line(capsys):
    assert dispatch(["run", "..#..", "--rule", "Rule 90", "-n", "7", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["population"] == 8
    assert dispatch(["rules", "W110"]) == 0
    assert "110, 101, 011, 010 or 001" in capsys.readouterr().out
