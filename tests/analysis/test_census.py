import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest
from census_support import running, running_census, soups_in, wait_for
from support import CASES, ROOT, assert_refused, cases, hyperlife

from hyperlife import HyperlifeError, Pattern, census, identify
from hyperlife._analysis import settler, workers
from hyperlife._analysis.census import batch, results
from hyperlife._analysis.census.results import Tally
from hyperlife._analysis.clusters import Cluster

APGSEARCH_SHARES = {
    "xs4_33": 30.8,
    "xp2_7": 28.6,
    "xs6_696": 16.5,
    "xq4_153": 8.8,
    "xs7_2596": 4.8,
    "xs5_253": 4.4,
    "xs6_356": 3.1,
    "xs4_252": 1.0,
}


def settings(**options):
    return census(0, **options)._settings


@pytest.fixture(scope="module")
def life():
    return census(20_000, seed=7, threads=1)


def test_life_has_the_shares_that_apgsearch_finds(life):
    total = sum(life.objects.values())
    assert total / life.soups == pytest.approx(22.2, abs=0.9)
    for code, share in APGSEARCH_SHARES.items():
        assert 100 * life.objects[code] / total == pytest.approx(share, abs=0.5)


def test_threads_and_batches_change_nothing(life, monkeypatch):
    monkeypatch.setattr(workers.Threads, "seconds_a_batch", 0.01)
    monkeypatch.setattr(settler, "_WORK_A_CALL", 20_000)
    assert census(20_000, seed=7, threads=2) == life


def last_settler():
    return [*settler._this_thread.settlers.values()][-1]


def cramped(soups, count, part, room):
    """A batch's tally with the room of one part cut, and how many shapes the pool then holds."""
    batch.run_batch(soups, 0, 0)
    used = last_settler()
    used._empty_pool()
    getattr(used.job, part).room = room
    tally = batch.run_batch(soups, 0, count)
    del settler._this_thread.settlers
    return tally, len(used._objects)


def test_a_full_pool_of_shapes_changes_nothing():
    soups = settings(rule="5766", dimensions=3)
    tally, shapes = cramped(soups, 2000, "pool", 600)
    assert tally == batch.run_batch(soups, 0, 2000)
    assert shapes < len(last_settler()._objects)


@pytest.mark.parametrize(
    ("size", "rule", "part", "room"),
    [
        ((16, 16), "Life", "trail", 100),
        ((32, 32), "Life", "tiling", 256),
        ((8, 8, 8), "5766", "lists", 970),
    ],
)
def test_a_soup_that_outgrows_the_kernel_is_run_without_it(size, rule, part, room, monkeypatch):
    soups = settings(rule=rule, size=size)
    expected = batch.run_batch(soups, 0, 30)
    monkeypatch.setattr(batch, "settle_slowly", slow := Mock(wraps=batch.settle_slowly))
    assert cramped(soups, 30, part, room)[0] == expected
    assert slow.called


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (40, {}),
        (2, {"size": (60, 25), "density": 0.3}),
        (60, {"rule": "B3678/S34678"}),
        (40, {"rule": "B1/S0", "size": 3, "dimensions": 1, "max_population": 30}),
        (30, {"rule": "W108"}),
        (30, {"rule": "W24"}),
        (80, {"rule": "4555", "dimensions": 3}),
        (30, {"rule": "B8/S5678", "dimensions": 4, "max_population": 600}),
        (20, {"rule": "B2/S34H"}),
        (12, {"rule": "tlife"}),
        (20, {"rule": "2345/45/4", "symmetry": "C2_1", "size": 8}),
        (20, {"rule": "4/4/5/M", "size": 4, "density": 0.3, "max_population": 500}),
        (20, {"rule": "1-3/3/2/N", "size": 4, "symmetry": "x,y=z"}),
        (20, {"rule": "1-2/3/3/N", "size": 5}),
        (8, {"seed": "k_abc", "symmetry": "D4_x1"}),
        (10, {"rule": "B20..21/S3..6", "dimensions": 5}),
    ],
)
def test_the_kernel_finds_what_identify_finds(count, options):
    soups, expected = settings(**options), Tally(0, count)
    for number in range(count):
        batch.settle_slowly(soups, number, expected, int)
    assert expected.counts
    found = batch.run_batch(soups, 0, count)
    batch.time_exactly(soups, found)
    assert (found, found.lives) == (expected, expected.lives)


