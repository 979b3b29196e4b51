"""`check` accepts every honest printout, and names the first fault in any other."""

import re
from itertools import product

import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES, assert_refused, cases, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, check

EXERCISE = {d: (CASES / f"printout-{d}d.txt").read_text() for d in (3, 4)}
TIMES = ["Time: 0.0123", "Time: 12 ms", "Time: 0:00:01.250", "Time: 1.5e-05 s", "Time: 24 min 3 s"]
PASTES = {
    "as it is": lambda text: text,
    "on one line": lambda text: text.replace("\n", " "),
    "with single spaces": lambda text: " ".join(text.split()),
    "from Windows": lambda text: "\ufeff" + text.replace("\n", " \r\n"),
}


def flipped(text, at):
    return text[:at] + {"#": ".", ".": "#"}[text[at]] + text[at + 1 :]


def drawn(cells, *, margin=0, squeeze=False, numbers=False, from_zero=False):
    """One cycle as a student's program might print it."""
    if not cells:
        return "."
    xs, ys, *depth = (range(min(a) - margin, max(a) + 1 + margin) for a in zip(*cells, strict=True))
    lines = []
    for layer in product(*depth):
        rows = {y: "".join(".#"[(x, y, *layer) in cells] for x in xs) for y in ys}
        rows = {y: row for y, row in rows.items() if "#" in row or not squeeze}
        if rows and layer:
            names = [at - axis.start * from_zero for at, axis in zip(layer, depth, strict=True)]
            lines.append(", ".join(f"{n}={at}" for n, at in zip("zw", names, strict=False)))
        lines += [f"{y + 7:3} {row}" if numbers else row for y, row in rows.items()]
    return "\n".join(lines)


def printed(generations, **style):
    return "\n\n".join(
        f"After {cycle} cycles:\n{drawn(cells, **style)}" for cycle, cells in enumerate(generations)
    )


def run(cells, cycles, *rule):
    return [naive.step(cells, *rule, generations=cycle) for cycle in range(cycles + 1)]


@pytest.mark.parametrize("paste", PASTES)
@pytest.mark.parametrize("dimensions", EXERCISE)
def test_the_exercise_s_printouts_are_right(dimensions, paste):
    text = EXERCISE[dimensions]
    timed = [
        re.sub(place, lambda entry, time=time: f"{entry[0]}\n{time}", text)
        for time in TIMES
        for place in (r"Total active: \d+", r"cycles", r"(?=\nTotal)")
    ]
    for variant in (text, *timed):
        verdict = check("glider", PASTES[paste](variant), dimensions=dimensions)
        last = 3 if dimensions == 3 else 2
        assert verdict.message == f"Correct: the cells and totals of cycles 0 to {last}."
        assert (verdict.correct, verdict.notices) == (True, ())


@pytest.mark.parametrize("paste", ["as it is", "on one line"])
@pytest.mark.parametrize("dimensions", EXERCISE)
def test_any_one_changed_cell_is_named(dimensions, paste):
    text = EXERCISE[dimensions]
    truth = run(set(Universe("glider", dimensions=dimensions).pattern), 3)
    marks = [mark.start() for mark in re.finditer("[.#]", text)]
    for at in sorted({*marks[::13], *(at for at in marks if text[at] == "#")}):
        verdict = check("glider", PASTES[paste](flipped(text, at)), dimensions=dimensions)
        cycle = text.count("After", 0, at)
        row_start = len(text[:at].rstrip(".#"))
        x = at - row_start - (11 if dimensions == 3 else 8)
        layer = tuple(map(int, re.findall(r"-?\d+", re.findall(r"z=.*", text[:at])[-1])))
        assert (verdict.cycle, verdict.cell[0], verdict.cell[2:]) == (cycle, x, layer)
        assert (verdict.cell in truth[cycle]) == (text[at] == "#")
        line = text.count("\n", 0, at) + 1 if paste == "as it is" else 1
        assert f"line {line}, cell {at - row_start + 1} of the row. No other" in verdict.message
        if cycle:
            around = naive.neighbours(verdict.cell)
            assert verdict.neighbours == sum(cell in truth[cycle - 1] for cell in around)


