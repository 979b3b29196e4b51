"""Correct means that every claim is right, and wrong that the reading is sure."""

import random
import re
from functools import cache

import pytest
from student_programs import PROGRAMS, PUZZLE_STYLES, advance, cells_in

from hyperlife import HyperlifeError, Universe, check
from hyperlife._teaching.check import mistakes

ROWS = [".#..#", "##.#.", "..###", "#..#."]
DEBUGGING = [
    "here",
    "DEBUG entering step()",
    "343",
    "7",
    "0",
    "(3, 5, 5)",
    "[-1, 0, 1]",
    "-1 5 -1 4",
    "x range: -1 5",
    "checking 512 cells",
    "size: 7",
    "count: 3",
    "Geprüft: 343",
    "neighbours = 2",
    "(0, 1, 0) has 3 active neighbours",
    "born: {(0, 1, 0), (2, 2, 1)}",
    "{(9, 1, 0), (2, 7, 1), (3, 3, 3)}",
    "[[2 3 1]\n [4 2 2]\n [0 1 3]]",
    "..#\n#..",
    "True",
    "----------",
    "..........",
    "step 1 done",
    "Running 6 cycles...",
    "0.0031",
    "",
]


def verdict_of(text, source="glider", dimensions=3, generations=6, **options):
    """The word and the message, also where the printout is refused."""
    try:
        found = check(source, text, dimensions=dimensions, generations=generations, **options)
    except HyperlifeError as error:
        return "unreadable", str(error)
    return found.verdict, found.message


@cache
def history(dimensions, survival=(2, 3)):
    cycles = [cells_in(ROWS, dimensions)]
    for _ in range(3):
        cycles.append(advance(cycles[-1], survival=survival))
    return cycles


def printed(capsys, style, **survival):
    style(history(3, **survival), history(4, **survival))
    return capsys.readouterr().out


@pytest.mark.parametrize("style", PUZZLE_STYLES, ids=lambda style: style.__name__)
def test_the_styles_of_public_solutions_pass_when_right_and_fail_when_wrong(style, capsys):
    right, wrong = printed(capsys, style), printed(capsys, style, survival=(2, 3, 4))
    assert verdict_of(right, " ".join(ROWS), 3, 3)[0] == "correct"
    assert verdict_of(wrong, " ".join(ROWS), 3, 3)[0] == "wrong"


@pytest.mark.parametrize("program", [*PROGRAMS, *PUZZLE_STYLES], ids=lambda each: each.__name__)
def test_no_right_program_with_debugging_lines_is_called_wrong(program, capsys):
    dimensions, cycles, _ = PROGRAMS.get(program, (3, 3, None))
    program(*((ROWS, False) if program in PROGRAMS else (history(3), history(4))))
    lines = capsys.readouterr().out.splitlines()
    shapes = [re.sub(r"[-0-9#., X]+", "", line)[:12] for line in lines]
    chance = random.Random(program.__name__)
    for debugging in DEBUGGING:
        # One `print` more: at the start, at the end, or beside another that is not of a row.
        shape = chance.choice([shape for shape in shapes if shape[:1].isalpha()] or [None])
        below = chance.random() < 0.5
        inside = (
            [line, debugging][:: 1 if below else -1] if own == shape else [line]
            for line, own in zip(lines, shapes, strict=True)
        )
        beside = [line for group in inside for line in group]
        for text in chance.choice([[debugging, *lines], [*lines, debugging]]), beside:
            word, message = verdict_of("\n".join(text), " ".join(ROWS), dimensions, cycles)
            assert word != "wrong", (debugging, message)


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "AssertionError: 97 != 112",
        "97 != 112",
        "Expected 112, got 97",
        "Answer: 110\nAnswer: 111\nAnswer: 112\nAnswer: 113",
        "Answer: 101\nAnswer: 112",
        "110\n111\n112\n113",
        "109 110 111 112",
        "Example: 112\nMine: 289",
        "Beispiel: 112\nErgebnis: 289",
        "Answer: 97\n112",
        "After 6 cycles\nActive: 97\nActive: 112",
        "After 6 cycles: 97\nAfter 6 cycles: 112",
        "After 5 cycles\nTotal active: 112",
        "5\n11\n21\n38\n58\n101\n112\n110",
        "Part 1: 97\nPart 1: 112",
    ],
)
def test_a_right_number_among_others_is_not_correct(text, strict):
    assert verdict_of(text, strict=strict)[0] != "correct"


