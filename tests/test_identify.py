import json
import math

import naive
import pytest
from support import assert_refused, hyperlife

from hyperlife import HyperlifeError, Pattern, Universe, identify
from hyperlife._search.identify.identify import Identity

GLIDER, BLOCK, BLINKER = (Universe(name).pattern for name in ("glider", "block", "blinker"))
PULSAR = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"


@pytest.mark.parametrize(
    ("name", "kind", "period", "displacement", "speed", "code"),
    [
        ("block", "still life", 1, (0, 0), None, "xs4_33"),
        ("beacon", "oscillator", 2, (0, 0), None, "xp2_318c"),
        ("pulsar", "oscillator", 3, (0, 0), None, PULSAR),
        ("pentadecathlon", "oscillator", 15, (0, 0), None, "xp15_4r4z4r4"),
        ("glider", "spaceship", 4, (1, 1), "c/4 diagonal", "xq4_153"),
        ("hwss", "spaceship", 4, (2, 0), "c/2 orthogonal", "xq4_27deee6"),
        ("copperhead", "spaceship", 10, (0, -1), "c/10 orthogonal", "xq10_o5995ozes88sezw33"),
    ],
)
def test_every_phase_of_a_classic(name, kind, period, displacement, speed, code):
    universe = Universe(name)
    for generation in range(period):
        found = identify(universe)
        assert found == Identity(
            kind, generation, universe.population, period, displacement, code, {code: 1}
        )
        assert found.speed == speed
        assert universe.generation == generation
        universe.step()


def test_the_r_pentomino_settles_at_1103_with_six_gliders():
    found = identify("r-pentomino")
    assert (found.kind, found.generation, found.population) == ("settles", 1103, 116)
    assert found.objects == {
        "xs4_33": 8,
        "xq4_153": 6,
        "xp2_7": 4,
        "xs6_696": 4,
        "xs5_253": 1,
        "xs6_356": 1,
        "xs7_2596": 1,
    }


@pytest.mark.parametrize(
    ("source", "kind", "generation", "population"),
    [
        ("diehard", "extinct", 130, 0),
        ("acorn", "settles", 5206, 633),
        ("### #.# #.#", "settles", 173, 55),
        ("#.## ###. .#..", "settles", 148, 28),
        ("## #.", "still life", 1, 4),
        (Pattern(), "extinct", 0, 0),
    ],
)
def test_known_lifespans(source, kind, generation, population):
    found = identify(source)
    assert (found.kind, found.generation, found.population) == (kind, generation, population)


def test_the_limit_is_exact():
    assert identify("r-pentomino", limit=1103).kind == "settles"
    assert identify("r-pentomino", limit=1102) == Identity("unresolved", 1102, 118)


def test_growth_is_unresolved():
    assert identify("gosper-gun", limit=600).kind == "unresolved"
    found = identify("glider", dimensions=4, max_population=6000)
    assert (found.kind, found.generation, found.population) == ("unresolved", 10, 6328)


@pytest.mark.parametrize(
    ("source", "objects"),
    [
        ("##.## ##.##", {"xs4_33": 2}),
        ("### .#.", {"xp2_7": 4}),
        ("##.. #..# ..##", {"xs6_39c": 1}),
        ("#..# #### .... #### #..#", {"xs12_raar": 1}),
        ("#..#... ####... ....... ##..... ##.....", {"xs10_32qr": 1}),
    ],
)
def test_neighbours_are_parts_unless_they_need_each_other(source, objects):
    assert identify(source).objects == objects


def test_a_glider_on_its_way_to_a_block_has_not_settled():
    start = GLIDER | BLOCK.shift(60, 60)
    assert identify(start, limit=200).kind == "unresolved"
    found = identify(start)
    assert found.generation > 200
    assert "xq4_153" not in found.objects


