"""An interrupted step leaves a whole, correctly numbered generation."""

import _thread
import random
import threading

import pytest

from hyperlife import Pattern, Universe


@pytest.mark.parametrize(
    ("engine", "size", "options"),
    [
        ("sparse", (60, 60), {}),
        ("dense", (300, 300), {}),
        ("dense", (1500, 1500), {"edges": "wrap", "threads": 2}),
        ("dense", (8, 8, 8), {"rule": "B6/S567"}),
        ("dense", (99, 50, 50), {"edges": "wrap"}),
        ("tiles", (600, 600), {}),
        ("hashlife", (400, 400), {"max_memory": "1MB"}),
        ("auto", (600, 600), {}),
    ],
)
def test_ctrl_c_at_any_moment(engine, size, options):
    soup = Pattern.random(size, 0.3, seed=7)
    universe = Universe(soup, engine=engine, **options)
    universe.step()
    chance = random.Random(0)
    for _ in range(15):
        timer = threading.Timer(chance.uniform(0, 0.004), _thread.interrupt_main)
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            while True:
                universe.step(997)
        timer.join()
    universe.step(10)
    unbroken = Universe(soup, **{**options, "max_memory": None})
    unbroken.step(universe.generation)
    assert universe.population == unbroken.population > 0
    assert universe.pattern == unbroken.pattern


def test_progress_may_stop_a_run():
    def stop(generation):
        raise TimeoutError(generation)

    universe = Universe("acorn", engine="sparse")
    with pytest.raises(TimeoutError) as reached:
        universe.step(10**6, progress=stop)
    assert 0 < universe.generation == reached.value.args[0] < 10**6
