"""One student's program, printing in the many styles that students choose."""

from itertools import product

import naive
import pytest

from hyperlife import check

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def printed(dimensions=3, survival=(2, 3), extra=0, **style):
    style = {
        "head": "Cycle {cycle}",
        "layer": "z={z}",
        "total": "Active: {total}",
        "marks": ".#",
        "gap": "",
        **style,
    }
    cells, lines = {cell + (0,) * (dimensions - 2) for cell in GLIDER}, []
    for cycle in range(3):
        xs, ys, *depth = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
        figures = {"cycle": cycle, "total": len(cells) + extra * (cycle == 2)}
        lines.append(style["head"].format(**figures))
        for layer in product(*depth):
            lines.append(style["layer"].format(z=layer[0], w=layer[-1]))
            for y in ys:
                lines.append(style["gap"].join(style["marks"][(x, y, *layer) in cells] for x in xs))
        lines.append(style["total"].format(**figures))
        cells = naive.step(cells, survival=survival)
    return "\n".join(lines)


@pytest.mark.parametrize(
    "style",
    [
        {"head": "After {cycle} cycles."},
        {"head": "Cycle {cycle} ({total} active cubes)", "total": ""},
        {"head": "Cycle {cycle}: {total} active"},
        {"layer": "Layer {z}"},
        {"layer": "Z: {z}"},
        {"layer": "(z={z})"},
        {"layer": "w={w}, z={z}", "dimensions": 4},
        {"total": "There are {total} active cubes"},
        {"total": "{total}"},
        {"total": "Count: {total}"},
        {"total": "Total active cubes after {cycle} cycles: {total}"},
        {"total": "Active: {total}, time: 0.1"},
        {"total": "Active: {total}\nTime for cycle {cycle}: 12"},
        {"total": "Active: {total}\nCycle {cycle} took 12 ms"},
        {"total": "Active: {total}\n**********"},
        {"total": "Active: {total}\n##########"},
        {"marks": "01"},
        {"marks": "01", "gap": " "},
        {"marks": "-X"},
        {"marks": "·█"},
        {"marks": "-+"},
        {"marks": ("False", "True"), "gap": " "},
        {"marks": ("dead", "alive"), "gap": ", "},
        {"marks": (".", "\x1b[32m#\x1b[0m")},
        {"gap": "  "},
        {"gap": "\t"},
    ],
    ids=ascii,
)
def test_a_style_hides_no_fault_and_invents_none(style):
    def verdict(**fault):
        return check("glider", printed(**style, **fault), dimensions=style.get("dimensions", 3))

    assert verdict().message == "Correct: the cells and totals of cycles 0 to 2."
    assert verdict(extra=1).message.startswith("Wrong in cycle 2: the total")
    assert verdict(survival=(2, 3, 4)).neighbours == 4


@pytest.mark.parametrize("text", ["Totals\n1 0 0\n", "cycle,active,time\n0,1,0\n1,0,0\n2,0,0\n"])
def test_totals_of_0_and_1_are_not_rows(text):
    assert check("#", text).message == "Correct: the totals of cycles 0 to 2."


def test_a_bare_grid_of_0_and_1_is_not_totals():
    assert check("glider", "010\n001\n111\n", generations=0)


def test_rows_in_unknown_marks_are_unreadable_and_not_wrong():
    message = check("glider", printed(marks="DA"), dimensions=3).message
    assert message.startswith("Unreadable on line 3: 'DAD' is neither a row")


def test_layers_with_no_names_are_told_how_to_get_them():
    assert "a line like 'z=0'" in check("glider", printed(layer=""), dimensions=3).message


@pytest.mark.parametrize("rows", ["+++\n---\n+++", "ja nein ja", "True\nFalse"])
def test_rows_in_unknown_marks_are_not_taken_for_mere_words(rows):
    verdict = check("glider", f"Cycle 1\n{rows}\nTotal: 5", generations=1)
    assert verdict.verdict == "unreadable"


@pytest.mark.parametrize(
    "form",
    [
        "11\n21\n38\n58\n101\n{0}\n{0}",
        "Active: 58\nActive: 101\nActive: {0}\n{0}",
        "3D: {0}\n4D: 848",
        "Advent of Code 2020 Day 17\n{0}",
        "Student 4711\n{0}",
    ],
)
def test_the_answer_is_found_among_repeats_and_other_numbers(form):
    assert check("glider", form.format(112), dimensions=3, generations=6)
    assert not check("glider", form.format(110), dimensions=3, generations=6)


def test_a_program_that_is_stuck_repeats_no_answer():
    assert check("glider", "5 11 21 21", dimensions=3).cycle == 3
    assert not check("glider", "5 11 21 21", dimensions=3, generations=3)
