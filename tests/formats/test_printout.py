"""Layered printouts: ours, the exercise's and the puzzle's."""

import io
from contextlib import suppress

import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES, assert_refused, hyperlife

from hyperlife import HyperlifeError, Pattern, Rule, Universe, load
from hyperlife._cells import Cells
from hyperlife._document import Document
from hyperlife._formats.plain import printout

FIXTURE = CASES / "printout-version-1.txt"
SAVED = FIXTURE.read_text()


def saved(universe):
    stream = io.BytesIO()
    printout.write(universe._inside.document(), stream)
    return stream.getvalue().decode()


def state(universe):
    names = ("pattern", "dimensions", "rule", "size", "edges", "generation")
    return [getattr(universe, name) for name in names]


@st.composite
def universes(draw):
    dimensions = draw(st.integers(1, 6))
    size = draw(st.none() | st.tuples(*[st.sampled_from([1, 2, 5, 65, 10**20])] * dimensions))
    near = st.integers(-4, 4)
    anywhere = draw(st.sampled_from([near, near.map(lambda v: v - 10**25), near | st.integers()]))
    axes = [st.integers(0, length - 1) for length in size] if size else [anywhere] * dimensions
    cells = Pattern.from_cells(draw(st.lists(st.tuples(*axes), max_size=12)), dimensions)
    return Universe(
        Document(cells._cells, generation=draw(st.sampled_from([0, 1, 10**30]))),
        rule=draw(st.sampled_from(["B3/S23", "B36/S23", "B2/S"])),
        size=size,
        edges=size and draw(st.sampled_from(["dead", "wrap"])),
    )


def test_layers_share_one_frame_with_true_coordinates():
    cells = Pattern([(-3, -1, -1, 0), (-1, 0, 2, 0)])._cells
    assert printout.render(Document(cells, generation=1), seconds=0.25).splitlines() == [
        "After 1 cycles",
        "z=-1, w=0",
        "    x=-3",
        " -1 #..",
        "  0 ...",
        "z=2, w=0",
        "    x=-3",
        " -1 ...",
        "  0 ..#",
        "Time: 0.250000 s",
        "Total active: 2",
    ]


def test_the_plain_case_mentions_no_settings():
    assert printout.render(Universe("###")._inside.document()) == (
        "Starting condition\n   x=0\n 0 ###\nTotal active: 3"
    )


def test_version_1_reads_and_writes_as_it_always_did():
    universe = load(FIXTURE)
    cells = Pattern([(1, 0, 0), (0, 1, 2), (3, 1, 2)])
    assert state(universe) == [cells, 3, Rule("B36/S23"), (4, 2, 3), "wrap", 7]
    assert saved(universe) == SAVED


@settings(max_examples=150)
@given(universes())
def test_a_saved_printout_loses_nothing(universe):
    assert state(Universe(saved(universe))) == state(universe)


@settings(max_examples=150)
@given(universes())
def test_what_is_printed_reads_back_unless_it_is_a_summary(universe):
    text = printout.render(universe._inside.document(), seconds=1.5)
    if "Too large" in text:
        with pytest.raises(ValueError, match="only a summary"):
            Universe(text)
    else:
        assert state(Universe(text)) == state(universe)


def test_numbers_may_pass_python_s_limit_on_digits():
    universe = Universe(Pattern([(10**5000, -(10**5000), 10**5000), (0, 0, 0)]))
    assert Universe(saved(universe)).pattern == universe.pattern


def test_scattered_cells_make_a_small_file():
    glider = Universe("glider").pattern
    assert len(saved(Universe(glider | glider.shift(10**30, 10**30)))) < 1000


def test_every_cut_of_a_saved_printout_is_refused():
    for length in range(len(SAVED.rstrip())):
        with pytest.raises(HyperlifeError):
            Universe(SAVED[:length])


def test_the_puzzle_s_layout_is_read():
    universe = Universe(
        "Before any cycles:\n\nz=0, w=0\n.#\n\n\nAfter 1 cycle:\n\n"
        "z=-1, w=-1\n#.\n..\n\nz=0, w=-1\n..\n.#\n"
    )
    assert (set(universe.pattern), universe.generation) == ({(0, 0, -1, -1), (1, 1, 0, -1)}, 1)


def test_plain_layers_give_a_board_their_size():
    assert Universe("z=0\n#..\n...\nz=1\n...\n...", edges="wrap").size == (3, 2, 2)


