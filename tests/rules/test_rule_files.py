"""Rule files: where they are found, and what is said of bad ones."""

import random
from contextlib import suppress

import pytest
from support import assert_refused, hyperlife

from hyperlife import HyperlifeError, Rule, Universe, load
from hyperlife._rules import transition_of

TABLE = """@RULE Drift
Every cell moves east, and turns into {state}.

@TABLE
n_states:4
neighborhood:vonNeumann
symmetries:none
var a={{0,1,2,3}}
var b={{a}}
var c={{a}}
var d={{a}}
var live={{1,2,3}}
a,b,c,d,live,{state}  # the last neighbour is the western one
a,b,c,d,0,0

@COLORS
1 255 128 0  orange
"""
TREE = """@RULE Still
@TREE
num_states=2
num_neighbors=4
num_nodes=5
1 0 1
2 0 0
3 1 1
4 2 2
5 3 3
@COLORS
255 0 0 0 0 255
"""
DRIFT = TABLE.format(state=2)


def state_after_a_step(universe):
    universe.step()
    return universe.pattern.state((1, 0))


@pytest.fixture
def pattern(tmp_path, monkeypatch):
    monkeypatch.delenv("HYPERLIFE_RULES", raising=False)
    (tmp_path / "dot.rle").write_text("x = 1, y = 1, rule = Drift\nA!\n")
    return tmp_path / "dot.rle"


def test_the_nearest_rule_file_wins(pattern, tmp_path, monkeypatch):
    with pytest.raises(HyperlifeError, match=r"Drift\.rule beside the pattern"):
        load(pattern)
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "Drift.rule").write_text(TABLE.format(state=1))
    monkeypatch.setenv("HYPERLIFE_RULES", str(tmp_path / "rules"))
    assert state_after_a_step(load(pattern)) == 1
    (tmp_path / "Drift.rule").write_text(TABLE.format(state=2))
    assert state_after_a_step(load(pattern)) == 2
    pattern.write_text(pattern.read_text() + TABLE.format(state=3))
    assert state_after_a_step(load(pattern)) == state_after_a_step(load(pattern, rule="Drift")) == 3


def test_a_universe_opens_no_rule_file(pattern, tmp_path, monkeypatch):
    (tmp_path / "Drift.rule").write_text(DRIFT)
    monkeypatch.setenv("HYPERLIFE_RULES", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for options in ({}, {"rule": "Drift.rule"}):
        with pytest.raises(HyperlifeError, match="not supported"):
            Universe(pattern.read_text(), **options)


def test_only_the_caller_s_rule_may_be_a_path(tmp_path):
    (tmp_path / "x.rule").write_text(DRIFT)
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "a.rle").write_text("x = 1, y = 1, rule = ../x\nA!\n")
    assert_refused(hyperlife("run", tmp_path / "inner" / "a.rle"), "../x")
    assert "B!" in hyperlife("run", "#", "--rule", tmp_path / "x.rule", "--to", "rle").stdout
    board = hyperlife("info", "#", "--rule", f"{tmp_path / 'x.rule'}:T8,9").stdout
    assert "8x9" in board


def test_a_macrocell_cannot_name_a_table_as_a_built_in_rule():
    with pytest.raises(HyperlifeError, match="built-in rule's name"):
        Universe("#", rule=DRIFT.replace("Drift", "Life")).to_text("macrocell")
    assert "#R WireWorld" in Universe("#", rule="WireWorld").to_text("macrocell")


@pytest.mark.parametrize("name", ["a.mc", "a.txt", "a.txt.gz"])
def test_a_file_that_keeps_only_its_rule_s_name_opens_again(tmp_path, name):
    rule = Rule.from_function(lambda cell, around: (cell + around[0]) % 3, 3, "von neumann")
    Universe("glider", rule=rule).save(tmp_path / name)
    assert load(tmp_path / name).rule == rule


def test_a_rule_file_with_a_built_in_name_goes_with_a_printout(tmp_path):
    (tmp_path / "mine.rule").write_text(DRIFT.replace("Drift", "Seeds"))
    result = hyperlife("convert", "#", "a.txt", "--rule", "mine.rule", cwd=tmp_path)
    assert "kept in Seeds.rule" in result.stderr
    assert state_after_a_step(load(tmp_path / "a.txt")) == 2


def test_a_rule_file_that_is_found_is_not_written_again(pattern, tmp_path, monkeypatch):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "Drift.rule").write_text(DRIFT)
    monkeypatch.setenv("HYPERLIFE_RULES", str(tmp_path / "rules"))
    load(pattern).save(tmp_path / "a.mc")
    assert not (tmp_path / "Drift.rule").exists()


