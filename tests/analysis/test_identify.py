import json
import math
import pickle
import random
import sys
from dataclasses import asdict, replace
from unittest.mock import create_autospec

import naive
import numpy as np
import pytest
from families import FAMILIES, SURFACES, surface
from support import assert_refused, hyperlife

from hyperlife import HyperlifeError, Pattern, Rule, Universe, census, identify, load
from hyperlife._analysis import identify as identifying
from hyperlife._analysis.identify import Identity
from hyperlife._analysis.settling import Run, without_trails
from hyperlife._cli.group import dispatch
from hyperlife._compiler.demand import Demand
from hyperlife._rules import in_form, transition_of
from hyperlife._rules.notations import spell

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


def test_chaotic_growth_is_unresolved():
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
    assert (found["heat"], found["parts"][0]["direction"]) == (4, "north-east")
    assert (
        "(0, 0)    0      south-east  glider" in hyperlife("identify", "glider", "--parts").stdout
    )
    assert "by --limit" in hyperlife("identify", "acorn", "--limit", "1e2").stdout
    assert_refused(hyperlife("identify", "glider", "--limit", "soon"), "'soon'")
    assert_refused(hyperlife("identify", "glider", "--max-population", "0"), "at least 1")


@pytest.mark.parametrize(
    ("name", "heat", "volatility", "populations", "boxes"),
    [
        ("blinker", 4, 0.8, (3, 3), ((1, 3), (3, 1))),
        ("beacon", 2, 0.25, (6, 8), ((4, 4), (4, 4))),
        ("pulsar", 42.7, 0.73, (48, 72), ((13, 13), (15, 15))),
        ("pentadecathlon", 22.4, 1, (12, 40), ((8, 3), (10, 9))),
        ("lwss", 11, 1, (9, 12), ((5, 4), (5, 4))),
    ],
)
def test_the_figures_of_a_classic(name, heat, volatility, populations, boxes):
    found = pickle.loads(pickle.dumps(identify(name)))
    assert (round(found.heat, 1), round(found.volatility, 2)) == (heat, volatility)
    assert (found.populations, found.boxes) == (populations, boxes)
    assert json.dumps(asdict(found))


def test_figures_on_a_board_and_where_there_are_none():
    assert identify("glider", size=(8, 8), edges="wrap").heat == 4
    assert identify("block").heat is identify("r-pentomino").populations is None


def test_the_parts_are_the_settled_pattern():
    found, universe = identify("r-pentomino"), Universe("r-pentomino")
    universe.step(1103)
    assert sorted(cell for part in found.parts for cell in part.pattern) == sorted(universe.pattern)
    for part in found.parts:
        assert part.position == tuple(axis.start for axis in part.pattern.bounds)
        assert part.pattern.after(part.period) == part.pattern.shift(*part.displacement)
        spelled = Pattern(part.code).after(part.phase)
        turns = [side.rotate(n) for side in (spelled, spelled.flip()) for n in range(4)]
        assert any(part.pattern.find(turned) for turned in turns)
    compass = {(1, 1): "south-east", (-1, -1): "north-west", (1, -1): "north-east", (0, 0): None}
    assert {part.displacement: part.direction for part in found.parts} == compass


def described(found):
    return found, found.parts, found.heat


@pytest.mark.parametrize(
    ("rule", "size", "count"),
    [("Life", (6, 6), 40), ("5766", (5, 5, 4), 20), ("4/4/5/M", (3, 3, 3), 10)],
)
def test_the_kernel_changes_no_answer(rule, size, count, monkeypatch):
    census(1)  # it is ready, as after many patterns
    monkeypatch.setattr(Demand, "price", lambda *_: 0.0)
    monkeypatch.setattr(identifying, "_with_kernel", {})
    monkeypatch.setattr(
        Run, "settle", slow_runs := create_autospec(Run.settle, side_effect=Run.settle)
    )
    for seed in range(count):
        universe = Universe(Pattern.random(size, seed=seed).shift(-seed, 10**9), rule=rule)
        universe.step(seed % 3)
        with monkeypatch.context() as patch:
            patch.setattr(identifying, "_MOST_CELLS", 0)
            slowly = identify(universe, limit=2000, max_population=8000)
        assert described(identify(universe, limit=2000, max_population=8000)) == described(slowly)
    assert slow_runs.call_count < 1.5 * count


def test_the_kernel_proves_nothing_past_the_limit(monkeypatch):
    census(1)
    monkeypatch.setattr(Demand, "price", lambda *_: 0.0)
    grazing = GLIDER | BLOCK.shift(307, 300)
    answers = [identify(grazing, limit=limit).kind for limit in (100, 5000)]
    monkeypatch.setattr(identifying, "_MOST_CELLS", 0)
    assert answers == [identify(grazing, limit=limit).kind for limit in (100, 5000)]


