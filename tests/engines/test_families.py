"""Every family, on every surface, in every engine that takes it, against the naive model."""

import os
import random
import subprocess
import sys
from dataclasses import replace
from itertools import product

import families
import naive
import numpy as np
import pytest
from support import ROOT

from hyperlife import HyperlifeError, Pattern, Universe, formula, load
from hyperlife._api.universe import inside
from hyperlife._compiler import load_kernels
from hyperlife._document import Document
from hyperlife._engines import COMPILED, PLAIN, general
from hyperlife._engines.general import blocks
from hyperlife._engines.general import engine as ranged
from hyperlife._space import Seam

# A compiled engine costs seconds for each family, so those meet fewer cases.
COMPILED_FAMILIES = ("Moore 2-D", "Generations 2-D", "B0 2-D", "MAP", "table", "Generations 3-D")


def states_of(universe):
    pattern = universe.pattern
    return {cell: pattern.state(cell) for cell in pattern}


def random_case(family, kind, seed):
    chance = random.Random(f"{family} {kind} {seed}")
    dimensions, make = families.FAMILIES[family]
    model = make(chance)
    size, edges, seam, _ = families.surface(chance, kind, dimensions)
    shape = [length or (9, 6, 3, 2)[dimensions - 1] for length in size]
    density = chance.choice([0.15, 0.5])
    cells = {
        cell: chance.choice([1, chance.randrange(1, model.states)])
        for cell in product(*map(range, shape))
        if chance.random() < density
    }
    array = np.zeros(shape[::-1], np.uint8)
    for cell, state in cells.items():
        array[cell[::-1]] = state
    document = Document(Pattern.from_array(array)._cells, seam=Seam(*seam))
    if any(size):
        document = replace(document, size=size, edges=edges)
    return document, model, cells, (size, edges, seam)


def check_engines(family, kind, seed, engines):
    """Give the engines that took the case. The others must have refused it by name."""
    document, model, cells, space = random_case(family, kind, seed)
    options = {"rule": model.text, "dimensions": len(space[0])}
    universes = {}
    for engine in engines:
        try:
            universes[engine] = Universe(document, engine=engine, **options)
        except HyperlifeError as error:
            assert f"The {engine} engine runs only" in str(error) or "Give it a board" in str(error)
    background = 0
    for steps in (1, 2, 1, 3)[: 5 - len(space[0])] if universes else ():
        for _ in range(steps):
            cells, background = naive.step_states(cells, model, *space, background)
        for engine, universe in universes.items():
            universe.step(steps)
            found = states_of(universe), universe.population, universe.background
            assert found == (cells, len(cells), background), (engine, model.text, space)
    return set(universes)


def kinds_for(family):
    return families.SURFACES[: 3 if families.FAMILIES[family][0] == 1 else None]


@pytest.mark.parametrize("family", families.FAMILIES)
def test_numpy_engines_on_every_surface(family, monkeypatch):
    for kind, seed in product(kinds_for(family), range(2)):
        if seed:  # many small blocks, of unequal sizes
            monkeypatch.setattr(general, "_MOST_IN_ONE_ARRAY", 0)
            monkeypatch.setattr(blocks, "_SMALL_BLOCK", 4)
            monkeypatch.setattr(blocks, "_SIDE_TO_RANGE", 2)
            monkeypatch.setattr(blocks, "_SCATTERED_BEYOND", 0)
        taken = check_engines(family, kind, seed, PLAIN)
        assert "general" in taken or ("B0" in family and kind == "strip")
        monkeypatch.undo()


@pytest.mark.parametrize("family", COMPILED_FAMILIES)
def test_compiled_engines_on_every_surface(family):
    taken = [check_engines(family, kind, 0, COMPILED) for kind in kinds_for(family)]
    assert any(taken)


@pytest.mark.parametrize("family", families.FAMILIES)
def test_a_cell_s_explanation_foretells_its_state(family):
    for kind in kinds_for(family):
        if "B0" not in family or kind != "strip":
            document, model, cells, space = random_case(family, kind, 0)
            universe = Universe(document, rule=model.text, dimensions=len(space[0]))
            after, background = naive.step_states(cells, model, *space)
            for cell in [*cells][:3] + [*after][:3]:
                assert inside(universe).explain(cell).state == after.get(cell, 0) ^ background


@pytest.mark.parametrize("rule", ["B3/S2-i34q", "R2,C0,S5-14,B7-8", "345/2/4", "WireWorld"])
@pytest.mark.parametrize("options", [{}, {"size": (10**40, 10**40), "edges": "klein"}])
def test_far_apart_cells_never_allocate_their_box(rule, options):
    soup = Pattern.random((8, 8), seed=5).shift(100, 100)
    alone = soup.after(9, rule=rule, engine="general")
    pair = Universe(soup | soup.shift(10**30, 10**25), rule=rule, max_memory="20MB", **options)
    pair.step(9)
    assert alone
    assert pair.pattern == alone | alone.shift(10**30, 10**25)


def test_von_neumann_counts_run_in_a_hundred_dimensions():
    universe = Universe("#", rule="B1/S0V", dimensions=100)
    universe.step()
    assert universe.population == 201
    assert inside(universe).explain((1, 1, *[0] * 98)).situation == "dead with 2 live neighbours"


def test_a_background_that_comes_alive_for_good():
    universe = Universe("glider", rule="AntiLife")
    universe.step()
    assert universe.background == 1
    expected = universe.pattern.after(30)  # the dead cells now play Life
    universe.step(30)
    assert (universe.pattern, universe.copy().background) == (expected, 1)


def test_the_general_engine_skips_cycles():
    universe = Universe("glider", size=(8, 8), edges="klein", engine="general")
    later = universe.copy()
    universe.step(64 * 10**12)
    universe.step(64 * 10**11 + 5)
    later.step(64 + 5)
    assert universe.pattern == later.pattern