@pytest.mark.parametrize("name", ["Drift", "Life", "B36S23"])
def test_no_file_is_saved_under_a_name_that_means_another_rule(tmp_path, name):
    (tmp_path / "Drift.rule").write_text(other := TABLE.format(state=3))
    with pytest.raises(HyperlifeError, match="means another rule"):
        Universe("#", rule=DRIFT.replace("Drift", name)).save(tmp_path / "a.txt")
    assert [path.read_text() for path in tmp_path.iterdir()] == [other]


def test_no_output_replaces_a_rule_file_that_was_found_by_name(pattern):
    (rule_file := pattern.with_name("Drift.rule")).write_text(DRIFT)
    assert_refused(hyperlife("run", pattern, "-o", rule_file, "--to", "rle"), "is an input")
    assert rule_file.read_text() == DRIFT


def test_nobody_is_told_to_put_a_rule_file_where_it_is(pattern):
    pattern.with_name("Drift.rule").write_text("@RULE Drift\n@COLORS\n1 9 9 9\n")
    with pytest.raises(HyperlifeError, match="neither a @TABLE nor a @TREE"):
        load(pattern)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_rule_file_as_windows_saves_it(pattern, encoding):
    pattern.with_name("Drift.rule").write_bytes(DRIFT.replace("\n", "\r\n").encode(encoding))
    assert load(pattern).rule == Rule(DRIFT)


def test_an_edited_table_is_another_rule():
    first, second = (Rule(TABLE.format(state=state)) for state in (1, 2))
    assert str(first) == str(second) == "Drift"
    assert first != second
    assert transition_of(first).key != transition_of(second).key


def test_colours():
    assert transition_of(Rule(DRIFT)).colours == {1: (255, 128, 0)}
    assert transition_of(Rule(TREE)).colours == {1: (255, 0, 0)}


@pytest.mark.parametrize(
    ("text", "old", "new", "cause"),
    [
        (DRIFT, "Drift", "../x", "line 1: '../x' is not a rule's name"),
        (DRIFT, "n_states:4", "n_states:257", "line 5: a rule has 2 to 256 states"),
        (DRIFT, "vonNeumann", "Margolus", "line 6: the neighborhood is"),
        (DRIFT, "none", "rotate8", "line 7: the symmetries are"),
        (DRIFT, "symmetries:none", "", "line 8: n_states, neighborhood and symmetries come first"),
        (DRIFT, "{1,2,3}", "{1,4}", "line 12: '4' is neither a state"),
        (DRIFT, "d,0,0", "0,0", "line 14: a transition has 6 states, not 5"),
        (DRIFT, "d,0,0", "d,0,live", "line 14: the new state 'live'"),
        (DRIFT, "@TABLE", "@TABEL", "line 1: the rule has no @TABLE"),
        (TREE, "1 0 1", "1 0 2", "line 6: the rule has no state 2"),
        (TREE, "3 1 1", "3 1 0", "line 8: a node's entries are earlier nodes"),
        (TREE, "5 3 3\n", "", "line 9: the tree does not end with its root"),
    ],
)
def test_a_bad_line_is_named(text, old, new, cause):
    with pytest.raises(HyperlifeError, match=cause):
        Rule(text.replace(old, new))


@pytest.mark.parametrize(
    "line", ["a,a,b,b,c,c,0,0,0,1", "\n".join(f"{n},1,2,3,4,5,6,7,8,1" for n in range(9))]
)
def test_a_table_that_expands_too_far_is_refused(line):
    variables = "".join(f"var {name}={set(range(200))}\n" for name in "abc")
    header = "@RULE Big\n@TABLE\nn_states:200\nneighborhood:Moore\nsymmetries:permute\n"
    with pytest.raises(HyperlifeError, match=r"line \d+: the table expands past the limit"):
        Rule(header + variables + line)


def test_mutated_rule_files_run_or_are_refused():
    chance, ran = random.Random(1), 0
    for _ in range(400):
        text = list(chance.choice([DRIFT, TREE]))
        for _ in range(chance.randint(1, 3)):
            text[chance.randrange(len(text))] = chance.choice(["", *"0159a,{}=:@#\n -²"])
        with suppress(HyperlifeError):
            Universe("###", rule="".join(text), engine="general").step()
            ran += 1
    assert 20 < ran < 380
