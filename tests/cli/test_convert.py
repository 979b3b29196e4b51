"""`hyperlife convert` and `hyperlife info`."""

import json
import os
import resource
import subprocess
import sys

import pytest
from click.testing import CliRunner
from formats_support import GLIDER, WRITABLE, black_on_white, png_bytes, read, settings_of, written
from support import COMMAND, assert_refused, hyperlife

from hyperlife import Pattern, Universe, load
from hyperlife._cli.files import convert_command as convert
from hyperlife._cli.files import info_command as info


def invoke(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("format", WRITABLE)
def test_every_format_converts_both_ways_and_is_described(format, tmp_path):
    suffix, options = WRITABLE[format]
    universe = Universe(GLIDER, **options)
    ours, theirs, back = (tmp_path / name for name in ("a.hyperlife", f"b{suffix}", "c.hyperlife"))
    universe.save(ours)
    assert invoke(convert, ours, theirs, "--to", format).output == ""
    assert invoke(convert, theirs, back).output == ""
    assert (load(back).pattern, settings_of(load(back))) == (
        universe.pattern,
        settings_of(universe),
    )
    assert invoke(convert, ours, "-", "--to", format).stdout_bytes == written(universe, format)
    facts = json.loads(invoke(info, theirs, "--json").output)
    assert (facts["format"], facts["rule"], facts["population"]) == (format, str(universe.rule), 5)
    assert facts["size"] == [3, 3, *[1] * (universe.dimensions - 2)]


def test_a_png_converts_and_is_described(tmp_path):
    (tmp_path / "a.png").write_bytes(png_bytes(black_on_white(GLIDER)))
    assert "bo$2bo$3o!" in invoke(convert, tmp_path / "a.png", "-", "--to", "rle").output
    assert "Format: png" in invoke(info, tmp_path / "a.png").output


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.RLE", "rle"), ("a.mc.gz", "macrocell"), ("a.lif", "life105"), ("a", "printout")],
)
def test_the_suffix_names_the_format(name, format, tmp_path):
    invoke(convert, "glider", tmp_path / name)
    assert f"Format: {format}" in invoke(info, tmp_path / name).output


def test_info_shows_the_facts_and_harmless_comments():
    text = (
        "#CXRLE Pos=-1,0 Gen=7\n#N Glider\n#C \x1b[2J\nx = 3, y = 3, rule = 23/36:T8,7\nbo$2bo$3o!"
    )
    assert hyperlife("info", "-", stdin=text).stdout.splitlines() == [
        "Format: rle",
        "Name: Glider",
        "Rule: B36/S23",
        "Dimensions: 2",
        "Edges: wrap",
        "Board: 8x7",
        "Generation: 7",
        "Population: 5",
        "Size: 3x3",
        "Position: x=3, y=3",
        "Comments:",
        "  \\x1b[2J",
    ]


def test_convert_says_what_a_format_drops():
    result = hyperlife("convert", "-", "-", "--to", "cells", stdin="#CXRLE Pos=5,5 Gen=1\n3o!")
    assert read(result.stdout).pattern == Pattern([(0, 0), (1, 0), (2, 0)])
    assert result.stderr == "The cells format does not keep the position or the generation.\n"


def test_convert_refuses_a_format_that_cannot_hold_the_rule(tmp_path):
    result = hyperlife("convert", "glider", tmp_path / "a.cells", "--rule", "HighLife")
    assert_refused(result, "B36/S23", "Use rle")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.rle", "a.rle.gz", "a.hyperlife"])
def test_a_full_disk_leaves_the_earlier_file_whole(name, tmp_path):
    Universe(Pattern.random((900, 900), seed=1)).save(tmp_path / "soup.npy")
    Universe(GLIDER).save(tmp_path / name)
    result = subprocess.run(
        [*COMMAND, "convert", tmp_path / "soup.npy", tmp_path / name],
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},  # or the limit cuts .pyc files short
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert_refused(result, "Cannot write", status=3)
    assert load(tmp_path / name).pattern == GLIDER
    assert len(list(tmp_path.iterdir())) == 2


KILLED_SAVE = """
import os, signal, sys
from hyperlife import Pattern, Universe
from hyperlife._formats.golly import run_lengths

def batches_then_death(cells, batches=run_lengths.batches):
    yield next(batches(cells))
    os.kill(os.getpid(), signal.SIGKILL)

run_lengths.batches = batches_then_death
Universe(Pattern.random((900, 900), seed=1)).save(sys.argv[1])
"""


def test_a_kill_during_a_save_leaves_the_earlier_file_whole(tmp_path):
    Universe(GLIDER).save(tmp_path / "a.rle")
    killed = subprocess.run([sys.executable, "-c", KILLED_SAVE, tmp_path / "a.rle"], check=False)
    assert killed.returncode == -9
    assert load(tmp_path / "a.rle").pattern == GLIDER
