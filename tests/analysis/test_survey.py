"""Surveys: exact fates, the files that they read and write, and the command."""

import csv
import json
import signal
from collections import Counter
from random import Random

import families
import numpy as np
import pytest
from batch_support import only
from census_support import running
from PIL import Image
from support import COMMAND, assert_refused, hyperlife
from test_census_dask import scheduler, worker

from hyperlife import HyperlifeError, Rule, Universe, evolve, survey
from hyperlife._analysis.survey import read_list
from hyperlife._drawing.colours import state_colours
from hyperlife._engines.batch.runner import Arrays, LaneRunner, Universes

FATES = ["dies", "freezes", "repeats", "goes on"]


def fate_of(soup, rule, generations):
    """From the whole history: the fate, the period, the population and the changes."""
    universe = Universe(soup, rule=rule, edges="wrap", engine="general")
    final, *later = universe.history(2 * generations)[generations:]
    period = next((n for n, board in enumerate(later, 1) if np.array_equal(board, final)), 0)
    fate = 3 if not period else 2 if period > 1 else int(final.any())
    return fate, period, np.count_nonzero(final), np.count_nonzero(final != later[0])


@pytest.mark.parametrize("runner", [LaneRunner, Arrays, Universes])
def test_rows_say_what_the_histories_show(runner):
    rules = ["Life", "B0/S", "B0/S012345678", "Star Wars", "B/S012345678", "B/S", "Seeds"]
    if runner is not LaneRunner:
        rules += ["WireWorld", families.ranged(Random(1)).text]
    with only(runner):
        found = survey(rules, random=12, size=(7, 6), generations=70, soups=3, seed=5)
    assert [Rule(row.rule) for row in found[: len(rules)]] == [*map(Rule, rules)]
    assert {row.fate for row in found} == set(FATES)
    for row in found:
        soups = [fate_of(soup, row.rule, 70) for soup in found.soups]
        fate, period, *_ = max(soups)
        counts = Counter(soup[0] for soup in soups)
        shares = (sum(soup[at] for soup in soups) / (3 * 42) for at in (2, 3))
        expected = (FATES[fate], period if period > 1 else None, *shares)
        assert row[1:] == (*expected, *(counts[fate] for fate in range(4))), row.rule


def test_an_empty_board_is_not_dead_under_b0():
    (row,) = survey("B0/S", density=0, generations=10)
    assert (row.fate, row.period, row.density, row.activity) == ("repeats", 2, 0, 1)


@pytest.mark.parametrize(("generations", "period"), [(82, None), (83, 83), (200, 83)])
def test_a_period_is_found_up_to_the_number_of_generations(generations, period):
    moves_down = "@RULE Fall\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n"
    moves_down += "".join(f"var {name}={{0,1}}\n" for name in "cnesw") + "c,n,e,s,w,n\n"
    assert survey(moves_down, size=(2, 83), generations=generations)[0].period == period


def test_all_rules_and_random_ones():
    rules = [Rule(row.rule) for row in survey(all=True, dimensions=1, size=9, generations=5)]
    assert len(set(rules)) == len(rules) == 32
    assert all(rule.birth <= {1, 2} and rule.survival <= {0, 1, 2} for rule in rules)
    assert {Rule(row.rule) for row in survey(random=32, dimensions=1, generations=1)} == set(rules)
    few, more = (survey(random=count, size=8, generations=4, seed=2) for count in (5, 300))
    assert few[:] == more[:5]
    spatial = [row.rule for row in survey(random=9, size=(2, 2, 2), generations=0)]
    assert [str(Rule(text)) for text in spatial] == spatial
    assert few[:] != survey(random=5, size=8, generations=4, seed=3)[:]


def test_the_soups_can_be_run_again():
    found = survey("445", size=12, density=0.2, generations=6)
    assert found.soups.shape == (4, 12, 12, 12)
    assert found.soups.mean() == pytest.approx(0.2, abs=0.02)
    final = evolve(found.soups, 6, rule="445", edges="wrap")
    assert found[0].density == np.count_nonzero(final) / final.size > 0