def test_long_periods_are_proved_without_running_the_soup_again(monkeypatch):
    soups, expected = settings(rule="tlife", seed=1), Tally(0, 60)
    for number in range(60):
        batch.settle_slowly(soups, number, expected, int)
    assert "xp160_3v" in expected.counts
    monkeypatch.setattr(batch, "settle_slowly", slow := Mock(wraps=batch.settle_slowly))
    assert batch.run_batch(soups, 0, 60) == expected
    assert not slow.called
    monkeypatch.setattr(batch, "_LONG_WATCHES", (100,))
    assert batch.run_batch(soups, 0, 60) == expected
    assert slow.called


def test_a_long_period_is_counted_with_the_gliders_that_left(monkeypatch):
    code = "xp120_xsssy375777757z777"  # a figure eight and a pentadecathlon that touch
    monkeypatch.setattr(batch, "foresee", prove := Mock(wraps=batch.foresee))
    found = census([Pattern(code) | Pattern("glider").shift(40, 40)]).objects
    assert found == {code: 1, "xq4_153": 1}
    assert prove.called


def test_a_ship_has_one_shape_in_whichever_phase_it_is_seen():
    ship, shapes = Pattern("glider"), set()
    frames = [np.array([(*cell, 1) for cell in ship.after(n)]) for n in range(9)]
    for start in range(4):
        cluster = Cluster(frames[start : start + 5], start + 4).from_least_phase()
        assert [cluster.at(n).tolist() for n in range(9)] == [rows.tolist() for rows in frames]
        shapes.add((np.concatenate(cluster.frames) - cluster.frames[0][0]).tobytes())
    assert len(shapes) == 1


def test_rare_objects_come_from_their_sample_soups():
    """Among them are those with long periods, sparks, and parts that lean on each other."""
    kept = cases("soup-objects.json")
    soups = settings(seed=kept["seed"])
    for code, number in kept["samples"].items():
        found = batch.run_batch(soups, number, number + 1).counts
        assert code in found
        if not code.startswith("xs"):
            assert found == Counter(identify(soups.universe(number)).objects)


def test_a_census_under_4555_finds_the_ten_cell_glider():
    found = census(10_000, seed=1, dimensions=3, rule="4555")
    (code,) = (code for code in found.objects if code.startswith("xq"))
    glider = identify(code, rule="4555")
    assert (glider.population, glider.period, glider.speed) == (10, 4, "c/4 diagonal")
    flags = ("--seed", 1, "-d", 3, "--rule", 4555, "--sample", found.samples[code])
    again = hyperlife("identify", "-", "--json", stdin=hyperlife("census", *flags).stdout)
    assert code in json.loads(again.stdout)["objects"]


def test_a_sample_soup_runs_again(life):
    number = life.samples["xq4_6frc"]
    assert "xq4_6frc" in identify(life.soup(number)).objects
    soup = hyperlife("census", "--seed", 7, "--sample", number).stdout
    assert "lightweight spaceship" in hyperlife("identify", "-", stdin=soup).stdout


def test_density_and_size_shape_the_soups():
    soup = census(0, size=(200, 100), density=0.2).soup(5)
    assert soup.pattern.bounds == (range(200), range(100))
    assert soup.population == pytest.approx(4000, rel=0.05)
    assert census(10, density=0).objects == {}
    assert census(10, density=1, size=2).objects == {"xs4_33": 10}


def test_soups_past_the_budget_are_counted():
    found = census(5, dimensions=3)
    assert (found.exploded, found.objects, found.samples) == (5, {}, {"exploded": 0})
    short = census(40, limit=240)
    ages = [identify(short.soup(number)).generation for number in range(40)]
    # A proof watches up to 60 generations more, and needs two samples before it.
    assert 0 < sum(age > 300 for age in ages) <= short.unsettled <= sum(age > 180 for age in ages)
    assert "soups unsettled after 240" in hyperlife("census", "--soups", 40, "--limit", 240).stdout


@pytest.mark.parametrize(
    "options",
    [
        {"dimensions": 1, "rule": "B1/S1", "size": 4, "limit": 40},
        {"dimensions": 9, "rule": "B/S0..9", "density": 0.01},
        {"dimensions": 7, "rule": "B/S0..9", "size": (70, 1, 1, 1, 1, 1, 1), "density": 0.1},
    ],
)
def test_what_the_kernel_cannot_hold_or_prove_is_still_counted(options):
    found = census(2, **options)
    alone = [identify(found.soup(number), limit=40) for number in range(2)]
    assert found.unsettled == sum(one.kind == "unresolved" for one in alone)
    assert found.objects == sum((Counter(one.objects) for one in alone), Counter())
    assert found.unsettled or found.objects


