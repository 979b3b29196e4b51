"""`check` reads what programs really print, and never vouches for what it has not read."""

import json
import random
import re
from itertools import product
from pprint import pformat

import naive
import numpy as np
import pytest
from student_programs import PROGRAMS, span
from support import assert_refused, cases, hyperlife

from hyperlife import HyperlifeError, check

ROWS = [".#..#", "##.#.", "..###", "#..#."]
GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def glider(dimensions, cycle):
    return naive.step({cell + (0,) * (dimensions - 2) for cell in GLIDER}, generations=cycle)


def grid(cells):
    axes = [span(cells, axis) for axis in range(len(next(iter(cells))))][::-1]
    return np.array([int(at[::-1] in cells) for at in product(*axes)]).reshape([*map(len, axes)])


def picture(layer):
    return "\n".join("".join(".#"[cell] for cell in row) for row in layer)


def moved(cells):
    """As many cells, in the same box, with one in the wrong place."""
    box = product(*(span(cells, axis) for axis in range(len(min(cells)))))
    return cells - {sorted(cells)[len(cells) // 2]} | {max(set(box) - cells)}


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.__name__)
def test_ten_programs_pass_when_right_and_fail_when_wrong(program, capsys):
    dimensions, cycles, mistake = PROGRAMS[program]

    def verdict(slip):
        program(ROWS, slip)
        printed = capsys.readouterr().out
        return check(" ".join(ROWS), printed, dimensions=dimensions, generations=cycles)

    right, wrong = verdict(False), verdict(True)
    assert (right.correct, right.passed_over) == (True, ())
    assert (wrong.correct, wrong.mistake, wrong.passed_over) == (False, mistake, ())


@pytest.mark.parametrize("case", cases("check-everyday.json"), ids=lambda case: case["name"])
def test_everyday_printouts(case, tmp_path):
    (tmp_path / case["file_name"]).write_text(case["text"])
    result = hyperlife(*case["args"], cwd=tmp_path)
    assert (result.returncode, result.stderr) == (case["expect"]["exit"], "")


SPELLINGS = {
    "set": str,
    "frozenset": lambda cells: str(frozenset(cells)),
    "wrapped list": lambda cells: pformat(sorted(cells), width=30, compact=True),
    "row first": lambda cells: str([(c[1], c[0], *c[2:]) for c in cells]),
    "reversed": lambda cells: str({c[::-1] for c in cells}),
    "layer first": lambda cells: str({c[2:] + c[:2] for c in cells}),
    "lists": lambda cells: json.dumps(sorted(cells)),
    "indented JSON": lambda cells: json.dumps(sorted(cells), indent=1),
    "tuple a line": lambda cells: "\n".join(map(str, cells)),
    "numbers a line": lambda cells: "\n".join(" ".join(map(str, c)) for c in cells),
    "NumPy scalars": lambda cells: str({tuple(np.array(c)) for c in cells}),
    "argwhere": lambda cells: str(np.argwhere(grid(cells))),
    "named": lambda cells: str(cells).replace("(", "Cube(x="),
    "labelled": lambda cells: f"Active cells: {cells}",
    "truths": lambda cells: str({(*min(cells)[:-1], 9): False} | dict.fromkeys(cells, True)),
    "far away": lambda cells: str({(c[0] + 10**30, *c[1:]) for c in cells}),
    "array": lambda cells: str(grid(cells)),
    "array's repr": lambda cells: repr(grid(cells).astype(np.uint8)),
    "floats": lambda cells: str(grid(cells).astype(float)),
    "booleans": lambda cells: str(grid(cells) > 0),
    "nested lists": lambda cells: str(grid(cells).tolist()),
    "characters": lambda cells: str(np.where(grid(cells), "#", ".").tolist()),
}


@pytest.mark.parametrize("dimensions", [2, 3, 4])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_cells_are_read_as_python_prints_them(spelling, dimensions):
    def verdict(change):
        both = [glider(dimensions, 1), change(glider(dimensions, 2))]
        with np.printoptions(threshold=10**5):
            text = "\n".join(
                f"After {cycle} cycles\n{SPELLINGS[spelling](cells)}\nTotal active: {len(cells)}"
                for cycle, cells in enumerate(both, 1)
            )
        return check("glider", text, dimensions=dimensions)

    assert verdict(set).message == "Correct: the cells and totals of cycles 1 and 2."
    wrong = verdict(moved)
    assert (wrong.cycle, wrong.cell is None) == (2, False)


def test_the_order_of_coordinates_may_not_change():
    text = f"Cycle 1: {glider(2, 1)}\nCycle 4: { {cell[::-1] for cell in glider(2, 4)} }"
    assert check("glider", text).cycle == 4


@pytest.mark.parametrize("text", ["[[0, 0], [0, 1], [1, 0], [1, 1]]", "((1, 1), (1, 1))"])
def test_brackets_that_could_hold_rows_or_cells_are_read_both_ways(text):
    assert check("## ##", text, generations=1)


@pytest.mark.parametrize("nothing", ["set()", "[]", "{}", "x,y"])
def test_an_empty_set_claims_that_nothing_lives(nothing):
    assert check("#", f"Cycle 1\n{nothing}").message == "Correct: the cells of cycle 1."
    assert check("###", f"Cycle 1\n{nothing}").cycle == 1


@pytest.mark.parametrize(
    ("head", "layer", "total"),
    [
        ("Turn: {n}", "levelZ={z}", "cube count: {total}"),
        ("Tick {n}", "z {z}", "{total} cubes"),
        ("[{n}/2]", "-- slice {z} --", "=> {total}"),
        ("Vuelta {n}", "Capa {z}", "Hay {total} cubos activos"),
        ("第{n}代", "层 {z}", "活: {total}"),
        ("t = {n} (lebend: {total})", "k={z}", ""),
        ("{n}", "z={z}", "len(cells) = {total}"),
        ("", "gen_{n} z_{z}", "alive_count={total}"),
        ("## Cycle {n} of 2 ##", "Layer (z={z})", "Active: {total}, elapsed: 0.2 s"),
        ("", "z={z}", "Generation {n}: {total} alive"),
        ("12:00:0{n} INFO step {n}", "z={z}", "12:00:0{n} INFO population={total}"),
    ],
)
def test_headings_layers_and_totals_are_known_by_their_shape(head, layer, total):
    def verdict(change=set, extra=0):
        lines = []
        for n in range(3):
            cells = change(glider(3, n)) if n == 2 else glider(3, n)
            figures = {"n": n, "total": len(cells) + extra * (n == 2)}
            lines.append(head.format(**figures))
            for z, cut in zip(span(cells, 2), grid(cells), strict=True):
                lines += [layer.format(z=z, n=n), picture(cut)]
            lines.append(total.format(**figures))
        return check("glider", "\n".join(lines), dimensions=3)

    assert verdict().message == "Correct: the cells and totals of cycles 0 to 2."
    assert verdict(moved).message.startswith("Wrong in cycle 2: the cell")
    assert verdict(extra=1).message.startswith("Wrong in cycle 2: the total")


@pytest.mark.parametrize(
    "text",
    [
        "Part 1: 112",
        "Part one\n112",
        "cube count: 112",
        "After six cycles, 112 cubes are alive.",
        "There are 112 active cubes after the 6th cycle (3-D).",
        "Number of active cubes after 6 cycles is 112",
        "Running 6 cycles...\n112",
        "Nach 6 Zyklen leben 112 Würfel",
        "Ergebnis: 112",
        "Runde 4: 58\nRunde 5: 101\nRunde 6: 112",
        "Part 1: 112\nPart 2: 848",
        "Teil 1: 112\nTeil 2: 848",
        "112\n848",
        "Part 1\nCycle 5: 101\nCycle 6: 112\nPart 2\nCycle 5: 1056\nCycle 6: 848",
        "Running cycle 5...\nRunning cycle 6...\nDone. Active cubes: 112",
        "cycle 4\ncycle 5\nActive cubes: 112",
        "Starting cycle 6 with 101 active cubes\nAnswer: 112",
        '{"cycle": 6, "active": 112}',
        "$ python day17.py\nnp.int64(112)",
        "Populations: [5, 11, 21, 38, 58, 101, 112]",
        "{4: 58, 5: 101, 6: 112}",
        "cycle  active\n    5     101\n    6     112",
        ".#.\n..#\n###\n112",
        "Input:\n.#.\n..#\n###\nAnswer: 112",
        "Cycle 1: 11\nCycle 2: 21\nFinal answer: 112",
        "Initial active cubes: 5\nActive cubes after 6 cycles: 112",
        "Student ID: 20481\nOctober 2, 2026\nActive: 112\nTime: 0.31",
        "(Day 17, Part 1) Active cubes after boot cycle: 112",
        "Part A: 112 is the number of active cubes after 6 time-steps in 3D",
        "112 cubes are active after 6 cycles (3D Grid).",
        "--Part 1--\nCubes after 6 cycles = 112\n--Part 2--\nCubes after 6 cycles = 848",
        "Part 1: 112, Part 2: 848",
        "0\n1\n2\n3\n4\n5\n112",
        "cycles=6 dims=3\n112",
        "Total of 112 cubes are active.\nTotal of 848 cubes are active.",
        "There are 112 active cubes after the sixth cycle\nRuntime: 0.31 seconds",
        "11.0\n21.0\n38.0\n58.0\n101.0\n112.0\n0.0312",
    ],
)
def test_an_answer_is_found_in_any_words(text):
    assert check("glider", text, dimensions=3, generations=6)
    wrong = check("glider", text.replace("112", "113"), dimensions=3, generations=6)
    assert (wrong.cycle, "should be 112, not 113" in wrong.message) == (6, True)


@pytest.mark.parametrize("between", ["\n\n", "\n-----\n", "\nNext generation\n"])
def test_pictures_with_no_headings_are_consecutive_cycles(between):
    pictures = [picture(grid(glider(2, cycle))) for cycle in range(4)]
    assert check("glider", between.join(pictures)).message.endswith("cells of cycles 0 to 3.")
    pictures[2] = picture(grid(moved(glider(2, 2))))
    assert check("glider", between.join(pictures)).cycle == 2


def test_layers_with_no_names_are_taken_in_order():
    def text(cells):
        return "Cycle 2\n" + "\n\n".join(map(picture, grid(cells)))

    assert check("glider", text(glider(3, 2)), dimensions=3)
    assert check("glider", text(moved(glider(3, 2))), dimensions=3).cycle == 2


def test_w_may_head_several_layers():
    def text(cells):
        return "Cycle 1\n" + "\n".join(
            f"w={w}\n" + "\n".join(f"z={z}\n{picture(layer)}" for z, layer in enumerate(volume))
            for w, volume in enumerate(grid(cells))
        )

    assert check("glider", text(glider(4, 1)), dimensions=4)
    assert check("glider", text(moved(glider(4, 1))), dimensions=4).cell


@pytest.mark.parametrize(
    "text",
    [
        "##..##\n..####\n..##..",
        "x=0, y=1\nx=2, y=1\nx=1, y=2\nx=2, y=2\nx=1, y=3",
        "   x  y\n0  0  1\n1  2  1\n2  1  2\n3  2  2\n4  1  3",
        '{"generation": 1, "cells": [[0, 1], [2, 1], [1, 2], [2, 2], [1, 3]]}',
        "[Point[x=0, y=1], Point[x=2, y=1], Point[x=1, y=2], Point[x=2, y=2], Point[x=1, y=3]]",
        "+---+\n|#.#|\n|.##|\n|.#.|\n+---+",
        "['#.#', '.##', '.#.']",
    ],
)
def test_more_ways_to_print_one_cycle(text):
    assert check("glider", text, generations=1).message == "Correct: the cells of cycle 1."
    assert not check("glider", text, generations=2)


def test_cells_beside_a_right_total_are_not_taken_on_trust():
    entry = {"generation": 1, "population": 5, "cells": sorted(moved(glider(2, 1)))}
    assert check("glider", json.dumps(entry)).cell
    with pytest.raises(HyperlifeError, match="not the cells of cycle 1"):
        check("glider", "cycle,active\n1,5\n#.#")


def test_the_count_of_one_layer_is_no_total():
    layers = (f"z={z}\n{picture(a)}\nActive: {a.sum()}" for z, a in enumerate(grid(glider(3, 1))))
    verdict = check("glider", "Cycle 1\n" + "\n".join(layers), dimensions=3, strict=False)
    assert (verdict.correct, verdict.passed_over) == (True, (6, 11, 16))


@pytest.mark.parametrize(
    "line",
    ["{(1+2j), (9+9j)}", "[[1 0 ... 0 1]\n [0 1 ... 1 0]]", "🟩⬛🟩", "DAD", "born: 2", "3 1 4 1"],
)
def test_a_line_that_may_hold_data_and_was_not_read_is_not_correct(line):
    text = f"After 1 cycles\n{line}\nTotal active: 5"
    strict, lenient = check("glider", text), check("glider", text, strict=False)
    assert (bool(strict), strict.verdict, strict.passed_over) == (False, "unreadable", (2,))
    assert strict.message.startswith("Unreadable on line 2: ")
    assert "'After 2 cycles'" in strict.message
    assert lenient.message.startswith("Correct as far as it was read: the totals of cycle 1.\n")
    assert "passed over line 2" in lenient.message


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("Cycle 1\n#.#\n.## <- here\n.#.", {}, "line 3"),
        ("Cycle 1\nbefore:\n.#.\n..#\n###\nafter:\n#.#\n.##\n.#.", {}, "line 6"),
        ("Cycle 1\n[[1 0 1]\n [0 1", {}, "line 2"),
        ("Cycle 1\n1 0 1\n0 1 1\n0 1 ?", {}, "line 4"),
        ("x,y\nn/a,1\n2,1\n1,2\n2,2\n1,3", {"generations": 1}, "line 2"),
        ("x,y\n0,1\n2,1\n1,\n2,2\n1,3", {"generations": 1}, "line 4"),
        ("x,y,shade\n0,1,dark\n9,9,pale", {"generations": 1}, "line 1"),
        ("Dead cells\n40", {"generations": 1}, "nothing to compare"),
        ("Cycle 0: 5\nsomething like five", {"generations": 1}, "line 2"),
        ("Cycle 1\n#o#\no##\no#o", {}, "line 2"),
        ("Final state:\n#.#\n.##\n.#.\nFinal state:\n#.", {}, "-n"),
        ("Cycle 1\n{(0, 1)}", {"rule": "Brian's Brain"}, "3 states"),
        (
            'File "a.py", line 12\nIndexError: index 8 is out of bounds',
            {"generations": 6},
            "nothing",
        ),
        ("Hello number 7 world", {"generations": 6}, "nothing to compare"),
    ],
)
def test_what_could_not_be_read_is_never_called_wrong(text, options, words):
    with pytest.raises(HyperlifeError, match=re.escape(words)):
        check("glider", text, **options)