def test_a_vast_replicator_is_unresolved_and_its_cells_are_never_listed(monkeypatch):
    monkeypatch.setattr(Run, "_frames", None)
    universe = Universe("#", rule="B1357/S1357")
    found = identify(universe, max_population=10**6)
    assert (found.kind, found.population > 10**6) == ("unresolved", True)
    universe.step(2**20 - 1)
    assert identify(universe) == Identity("unresolved", 2**20 - 1, universe.population)


def test_one_pattern_waits_for_no_compiler(tmp_path):
    result = hyperlife("identify", "### .#.", env={"XDG_CACHE_HOME": tmp_path})
    assert (result.returncode, result.stderr, list(tmp_path.iterdir())) == (0, "", [])


@pytest.mark.parametrize(
    ("source", "rule", "kind", "period", "code"),
    [
        ("BA$BA!", "/2/3", "spaceship", 1, "xq1_03_3"),
        ("bo$2bo$3o!", "tlife", "spaceship", 4, "xq4_153"),
        ("bo$2bo$3o!", "B0123478/S01234678", "spaceship", 4, "xq4_153"),
        (".C$CBA$.C!", "WireWorld", "oscillator", 3, None),
        (".AB$C2.C$.2C!", "WireWorld", "oscillator", 6, None),
        ("3o!", "LifeHistory", "oscillator", 2, None),
    ],
)
def test_other_families(source, rule, kind, period, code):
    start = f"x = 0, y = 0, rule = {rule}\n{source}"
    found = identify(start, rule=rule)
    assert (found.kind, found.period, found.code) == (kind, period, code or found.code)
    assert identify(found.code, rule=rule).code == found.code or "B0" in rule


def test_a_ship_on_a_tube_is_a_ship():
    found = identify("glider", size=(8, None), edges="wrap")
    assert (found.kind, found.period, found.displacement) == ("spaceship", 32, (0, 8))


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_on_every_surface_repeats_as_it_is_said_to(family):
    chance = random.Random(family)
    dimensions, make = FAMILIES[family]
    for kind in SURFACES if dimensions > 1 else SURFACES[:3]:
        model = make(chance)
        size, edges, _, suffix = surface(chance, kind, dimensions)
        box = [min(side or 3, 3) for side in size[::-1]]
        cells = np.array([chance.randrange(model.states) for _ in range(math.prod(box))])
        options = {} if suffix or kind == "infinite" else {"size": size, "edges": edges}
        try:
            universe = Universe(
                cells.reshape(box),
                rule=model.text + suffix,
                dimensions=dimensions,
                engine="general",
                **options,
            )
        except HyperlifeError:
            continue
        found = identify(universe, limit=12, max_population=150)
        universe = without_trails(universe)
        universe.step(found.generation)
        assert universe.population == found.population
        if found.period and not found.growth:
            before = universe.pattern
            universe.step(found.period)
            assert universe.pattern == before.shift(*found.displacement)


@pytest.mark.parametrize("on_terminal", [True, False])
def test_a_long_code_is_cut_short_only_on_a_terminal(on_terminal, capsys, monkeypatch):
    blocks = Pattern([(x + 4 * n, y) for x, y in BLOCK for n in range(700)])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    assert dispatch(["identify", Universe(blocks).to_text()]) == 0
    printed, code = capsys.readouterr().out, identify(blocks).code
    assert (code in printed) != on_terminal
    assert (f"... ({len(code):,} characters" in printed) == on_terminal


def test_a_pattern_is_identified_under_its_own_rule():
    found = identify(Pattern("glider-4555"))
    assert (found.kind, found.code) == ("spaceship", "xq4d3_3443-033")
    assert identify(found.parts[0].pattern).code == found.code
    assert identify(Pattern("glider-4555"), rule="B/S").kind == "extinct"


def behaves_alike(pattern, rule, other, period):
    ours, theirs = (Universe(pattern, rule=each, engine="general") for each in (rule, other))
    for _ in range(period):
        ours.step()
        theirs.step()
        if (ours.pattern, ours.background) != (theirs.pattern, theirs.background):
            return False
    return True