@pytest.mark.parametrize("dimensions", [3, 4])
@pytest.mark.parametrize(
    "form",
    [
        "Part 1: {}\nPart 2: {}",
        "Part two: {1}\nPart one: {0}",
        "3D: {}\n4D: {}",
        "3 dimensions\nCycle 5: 101\nCycle 6: {}\n4 dimensions\nCycle 5: 1056\nCycle 6: {}",
        "Gen 4: 58\nGen 5: 101\nGen 6: {}\nGen 4: 188\nGen 5: 1056\nGen 6: {}",
    ],
)
def test_both_parts_are_checked(form, dimensions):
    def message(*answers):
        return verdict_of(form.format(*answers), dimensions=dimensions)[1]

    assert re.fullmatch("Correct: .* in 3-D; .* in 4-D.", message(112, 848))
    assert message(113, 848).startswith("Wrong in cycle 6 in 3-D: the total")
    assert message(112, 849).startswith("Wrong in cycle 6 in 4-D: the total")


@pytest.mark.parametrize("form", ["4D: {}", "4 dimensions\nCycle 6: {}"])
def test_a_lone_total_is_checked_in_the_dimensions_that_it_names(form):
    word, message = verdict_of(form.format(112), dimensions=3)
    assert word == "wrong"
    assert "in 4-D" in message
    assert "should be 848" in message
    assert verdict_of(form.format(848), dimensions=3)[1].endswith("Try -d 4.")
    assert verdict_of(form.format(848), dimensions=4)[0] == "correct"


def test_a_part_that_the_source_cannot_have_is_not_read():
    word, message = verdict_of("Part 1: 5\nPart 2: 9", generations=0, size=(3, 3, 3))
    assert word == "unreadable"
    assert "cannot be run in 4 dimensions" in message


def test_headings_may_count_from_0_or_1_but_must_reach_the_last_cycle():
    def headed(first, totals):
        return verdict_of(
            "\n".join(f"Cycle {n}: {t}" for n, t in enumerate(totals, first)), "glider", 3, 3
        )

    assert headed(0, [11, 21, 38])[1].endswith("The heading on line 1 was taken for cycle 1.")
    assert headed(1, [5, 11, 21, 38])[0] == "correct"
    assert verdict_of("Cycle 0: 5\nCycle 1: 5", "glider", 2, 2)[0] == "correct"
    assert headed(1, [5, 11, 21])[1].endswith("taken for cycle 0.")
    assert headed(1, [5, 11, 21])[0] == "wrong"
    assert headed(0, [11, 21, 38, 58])[0] == "unreadable"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Cycle 2: 21\nCycle 3: 38", "correct"),
        ("Cycle 2: 21\nCycle 3: 38\nAnswer: 38", "wrong"),
        ("11\n21\n38\n58", "unreadable"),
        ("Cycle 2: 21\nCycle 30: 5", "unreadable"),
    ],
)
def test_a_program_that_ran_past_the_last_cycle_is_told_so(text, word):
    found, message = verdict_of(text, generations=2)
    assert (found, "ran past -n" in message) == (word, True)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("After 2026 cycles\nTotal active: 5", {"generations": None}),
        ("After 2026 cycles\nTotal active: 5", {"generations": None, "dimensions": 4}),
        ("After 6 cycles: 112\nAfter 2026 cycles: 5", {}),
        (f"Cycle {10**40}: 5", {"generations": None, "dimensions": 2}),
        ("3D: 112\n12D: 5", {}),
        ("3D: 112\n900D: 5", {}),
    ],
)
def test_no_printout_starts_a_long_run(text, options, monkeypatch):
    def step(universe, generations=1):
        assert generations <= 6
        assert universe.dimensions <= 4
        real_step(universe, generations)

    real_step = Universe.step
    monkeypatch.setattr(Universe, "step", step)
    assert verdict_of(text, **options)[0] == "unreadable"