def test_strict_and_json():
    def run(text, *flags):
        return hyperlife("check", "glider", "-", "-n", 1, *flags, stdin=text)

    unsure = "Active: 5\nborn: 2"
    assert (run(unsure).returncode, run(unsure, "--no-strict").returncode) == (2, 0)
    assert json.loads(run(unsure, "--json").stdout)["passed_over"] == [2]
    wrong = run("#.#\n.##\n##.", "--json", "--strict")
    found = json.loads(wrong.stdout)
    assert (wrong.returncode, found["verdict"], found["cell"]) == (1, "wrong", [0, 3])
    unreadable = run("Segmentation fault", "--json")
    assert_refused(unreadable, "nothing to compare")
    assert json.loads(unreadable.stdout)["verdict"] == "unreadable"


def test_damaged_printouts_give_a_verdict_or_a_message(capsys):
    chance = random.Random(1)
    pieces = [
        "\n",
        "\n\n",
        " ",
        "[",
        "]",
        "(",
        ")",
        "{",
        ",",
        "-",
        "0",
        "1",
        "z=",
        "x,y\n",
        "#",
        ":",
    ]
    verdicts = set()
    for program, (dimensions, cycles, _) in PROGRAMS.items():
        program(ROWS, False)
        text = capsys.readouterr().out
        for _ in range(15):
            at = chance.randrange(len(text))
            damaged = text[:at] + chance.choice(pieces) + text[at + chance.choice([0, 1, 40]) :]
            try:
                options = {"dimensions": dimensions, "generations": cycles}
                verdicts.add(check(" ".join(ROWS), damaged, **options).correct)
            except HyperlifeError as error:
                verdicts.add(None)
                assert "\n" not in str(error)
    assert verdicts == {True, False, None}
