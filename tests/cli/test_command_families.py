"""`run`, `convert`, `info` and checkpoints, under each kind of rule and surface."""

import json

import pytest
from support import assert_refused, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, load
from hyperlife._api.checkpoint import Checkpoint

SOUP = Pattern.random((8, 8), 0.4, seed=3)
TABLE = """@RULE Drift
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:rotate4
0,1,0,0,0,2
2,0,0,0,0,1
1,2,2,0,0,0
"""
SETTINGS = [
    {"rule": "B2-a/S12"},
    {"rule": "B2/S34H"},
    {"rule": "345/2/4"},
    {"rule": "R2,C3,M1,S4..9,B5..7,NM"},
    {"rule": "LifeHistory"},
    {"rule": TABLE},
    {"rule": "B017/S1"},
    {"rule": "B0123478/S34678"},
    {"rule": "4/4/5/M"},
    {"rule": "B3/S23:K10*+1,9"},
    {"rule": "B3/S23:T10+2,9"},
    {"rule": "B3/S23:S9"},
    {"size": (9, None), "edges": "wrap"},
    {"size": (9, 9), "edges": "cross", "rule": "B03/S23"},
]


def saved_after(generations, path, universe):
    checkpoint = Checkpoint(path, universe)
    universe.step(generations)
    checkpoint.save(universe)
    return universe


@pytest.mark.parametrize("settings", SETTINGS, ids=lambda settings: str(settings)[:40])
def test_a_checkpoint_resumes_to_the_cells_of_an_unbroken_run(settings, tmp_path):
    unbroken = saved_after(3, tmp_path / "c", Universe(SOUP, **settings))
    resumed = Checkpoint(tmp_path / "c", Universe(SOUP, **settings)).resume()
    assert resumed.generation == 3
    resumed.step(4)
    unbroken.step(4)
    assert (resumed.pattern, resumed.background) == (unbroken.pattern, unbroken.background)
    assert resumed.population > 0


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (
            (SOUP, TABLE),
            (SOUP, TABLE.replace("1,2,2", "1,2,0")),
            "another table for the rule Drift",
        ),
        ((SOUP, "B3/S23:K9*,9"), (SOUP, "B3/S23:K9,9*"), "another twist or shift"),
        ((SOUP, "B3/S23:T9+1,9"), (SOUP, "B3/S23:T9,9"), "another twist or shift"),
        ((SOUP, "B3/S23:T9,0"), (SOUP, "B3/S23:T0,9"), "another board size"),
        (([[1, 2]], "/2/3"), ([[2, 1]], "/2/3"), "another starting pattern"),
    ],
)
def test_what_differs_only_in_its_table_seam_or_states_is_another_run(
    first, second, words, tmp_path
):
    saved_after(1, tmp_path / "c", Universe(first[0], rule=first[1]))
    with pytest.raises(HyperlifeError, match=words):
        Checkpoint(tmp_path / "c", Universe(second[0], rule=second[1])).resume()


def test_a_table_with_a_new_comment_is_the_same_run(tmp_path):
    saved_after(1, tmp_path / "c", Universe(SOUP, rule=TABLE))
    again = Universe(SOUP, rule=TABLE + "# a remark\n")
    assert Checkpoint(tmp_path / "c", again).resume().generation == 1


def test_a_run_resumes_after_its_rule_file_has_gone(tmp_path):
    (tmp_path / "Drift.rule").write_text(TABLE)
    (tmp_path / "a.rle").write_text("x = 3, y = 1, rule = Drift\nA.B!\n")
    unbroken = load(tmp_path / "a.rle")
    unbroken.step(5)
    assert json.loads(hyperlife("info", "a.rle", "--json", cwd=tmp_path).stdout)["rule"] == "Drift"
    hyperlife("run", "a.rle", "-n", 2, "--checkpoint", "c", cwd=tmp_path)
    (tmp_path / "Drift.rule").unlink()
    result = hyperlife("run", "a.rle", "-n", 5, "--checkpoint", "c", cwd=tmp_path)
    assert result.returncode == 0 and "Resuming from generation 2." in result.stderr
    assert load(tmp_path / "c").pattern == unbroken.pattern
    other = hyperlife("run", "a.rle", "--rule", "Other", "--checkpoint", "c", cwd=tmp_path)
    assert_refused(other, "Other")


@pytest.mark.parametrize(
    ("flags", "further"),
    [
        ((), {}),
        (("--size", "9x9", "--edges", "wrap", "--rule", "B03/S23"), {}),
        (("--rule", "/2/3"), {"states": {"1": 4, "2": 2}}),
        (("--rule", "B0/S"), {"background": 1}),
        (("--rule", "B3/S23:K10*+1,9"), {"surface": "K10*+1,9"}),
        (("--size", "9xinf", "--edges", "wrap"), {"surface": "T9,0"}),
    ],
)
def test_json_has_states_background_and_surface_where_they_apply(flags, further, tmp_path):
    ran = hyperlife("run", "##", *flags, "--json", "-o", tmp_path / "a.hyperlife")
    described = hyperlife("info", tmp_path / "a.hyperlife", "--json")
    for facts in (json.loads(ran.stdout), json.loads(described.stdout)):
        assert {k: facts[k] for k in facts.keys() & {"states", "background", "surface"}} == further


def test_info_spells_states_and_endless_axes():
    lines = hyperlife("info", "##", "--rule", "/2/3", "--size", "9xinf").stdout.splitlines()
    assert {"Board: 9xinf", "Surface: P9,0", "States: 2 in state 1"} <= set(lines)


@pytest.mark.parametrize("rule", ["/2/3", "drift.rule"])
@pytest.mark.parametrize("command", [("info",), ("run", "-n", 0)])
def test_a_code_with_states_is_read_under_the_rule_given(command, rule, tmp_path):
    (tmp_path / "drift.rule").write_text(TABLE)
    result = hyperlife(*command, "xq1_03_3", "--rule", rule, "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["states"] == {"1": 2, "2": 2}


def test_a_missing_file_is_named_before_the_rule_that_would_lie_beside_it(tmp_path):
    (tmp_path / "week").mkdir()
    (tmp_path / "week" / "Drift.rule").write_text(TABLE)
    result = hyperlife("run", "week/my_first_try.rle", "--rule", "Drift", cwd=tmp_path)
    assert "my_first_try.rle: no such file" in result.stderr
