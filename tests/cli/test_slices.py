"""`--slice` crops what `run` and `convert` print or save."""

import json

import naive
import pytest
from support import assert_refused, hyperlife

from hyperlife import Pattern, Universe, load

GLIDER_4D = {(x, y, 0, 0) for x, y in Universe("glider").pattern}
AFTER_2 = naive.step(GLIDER_4D, generations=2)
RUN = ("run", "glider", "-d", 4, "-n", 2)


def test_one_layer_of_a_4_d_run_is_printed():
    printed = hyperlife(*RUN, "--slice", "z=2,w=0").stdout
    assert [line for line in printed.splitlines() if "z=" in line] == ["z=2, w=0"]
    assert set(Universe(printed).pattern) == {cell for cell in AFTER_2 if cell[2:] == (2, 0)}


def test_a_fixed_frame_keeps_its_dead_margins_in_every_cycle():
    printed = hyperlife("run", "###", "--each", "--slice", "x=-2..4,y=-3..3").stdout
    rows = [
        words[1] for line in printed.splitlines() if "." * 2 in line for words in [line.split()]
    ]
    blank = ["......."]
    assert rows == [*blank * 3, "..###..", *blank * 5, *["...#..."] * 3, *blank * 2]


def test_totals_are_those_of_the_slice_unless_it_frames_a_picture(tmp_path):
    inside = sum(cell[3] == 0 and cell[0] <= 1 for cell in AFTER_2)
    flags = (*RUN, "--slice", "x=-9..1,w=0")
    assert hyperlife(*flags, "--count").stdout == f"Total active: {inside}\n"
    assert json.loads(hyperlife(*flags, "--json").stdout)["population"] == inside
    drawn = hyperlife(*flags, "--count", "-o", tmp_path / "a.svg")
    assert drawn.stdout == f"Total active: {len(AFTER_2)}\n"


def test_a_file_gets_the_slice_and_the_checkpoint_the_whole(tmp_path):
    hyperlife(*RUN, "--slice", "w=1..2", "-o", "a.csv", "--checkpoint", "c", cwd=tmp_path)
    assert set(load(tmp_path / "a.csv").pattern) == {cell for cell in AFTER_2 if cell[3] > 0}
    assert set(load(tmp_path / "c").pattern) == AFTER_2


def test_one_layer_goes_into_a_flat_format(tmp_path):
    Pattern(AFTER_2).save(tmp_path / "a.hyperlife")
    result = hyperlife("convert", "a.hyperlife", "a.rle", "--slice", "z=2,w=0", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "The slice is written as a 2-D pattern.\n")
    assert set(load(tmp_path / "a.rle").pattern) == {c[:2] for c in AFTER_2 if c[2:] == (2, 0)}


def test_a_flat_slice_keeps_its_states(tmp_path):
    options = {"rule": "B2/S/C3", "dimensions": 3}
    universe = Universe("##", **options)
    universe.step(2)
    universe.save(tmp_path / "a.hyperlife")
    hyperlife("convert", "a.hyperlife", "a.rle", "--slice", "z=1", cwd=tmp_path)
    flat, whole = load(tmp_path / "a.rle").pattern, universe.pattern
    assert set(flat.states) == {1, 2}
    assert {c: flat.state(c) for c in flat} == {c[:2]: whole.state(c) for c in whole if c[2] == 1}


def test_a_slice_with_no_cells_is_no_error():
    assert hyperlife(*RUN, "--slice", "w=99").stdout.endswith("Total active: 0\n")


@pytest.mark.parametrize("suffix", ["vox", "vti", "stl"])
def test_run_and_convert_write_a_slice_as_a_3_d_file(suffix, tmp_path):
    Pattern(AFTER_2).save(tmp_path / "whole.hyperlife")
    Pattern(cell[:3] for cell in AFTER_2 if cell[3] == 0).save(tmp_path / f"wanted.{suffix}")
    hyperlife(*RUN, "--slice", "w=0", "-o", f"run.{suffix}", cwd=tmp_path)
    hyperlife("convert", "whole.hyperlife", f"converted.{suffix}", "--slice", "w=0", cwd=tmp_path)
    wanted, *written = (
        (tmp_path / f"{name}.{suffix}").read_bytes() for name in ("wanted", "run", "converted")
    )
    assert written == [wanted] * 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--slice", "q=1"), "no axis"),
        (("--slice", "z=2..1"), "not a slice"),
        (("--slice", "w=0", "-o", "a.rle"), "cannot hold 3 dimensions"),
        (("--slice", "z=0,w=0", "-o", "a.rle", "--rule", "B4/S10,12"), "only 8"),
    ],
)
def test_a_bad_slice_is_refused_before_the_run(arguments, words, tmp_path):
    assert_refused(
        hyperlife("run", "glider", "-d", 4, "-n", "1e9", *arguments, cwd=tmp_path), words
    )