@pytest.mark.parametrize(
    ("source", "rule", "dimensions"),
    [
        ("lwss", "Life", 2),
        (GLIDER | GLIDER.shift(10**30, 0), "Life", 2),
        ("glider-4555", "4555", 3),
        ("##", "B/S1", 3),
        ("## ##", "B3/S2V", 3),
        ("BA$BA!", "/2/3", 2),
        ("x = 3, y = 3, rule = B0123478/S01234678\nbo$2bo$3o!", "B0123478/S01234678", 2),
        ("#", "B0/S", 2),
    ],
)
def test_the_rule_range_allows_just_the_counts_that_change_nothing(source, rule, dimensions):
    universe = Universe(source, rule=rule, dimensions=dimensions)
    found = identify(universe)
    universe.step(found.generation)
    least, greatest = found.rule_range
    own, free = transition_of(universe.rule), {"birth": set(), "survival": set()}
    for count in range(own.neighbourhood.extremes(dimensions)[1] + 1):
        for event in ("birth", "survival") if count else ("survival",):
            other = spell(replace(own, **{event: getattr(own, event) ^ {count}}))
            if behaves_alike(universe.pattern, rule, other, found.period):
                free[event].add(count)
    assert (least.birth, least.survival) == tuple(getattr(own, e) - free[e] for e in free)
    assert (greatest.birth, greatest.survival) == tuple(getattr(own, e) | free[e] for e in free)


@pytest.mark.parametrize(
    ("source", "rule", "dimensions", "expected"),
    [
        ("glider", "tlife", 2, ("B3aijn/S2ae3jnr", "B2ikn34-r5-n678/S0234-k5678")),
        ("block", "B/S3-c", 2, ("B/S3a", "B1e2-a345678/S012345678")),
        ("##", "B/S1V", 30, ("B/S1V", "B2..60/S0..60V")),
        ("##", "R2,C0,M1,S2..3,B5..5,NN", 2, ("R2,C2,S1,B,NN", "R2,C2,S0-12,B3-12,NN")),
        ("#", "3D0/5C", 3, ("3D0/C", "3D0..8/2..8C")),
        ("#", "W2", 1, ("W2", "W234")),
        ("##", "B2p/S12mH", 2, None),
        ("#", "MAPCAAAAA", 2, None),
        ("#", "MAPAIAAAAAAAAAAAAAAAAAAAA", 2, None),
    ],
)
def test_the_rule_range_in_other_families(source, rule, dimensions, expected):
    found = identify(source, rule=rule, dimensions=dimensions)
    least, greatest = found.rule_range
    assert least != greatest
    assert expected is None or (least, greatest) == tuple(
        in_form(Rule(e), dimensions) for e in expected
    )
    for other in (least, greatest):
        again = identify(source, rule=other, dimensions=dimensions)
        assert (again.kind, again.generation, again.period) == (found.kind, 0, found.period)


def test_the_rule_range_as_a_command():
    found = json.loads(hyperlife("identify", "glider", "--rule-range", "--json").stdout)
    assert found["rule_range"] == ["B3/S23", "B3678/S0235678"]
    assert (
        identify("### .#.").rule_range is identify("glider", size=(8, 8), edges="wrap").rule_range
    )
    assert identify("diehard").rule_range is None
    with pytest.raises(HyperlifeError, match="rule table"):
        _ = identify(np.array([[3]]), rule="WireWorld").rule_range


@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
def test_only_the_live_cells_of_a_file_with_trails_are_judged(rule, tmp_path):
    text = f"x = 6, y = 3, rule = {rule}\nBC2.D$2BA2.B$3A!"
    (path := tmp_path / "glider.rle").write_text(text)
    universe = load(path)
    assert identify(universe) == identify(text) == identify(Pattern(text)) == identify("glider")
    assert (str(universe.rule), universe.population) == (rule, 10)
    assert "xq4_153" in hyperlife("identify", path).stdout
    assert census([text, Pattern(text), universe, "glider"]).objects == {"xq4_153": 4}
    walled = identify(f"x = 3, y = 2, rule = {rule}\n2AF$2A!")
    assert walled.objects != identify("block").objects


def test_a_line_has_ships_with_and_without_a_background():
    found = identify("#", rule="Rule 2")
    assert (found.kind, found.displacement, found.code) == ("spaceship", (-1,), "xq1d1_1")
    assert identify(found.code, rule="Rule 2") == found
    assert identify("#", rule="Rule 1").period == 2
    assert identify("#..#....", rule="Rule 30", edges="wrap").period == 40


@pytest.mark.parametrize("lane", [0, 6, 7])
@pytest.mark.parametrize("layers", [[()], [(0,), (1,)]], ids=["2-D", "3-D"])
def test_a_long_flight_is_leapt_over(layers, lane):
    def after_a_flight_of(cells):
        flat = GLIDER | BLOCK.shift(cells + lane, cells)
        stack = Pattern([(*cell, *layer) for cell in flat for layer in layers])
        return identify(stack, rule="5766" if layers[0] else "Life", limit=10**10)

    near, far = after_a_flight_of(20), after_a_flight_of(10**9 + 20)
    assert far.objects == near.objects
    assert far.generation == (near.generation and near.generation + 4 * 10**9)
