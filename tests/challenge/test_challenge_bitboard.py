import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperlife import Rule
from hyperlife._engines import light
from hyperlife._engines.light import Bitboard

COUNTS = st.frozensets(st.integers(0, 8))
RULES = st.just(Rule()) | st.builds(Rule.from_counts, COUNTS, COUNTS)
GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}


def packed(board, cells):
    return sum(1 << (y + 1) * board.stride + x + 1 for x, y in cells)


def check_against_naive(size, rule, edges, generations, random):
    density = random.choice([0.1, 0.4, 0.9])
    cells = {(x, y) for x in range(size[0]) for y in range(size[1]) if random.random() < density}
    board = Bitboard(*size, rule, wrap=edges == "wrap")
    expected = naive.step(
        cells, rule.birth, rule.survival, size=size, edges=edges, generations=generations
    )
    assert board.advance(packed(board, cells), generations) == packed(board, expected)


@pytest.mark.parametrize("edges", ["dead", "wrap"])
@settings(max_examples=150)
@given(
    size=st.tuples(st.integers(1, 9), st.integers(1, 9)),
    rule=RULES,
    generations=st.integers(0, 30),
    random=st.randoms(use_true_random=True),
)
def test_any_rule_on_any_board_agrees_with_the_naive_version(
    edges, size, rule, generations, random
):
    check_against_naive(size, rule, edges, generations, random)


@pytest.mark.parametrize("edges", ["dead", "wrap"])
@given(
    size=st.tuples(st.integers(1, 7), st.integers(9, 33)),
    rule=RULES,
    generations=st.integers(0, 8),
    random=st.randoms(use_true_random=True),
)
def test_a_board_in_bands_agrees_with_the_naive_version(edges, size, rule, generations, random):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(light, "_BITS_A_BAND", 1)
        check_against_naive(size, rule, edges, generations, random)


def test_whole_cycles_are_skipped():
    torus = Bitboard(7, 5, wrap=True)
    period = 4 * 7 * 5
    expected = naive.step(GLIDER, size=(7, 5), edges="wrap", generations=13)
    assert torus.advance(packed(torus, GLIDER), period * 10**12 + 13) == packed(torus, expected)


def test_long_work_comes_in_slices_and_ends_with_the_result():
    board = Bitboard(1000, 1000)
    *slices, end = board.advance_in_slices(packed(board, GLIDER), 40)
    assert len(slices) > 4 and set(slices) == {None}
    assert end == packed(board, {(x + 10, y + 10) for x, y in GLIDER})
