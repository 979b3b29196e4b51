"""A refusal names the way out, and only one that leads somewhere."""

import pytest
from support import assert_refused, hyperlife

from hyperlife import HyperlifeError, Universe, load

HISTORY = "x = 3, y = 1, rule = B36/S23History\nABC!"


@pytest.mark.parametrize("words", [("#", "--rule", "Rule", "30"), ("gosper", "glider", "gun")])
def test_a_name_that_the_shell_has_split_gets_a_hint(words):
    assert_refused(hyperlife("run", *words), "in quotes")


def test_a_bare_number_may_be_an_elementary_rule():
    result = hyperlife("run", "#", "--rule", "110")
    assert_refused(result, "Did you mean W110?")
    assert "110.rule" not in result.stderr


@pytest.mark.parametrize(
    "use",
    [
        lambda **rule: Universe(HISTORY, dimensions=3, **rule),
        lambda **rule: Universe(HISTORY, **rule).to_text("life105"),
    ],
)
def test_a_history_file_is_offered_its_base_rule(use):
    with pytest.raises(HyperlifeError, match="live cells alone, give the rule 'B36/S23'"):
        use()
    assert use(rule="B36/S23")


@pytest.mark.parametrize("top", ["10 10\n3\n", "20,20,3\n", "10\n"])
def test_coordinates_under_a_size_are_not_offered_as_a_grid(top):
    with pytest.raises(HyperlifeError) as refusal:
        Universe(top + "1 2\n2 3\n3 1\n")
    assert "--from csv" not in str(refusal.value)


def test_runs_under_a_wrong_suffix_are_offered_as_rle(tmp_path):
    (tmp_path / "a.cells").write_text("bo$2bo$3o!\n")
    with pytest.raises(HyperlifeError, match="--from rle "):
        load(tmp_path / "a.cells")
