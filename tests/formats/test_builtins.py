"""Each built-in classic does what it is known for."""

import json

import pytest
from support import ROOT, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, identify
from hyperlife._formats.builtins import BUILT_INS

# Population, period, and the move in one period.
REPEATERS = {
    "block": (4, 1, (0, 0)),
    "beehive": (6, 1, (0, 0)),
    "loaf": (7, 1, (0, 0)),
    "boat": (5, 1, (0, 0)),
    "eater": (7, 1, (0, 0)),
    "eater-2": (19, 1, (0, 0)),
    "blinker": (3, 2, (0, 0)),
    "toad": (6, 2, (0, 0)),
    "beacon": (8, 2, (0, 0)),
    "pulsar": (48, 3, (0, 0)),
    "figure-eight": (18, 8, (0, 0)),
    "pentadecathlon": (12, 15, (0, 0)),
    "koks-galaxy": (48, 8, (0, 0)),
    "queen-bee-shuttle": (20, 30, (0, 0)),
    "twin-bees-shuttle": (28, 46, (0, 0)),
    "glider": (5, 4, (1, 1)),
    "lwss": (9, 4, (2, 0)),
    "mwss": (11, 4, (2, 0)),
    "hwss": (13, 4, (2, 0)),
    "schick-engine": (39, 12, (-6, 0)),
    "weekender": (36, 7, (0, -2)),
    "loafer": (20, 7, (-1, 0)),
    "copperhead": (28, 10, (0, -1)),
    "t-ship": (4, 5, (0, 1)),
    "brain-butterfly": (6, 4, (1, -1)),
    "star-wars-ship": (17, 2, (0, -2)),
    "bosco": (68, 166, (0, 0)),
    "bug": (66, 12, (0, 8)),
    "klein-glider": (5, 4, (1, 1)),
    "glider-4555": (10, 4, (0, 1, -1)),
    "glider-5766": (10, 4, (1, 1, 0)),
    "ship-445": (32, 1, (0, 0, -1)),
}
# The generation at which each settles, and its population then.
METHUSELAHS = {
    "r-pentomino": (1103, 116),
    "b-heptomino": (148, 28),
    "pi-heptomino": (173, 55),
    "bunnies": (17_332, 1744),
    "herschel": (128, 24),
    "diehard": (130, 0),
    "acorn": (5206, 633),
    "rabbits": (17_331, 1744),
    "lidka": (29_055, 1625),
}
GROWERS = {"gosper-gun", "infinite-growth", "replicator", "wireworld-clock", "rule-30", "crystal"}
GROWERS |= {"simkin-gun", "snark", "switch-engine"}


def test_every_classic_has_a_test():
    assert {each.name for each in BUILT_INS} == {*REPEATERS, *METHUSELAHS, *GROWERS}


@pytest.mark.parametrize("name", REPEATERS)
def test_still_lifes_oscillators_and_ships_repeat_with_their_period(name):
    population, period, move = REPEATERS[name]
    universe = Universe(name)
    start = universe.pattern
    assert start.population == population
    for generation in range(1, period + 1):
        universe.step()
        assert (universe.pattern == start.shift(*move)) == (generation == period)


@pytest.mark.parametrize("name", METHUSELAHS)
def test_methuselahs_settle_when_they_should(name):
    generation, population = METHUSELAHS[name]
    universe = Universe(name)
    universe.step(generation - 1)
    before, *settled = universe.populations(13)
    assert settled[0] == population
    assert settled[:7] == settled[6:]
    assert before != settled[5]


def test_the_gun_adds_a_glider_every_thirty_generations():
    assert Universe("gosper-gun").populations(120)[::30] == [36, 41, 46, 51, 56]


def test_simkin_s_gun_adds_a_glider_every_120_generations():
    assert Universe("Simkin glider gun").populations(480)[::120] == [36, 41, 46, 51, 56]


def test_the_snark_turns_its_glider_and_recovers():
    start = Pattern("snark")
    still = start & start.after(100) & start.after(200)
    coming, leaving = identify(start - still), identify(start.after(100) - still)
    assert (coming.name, leaving.name, still.after(1)) == ("glider", "glider", still)
    assert (coming.displacement, leaving.displacement) == ((1, -1), (1, 1))


def test_the_switch_engine_moves_eight_cells_in_96_generations():
    engine = Pattern("switch engine")
    assert not engine.shift(-8, -8) - engine.after(96)


def test_eater_2_takes_gliders_on_four_lanes():
    eater, glider = Pattern("eater 2"), Pattern("#.# ##. .#.")
    assert identify(glider).displacement == (-1, 1)
    eaten = [x for x in range(8, 26) if (eater | glider.shift(x, -12)).after(120) == eater]
    assert len(eaten) == 4


def test_an_unknown_name_gets_the_nearest():
    assert "Did you mean 'gosper-gun'?" in hyperlife("run", "gospers glider gun").stderr
    with pytest.raises(HyperlifeError, match="Did you mean 'loafer'"):
        Universe("loafr")


def test_the_switch_engine_lays_eight_blocks_every_288_generations():
    universe = Universe("infinite-growth")
    universe.step(2000)
    first, second, third = universe.populations(576)[::288]
    assert second - first == third - second == 32


def test_the_replicator_doubles_in_twelve_generations():
    universe = Universe("replicator")
    start = universe.pattern
    universe.step(12)
    assert universe.pattern == start.shift(-2, -2) | start.shift(2, 2)


def test_the_clock_sends_an_electron_every_eight_generations():
    universe, heads = Universe("wireworld-clock"), []
    for generation in range(50):
        heads += [generation] * (universe.pattern.state((20, 1)) == 1)
        universe.step()
    assert heads == list(range(heads[0], 50, 8))


def test_one_cell_grows_rule_30_and_the_crystal():
    assert Universe("rule-30").populations(4) == [1, 4, 7, 13, 17]
    assert Universe("crystal").populations(2) == [1, 7, 13]


def test_the_glider_is_the_one_from_the_exercise():
    assert Universe("glider").pattern == Universe(".#. ..# ###").pattern


@pytest.mark.parametrize("name", ["gosper-gun", "acorn", "lidka"])
def test_the_benchmarks_run_the_same_cells(name):
    workloads = json.loads((ROOT / "benchmarks" / "workloads.json").read_text())
    rle = next(load["rle"] for load in workloads if load["name"] == name.removesuffix("-gun"))
    assert Universe(name).pattern == Universe(rle).pattern


def test_a_name_may_be_spelled_loosely():
    assert Universe("Gosper Gun").pattern == Universe("gosper_gun").pattern != Universe("#").pattern


def test_the_command_lists_names_and_finders():
    lines = hyperlife("patterns").stdout.splitlines()
    assert [line.split()[0] for line in lines] == [each.name for each in BUILT_INS]
    assert any(line.startswith("glider ") and "Richard Guy" in line for line in lines)