def test_an_interruption_keeps_the_rows_that_are_done(tmp_path):
    def interrupt(done):
        raise KeyboardInterrupt

    options = {"random": 900, "size": 8, "generations": 9}
    with pytest.raises(KeyboardInterrupt) as caught:
        survey(**options, output=[tmp_path / "a.csv", tmp_path / "a.png"], progress=interrupt)
    done = caught.value.survey
    assert 0 < len(done) < 900
    assert done[:] == survey(**options)[: len(done)]
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 1 + len(done)
    assert Image.open(tmp_path / "a.png").width > 500


INTERRUPTED = """
import signal
from hyperlife._cli import main, stdio
stdio.ProgressBar.update = lambda *_: signal.raise_signal(signal.SIGINT)
main()
"""


def test_ctrl_c_prints_the_rows_that_are_done():
    flags = ("--all", "--size", 8, "-n", 3, "--json")
    with running(COMMAND[0], "-c", INTERRUPTED, "survey", *flags) as process:
        printed, remarks = process.communicate()
    assert process.returncode == 128 + signal.SIGINT
    figures = json.loads(printed)
    assert not figures["complete"]
    assert f"Only {len(figures['rules'])} of 131,072 rules are done." in remarks


def test_rules_stay_text_in_a_spreadsheet_and_read_back(tmp_path):
    rules = ["23/3/3", "/2/3", "1/2/3H", "2-a/3/4", "R2,C0,S3-5,B4,NM", "1/2/3/N", "3/3/3:T8,8"]
    path = tmp_path / "rows.csv"
    found = survey(rules, dimensions=2, size=8, generations=3, output=path)
    header, *rows = csv.reader(path.read_text().splitlines())
    assert header == list(found[0]._fields)
    assert [row[0] for row in rows[:4]] == ["B3/S23/C3", "B2/S/C3", "B2/S1/C3H", "B3/S2-a/C4"]
    assert [float(row[3]) for row in rows] == [row.density for row in found]
    assert [rule for _, rule in read_list(path.read_bytes(), "", None)] == [*map(Rule, rules)]