@pytest.mark.parametrize("paste", PASTES)
def test_a_changed_total_is_named(paste):
    text = PASTES[paste](EXERCISE[3].replace("active: 21", "active: 22"))
    verdict = check("glider", text, dimensions=3)
    assert (bool(verdict), verdict.cycle, verdict.cell) == (False, 2, None)
    assert "should be 21, not 22. The cells are right." in str(verdict)


@pytest.mark.parametrize(
    ("source", "after", "words"),
    [
        ("###", "#\n#", "dead with 3 live neighbours, so under B3/S23 it is born: birth needs 3"),
        ("###", "#\n.\n#", "live with 2 live neighbours, so under B3/S23 it survives"),
        (
            "###",
            ".#\n##\n.#",
            "live with 1 live neighbour, so under B3/S23 it dies: survival needs",
        ),
        ("###", "##\n.#\n.#", "dead with 2 live neighbours, so under B3/S23 it stays dead"),
    ],
)
def test_the_rule_that_applies_is_spelled_out(source, after, words):
    assert words in check(source, f"After 1 cycles\n{after}").message


def test_on_a_narrow_torus_a_neighbour_counts_more_than_once():
    verdict = check("##", "After 1 cycles\n 0 #.", edges="wrap")
    assert (verdict.cell, verdict.neighbours) == ((0, 0), 8)


styles = st.fixed_dictionaries(
    {
        "margin": st.integers(0, 2),
        **{name: st.booleans() for name in ("squeeze", "numbers", "from_zero")},
    }
)


@settings(max_examples=100)
@given(
    st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=5), st.integers(2, 3), styles
)
def test_any_frame_is_right_and_one_more_or_fewer_cell_is_wrong(cells, dimensions, style):
    start = Pattern.from_cells(cells, dimensions)
    generations = run(set(start), 3)
    assert check(start, printed(generations, **style))
    generations[2] ^= {(2,) * dimensions}
    verdict = check(start, printed(generations, **style))
    assert verdict.cycle == 2
    assert "No other cell differs" in verdict.message


@pytest.mark.parametrize("style", [{}, {"margin": 1}, {"numbers": True}, {"squeeze": True}])
def test_a_program_with_the_wrong_rule_is_shown_a_cell_that_it_got_wrong(style):
    start = Universe(cases("exercise.json")[4]["text"], dimensions=3)
    right, wrong = (run(set(start.pattern), 2, (3,), keep) for keep in ((2, 3), (2, 3, 4)))
    verdict = check(start, printed(wrong, **style))
    assert (verdict.cycle, verdict.neighbours) == (1, 4)
    assert verdict.cell in right[1] ^ wrong[1]
    assert start.generation == 0


@pytest.mark.parametrize("move", [(1, 0), (0, 1)])
@pytest.mark.parametrize("style", [{"margin": 1}, {"numbers": True, "squeeze": True}])
def test_one_layer_may_not_move_alone(move, style):
    first, second = run(set(Universe("glider", dimensions=3).pattern), 1)
    second = {(x + move[0] * (z == 1), y + move[1] * (z == 1), z) for x, y, z in second}
    assert check("glider", printed([first, second], **style), dimensions=3).cell[2] == 1


def test_a_live_layer_or_row_may_not_be_left_out():
    no_layer = EXERCISE[3].replace("z=2\n............#............\n", "")
    no_row = EXERCISE[3].replace("..........#..............\n", "")
    assert check("glider", no_layer, dimensions=3).cell == (1, 2, 2)
    assert check("glider", no_row, dimensions=3).cell == (-1, 2, 0)


@pytest.mark.parametrize(
    "text",
    [
        "5 11 21 38",
        "[5, 11, 21, 38]",
        "11\n21\n38\n",
        "cycle,active\n1,11\n3,38\n",
        "0: 5\n3: 38",
        'My run\n\n"Active";"Note";"Cycle"\n"11";"a;b";"1"\n;;\n38.0;;3\n',
        "| cycle | population |\n|---|---|\n| 3 | 38 |",
        "Total active: 5\nTotal active: 11\nTotal active: 21\nTotal active: 38",
        "After 3 cycles: 38",
        "Generation 2, population 21\nGeneration 3, population 38",
        "Cycle 3: 38 active cubes",
        '{"generation": 3, "population": 38, "rule": "B3/S23"}',
    ],
)
def test_totals_alone_are_checked(text):
    assert check("glider", text, dimensions=3)
    assert check("glider", text.replace("38", "37"), dimensions=3).cycle == 3


