"""Known answers, refusals, and searches that are long, stopped or resumed."""

import json
import shutil
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil
import pytest
from search_support import METHODS, using
from support import CASES, cases

from hyperlife import HyperlifeError, Pattern, Rule, Universe, predecessors, search
from hyperlife._search import backtracking, race, solutions
from hyperlife._search.periodic import Periodic
from hyperlife._search.solutions import Solutions

# benchmarks/search.py checks these, which take seconds.
LONG = ("parent-torus-30", "three-back-20", "c4-none", "2c5-mirrored", "glider-4555", "glider-5766")
HOPELESS = {"size": (12, 12), "period": 19}


class StopError(Exception):
    pass


def stop_at_call(number):
    calls = iter(range(number - 1))

    def progress(share):
        assert 0 <= share <= 1
        if next(calls, None) is None:
            raise StopError

    return progress


def solver_processes():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] * any("worker_process" in word for word in child.cmdline())
    return found


@pytest.mark.parametrize(
    "case", [c for c in cases("searches.json") if c["name"] not in LONG], ids=lambda c: c["name"]
)
def test_a_recorded_problem_has_its_answer(case):
    if "search" in case:
        found = search(**case["search"], threads=1)
    else:
        found = predecessors(case["source"], **case["predecessors"], threads=1)
    if isinstance(case["answer"], int):
        assert found.count() == case["answer"]
    else:
        assert (found.first() is None) == (case["answer"] == "none")


def test_predecessors_keep_the_place_and_the_rule_of_their_source():
    target = Pattern("glider").shift(10**30, -7)
    parent = predecessors(target, 2, rule="HighLife").first()
    assert parent.rule == Rule("B36/S23") and parent.after(2) == target


def test_a_free_parent_has_only_cells_that_can_reach_the_bounds():
    assert predecessors("#", rule="B1/SV", free=True).count() == 4


def test_a_pattern_on_a_live_background_has_free_parents():
    universe = Universe("glider", rule="B0123478/S01234678")
    universe.step()
    parent = predecessors(universe, free=True, margin=1).first()
    box = [range(axis.start - 1, axis.stop + 1) for axis in universe.pattern.bounds]
    assert parent.after(1).crop(box) == universe.pattern


def test_fixed_cells_keep_just_the_solutions_that_agree():
    ask = {"size": (4, 4), "period": 1, "shift": (1, 0), "rule": "B2/S/3"}
    alive, dead = Pattern.from_array([[0, 0], [0, 2]]), Pattern([(1, 0), (9, 9)])
    expected = {p for p in search(**ask) if p.state((1, 1)) == 2 and (1, 0) not in p}
    assert expected and set(search(**ask, alive=alive, dead=dead)) == expected
    assert search(**ask, alive=alive, dead=dead).first() in expected


def test_nothing_outruns_light():
    assert (
        search((3, 3), shift=(1,), rule="B2/S").count()
        == 0
        < search((2, 4), shift=(1,), rule="B2/S").count()
    )
    assert search((2, 4), shift=(10**30, 0), rule="B2/S").first() is None


def test_a_count_may_pass_what_64_bits_hold():
    # Under B/S01, a still life on a line has no three cells in a row: a tribonacci number.
    counts = [1, 2, 4]
    while len(counts) <= 75:
        counts.append(sum(counts[-3:]))
    assert search((75,), rule="B/S01", threads=1).count() == counts[75] - 1 > 2**65


def test_a_loop_is_lazy():
    assert len(set(islice(search((30, 30)), 5))) == 5


def test_a_solution_that_fails_when_it_is_run_is_never_given_out(monkeypatch):
    monkeypatch.setattr(Periodic, "_shorter_periods", lambda self: iter(()))
    monkeypatch.setattr(Periodic, "step", lambda *_: None)
    with pytest.raises(RuntimeError, match="fails when it is run"):
        search((3, 3)).first()


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: search((400, 400)), "past the limit of 100,000"),
        (lambda: search((3, 3), period=10**12), "1,000"),
        (lambda: predecessors("glider", 10**100), "1,000"),
        (lambda: predecessors(Pattern([(0, 0), (10**40, 0)])), "past the limit"),
        (lambda: search((2,) * 5), "1 to 4 dimensions"),
        (lambda: search((4, 4), rule="Bosco"), "Larger than Life"),
        (lambda: search((4, 4), rule="LifeSuper"), "Super"),
        (lambda: search((4, 4), rule="B3/S23:T9,9"), "names a board"),
        (lambda: search((4, 4), rule="B01/S1", period=3), "has B0"),
        (lambda: search((4, 4), period=0), "at least 1"),
        (lambda: search((4, 4), shift=(1, 0, 0)), "A shift is"),
        (lambda: search((4, 5), symmetry="x=y"), "same length"),
        (lambda: search((2, 2), alive="glider"), "outside the 2x2 box"),
        (lambda: search((4, 4), alive="glider", dead="block"), "both alive and dead"),
        (lambda: search((4, 4), alive=Pattern.from_array([[2]])), "no state 2"),
        (lambda: search((4, 4), time_limit=-1), "time limit"),
        (lambda: search((4, 4), threads=0), "hreads"),
        (lambda: search((9, 9), max_memory=1000).first(), "memory limit"),
        (lambda: predecessors(Pattern()), "no cells"),
        (lambda: predecessors("glider", size=(5, 5), margin=1), "takes no margin"),
    ],
)
def test_bad_questions_are_refused(ask, words):
    with pytest.raises(HyperlifeError, match=words):
        ask()


