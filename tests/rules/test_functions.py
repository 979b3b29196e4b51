"""`Rule.from_function` matches its function, here and in Golly."""

import random
import subprocess
from functools import cache

import numpy as np
import pytest
from families import block
from naive import Model, step_states
from support import program

from hyperlife import HyperlifeError, Rule, Universe, load

OFFSETS = {
    "moore": block(2),
    "von neumann": [(0, -1), (-1, 0), (1, 0), (0, 1)],
    "hexagonal": [(x, y) for x, y in block(2) if x != -y],
    "line": [(-1,), (1,)],
}


def scrambled(states):
    """A rule with no symmetry, under which empty space stays empty."""
    chance = random.Random(states)
    return cache(lambda cell, around: chance.randrange(states) * bool(cell or any(around)))


@pytest.mark.parametrize("states", [2, 3])
@pytest.mark.parametrize("shape", OFFSETS)
def test_a_function_runs_cell_for_cell_and_the_same_in_golly(shape, states, tmp_path):
    function, offsets = scrambled(states), OFFSETS[shape]
    options = {"dimensions": 1} if shape == "line" else {"neighbourhood": shape}
    rule = Rule.from_function(function, states, **options)
    start = np.random.default_rng(1).integers(states, size=(11, 12)[-len(offsets[0]) :])
    Universe(start, rule=rule, edges="wrap").save(tmp_path / "start.rle")
    universe = load(tmp_path / "start.rle")
    assert (universe.rule, universe.size) == (rule, start.shape[::-1])
    universe.step(6)

    model = Model("", states, offsets, lambda cell, around: function(cell, tuple(around)))
    cells = {tuple(at[::-1].tolist()): int(start[tuple(at)]) for at in np.argwhere(start)}
    for _ in range(6):
        cells, _ = step_states(cells, model, universe.size, "wrap")
    assert {cell: universe.pattern.state(cell) for cell in universe.pattern} == cells

    if states > 2:
        (tmp_path / f"{rule}.rule").write_text(rule.to_text())
    algorithm = "RuleLoader" if states > 2 else "QuickLife"
    golly = [program("bgolly"), "-q", "-q", "-a", algorithm, "-s", f"{tmp_path}/", "-m", "6"]
    subprocess.run([*golly, "-o", "end.rle", "start.rle"], cwd=tmp_path, check=True, timeout=60)
    theirs = load(tmp_path / "end.rle").pattern.to_array()
    assert theirs.squeeze().tolist() == universe.pattern.to_array().tolist()


def test_a_function_that_is_a_known_kind_of_rule_becomes_one():
    def brain(cell, around):
        return around.count(1) == 2 if cell == 0 else (cell + 1) % 3

    life = Rule.from_function(lambda cell, around: sum(around) == 3 or cell * sum(around) == 2)
    assert str(life) == "B3/S23"
    assert Rule.from_function(brain, 3) == Rule("Brian's Brain")
    assert str(Rule.from_function(lambda c, at: at[0] ^ (c | at[1]), dimensions=1)) == "W30"
    opposite = Rule.from_function(lambda c, at: sum(at) == 2 and at == at[::-1], 2, "hexagonal")
    assert str(opposite) == "B2p/S2pH"


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (pytest.fail, {"states": 6}, "past the limit of 2,097,152. This neighbourhood takes 5"),
        (lambda cell, around: 2, {}, r"gives '2' for the cell 0 with \(0, 0, 0"),
        (lambda cell, around: None, {}, "gives 'None'"),
        (lambda cell, around: [1], {}, "the states are 0 to 1"),
        (max, {"neighbourhood": "round"}, "not 'round'"),
        (max, {"dimensions": 3}, "dimensions"),
        (max, {"states": 1}, "states"),
        ("B3/S23", {}, "cannot be str"),
    ],
)
def test_a_function_that_is_no_rule_is_refused(function, options, words):
    with pytest.raises(HyperlifeError, match=words):
        Rule.from_function(function, **options)
