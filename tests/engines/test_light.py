"""The light path for small patterns gives what the full readers and the naive model give."""

import random
from concurrent.futures import ThreadPoolExecutor

import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperlife import Pattern, Universe
from hyperlife._api.universe import inside
from hyperlife._engines.light import engine as light
from hyperlife._engines.light.tiles import FewTiles
from hyperlife._formats.reading import read_text
from hyperlife._formats.small import read_small

HEADERS = ["", "x = 24, y = 24\n", "x=9,y=9, rule = B36/S23\n", "x = 2, y = 2, rule = b3s23\n"]
RUNS = ["b", "o", "o", "2o", "3b", "11b", "$", "$", "2$", "\n", "0", "7"]


@settings(max_examples=400)
@given(
    st.one_of(
        st.tuples(st.sampled_from(HEADERS), st.lists(st.sampled_from(RUNS), max_size=14)).map(
            lambda parts: parts[0] + "".join(parts[1]) + "!"
        ),
        st.lists(st.text(".#", min_size=3, max_size=3), min_size=1).flatmap(
            lambda rows: st.sampled_from([" ".join(rows), "\n".join(rows), "\n".join([*rows, ""])])
        ),
    )
)
def test_the_quick_reader_agrees_with_the_full_ones(text):
    if read_small(text):
        quick, full = Universe(text), Universe(read_text(text))
        assert inside(quick).document().cells.same_as(inside(full).document().cells)
        assert (quick.rule, quick.to_text("rle")) == (full.rule, full.to_text("rle"))
        assert not read_text(text).notices


@pytest.mark.parametrize(
    "text", ["bo$2bo$3o!", ".#. ..# ###", "x = 3, y = 1, rule = B3/S23\n3o!\n"]
)
def test_everyday_text_is_read_quickly(text):
    assert read_small(text)


def test_a_count_with_no_cell_is_left_to_the_full_reader():
    assert read_small("bo$2bo$3o2!") is None


@pytest.fixture(params=["integers", "tiles"])
def steppers(request, monkeypatch):
    """Fresh steppers that never get the kernel, or that have it from the start."""

    def stepper(rule, thread):
        made = light._SmallStepper(rule)
        made.tiles = FewTiles(made.transition) if request.param == "tiles" else None
        return made

    monkeypatch.setattr(light, "_stepper_for", stepper)
    monkeypatch.setattr(light, "_this_thread", type(light._this_thread)())
    monkeypatch.setattr(light._SmallStepper, "_lose", lambda *_: None)


@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B1/S", "B/S012345678"])
def test_small_soups_step_as_the_naive_model_does(rule, steppers):
    chance = random.Random(rule)
    for seed in range(6):
        size = chance.choice([(6, 6), (24, 24), (1, 49), (45, 3)])
        universe = Universe(Pattern.random(size, seed=seed).shift(-7, 10**20), rule=rule)
        for _ in range(3):
            steps = chance.choice([1, 2, 7, 13])
            expected = naive.after(universe, steps)
            universe.step(steps)
            assert (universe.population, set(universe.pattern)) == (len(expected), expected)
        assert inside(universe).stepper.running == "light"


@pytest.mark.parametrize("size", [(128, 128), (128, 2), (3, 128), (97, 120), (117, 118)])
def test_the_widest_soups_step_as_on_another_engine(size, steppers):
    soup = Pattern.random(size, 0.4, seed=1).shift(5, -70)
    for steps in (1, 6, 41):
        assert soup.after(steps).after(steps) == soup.after(2 * steps, engine="sparse")


@pytest.mark.parametrize(
    ("text", "steps"),
    [("b2o$2o$bo!", 1103), ("3o!", 10**50 + 1), ("glider", 10**50 + 3), ("2o!", 5000)],
)
def test_a_pattern_may_outgrow_the_light_path(text, steps, steppers):
    universe = Universe(text)
    universe.step(steps)
    assert universe.generation == steps
    assert universe.pattern == Pattern(text).after(steps, engine="hashlife")


def test_threads_do_not_share_a_store(steppers):
    soups = [Pattern.random((6, 6), seed=seed) for seed in range(40)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda soup: soup.after(50), soups))
    assert found == [soup.after(50, engine="sparse") for soup in soups]