def test_no_printout_starts_a_long_search_for_its_mistake(monkeypatch):
    def scan(*_):
        pytest.fail("the grid was scanned cell by cell")

    monkeypatch.setattr(mistakes, "_step_in_place", scan)
    assert verdict_of("After 40 cycles\nTotal active: 4", generations=None)[0] == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        "Answers: 112/849",
        "112 / 849",
        "Answer: 112 of 97",
        *(f"Part 1: 112\nPart 2: {nothing}" for nothing in ("null", "NaN", "undefined")),
    ],
)
def test_no_second_answer_is_passed_over_in_silence(text):
    assert verdict_of(text)[0] != "correct"


@pytest.mark.parametrize(
    "text", ["112\n0.003", "Cycle 5/20: 101\nCycle 6/20: 112", "After 6 of 20 cycles: 112"]
)
def test_seconds_and_a_count_of_cycles_claim_nothing(text):
    assert verdict_of(text)[0] == "correct"


def test_a_far_cycle_is_run_when_it_is_asked_for():
    assert verdict_of("Cycle 2026: 0", "#", 2, None)[0] == "unreadable"
    assert verdict_of("Cycle 2026: 0", "#", 2, 2026)[0] == "correct"


def test_one_picture_and_an_answer_need_their_cycle():
    text = "..#\n#.#\n.##\nAnswer: 5"
    word, message = verdict_of(text, "glider", 2, None)
    assert (word, message.endswith("Give it with -n.")) == ("unreadable", True)
    assert verdict_of(text, "glider", 2, 2)[0] == "correct"


def test_numbered_rows_of_digits_are_not_taken_for_coordinates():
    text = "Cycle 1\n-1 00000\n 0 00010\n 1 00010\n 2 00010"
    assert verdict_of(text, "###", 2, 1)[0] == "unreadable"


def test_a_column_mark_may_stand_under_any_name_of_a_layer():
    layers = ["#..\n..#\n.#.", "#.#\n.##\n.#.", "#..\n..#\n.#."]
    text = "".join(f"Ebene {z}\nx=0\n{rows}\n" for z, rows in enumerate(layers, -1))
    assert verdict_of(f"Cycle 1\n{text}", generations=1)[0] == "correct"


@pytest.mark.parametrize("cells", ["(1, -1)\n(1, 0)\n(1, 1)", "-1 .#.\n 0 .#.\n 1 .#."])
def test_right_cells_that_are_shown_twice_are_unreadable(cells):
    word, message = verdict_of(f"Cycle 1\n{cells}\n\n{cells}", "###", 2, 1)
    assert (word, "shows some cells twice" in message) == ("unreadable", True)


def test_a_code_with_states_is_read_under_the_given_rule():
    assert check("xq1_03_3", "After 1 cycles: 4", rule="/2/3")


def picture(cycle, row=lambda y, cells: "".join(".#"[cell] for cell in cells), survival=(2, 3)):
    cells = history(2, survival)[cycle]
    xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
    return "\n".join(row(y, [int((x, y) in cells) for x in xs]) for y in ys)


def flat_verdict(text, generations=None):
    return verdict_of(text, " ".join(ROWS), 2, generations)


@pytest.mark.parametrize("generations", [None, 3])
@pytest.mark.parametrize(
    ("form", "first"),
    [
        ("t={n}\n{total} cubes\n{rows}", 1),
        ("t={m}\n{total} cubes", 0),
        ("Gen {m}\n{rows}", 0),
        ("Gen {m}\n{rows}", 1),
    ],
)
def test_headings_may_count_from_1_whether_or_not_the_start_is_shown(form, first, generations):
    def text(survival):
        cycles = history(2, survival)
        return "\n".join(
            form.format(n=n, m=n + 1, total=len(cycles[n]), rows=picture(n, survival=survival))
            for n in range(first, 4)
        )

    assert flat_verdict(text((2, 3)), generations)[0] == "correct"
    assert flat_verdict(text((3,)), generations)[0] == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        f"{picture(0)}\n\n{picture(3)}",
        f"{picture(2)}\n\n{picture(3)}",
        f"{picture(3)}\nActive: 13\n13",
        "Active: 10\nActive: 11\nActive: 13\n13",
    ],
)
def test_a_cycle_that_nothing_names_is_not_called_wrong(text):
    word, message = flat_verdict(text)
    assert (word, message.endswith("Give it with -n.")) == ("unreadable", True)


