"""One small job for each compiled kernel, and each command once.

`.ci/portability` runs these under emulators, where every kernel costs a slow compile.
"""

import csv
import json
import re
import subprocess
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from support import COMMAND
from support import hyperlife as command

import hyperlife
from hyperlife import Pattern, Universe, _compiler, census, evolve
from hyperlife._api.universe import inside
from hyperlife._cells.bitmap import WordCells
from hyperlife._compiler import load_kernels
from hyperlife._engines.batch import plan
from hyperlife._engines.general import engine as ranged
from hyperlife._engines.hashlife import jumps
from hyperlife._engines.light import tiles as light
from hyperlife._engines.symmetric.engine import Planner
from hyperlife._rules import LIFE, transition_of

PACKAGE = Path(hyperlife.__file__).parent
SOUP = Pattern.random((150, 70), 0.35, seed=1)
SOLID = Pattern.random((70, 9, 8), 0.2, seed=1)

CENSUS = "_analysis.settler.kernel"
SEARCH = "_search.kernel"
# For each kernel's module under `_engines`: the engine that uses it, and a universe.
STEPPED = {
    "dense.plane_kernel": ("dense", SOUP, {"edges": "wrap", "threads": 2}),
    "dense.halo_kernel": ("dense", SOUP, {"edges": "klein"}),
    "dense.volume_kernel": ("dense", SOLID, {"edges": "dead"}),
    "dense.volume_kernel, shaped": ("dense", SOLID, {"rule": "0-6/1,3/3/N"}),
    "tiles.bands_kernel": ("tiles", SOUP, {"rule": "B2-a/S12", "threads": 2}),
    "bricks.kernel": ("bricks", SOLID, {}),
    "hashlife.kernel": ("hashlife", SOUP, {}),
    "symmetric.kernel": ("symmetric", "glider", {"dimensions": 4}),
    "general.ranged_kernel": ("general", SOUP, {"rule": "Bosco", "edges": "wrap"}),
}


def module_of(job):
    return f"_engines.{job.partition(',')[0]}"


def has_run(module):
    return any(name == module for name, _ in _compiler._loaded)


def generations_1_and_9(universe):
    return [universe.step(steps) or universe.pattern for steps in (1, 8)]


@pytest.mark.parametrize("kernel", STEPPED)
def test_an_engine_agrees_with_numpy(kernel, monkeypatch):
    engine, start, options = STEPPED[kernel]
    monkeypatch.setattr(ranged, "kernels_for", lambda *_: None)
    expected = generations_1_and_9(Universe(start, engine="general", **options))
    # These two would leave so small a job to NumPy.
    monkeypatch.setattr(ranged, "kernels_for", lambda form, *_: load_kernels(ranged.KERNEL, form))
    monkeypatch.setattr(Planner, "_kernel_pays", lambda *_: True)
    assert generations_1_and_9(Universe(start, engine=engine, **options)) == expected
    assert expected[-1].population and has_run(module_of(kernel))


def test_the_batch_engine_agrees_with_numpy(monkeypatch):
    boards = np.random.default_rng(1).integers(0, 2, (600, 9, 11), np.uint8)
    monkeypatch.setattr(plan, "kernels_for", lambda *_: None)
    expected = evolve(boards, 20, edges="wrap")
    monkeypatch.setattr(plan, "kernels_for", lambda lanes, *_: load_kernels(plan.KERNEL, lanes))
    assert np.array_equal(evolve(boards, 20, edges="wrap", threads=2), expected)
    assert expected.any() and has_run(plan.KERNEL)


def test_the_census_engine_finds_what_the_first_release_found_on_x86():
    found = census(50, seed=7, threads=2).objects
    assert (sum(found.values()), found["xs4_33"], found["xq4_153"]) == (969, 292, 84)
    assert has_run(CENSUS)


def test_the_light_engine_agrees_with_numpy():
    soup = SOUP.crop([range(70), range(60)])
    cells, _ = light.FewTiles(transition_of(LIFE)).advance(WordCells.of(soup._cells), 9)
    assert Pattern._of(cells) == soup.after(9, engine="general")


