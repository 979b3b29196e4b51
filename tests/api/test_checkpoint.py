import shutil
import subprocess
import time

import pytest
from formats_support import GLIDER
from support import CASES, COMMAND, assert_refused, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, load
from hyperlife._api import checkpoint as _checkpoint
from hyperlife._api.checkpoint import Checkpoint
from hyperlife._document import Document

BOARD = {"size": (9, 8), "edges": "wrap"}


def saved_after(generations, path, universe):
    checkpoint = Checkpoint(path, universe)
    assert checkpoint.resume() is universe
    universe.step(generations)
    checkpoint.save(universe)
    return universe


def test_a_run_resumes_with_the_callers_options_and_can_resume_again(tmp_path):
    path = tmp_path / "run"
    unbroken = saved_after(7, path, Universe(GLIDER, **BOARD))
    for generation in (7, 12):
        checkpoint = Checkpoint(path, Universe(".#. ..# ###", engine="sparse", threads=3, **BOARD))
        resumed = checkpoint.resume()
        assert (resumed.generation, resumed.engine, resumed.threads) == (generation, "sparse", 3)
        assert resumed.pattern == unbroken.pattern == load(path).pattern
        resumed.step(5)
        unbroken.step(5)
        checkpoint.save(resumed)


def test_a_checkpoint_of_version_1_still_resumes(tmp_path):
    path = shutil.copy(CASES / "version-1" / "checkpoint.hyperlife", tmp_path)
    assert Checkpoint(path, Universe(GLIDER)).resume().pattern == GLIDER.shift(1, 1)


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (GLIDER, {**BOARD, "rule": "B36/S23"}, "the rule B3/S23, not B36/S23"),
        (GLIDER, {**BOARD, "edges": "dead"}, "wrap edges, not dead"),
        (GLIDER, {**BOARD, "size": (8, 9)}, "another board size"),
        (GLIDER, {**BOARD, "size": (9, 8, 1)}, "2 dimensions, not 3"),
        (GLIDER.shift(1, 0), BOARD, "another starting pattern"),
        (GLIDER.flip().shift(2, 0), BOARD, "another starting pattern"),
        (Document(GLIDER._cells, generation=1), BOARD, "another starting pattern"),
    ],
)
def test_a_checkpoint_of_another_run_is_refused_and_left_alone(source, options, words, tmp_path):
    path = tmp_path / "run"
    saved_after(7, path, Universe(GLIDER, **BOARD))
    before = path.read_bytes()
    with pytest.raises(HyperlifeError, match=words):
        Checkpoint(path, Universe(source, **options)).resume()
    assert path.read_bytes() == before


def test_a_start_too_large_to_list_is_told_apart_too(tmp_path, monkeypatch):
    monkeypatch.setattr(_checkpoint, "_MAX_VALUES_LISTED", 0)
    first, again, other = (Universe(Pattern.random((9, 8), seed=seed)) for seed in (1, 1, 2))
    saved_after(2, tmp_path / "run", first)
    assert Checkpoint(tmp_path / "run", again).resume().generation == 2
    with pytest.raises(HyperlifeError, match="another starting pattern"):
        Checkpoint(tmp_path / "run", other).resume()


@pytest.mark.parametrize("name", ["a.rle", "a.hyperlife"])
def test_an_ordinary_file_is_not_taken_for_a_checkpoint(name, tmp_path):
    Universe(GLIDER).save(tmp_path / name)
    with pytest.raises(HyperlifeError, match="not a checkpoint"):
        Checkpoint(tmp_path / name, Universe(GLIDER)).resume()


def test_a_checkpoint_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    with pytest.raises(HyperlifeError, match="Cannot write"):
        Checkpoint(tmp_path / "absent" / "run", Universe(GLIDER)).resume()


@pytest.mark.parametrize("seconds_a_save", [0, 10])
def test_saves_start_early_and_take_a_small_share_of_the_time(
    seconds_a_save, tmp_path, monkeypatch
):
    now, saves = 0.0, []

    def slow_write(document, stream, start):
        nonlocal now
        saves.append(now)
        now += seconds_a_save

    monkeypatch.setattr(_checkpoint, "monotonic", lambda: now)
    monkeypatch.setattr(_checkpoint.native, "write", slow_write)
    universe = Universe(GLIDER)
    checkpoint = Checkpoint(tmp_path / "run", universe)
    while now < 1000:
        now += 0.5
        universe.step()
        checkpoint.tick(universe)
    assert saves[0] <= 2
    assert saves[-1] >= 1000 - max(30, 21 * seconds_a_save)
    assert len(saves) < 60
    assert (len(saves) - 1) * seconds_a_save <= 0.05 * now


def test_a_killed_run_resumes_to_the_cells_of_an_unbroken_one(tmp_path):
    Universe(Pattern.random((60, 60), seed=1)).save(tmp_path / "soup.rle")
    run = ["run", "soup.rle", "--engine", "sparse", "--checkpoint", "saved"]
    with subprocess.Popen([*COMMAND, *run, "-n", "1e9"], cwd=tmp_path) as process:
        for _ in range(1200):
            if (tmp_path / "saved").exists() or process.poll() is not None:
                break
            time.sleep(0.05)
        process.kill()
    goal = load(tmp_path / "saved").generation + 100
    assert goal > 100
    assert hyperlife(*run, "-n", goal, "-o", "end.rle", cwd=tmp_path).returncode == 0
    unbroken = load(tmp_path / "soup.rle")
    unbroken.step(goal)
    end = load(tmp_path / "end.rle")
    assert (end.generation, end.pattern) == (goal, unbroken.pattern)
    assert_refused(hyperlife(*run, "--rule", "B36/S23", cwd=tmp_path), "checkpoint", "B36/S23")