def test_the_exercise_s_numbered_printout_keeps_true_coordinates():
    start = Universe("glider", dimensions=4).pattern.shift(-1, -1)
    assert set(load(CASES / "printout-4d.txt").pattern) == naive.step(start, generations=2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ((CASES / "printout-3d.txt").read_text(), "layers differ in height"),
        ((CASES / "printout-4d.txt").read_text().replace("\n", " "), "marks x=0"),
        ("After 6 cycles\nTotal active: 112", "only a total"),
        ("Total active: 0", "only a total"),
        (SAVED.replace("version 1", "version 3"), "newer hyperlife"),
        (SAVED.replace("active: 3", "active: 4"), "line 13: the total is 4"),
        (SAVED.replace("#..#", "#?.#"), "line 12: '?' is not a cell"),
        (SAVED.replace("z=2", "z=0"), "line 9: the layer 'z=0' comes twice"),
        (SAVED.replace("z=2", "z=2, w=0"), "line 9"),
        (SAVED.replace("z=2", "z=2, x7=0"), "line 9"),
        ("z=0, z=1\n.#", "line 1: a layer is named by z, w, x5, x6 and so on, each once"),
        (SAVED.replace(" 1 #..#", "#..#"), "line 12: some rows have numbers"),
        (SAVED.replace("wrap edges", "twisted edges"), "line 4"),
        (SAVED.replace("4x2x3", "4x2"), "do not fit 2 dimensions"),
        ("z=0\n010\n001", "line 2: '010' is not part of a printout"),
        ("z=0\n.#.\n# #", "line 3"),
        ("z=0\no#o\noo#", "line 2: beside '#' or '*', an 'o' may be a dead cell or a live one"),
        ("z=0\nooo\n###", "line 3: beside '#'"),
        ("z=0\n.#.\n..#\n\n###\n...", "line 5: one cycle has several pictures"),
        ("z=0\n.#. #..\n..# .#.", "line 3: this line holds several rows"),
        ("z=0\n #\n  #\n###", "line 3: a space"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_printout_that_leaves_the_cells_in_doubt_is_refused(text, words):
    with pytest.raises(HyperlifeError) as refusal:
        Universe(text)
    assert words in str(refusal.value)


class Cube(Cells):
    """Too many cells to list or paint."""

    dimensions = 10_000

    def _count(self):
        return 3**10_000

    def _measure(self):
        return (range(-5, 8), *[range(-1, 2)] * 9999)

    _list = _paint = None


def test_a_huge_pattern_gets_a_short_summary_without_being_listed():
    _, bounds, advice, total = printout.render(Document(Cube(), generation=1)).splitlines()
    assert bounds == "Too large to print. Bounds: x -5..7, y to x10000 -1..1"
    assert "-o" in advice
    assert len(total) == len("Total active: ") + 4772
    with pytest.raises(ValueError, match="hyperlife"):
        printout.write(Document(Cube()), io.BytesIO())


@pytest.mark.parametrize(("side", "is_drawn"), [(310, True), (315, False)])
def test_the_summary_starts_at_a_hundred_thousand_characters(side, is_drawn):
    text = printout.render(Document(Pattern([(0, 0), (side - 1, side - 1)])._cells))
    assert ("#" in text) == is_drawn


@pytest.mark.parametrize("flags", [[], ["--each"], ["--size", "5x5x5", "--rule", "B3/S234"]])
def test_the_command_s_output_reads_back(flags, tmp_path):
    result = hyperlife("run", "glider", "-d", 3, "-n", 3, *flags)
    hyperlife("run", "glider", "-d", 3, "-n", 3, *flags, "-o", tmp_path / "out.txt")
    assert state(Universe(result.stdout)) == state(load(tmp_path / "out.txt"))
    assert Universe(result.stdout).generation == 3


def test_the_command_s_totals_are_not_taken_for_cells():
    totals = hyperlife("run", "glider", "--count").stdout
    assert_refused(hyperlife("run", "-", stdin=totals), "only a total")


@settings(max_examples=400)
@given(st.data())
def test_a_mutated_printout_gives_its_total_or_a_refusal(data):
    start = data.draw(st.integers(0, len(SAVED) - len("Total active: 3\n") - 4))
    patch = data.draw(st.text("#. \n-019zx=,:", max_size=3))
    with suppress(HyperlifeError):
        text = SAVED[:start] + patch + SAVED[start + data.draw(st.integers(0, 3)) :]
        assert printout.read(text, "mutated").cells.population == 3