CHECKED = """
from hyperlife import census, identify
from hyperlife._analysis import identify as identifying
from hyperlife._compiler.demand import Demand
for options in (
    {"soups": 300},
    {"soups": 3, "size": (150, 100)},
    {"soups": 20, "size": 40, "max_population": 900},
    {"soups": 200, "dimensions": 3, "rule": "4555"},
    {"soups": 20, "dimensions": 3, "rule": "1-2/3/3/N"},
    {"soups": ["block-laying switch engine", "acorn", "o5000bo!", "xs0_0"]},
    {"soups": 5, "dimensions": 4, "max_population": 1000},
    {"soups": 5, "dimensions": 1, "rule": "B1/S1", "limit": 500},
):
    print(census(threads=1, **options))
Demand.price = lambda *_: 0.0
print(identify("r-pentomino").parts, len(identifying._with_kernel))
"""


def test_the_kernel_stays_in_bounds():
    plain, checked = (
        subprocess.check_output([sys.executable, "-c", CHECKED], env=os.environ | env, cwd=ROOT)
        for env in ({}, {"HYPERLIFE_BOUNDSCHECK": "1"})
    )
    assert checked == plain


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_census_resumes(tmp_path, stop):
    path = tmp_path / "life.sqlite"
    with running_census("--soups", "1e9", "--seed", 7, "--threads", 1, "-o", path) as process:
        wait_for(lambda: soups_in(path) > 500)
        process.send_signal(stop)
        assert process.wait(10) == (130 if stop == signal.SIGINT else -stop)
    goal = soups_in(path) + 10_000
    assert census(goal, seed=7, output=path) == census(goal, seed=7)


def test_a_results_file_of_version_1_still_resumes(tmp_path):
    path = shutil.copy(CASES / "census-version-1.sqlite", tmp_path)
    seen = []
    assert census(1000, seed=1, output=path, progress=seen.append) == census(1000, seed=1)
    assert not seen
    assert census(1500, seed=1, output=path) == census(1500, seed=1)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--seed", 2), "seed is '1', not '2'"),
        (("--rule", "B36/S23"), "rule"),
        (("-d", 3), "size"),
        (("--density", 0.4), "density"),
        (("--limit", 99), "limit"),
        (("--symmetry", "D8_1"), "symmetry is 'C1'"),
        (("--max-population", 99), "max-population"),
        (("--soups", 999), "already holds 1,000 soups"),
    ],
)
def test_a_file_from_other_settings_is_left_untouched(tmp_path, flags, words):
    kept = CASES / "census-version-1.sqlite"
    path = shutil.copy(kept, tmp_path)
    assert_refused(hyperlife("census", "--seed", 1, "-o", path, *flags), words)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [kept.read_bytes()]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("PRAGMA user_version = 3", "version 3"),
        ("PRAGMA application_id = 0", "not a hyperlife census"),
        ("DROP TABLE counts", "damaged"),
        ("UPDATE counts SET count = 'many'", "damaged"),
        ("UPDATE counts SET kind = char(27) || kind", "damaged"),
        (b"my notes\n" * 100, "not a hyperlife census"),
        (b"\n", "not a hyperlife census"),
    ],
)
def test_a_foreign_file_is_left_untouched(tmp_path, damage, words):
    path = tmp_path / "results"
    shutil.copy(CASES / "census-version-1.sqlite", path)
    if isinstance(damage, bytes):
        path.write_bytes(damage)
    else:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(damage)
    before = path.read_bytes()
    with pytest.raises(HyperlifeError, match=words):
        census(2000, seed=1, output=path)
    assert path.read_bytes() == before


def test_a_reader_that_holds_the_file_only_delays_the_writing(tmp_path, monkeypatch, caplog):
    path = tmp_path / "results"
    census(10, output=path)
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM counts").fetchall()
        seen = []
        monkeypatch.setattr(results, "sleep", lambda seconds: reader.execute("COMMIT"))
        found = census(300, output=path, progress=lambda done: seen.append(soups_in(path)))
    assert set(seen) == {10}
    assert "Waiting for another program" in caplog.text
    assert (soups_in(path), found) == (300, census(300))
    assert census(300, output=path) == found


