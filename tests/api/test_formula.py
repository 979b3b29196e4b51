import json
import math
import re
from functools import cache

import naive
import pytest
import support
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperlife import HyperlifeError, Pattern, Rule, Universe, formula

BOARD = "#####\n# * #\n# * #\n# * #\n#####\n"
cached_formula = cache(formula)


def value_of(text, k):
    """Work a printed formula out as a reader would."""
    text = re.sub(r"\[k=(\d+)\]", r"(k == \1)", text)
    text = re.sub(r"\^\((k-\d+)\)", r"^max(0, \1)", text).replace("^", "**")
    return eval(text, {"C": math.comb, "k": k})


@pytest.mark.parametrize(
    "case",
    [case for case in support.cases("high-dimensions.json") if case["generations"] <= 6],
    ids="{0[rule]}-d{0[dimensions]}-n{0[generations]}".format,
)
def test_known_populations(case):
    found = cached_formula(case["text"], case["generations"], rule=case["rule"])
    assert found.population(case["dimensions"]) == int(case["population"])
    assert value_of(str(found), case["dimensions"] - 2) == int(case["population"])


@settings(max_examples=25)
@given(
    st.sets(st.tuples(st.integers(0, 9), st.integers(0, 2)), max_size=8),
    st.sets(st.integers(1, 5), max_size=2),
    st.sets(st.integers(0, 5), max_size=3),
    st.integers(0, 2),
)
def test_one_formula_counts_the_reference_s_cells_in_each_dimension(seed, birth, survival, n):
    found = formula(Pattern(seed), n, rule=Rule.from_counts(birth, survival))
    for dimensions in range(2, 6):
        start = Pattern.from_cells(seed, dimensions)
        assert found.population(dimensions) == len(
            naive.step(start, birth, survival, generations=n)
        )


def test_generation_nine_tells_apart_more_counts_than_generation_six():
    universe = Universe("glider", dimensions=12)
    universe.step(9)
    assert formula("glider", 9).population(12) == universe.population


def test_text_and_latex():
    found = formula("glider", 2)
    assert str(found) == "14 * k * 2^(k-1) + 2^k + 5 * [k=1] + 4 * [k=0]"
    assert found.latex() == r"14 \cdot k \cdot 2^{k-1} + 2^k + 5 \cdot [k=1] + 4 \cdot [k=0]"
    assert r"96 \cdot \binom{k}{2} \cdot 4^{k-2}" in formula("glider", 6).latex()
    assert [str(formula("#", n)) for n in (0, 10**100)] == ["1", "0"]


def test_far_apart_seeds_add_up():
    glider = Universe("glider").pattern
    pair = glider | glider.shift(10**30, -(10**30))
    assert formula(pair, 4).population(30) == 2 * formula(glider, 4).population(30)


def test_progress_is_told_of_every_generation():
    reached = []
    formula("glider", 4, progress=reached.append)
    assert reached == sorted(reached)
    assert set(reached) >= {1, 2, 3, 4} and reached[-1] == 4


def test_a_universe_gives_its_rule_and_generation():
    universe = Universe("glider", rule="HighLife")
    universe.step(4)
    found = formula(universe, 6)
    assert (found.generation, found.rule, found.population(4)) == (10, Rule("B36/S23"), 2936)


def test_a_rule_may_count_more_neighbours_than_the_plane_has():
    expected = naive.after(Universe("glider", dimensions=4, rule="B2,12/S9..20"), 3)
    assert formula("glider", 3, rule="B2,12/S9..20").population(4) == len(expected)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: formula(Pattern([(0, 0, 0), (0, 0, 1)])), "flat"),
        (lambda: formula(BOARD), "infinite space"),
        (lambda: formula("glider", rule="B0/S"), "B0"),
        (lambda: formula("glider", -1), "at least 0"),
        (lambda: formula("glider").population(1), "2 or more"),
        (lambda: formula("glider").population(10**9), "limit"),
    ],
)
def test_refusals(attempt, cause):
    with pytest.raises(HyperlifeError, match=cause):
        attempt()


def test_the_command_prints_text_that_works_out():
    heading, sum_, notes = support.hyperlife("formula", "glider", "-n", 6, "-d", 40).stdout.split(
        "\n\n"
    )
    assert heading == "Generation 6 of B3/S23 in d dimensions, with k = d - 2:"
    assert len(sum_.splitlines()) == 12
    assert value_of(" ".join(sum_.split()[2:]), 2) == 848
    assert notes.endswith("In 40 dimensions: 340237074283468428587040768\n")


def test_the_command_prints_latex_and_json():
    latex = support.hyperlife("formula", "glider", "--latex").stdout
    assert latex == "P(k+2) = 3 \\cdot 3^k + 2\n"
    found = json.loads(support.hyperlife("formula", "glider", "--json", "-d", 4).stdout)
    assert found["terms"] == [
        {"coefficient": 3, "choose": 0, "base": 3},
        {"coefficient": 2, "choose": 0, "base": 1},
    ]
    assert (found["generation"], found["text"], found["population"]) == (1, "3 * 3^k + 2", 29)


def test_the_command_takes_a_pattern_off_its_board_only_when_told_to():
    support.assert_refused(support.hyperlife("formula", "-", stdin=BOARD), "infinite edges")
    result = support.hyperlife("formula", "-", "--edges", "infinite", stdin=BOARD)
    assert result.stdout.endswith("population = 3 * 3^k\n")


def test_the_command_stops_at_the_memory_limit():
    result = support.hyperlife("formula", "glider", "-n", 1000, "--max-memory", "5MB")
    support.assert_refused(result, "Stopped at generation", "memory limit", status=3)
