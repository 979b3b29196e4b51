import json
import pickle
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_refused, cases, hyperlife

from hyperlife import HyperlifeError, Rule, Universe
from hyperlife._rules import Transition, source_of, transition_of
from hyperlife._rules.names import best_known
from hyperlife._rules.tree import tree_of


@pytest.mark.parametrize(
    ("text", "birth", "survival"),
    [
        ("B3/S23", {3}, {2, 3}),
        ("s23/b36", {3, 6}, {2, 3}),
        ("B36S23", {3, 6}, {2, 3}),
        (" B3 / S32 ", {3}, {2, 3}),
        ("23/36", {3, 6}, {2, 3}),
        ("/0", {0}, set()),
        ("B234", {2, 3, 4}, set()),
        ("life", {3}, {2, 3}),
        ("HighLife", {3, 6}, {2, 3}),
        ("Day & Night", {3, 6, 7, 8}, {3, 4, 6, 7, 8}),
        ("B5/S4,5", {5}, {4, 5}),
        ("B13..14/S26,", {13, 14}, {26}),
        ("B13/S26", {1, 3}, {2, 6}),
        ("3D5..7/6", {6}, {5, 6, 7}),
        ("3D4,7/12", {12}, {4, 7}),
        ("5766", {6}, {5, 6, 7}),
        ("4555", {5}, {4, 5}),
    ],
)
def test_notations(text, birth, survival):
    assert (Rule(text).birth, Rule(text).survival) == (birth, survival)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not supported"),
        ("B3/B3", "not supported"),
        ("B7..3/S", "rising range"),
        ("B5/S4 10", "4,10"),
        ("B5/S4-5", "4..6"),
        ("B3,,4/S", "neither"),
        ("B1..99999999999/S", "limit"),
    ],
)
def test_other_families_are_refused_by_name(text, cause):
    with pytest.raises(HyperlifeError, match=cause) as error:
        Rule(text)
    assert text in str(error.value)
    assert isinstance(error.value, ValueError)


def test_a_very_long_rule_is_refused():
    with pytest.raises(HyperlifeError, match="not supported"):
        Rule("1" * 10**6 + "x")


@given(st.sets(st.integers(0, 30)), st.sets(st.integers(0, 30)))
def test_a_rule_reads_back_from_its_own_text(birth, survival):
    again = Rule(str(Rule.from_counts(birth, survival)))
    assert (again.birth, again.survival) == (birth, survival)
    assert {again} == {Rule.from_counts(birth, survival)}


@pytest.mark.parametrize(
    ("rule", "cause"), [("B5/SV", "only 4"), ("3D4/5E", "in 3 dimensions"), ("B9/S", "only 8")]
)
def test_a_rule_must_suit_its_space(rule, cause):
    with pytest.raises(HyperlifeError, match=cause):
        Universe("glider", rule=rule, dimensions=2)


# Where we differ from Golly. It guesses at the first group, and knows nothing of the second.
GUESSES = {"B2-3/S", "B3/S2-3", "5-7/6/2", "4-7/6-8/10"}
OURS_ALONE = {
    "B3_S23": "B3/S23",
    "B5/SV": "B5/SV",  # for three dimensions and more
    "B2/S/C3": "/2/3",
    "B2/S/G3": "/2/3",
    "g3b2s": "/2/3",
    "4/4/5/M": "4/4/5/M",
    "B2o/S2m34H": "B2o/S2m34H",
    "W31": "W31",
    "HighLifeHistory": "B36/S23History",
    "B2/S013N": None,  # its N may be meant as von Neumann
}


@pytest.mark.parametrize("case", cases("rule-spellings.json"), ids=lambda case: case["text"])
def test_spellings_agree_with_golly(case):
    text = case["text"]
    expected = OURS_ALONE.get(text, case["golly"])
    if text in GUESSES or text == "jvn29" or expected is None:
        cause = "Golly reads .* as a range" if text in GUESSES else "JvN" if expected else None
        with pytest.raises(HyperlifeError, match=cause):
            Rule(text)
    else:
        assert str(Rule(text)) == expected
        assert Rule(expected) == Rule(text)


@pytest.mark.parametrize(
    "texts",
    [
        ("Life", "23/3/2", "R1,C0,M1,S3..4,B3..3,NM", "2-3/3/2/M", "B3aceijknqry/S23"),
        ("Brian's Brain", "brians_brain", "B2/S/C3"),
        ("445", "4/4/5", "B4/S4/G5", "4/4/5/Moore"),
        ("3D0..6/1,3F", "3D0..6/1,3V", "0-6/1,3/2/VN", "B13/S0123456V", "Crystal Growth"),
        ("Bosco", "5,34,45,34,58", "R5,C2,S33-57,B34-45"),
    ],
)
def test_rules_that_mean_the_same_are_equal(texts):
    assert len({Rule(text) for text in texts}) == 1
    assert len({transition_of(Rule(text)).key for text in texts}) == 1