def test_a_lone_answer_needs_its_cycle():
    assert check("glider", "Total active: 1,056", dimensions=4, generations=5)
    assert check("glider", "112", dimensions=3, generations=5).cycle == 5
    with pytest.raises(HyperlifeError, match="-n"):
        check("glider", "112", dimensions=3)


def test_a_comma_may_part_a_cycle_from_its_total_or_group_digits():
    assert check("glider", "5,101\n6,112", dimensions=3)
    assert check("glider", "1,056\n848", dimensions=4, generations=6)


def test_a_printout_that_stops_early_is_wrong():
    assert check("glider", EXERCISE[3], dimensions=3, generations=6).cycle == 6
    assert check("glider", EXERCISE[3] + "After 4 cycles", dimensions=3).cycle == 4


def test_a_later_start_may_be_counted_from_zero_or_from_its_own_generation():
    universe = Universe("glider", dimensions=3)
    universe.step(2)
    assert check(universe, "After 2 cycles: 21\nAfter 3 cycles: 38")
    assert check(universe, "Starting condition: 21\nAfter 1 cycles: 38")


def test_a_forgotten_dimension_is_pointed_out():
    assert "Try -d 4" in check("glider", EXERCISE[4], dimensions=3).message


def test_a_challenge_reply_is_checked():
    case = cases("boards.json")[0]
    board, answer = "\n".join(case["board"]), "\n".join(case["answer"])
    assert check(board, answer, generations=21)
    assert check(board, answer.replace("*", " ", 1), generations=21).cell == (31, 2)


def test_other_words_are_passed_over_with_a_notice():
    verdict = check("glider", "# My solution\n" + EXERCISE[3] + "Done.\n", dimensions=3)
    assert verdict.correct
    assert verdict.notices == ("The printout, line 1: passed over '# My solution' and 1 more.",)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "nothing to compare"),
        ("Segmentation fault", "nothing to compare"),
        ("After 1 cycles\n.#.\n.?#", "line 3: '?' is not a cell"),
        ("After 1 cycles\n# #\n ##\n #", "line 3: a space is not a cell"),
        ("cycle,active\n0,5\n1,NaN", "line 3: 'NaN' is not a whole number"),
        ("After 1 cycles there are five", "line 1: 'After 1 cycles there are five'"),
    ],
)
def test_an_unreadable_printout_is_an_error_and_no_verdict(text, words):
    with pytest.raises(HyperlifeError, match=re.escape(words)):
        check("glider", text)


def test_the_command_exits_0_1_or_2(tmp_path):
    (tmp_path / "right.txt").write_text(EXERCISE[3], encoding="utf-16")
    right = hyperlife("check", "glider", "right.txt", "-d", 3, cwd=tmp_path)
    assert (right.returncode, right.stdout[:8], right.stderr) == (0, "Correct:", "")
    changed = flipped(EXERCISE[3], EXERCISE[3].rindex("#"))
    wrong = hyperlife("check", "glider", "-", "-d", 3, stdin=changed)
    assert wrong.returncode == 1
    assert wrong.stdout.startswith("Wrong in cycle 3: the cell at x=2, y=2, z=2 should be live")
    assert_refused(hyperlife("check", "glider", "absent.txt", cwd=tmp_path), "absent.txt")
    assert_refused(hyperlife("check", "-", "-"), "standard input")


@pytest.mark.parametrize("flags", [[], ["--count"], ["--json"]])
def test_the_command_accepts_what_run_prints(flags):
    output = hyperlife("run", "acorn", "-d", 3, "-n", 3, "--each", *flags).stdout
    result = hyperlife("check", "acorn", "-", "-d", 3, stdin=output)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.endswith("totals of cycles 0 to 3.\n")