def test_two_runs_on_one_file_count_nothing_twice(tmp_path):
    path = tmp_path / "results"
    with pytest.raises(HyperlifeError, match="Another census"):
        census(500, output=path, progress=lambda done: census(300, output=path))
    assert census(500, output=path) == census(500)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--soups", "-1"), "negative"),
        (("--soups", "1e30"), "limit"),
        (("--density", "50"), "between 0 and 1"),
        (("--density", "nan"), "between 0 and 1"),
        (("--rule", "B0/S"), "B0"),
        (("--size", "8x8", "-d", 3), "one number an axis"),
        (("--size", "9999x9999"), "limit"),
        (("-d", 500), "limit of 12"),
        (("--rule", "Bosco"), "Larger than Life"),
        (("--rule", "LifeHistory"), "History"),
        (("--rule", "WireWorld"), "rule table"),
        (("--rule", "3D4/5E"), "edge neighbourhood"),
        (("--rule", "B3/S23:T20,20"), "names a board"),
        (("--rule", "tlife", "-d", 3), "2 dimensions"),
        (("--symmetry", "D12"), "no symmetry"),
        (("--symmetry", "D8_1", "-d", 3), "mirrors"),
        (("--symmetry", "C4_1", "--size", "8x9"), "square"),
        (("--symmetry", "x,x=y", "-d", 3), "different lengths"),
        (("--symmetry", "x,x:odd"), "two mirrors"),
        (("--seed", "k_abc", "--size", 8), "text seed"),
        (("--seed", "-1"), "at least 0"),
        (("--size", "8xinf"), "endless"),
        (("--threads", 0), "at least 1"),
        (("--threads", 2, "--scheduler", "127.0.0.1:1"), "not both"),
        (("--sample", "-1"), "at least 0"),
        (("-o", "."), "not a file"),
        (("-o", "no/such/folder"), "Cannot keep results"),
    ],
)
def test_bad_settings_are_refused(flags, words):
    assert_refused(hyperlife("census", *flags), words)


def test_numpy_integers_are_numbers():
    options = {"seed": 3, "dimensions": 2, "size": 9, "limit": 900, "max_population": 700}
    options |= {"threads": 1, "density": 1}
    found = census(np.int64(20), **{name: np.int32(value) for name, value in options.items()})
    assert found == census(20, **options)
    assert found.soup(np.uint8(3)).pattern == found.soup(3).pattern
    assert census(20, size=np.array([5, 6])) == census(20, size=(np.int8(5), 6))


INTERRUPTED = """
import signal
from hyperlife._cli import main, stdio
stdio.ProgressBar.update = lambda *_: signal.raise_signal(signal.SIGINT)
main()
"""


def test_ctrl_c_prints_the_counts_so_far():
    with running(
        sys.executable, "-c", INTERRUPTED, "census", "--soups", "1e9", "--json"
    ) as process:
        printed, remarks = process.communicate()
    figures = json.loads(printed)
    assert (process.returncode, figures["complete"]) == (128 + signal.SIGINT, False)
    assert figures["objects"] == census(figures["soups"]).objects != {}
    assert f"Only {figures['soups']} of 1,000,000,000 soups are done." in remarks


@pytest.mark.parametrize(
    ("count", "options"),
    [(150, {"size": 6}), (150, {"rule": "5766", "dimensions": 3}), (99, {"density": 0})],
)
def test_the_longest_lived_soups_are_those_that_identify_finds(count, options, tmp_path):
    census(count // 2, output=tmp_path / "results", **options)
    found = census(count, output=tmp_path / "results", threads=2, **options)
    lifespans = [(number, identify(found.soup(number)).generation) for number in range(count)]
    assert list(found.lifespans.items()) == sorted(lifespans, key=lambda s: -s[1])[:5]
    assert census(count, output=tmp_path / "results", **options).lifespans == found.lifespans


def test_long_lived_patterns_are_timed_and_kept():
    slow = Pattern("xp120_xsssy375777757z777")  # past the kernel's own proof
    far = Pattern("block").shift(10**12, 0)  # past its keys
    patterns = ["block", "acorn", slow | Pattern("diehard").shift(-60, 0), "diehard", "### #.# #.#"]
    patterns += [slow | Pattern("r-pentomino").shift(-200, 0), far | Pattern("#.## ###. .#..")]
    found = census(patterns)
    assert found.lifespans == {1: 5206, 5: 1103, 4: 173, 6: 148, 2: 130}
    assert found.soup(4).pattern == Pattern("### #.# #.#")
    printed = hyperlife("census", "--from-file", "-", stdin="block\nacorn\n").stdout
    assert printed.endswith("Lifespan  Longest-lived patterns\n   5,206  1\n       0  0\n")


def test_soups_that_an_earlier_release_counted_are_not_timed(tmp_path):
    path = shutil.copy(CASES / "census-version-1.sqlite", tmp_path)
    found = census(1100, seed=1, output=path)
    assert (found.timed_from, len(found.lifespans)) == (1000, 5)
    assert min(found.lifespans) >= 1000
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("UPDATE progress SET soups = 1200")  # as that release would go on
    assert census(1200, seed=1, output=path).lifespans == {}
    census(1250, seed=1, output=path)
    found = census(1250, seed=1, output=path)
    assert (found.timed_from, min(found.lifespans) >= 1200) == (1200, True)