@pytest.mark.parametrize("named", best_known(), ids=lambda named: named.name)
def test_named_rules_read_back_and_survive_pickling(named):
    rule = Rule(named.name)
    assert rule == Rule(str(rule)) == Rule(source_of(rule)) == pickle.loads(pickle.dumps(rule))


def test_only_counts_have_birth_and_survival():
    assert (Rule("Star Wars").states, Rule("Star Wars").survival) == (4, {3, 4, 5})
    for text in ("tlife", "WireWorld", "LifeHistory"):
        with pytest.raises(HyperlifeError, match="no birth and survival counts"):
            _ = Rule(text).birth


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("R501,C0,M0,S2..3,B3..3,NM", "range of 1 to 500"),
        ("R2,C0,S2,B3,NL", "triangular"),
        ("B2/S3L", "triangular"),
        ("B2o/S2m34", "2o, which is no arrangement"),
        ("Nobili32", "JvN"),
        ("../x", "not supported"),
        ("B3_23", "not supported"),
        ("4/0/5/M", "cannot have B0"),
    ],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(HyperlifeError, match=cause):
        Rule(text)


@pytest.mark.parametrize(
    ("options", "dimensions", "text"),
    [({}, 3, "4/4/5/M"), ({"dimensions": 2}, 2, "4/4/5"), ({"dimensions": 4}, 4, "4/4/5/M")],
)
def test_a_3d_notation_asks_for_three_dimensions(options, dimensions, text):
    universe = Universe("glider", rule="445", **options).copy()
    assert (universe.dimensions, str(universe.rule)) == (dimensions, text)


def test_a_suffix_sets_the_board():
    universe = Universe("glider", rule="B3/S23:K40*+1,20")
    assert (universe.size, universe.edges, universe.rule) == ((40, 20), "klein", Rule())
    assert "B3/S23:K40*+1,20" in universe.copy().to_text("rle")
    assert Universe("glider", rule="Life:T0,9").size == (None, 9)
    with pytest.raises(HyperlifeError, match="names a board"):
        Universe("glider", rule="B3/S23:T9,9", size=(8, 8))


@settings(max_examples=300)
@given(st.sampled_from([case["text"] for case in cases("rule-spellings.json")]), st.data())
def test_a_mutated_rule_is_read_or_refused(text, data):
    at = data.draw(st.integers(0, len(text)))
    text = text[:at] + data.draw(st.text("0129-,./:*+@=BSCMNRWHVaz٣ ", max_size=2)) + text[at + 1 :]
    with suppress(HyperlifeError):
        rule = Rule(text)
        assert Rule(str(rule)) == rule


@pytest.mark.parametrize(
    "text",
    [
        "LifeHistory",
        "B2-a/S12Super",
        "B2/S34HInvestigator",
        "12/2-a/9",
        "R1,C3,S3,B5,NW123901323,123",
    ],
)
def test_any_rule_of_range_one_is_a_tree(text):
    rule, chance = transition_of(Rule(text)), np.random.default_rng(1)
    blocks = chance.integers(0, rule.states, (200, 20, 20), np.uint8)
    blocks *= chance.random(blocks.shape) < chance.random((200, 1, 1))
    assert np.array_equal(tree_of(rule).apply(blocks, 2), rule.apply(blocks, 2))


def test_the_rules_command():
    listing = hyperlife("rules").stdout
    assert all(named.name in listing for named in best_known())
    told = hyperlife("rules", "b2s345/c4:t20").stdout
    for part in ("345/2/4:T20,20", "Star Wars", "a torus, 20x20", "survives with 3, 4 or 5 live"):
        assert part in told
    assert json.loads(hyperlife("rules", "445", "--json").stdout)["states"] == 5
    assert_refused(hyperlife("rules", "4-7/6-8/10"), "not clear")


@pytest.mark.parametrize(
    ("text", "dimensions"), [("Life", "any"), ("Clouds", "3 or more"), ("B8/S1V", "4 or more")]
)
def test_the_dimensions_that_a_rule_is_said_to_run_in_have_its_counts(text, dimensions):
    assert f"Dimensions:    {dimensions}\n" in hyperlife("rules", text).stdout


def test_an_explanation_never_rounds_a_count():
    told = transition_of(Rule("B3/S23")).explain_count(1, 3**40 - 1)
    assert "12,157,665,459,056,928,800 live neighbours" in told.situation


def test_a_kind_of_rule_that_trees_do_not_know_has_none():
    @dataclass(frozen=True)
    class Copying(Transition):
        family, has_b0, explain, meaning = "a rule that copies", False, None, None

        def apply(self, blocks, dimensions):
            return blocks[..., 1:-1, :-2]

    assert tree_of(Copying(states=3)) is None