@pytest.mark.parametrize("lane", range(-8, 9))
def test_a_glider_that_may_graze_a_blinker(lane):
    start = GLIDER | BLINKER.shift(30 + lane, 30)
    late = naive.step(start, generations=140)
    misses = late == set(GLIDER.shift(35, 35) | BLINKER.shift(30 + lane, 30))
    assert (identify(start).generation == 0) == misses


def test_objects_need_not_have_repeated_together():
    names = ("pentadecathlon", "figure-eight", "copperhead")
    row = [Universe(name).pattern.shift(40 * place) for place, name in enumerate(names)]
    found = identify(row[0] | row[1] | row[2], limit=40)
    assert (found.kind, found.generation, len(found.objects)) == ("settles", 0, 3)


def test_coordinates_have_no_limit():
    far = 10**30
    assert identify(GLIDER | GLIDER.shift(far, 0)).kind == "spaceship"
    assert identify(GLIDER | BLOCK.shift(-far, -far)).kind == "settles"
    assert identify(GLIDER | BLOCK.shift(far, far), limit=100).kind == "unresolved"


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize(("rule", "size"), [("B36/S125", (7, 7)), ("5766", (5, 5, 3))])
def test_what_stays_put_repeats_just_when_naive_life_does(rule, size, seed):
    universe = Universe(Pattern.random(size, seed=seed), rule=rule)
    found = identify(universe)
    seen, cells = {}, frozenset(universe.pattern)
    while cells not in seen:
        seen[cells] = len(seen)
        cells = frozenset(naive.step(cells, universe.rule.birth, universe.rule.survival))
    assert (found.generation, found.population) == (seen[cells], len(cells))
    assert (found.period or 1) == len(seen) - seen[cells]
    periods = [identify(code, rule=rule).period for code in found.objects]
    assert math.lcm(*periods) == (found.period or 1)


def test_two_stacked_gliders_are_a_spaceship_under_5766():
    stack = Pattern([(x, y, z) for x, y in GLIDER for z in (0, 1)])
    universe = Universe(stack.rotate(1, (0, 2)), rule="5766")
    for _ in range(4):
        found = identify(universe)
        assert (found.kind, found.period, found.code) == ("spaceship", 4, "xq4d3_361-361")
        universe.step()
    assert identify(found.code, rule="5766").code == found.code


def test_flat_axes_cost_nothing():
    assert identify("##", rule="B/S1", dimensions=7).code == "xs2d7_11"


def test_speeds():
    assert Identity("spaceship", 0, 1, 6, (1, -2)).speed == "(2,1)c/6 oblique"
    assert Identity("spaceship", 0, 1, 5, (0, 2, 0)).speed == "2c/5 orthogonal"
    assert identify(".## #..#", rule="B2/S").speed == "c orthogonal"


def test_on_a_board_the_whole_pattern_must_come_back():
    assert identify("glider", size=(8, 8), edges="wrap") == Identity("oscillator", 0, 5, 32, (0, 0))
    assert identify("glider", size=(8, 8)).code == "xs4_33"
    assert identify("#. ..", rule="B0/S", edges="dead") == Identity("oscillator", 1, 0, 2, (0, 0))
    assert identify("glider", size=(80, 80), edges="wrap", limit=50).kind == "unresolved"


def test_a_universe_takes_no_further_settings():
    with pytest.raises(HyperlifeError, match="leave out rule"):
        identify(Universe("glider"), rule="B36/S23")


def test_the_command():
    found = json.loads(hyperlife("identify", "xq4_153", "--json").stdout)
    assert (found["kind"], found["period"], found["name"]) == ("spaceship", 4, "glider")
    assert (found["code"], found["displacement"]) == ("xq4_153", [1, -1])
    assert "4  blinker  xp2_7" in hyperlife("identify", "### .#.").stdout
    assert "by --limit" in hyperlife("identify", "acorn", "--limit", "1e2").stdout
    assert_refused(hyperlife("identify", "glider", "--limit", "soon"), "'soon'")
    assert_refused(hyperlife("identify", "glider", "--max-population", "0"), "at least 1")
