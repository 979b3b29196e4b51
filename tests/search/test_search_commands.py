"""`hyperlife search` and `hyperlife reverse`. docs/search.md has more examples, which are run."""

import json
import signal

import pytest
from census_support import running, scheduler, wait_for, worker
from support import COMMAND, assert_refused, hyperlife

from hyperlife import Pattern, Universe, load, search
from hyperlife._analysis import workers
from hyperlife._search import race, solutions
from hyperlife._search.periodic import Periodic

BLINKERS = ("search", "--size", "3x3", "--period", 2)


def test_all_solutions_are_printed_or_saved_one_after_another(tmp_path):
    lines = hyperlife(*BLINKERS, "--all", "--json").stdout.splitlines()
    assert {Universe(line).pattern for line in lines} == set(search((3, 3), period=2))
    assert hyperlife(*BLINKERS, "--all", "-o", tmp_path / "all.rle").stdout == ""
    assert (tmp_path / "all.rle").read_text().count("!") == len(lines) == 2


def test_none_is_status_1_and_writes_no_file(tmp_path):
    result = hyperlife("search", "--size", "2x2", "--period", 2, "--count", "--json")
    assert (json.loads(result.stdout), result.returncode) == ({"count": 0}, 1)
    result = hyperlife("reverse", "#", "--size", "1x1", "-o", tmp_path / "parent.rle")
    assert_refused(result, "Garden of Eden", status=1)
    assert not list(tmp_path.iterdir())


def test_a_saved_predecessor_keeps_its_board_and_rule(tmp_path):
    board = ("--rule", "B36/S23:K5*,6")
    hyperlife("reverse", "glider", *board, "-n", 2, "--smallest", "-o", tmp_path / "parent.rle")
    universe = load(tmp_path / "parent.rle")
    universe.step(2)
    assert (universe.edges, universe.pattern) == ("klein", Pattern("glider"))
    same = tmp_path / "parent.rle"
    assert_refused(hyperlife("reverse", same, "-o", same))


def test_a_solution_can_be_drawn(tmp_path):
    assert hyperlife(*BLINKERS, "-o", tmp_path / "blinker.png").returncode == 0
    assert load(tmp_path / "blinker.png").population == 3


@pytest.mark.parametrize(
    ("flags", "words", "status"),
    [
        (("--all", "--count"), "not both", 2),
        (("--shift", "left"), "not a shift", 2),
        (("--all", "-o", "all.npy"), "With --all", 2),
        (("--size", "12x12", "--period", 19, "--time-limit", 0), "time limit", 3),
    ],
)
def test_refusals(flags, words, status, tmp_path):
    assert_refused(hyperlife(*BLINKERS, *flags, cwd=tmp_path), words, status=status)


def test_ctrl_c_keeps_the_checkpoint(tmp_path):
    path = tmp_path / "c"
    flags = ("--size", "12x12", "--period", 19, "--threads", 1, "--checkpoint", path)
    with running(*COMMAND, "search", *flags) as process:
        wait_for(path.exists)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, "Interrupted.\n")
    assert len(json.loads(path.read_text())["pieces"]["backtracking"]) > 1


def test_a_workers_death_changes_no_count(monkeypatch):
    expected = search((6, 6), period=2).count()
    monkeypatch.setattr(workers.DaskWorkers, "seconds_a_batch", 0.004)
    monkeypatch.setattr(solutions, "_SECONDS_BETWEEN_NEWS", 0)
    monkeypatch.setattr(Periodic, "share_of_sat", lambda *_, **__: 0.5)
    monkeypatch.setattr(race, "_START_UP", dict.fromkeys(race.METHODS, 0))
    with scheduler() as (_, address), worker(address) as doomed, worker(address):

        def kill_midway(share):
            if share:
                doomed.kill()

        assert search((6, 6), period=2, scheduler=address, progress=kill_midway).count() == expected
        assert doomed.wait(60)