@pytest.mark.parametrize(("name", "cell"), [("1e5", "'1e5"), ("3-4", "'3-4")])
def test_a_rule_files_name_stays_text_too(name, cell, tmp_path):
    rule = f"@RULE {name}\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\n"
    survey(rule, size=4, generations=1, output=tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text().splitlines()[1].startswith(f"{cell},")


def test_a_contact_sheet_shows_the_final_board(tmp_path):
    found = survey("Star Wars", size=(48, 24), soups=1, generations=9, output=tmp_path / "a.png")
    (final,) = evolve(found.soups, 9, rule="Star Wars", edges="wrap")
    pixels = np.asarray(Image.open(tmp_path / "a.png"))[46::4, 16::4][:24, :48]
    assert np.array_equal(pixels, np.array(state_colours("Star Wars", 4))[final])


RANGED = "R2,C0,S3-5,B4,NM"


@pytest.mark.parametrize(
    "data",
    [
        f"B36/S23\n23/3/3\n{RANGED}",
        f'\ufeff# Mine\r\n\r\n  HighLife  # a replicator\r\n\'23/3/3\r\n"{RANGED}"\r\n',
        f'B36/S23,,\n="23/3/3",,\n,,\n"{RANGED}",,\n',
        f"Rules to try\n\nRule\nB36/S23\n23/3/3\n{RANGED}\n".encode("utf-16"),
        f'name,rule\nHigh,B36/S23\n"a, b",23/3/3\nc,"{RANGED}"\n',
        f"sep=;\nRules\n\nRULE;note\nB36/S23;é\n23/3/3;\n{RANGED};1,5\n".encode("cp1252"),
        f"\trule\n0\tB36/S23\n1\t23/3/3\n2\t{RANGED}\n",
    ],
)
def test_a_list_reads_as_people_save_it(data):
    found = read_list(data.encode() if isinstance(data, str) else data, "list", None)
    assert [rule for _, rule in found] == [Rule("B36/S23"), Rule("23/3/3"), Rule(RANGED)]


def test_a_last_comma_belongs_to_its_rule():
    (_, rule), _ = read_list(b"B4/S12,\nB5/S45\n", "list", None)
    assert rule.survival == {12}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# nothing\n", "no rules"),
        ("rule,note\n", "no rules"),
        ("Life\n\nB3/X\n", "line 3: The rule 'B3/X'"),
        ("Life\nB9/S\n", "line 2: .* counts 9 neighbours"),
        ("My rules\nLife\n", "line 1: .* needs the header 'rule'"),
        ("B4/S12,\nB5/S13,\n", "line 1: the last comma"),
        ("02/12/03\n", "took for a date"),
        (f"note,rule\na,{RANGED}\n", "line 2: this row has more values"),
        ("@RULE A\n@TABLE\n", "is a rule file"),
    ],
)
def test_a_bad_list_is_refused(text, words):
    result = hyperlife("survey", "--list", "-", stdin=text)
    assert_refused(result, *words.split(".*"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rules": ()}, "needs rules"),
        ({"all": True, "dimensions": 3}, "too many 3-D rules"),
        ({"all": True, "random": 1}, "not both"),
        ({"random": 131_073}, "Only 131,072"),
        ({"all": True, "output": "a.png"}, "limit of 1,024 for a contact sheet"),
        ({"output": "a.txt"}, ".csv or .png"),
        ({"output": "no/such/a.csv"}, "Cannot write"),
        ({"density": 50}, "between 0 and 1"),
        ({"soups": 0}, "at least 1"),
        ({"size": (4, 4), "dimensions": 3}, "does not fit 3 dimensions"),
        ({"size": 10**6}, "past the limit"),
        ({"generations": 10**9}, "past the limit"),
        ({"rules": "WireWorld", "dimensions": 3}, "runs in 2 dimensions"),
        ({"rules": [3]}, "A rule is text"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(HyperlifeError, match=words):
        survey(**{"rules": "Life", **options})


def test_the_command_gives_the_same_rows_here_and_on_a_cluster():
    flags = ("survey", "Bosco", "--random", 300, "--size", "12x10", "-n", 9, "--seed", 4, "--json")
    here = hyperlife(*flags)
    found = survey("Bosco", random=300, size=(12, 10), generations=9, seed=4)
    assert json.loads(here.stdout)["rules"] == [row._asdict() for row in found]
    with scheduler() as (_, address), worker(address):
        remote = hyperlife(*flags, "--scheduler", address)
    assert (remote.stdout, remote.stderr) == (here.stdout, "")


def test_a_rule_s_suffix_gives_the_size_unless_one_is_given():
    assert "of 20x12" in hyperlife("survey", "Life:K20*,12").stdout
    assert_refused(hyperlife("survey", "Life:K20*,12", "--size", 64), "20x12")


def test_an_unfinished_survey_goes_beside_a_file_that_exists(tmp_path, caplog):
    def interrupt(done):
        raise KeyboardInterrupt

    path = tmp_path / "a.csv"
    options = {"random": 900, "size": 8, "generations": 9, "output": path}
    survey(**options)
    whole = path.read_text()
    for name in ("a.partial.csv", "a.partial-2.csv"):
        with pytest.raises(KeyboardInterrupt):
            survey(**options, progress=interrupt)
        assert path.read_text() == whole
        assert whole.startswith((tmp_path / name).read_text())
        assert name in caplog.text


def test_a_list_is_not_replaced_by_its_survey(tmp_path):
    path = tmp_path / "l.csv"
    path.write_text("rule,note\nLife,mine\n")
    assert_refused(hyperlife("survey", "--list", "l.csv", "-o", path, cwd=tmp_path), "an input")
    assert path.read_text() == "rule,note\nLife,mine\n"