@pytest.mark.parametrize("generations", [None, 3])
@pytest.mark.parametrize("total", ["Active", "Lebendig"])
def test_an_answer_under_bare_counters_is_not_taken_for_one_of_them(total, generations):
    cycles = "".join(f"{n}\n{total}: {len(cells)}\n" for n, cells in enumerate(history(2)))
    assert flat_verdict(f"{cycles}13", generations)[0] != "wrong"
    for wrong in 14, 0:
        assert flat_verdict(f"{cycles}{wrong}", generations)[0] != "correct"


def test_right_cycles_say_which_one_follows_them():
    assert flat_verdict("\n\n".join(map(picture, [0, 1, 3])))[0] == "wrong"
    assert verdict_of("5 11 22 38", generations=None)[1].startswith("Wrong in cycle 2")


@pytest.mark.parametrize("gap", [" ", "\t", ", "])
@pytest.mark.parametrize("top", [0, 1, 10])
def test_rows_of_spaced_digits_may_have_numbers(gap, top):
    def text(survival):
        def row(y, cells):
            return gap.join([f"{y + top:3}", *map(str, cells)])

        return "\n".join(f"t={n}\n{picture(n, row, survival)}" for n in range(4))

    assert flat_verdict(text((2, 3)), 3)[0] == "correct"
    word, message = flat_verdict(text((2, 3, 4)), 3)
    assert (word, message.startswith("Wrong in cycle 1: the cell at")) == ("wrong", True)


@pytest.mark.parametrize(
    ("source", "dimensions", "rows"),
    [
        ("## ##", 2, "0 1 1\n1 1 1"),
        ("## ##", 2, "0 1 1\n0 1 1"),
        ("###", 3, "0 0 0\n1 0 0\n2 0 0"),
        ("glider", 4, "z=0, w=0\n0 0 1 0\n1 0 0 1\n2 1 1 1"),
    ],
)
def test_a_first_digit_may_be_a_row_s_number_a_cell_or_a_coordinate(source, dimensions, rows):
    assert verdict_of(f"Cycle 0\n{rows}", source, dimensions, 0)[0] == "correct"


@pytest.mark.parametrize("generations", [None, 3])
@pytest.mark.parametrize(
    "text",
    [
        "cycle\n1\n2\n3",
        "generation\n3",
        "cycle,born\n1,8\n2,14\n3,26",
        "| cycle |\n|---|\n| 0 |\n| 3 |",
        "Runde 0\nRunde 1\nRunde 2\nRunde 3",
        "0 1 2 3",
    ],
)
def test_cycles_without_their_totals_are_unreadable(text, generations):
    assert verdict_of(text, generations=generations)[0] == "unreadable"


def test_a_column_of_totals_may_have_a_name_that_we_do_not_know():
    assert verdict_of("cycle,lebendig\n1,11\n2,21\n3,38", generations=3)[0] == "correct"
    assert verdict_of("cycle,lebendig\n1,11\n2,21\n3,39", generations=3)[0] == "wrong"


@pytest.mark.parametrize(
    "crash",
    [
        "Traceback (most recent call last):",
        "MemoryError",
        "KeyboardInterrupt",
        "ValueError: max() arg is an empty sequence",
        'Exception in thread "main" java.lang.NullPointerException',
        "Segmentation fault (core dumped)",
        "Killed",
    ],
)
def test_a_right_answer_before_a_crash_is_not_correct(crash):
    word, message = verdict_of(f"Part 1: 112\n{crash}")
    assert (word, "the program failed" in message) == ("unreadable", True)
    assert verdict_of(f"Part 1: 112\n{crash}", strict=False)[0] == "correct"
    assert verdict_of(f"Part 1: 113\n{crash}")[0] == "wrong"


@pytest.mark.parametrize("words", ["No errors", "Finished without error", "Default rules"])
def test_words_that_deny_an_error_are_mere_words(words):
    assert verdict_of(f"Part 1: 112\n{words}")[0] == "correct"