RANGED = {
    "small boxes": ["R7,C0,S0-200,B0-6", "R7,C4,S0-224,B60-70", "R5,C0,S,B30-40", "R2,C0,S8,B"],
    "boxes": ["R9,C4,S20-90,B30-36", "R9,C0,S,B", "R33,C0,S9-99,B90-99", "R8,C0,S0-200,B0-6"],
    "small diamonds": ["R4,C0,S9-15,17,B11-13,NN", "R3,C3,S4-8,B5-6,NB"],
    "wide boxes": ["R130,C3,S100-900,B180-200"],
    "checkerboards": ["R9,C256,S20-60,62,B15-18,NB", "R11,C0,S20-60,62,B15-18,ND"],
    "taps alone": ["R2,C3,S1-3,5,B2,4,N+", "R1,C0,S0,2,4,B1,3,NW1a3901323"],
}


@pytest.mark.parametrize("name", RANGED)
def test_the_ranged_kernel_agrees_with_numpy(name, monkeypatch):
    monkeypatch.setattr(ranged, "_TAPS_A_CALL", 2**18)
    for rule, edges in product(RANGED[name], ["infinite", "dead", "klein"]):
        size = None if edges == "infinite" else (70, 9)
        options = {"rule": rule, "edges": edges, "size": size, "engine": "general"}
        soup = Pattern.random((70, 9), 0.3, seed=1)
        monkeypatch.setattr(ranged, "kernels_for", lambda *_: None)
        expected = soup.after(3, **options)
        monkeypatch.setattr(ranged, "kernels_for", lambda f, *_: load_kernels(ranged.KERNEL, f))
        assert soup.after(3, **options) == expected, options


@pytest.mark.parametrize("env", [{"HYPERLIFE_BOUNDSCHECK": "1"}, {"HYPERLIFE_CPU": "generic"}])
def test_the_ranged_kernel_elsewhere(env):
    program = (
        "from engines.test_families import *\n"
        "for name in ('small diamonds', 'taps alone'):\n"
        "    test_the_ranged_kernel_agrees_with_numpy(name, pytest.MonkeyPatch())"
    )
    subprocess.run(
        [sys.executable, "-c", program], env=os.environ | env, cwd=ROOT / "tests", check=True
    )


def test_a_wide_range_follows_its_cells():
    rule, soup = "R32,C3,S1-9,B1-3,N+", Pattern.random((5, 5), seed=1)
    board = Universe(soup.shift(200, 200), rule=rule, size=(405, 405))
    board.step(6)
    assert soup.after(6, rule=rule).shift(200, 200) == board.pattern
    assert max(map(len, board.pattern.bounds)) > 350
    # Each cell makes one other, 32 to its right, and dies.
    mover = f"R32,C0,S,B1,N@{1 << 65 * 32 + 63:01056x}"
    assert soup.after(9, rule=mover) == soup.shift(9 * 32, 0)


@pytest.mark.parametrize("rule", ["B1/S0V", "B13/S0123456V", "B2/S12V", "B14/S35V"])
def test_von_neumann_counts_have_a_formula(rule):
    seed = Pattern.random((4, 3), seed=2)
    found = formula(seed, 5, rule=rule)
    for dimensions in (3, 4, 6):
        cells = seed.after(5, rule=rule, dimensions=dimensions, engine="sparse")
        assert cells == seed.after(5, rule=rule, dimensions=dimensions, engine="symmetric")
        assert found.population(dimensions) == cells.population > 0
    assert seed.after(5, rule=rule, dimensions=60).population == found.population(60)


def test_a_long_von_neumann_run_in_orbit_planes():
    options = {"rule": "0-6/1,3/2/N", "dimensions": 4}
    found = Pattern("glider").after(12, engine="symmetric", **options)
    assert found == Pattern("glider").after(12, engine="sparse", **options)


@pytest.mark.parametrize("own", ["B0123478/S01234678", "B03/S23:P8,8"])
def test_a_b0_file_under_another_rule_is_just_its_cells(own):
    universe = Universe(f"x = 3, y = 3, rule = {own}\nbo$2bo$3o!", rule="Life")
    universe.step(4)
    assert (universe.population, universe.background) == (5, 0)


def test_a_live_background_fills_a_board_that_it_is_put_on():
    text = "x = 3, y = 3, rule = AntiLife\nbo$2bo$3o!"
    universe = Universe(text, size=(9, 9), edges="wrap")
    universe.step(4)
    assert (universe.population, universe.background) == (81 - 5, 0)


@pytest.mark.parametrize("rule", ["B0/S5", "B0/S8"])
def test_b0_on_a_line_ignores_counts_that_only_a_plane_reaches(rule):
    line = Pattern.from_array([1, 0, 0, 0, 1])
    assert line.after(2, rule=rule, engine="sparse") == line.after(2, rule="B0/S", engine="general")


def test_what_no_engine_runs_is_refused():
    with pytest.raises(HyperlifeError, match=r"No engine runs .* Klein bottle.* 32 dimensions"):
        Universe("glider", dimensions=33, edges="klein").step()


def test_a_history_file_may_not_hold_states_past_its_rule():
    with pytest.raises(HyperlifeError, match="state 7"):
        Universe("x = 3, y = 1, rule = LifeHistory\nGGG!")


def test_a_count_that_only_the_cell_itself_could_reach_is_saved(tmp_path):
    Universe("glider", rule="R1,C0,M1,S3..4,B3..9,NM").save(tmp_path / "a.hyperlife")
    assert load(tmp_path / "a.hyperlife").rule.birth == {3, 4, 5, 6, 7, 8}
