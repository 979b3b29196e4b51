"""The engines of the infinite plane, run bare beside a rule's own definition."""

import numpy as np

from hyperlife import Rule
from hyperlife._base.machine import Memory
from hyperlife._cells import from_states
from hyperlife._engines import kind_of, make
from hyperlife._engines.base import Settings
from hyperlife._rules import transition_of
from hyperlife._space import Space


def soup(rule, shape, seed, density=0.4):
    """Half of its cells are in state 1, so that rules of many states have something to do."""
    chance = np.random.default_rng(seed)
    states = chance.integers(1, Rule(rule).states, shape)
    states[chance.random(shape) < 0.5] = 1
    return (states * (chance.random(shape) < density)).astype(np.uint8)


def engine_for(name, rule, array, *, threads=1, memory=None):
    """Under B0, the array is on a dead background, and the rule must not keep a live one."""
    rule = Rule(rule)
    transition = transition_of(rule)
    phases = [transition]
    if transition.has_b0:
        phases = [transition.inverted(0, 1, 2), transition.inverted(1, 0, 2)]
    settings = Settings(rule, Space(2), threads, Memory(memory), tuple(phases))
    cells = from_states(array) if isinstance(array, np.ndarray) else array
    assert kind_of(name).refuses(cells, settings) is None
    return make(name, cells, settings)


def run(engine, generations):
    goal = engine.elapsed + generations
    while engine.elapsed < goal:
        engine.advance(goal - engine.elapsed)
    assert engine.elapsed == goal
    return engine.cells()


def assert_follows_the_rule(name, rule, array, steps, **options):
    engine, transition = engine_for(name, rule, array, **options), transition_of(Rule(rule))
    background = 0
    for generations in steps:
        for _ in range(generations):
            array = transition.apply(np.pad(array, 2, constant_values=background), 2)
            background ^= transition.has_b0
        found, expected = run(engine, generations), array ^ background
        reach = engine.elapsed
        box = tuple(range(-reach, length - reach) for length in array.shape[::-1])
        assert (found.state_window(box) == expected).all(), (name, rule, reach)
        assert engine.population() == found.population == np.count_nonzero(expected)
    return engine
