import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyperlife import HyperlifeError, Rule, Universe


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