@pytest.mark.parametrize("size", [(300,), (20, 9, 8), (9, 5, 5, 5)])
def test_the_hashlife_engine_in_other_dimensions_and_on_threads(size, monkeypatch):
    monkeypatch.setattr(jumps, "WORK_ALONE", 5)
    monkeypatch.setattr(jumps, "SHARED_LEVELS", (1, 1, 1, 1))
    soup, rule = Pattern.random(size, 0.2, seed=1), "B2/S1" if len(size) == 1 else "Life"
    expected = soup.after(5, rule=rule, engine="general")
    assert soup.after(5, rule=rule, engine="hashlife", threads=2) == expected


def test_the_streams_engine_agrees_with_numpy():
    universe = Universe(SOUP, engine="hashlife")
    universe.step()
    engine = inside(universe).stepper._current.engine
    engine._now.store.keep_drifts(True)
    engine._now = engine._paired(load_kernels(jumps.STREAMS_KERNEL, engine._rule.form))
    engine._streams = None
    universe.step(64)
    assert engine._now.streams and universe.pattern == SOUP.after(65, engine="general")


def test_both_search_engines_give_the_known_answers():
    assert hyperlife.search((7, 8), threads=2).count() == 683_295 and has_run(SEARCH)
    target = SOUP.crop([range(16)] * 2).after(4)  # too large for backtracking
    assert hyperlife.predecessors(target).first().after() == target


def test_every_kernel_has_a_job_here():
    kernels = {
        ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
        for path in PACKAGE.rglob("*.py")
        if re.search(r"(?m)^ENTRIES\b", path.read_text(encoding="utf-8"))
    }
    assert kernels == {
        CENSUS,
        SEARCH,
        plan.KERNEL,
        light.KERNEL,
        jumps.STREAMS_KERNEL,
        *map(module_of, STEPPED),
    }


def output(*arguments, cwd=None, stdin=None):
    result = command(*arguments, cwd=cwd, stdin=stdin, timeout=600)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_commands_that_run_and_save(tmp_path):
    printout = output("run", ".#. ..# ###", "-d", 3, "-n", 6, "--each")
    assert printout.endswith("Total active: 112\n")
    assert "Correct" in output("check", ".#. ..# ###", "-", "-d", 3, stdin=printout)
    output("run", "glider", "-n", "2**2", "-o", "é.mc.gz", "--checkpoint", "c", cwd=tmp_path)
    output("convert", "é.mc.gz", "a.png", "--slice", "x=0..9", cwd=tmp_path)
    assert json.loads(output("info", "c", "--json", cwd=tmp_path))["position"] == [1, 1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "c", "é.mc.gz"]


def test_the_commands_for_a_class(tmp_path):
    (tmp_path / "roster.txt").write_text("Zoë\nCon\n", encoding="utf-8")  # CON is a device's name
    output("assign", "roster.txt", "-d", 3, "-n", 2, "--seed", "a", "-o", "set", cwd=tmp_path)
    (tmp_path / "in").mkdir()
    output("run", "set/inputs/Zoë.txt", "-d", 3, "-n", 2, "-o", "in/Zoë.txt", cwd=tmp_path)
    command("mark", "set", "in", "-o", "marks.csv", cwd=tmp_path)
    with open(tmp_path / "marks.csv", encoding="utf-8-sig") as marks:
        verdicts = {row["name"]: row["verdict"] for row in csv.DictReader(marks)}
    assert verdicts == {"Zoë": "correct", "Con": "missing"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("patterns",), "gosper-gun"),
        (("rules", "highlife"), "B36/S23"),
        (("formula", "glider", "-n", 1), "3^"),
        (("soup", "--size", "8x8", "--seed", "a"), "#"),
        (("survey", "B36/S23", "--soups", 2, "--size", "8x8", "-n", 4), "B36/S23"),
        (("identify", "glider"), "xq4_153"),
    ],
)
def test_a_command_that_answers(arguments, words):
    assert words in output(*arguments)


def test_a_reader_that_leaves_early_is_no_error():
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    arguments = ["run", "glider", "-d", "4", "-n", "12", "--each"]
    with subprocess.Popen([*COMMAND, *arguments], **pipes) as run:
        run.stdout.readline()
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


def test_view_serves_its_page():
    arguments = ["view", "glider", "--port", "0", "--no-browser"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as view:
        try:
            port, path = re.search(r":(\d+)(/\S*)", view.stdout.readline()).groups()
            connection = HTTPConnection("127.0.0.1", int(port), timeout=120)
            connection.request("GET", path)
            assert b"<canvas" in connection.getresponse().read()
            connection.close()
        finally:
            view.kill()
