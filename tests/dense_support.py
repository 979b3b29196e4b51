"""Runs the dense engine beside the plainest use of `Transition.apply` and `Space.fold`."""

import numpy as np

from hyperlife import Rule
from hyperlife._base.machine import Memory
from hyperlife._cells import from_states
from hyperlife._engines import dense
from hyperlife._engines.base import Settings
from hyperlife._engines.dense.engine import DenseEngine
from hyperlife._space import Seam, Space

SURFACES = ("dead", "wrap", "shifted", "klein", "cross", "sphere")


def stepped(states, transition, space):
    places = np.ix_(*(range(-1, length + 1) for length in states.shape))[::-1]
    seen, exists = space.fold(places)
    inside = [np.clip(at, 0, n - 1) for at, n in zip(seen[::-1], states.shape, strict=True)]
    return transition.apply(states[tuple(inside)] * np.uint8(exists), states.ndim)


def soup(chance, transition, size):
    numbers = np.random.default_rng(chance.getrandbits(32))
    states = numbers.integers(transition.states, size=size[::-1], dtype=np.uint8)
    return np.where(numbers.random(states.shape) < 0.7, states & 1, states)


def advance(engine, generations):
    goal = engine.elapsed + generations
    while engine.elapsed < goal:
        engine.advance(goal - engine.elapsed)


def check_board(chance, transition, dimensions, surface, threads=1, size=None, most=70, **more):
    if size is None:
        widths = [1, 2, 63, 64, 65, 130] + [600, 1100] * (dimensions < 3)
        heights = [1, 2, 7, 8, 9, 16, 19] + [32, 50, 64, 77] * (dimensions < 3)
        size = (*map(chance.choice, (widths, heights)), *chance.choices([1, 2, 3, 5], k=dimensions))
        size = (size[1], *size[1:dimensions]) if surface == "sphere" else size[:dimensions]
    axis, seam = chance.randrange(2), Seam()
    if surface == "shifted":
        shift = chance.randrange(-size[axis] + 1, size[axis])
        surface, seam = "wrap", Seam(0, (0, shift) if axis else (shift, 0))
    elif surface == "klein":
        shift = chance.randrange(2) * (1 - size[axis] % 2)
        seam = Seam(axis, (0, shift) if axis else (shift, 0))
    space, states = Space(dimensions, surface, size, seam), soup(chance, transition, size)
    settings = Settings(Rule(), space, threads, Memory(), (transition,), **more)
    assert dense.refuses(from_states(states), settings) is None
    engine, kept = DenseEngine(from_states(states), settings), []
    for generations in (1, 2, most if dimensions < 3 else 19):
        advance(engine, generations)
        for _ in range(generations):
            states = stepped(states, transition, space)
        assert engine.population() == np.count_nonzero(states), (space, transition)
        kept.append((engine.cells(), states))
    for cells, expected in kept:
        assert (cells.state_window(space.board).ravel() == expected.ravel()).all(), (
            space,
            transition,
        )


def check_endless(chance, transition, dimensions, **more):
    """With some axes endless. A rule with B0 runs as the two phases that stand in for it."""
    size = tuple(chance.choice([3, 5, 9]) for _ in range(dimensions))
    sides = [chance.choice([length, None]) for length in size]
    sides[chance.randrange(dimensions)] = None
    edges = chance.choice(["wrap", "dead"])
    space = Space(dimensions, edges, tuple(sides)) if any(sides) else Space(dimensions)
    phases = (transition,)
    if transition.has_b0:
        phases = (transition.inverted(0, 1, dimensions), transition.inverted(1, 0, dimensions))
        if None in phases or phases[1].has_b0:
            return
    generations = {1: 300, 2: 111, 3: 7, 4: 4}[dimensions]
    states = soup(chance, transition, size)
    engine = DenseEngine(from_states(states), Settings(Rule(), space, 1, Memory(), phases, **more))
    advance(engine, 1)
    advance(engine, generations - 1)
    margins = [0 if side else generations + 1 for side in sides]
    states = np.pad(states, [(margin, margin) for margin in margins[::-1]])
    for turn in range(generations):
        states = stepped(
            states, phases[turn % len(phases)], Space(dimensions, edges, states.shape[::-1])
        )
    box = tuple(range(-margin, n + margin) for margin, n in zip(margins, size, strict=True))
    assert engine.population() == np.count_nonzero(states), (space, transition)
    assert (engine.cells().state_window(box).ravel() == states.ravel()).all()