def test_running_out_of_time_is_never_none():
    with pytest.raises(HyperlifeError, match="time limit"):
        search(**HOPELESS, time_limit=0).first()


def test_a_dead_solver_is_replaced_and_none_outlives_its_search(monkeypatch):
    monkeypatch.setattr(Periodic, "share_of_sat", lambda *_, **__: 1)
    found, killed = set(), []
    for pattern in search((4, 4), period=2, threads=1):
        found.add(pattern)
        if not killed:
            killed += [process.kill() for process in solver_processes()]
    assert (len(found), len(killed), solver_processes()) == (24, 1, [])
    with pytest.raises(StopError):
        search(**HOPELESS, progress=stop_at_call(2)).first()
    assert not solver_processes()


def test_with_no_kernel_sat_does_it_all(monkeypatch):
    monkeypatch.setattr(backtracking, "can_run", lambda: False)
    monkeypatch.setattr(backtracking.Backtracker, "take", None)
    assert search((4, 4), period=2).count() == 24


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("goal", [list, "count", "smallest"])
def test_a_search_that_is_stopped_again_and_again_gives_the_same(
    method, goal, tmp_path, monkeypatch
):
    def answer(**options):
        found = search((5, 4), period=2, **options)
        if goal is list:
            return sorted(map(sorted, found))
        return found.count() if goal == "count" else found.smallest().population

    expected = answer()
    monkeypatch.setattr(solutions, "_SECONDS_BETWEEN_NEWS", 0)
    with using(method, monkeypatch) as threads:
        monkeypatch.setattr(race, "_FIRST_TURN", dict.fromkeys(race.METHODS, 1e-6))
        for calls in range(1, 100):
            with suppress(StopError):
                found = answer(
                    threads=threads, checkpoint=tmp_path / "c", progress=stop_at_call(calls)
                )
                break
    assert calls > 1 and found == expected


def test_a_finished_checkpoint_gives_its_solution_with_no_search(tmp_path, monkeypatch):
    ships = search((5, 5), period=4, shift=(1, 1), checkpoint=tmp_path / "c")
    glider = ships.first()
    monkeypatch.setattr(race.Race, "run", None)
    assert glider and ships.first() == glider


@pytest.mark.parametrize(
    ("goal", "answer", "question"),
    [
        ("count", Solutions.count, {"size": (6, 5), "period": 2}),
        ("all", Counter, {"size": (6, 5), "period": 2}),
        ("first", Solutions.first, {"size": (7, 7), "period": 3, "shift": (1, 0)}),
    ],
)
def test_a_checkpoint_of_version_1_resumes(goal, answer, question, tmp_path):
    saved = Path(shutil.copy(CASES / "search-version-1" / f"search-{goal}.json", tmp_path))
    assert all(json.loads(saved.read_text())["pieces"].values())
    assert answer(search(**question, checkpoint=saved)) == answer(search(**question))


def test_a_file_that_is_not_this_searchs_checkpoint_is_refused_and_kept(tmp_path):
    path = tmp_path / "c"
    search((4, 4), checkpoint=path).count()
    saved = path.read_bytes()
    for content, ask, words in (
        (saved, lambda: search((4, 5), checkpoint=path).count(), "another search"),
        (saved, lambda: search((4, 4), max_population=5, checkpoint=path).count(), "another"),
        (saved, lambda: search((4, 4), checkpoint=path).first(), "goal 'count'"),
        (saved.replace(b'"counted":', b'"counted":1'), None, "damaged"),
        (saved.replace(b'"version":1', b'"version":2'), None, "later version"),
        (b"\xff my notes", None, "not the checkpoint"),
    ):
        path.write_bytes(content)
        with pytest.raises(HyperlifeError, match=words):
            (ask or search((4, 4), checkpoint=path).count)()
        assert path.read_bytes() == content
