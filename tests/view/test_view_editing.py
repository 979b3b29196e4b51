"""What the page's requests do to a universe: undo, settings, rules, layers and the chart."""

from itertools import product

import naive
import numpy as np
import pytest
from browsing import session, viewer
from hypothesis import given
from hypothesis import strategies as st

from hyperlife import Pattern, Rule, Universe
from hyperlife._drawing.layouts import joined_edges
from hyperlife._space import Space, parse_surface
from hyperlife._view.camera import Camera
from hyperlife._view.playback import Chart, Playback
from hyperlife._view.web import starts
from hyperlife._view.web.editor import Editor
from hyperlife._view.web.frames import describe

FALLING = """@RULE Falling
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
var a={0,1,2}
var b={a}
var c={a}
var d={a}
0,1,a,b,c,1
1,a,b,c,d,2
@COLORS
1 255 255 255
2 10 200 30
"""


def summary(frame):
    return [
        frame[key]
        for key in ("name", "rule", "dimensions", "board", "generation", "population", "edited")
    ]


def test_every_change_is_undone_and_redone_in_order(client):
    seen = [summary(client.ask("jump", to="4"))]
    for action, body, fields in (
        ("draw", b"", {"x": 20, "y": 20}),
        ("reset", b"", {}),
        ("rule", b"", {"value": "HighLife"}),
        ("size", b"", {"value": "20x20"}),
        ("dimensions", b"", {"value": "3"}),
        ("soup", b"", {}),
        ("clear", b"", {}),
        ("paste", b"###", {}),
        ("classic", b"", {"name": "pulsar"}),
        ("exhibit", b"", {"name": "Star Wars"}),
    ):
        seen.append(summary(client.ask(action, body, **fields)))
        assert seen[-1] != seen[-2]
    for earlier in seen[-2::-1]:
        assert summary(frame := client.ask("undo")) == earlier
    assert (frame["canUndo"], frame["chart"]["last"]) == (False, "4")
    for later in seen[1:]:
        assert summary(frame := client.ask("redo")) == later
    assert not frame["canRedo"]


def test_a_stroke_is_one_change_and_a_refusal_is_none(client):
    client.ask("draw", x=20, y=20)
    for x in (48, 76, 104):
        frame = client.ask("draw", x=x, y=20, fromX=x - 28, fromY=20)
    assert (frame["population"], frame["edited"]) == ("9", True)
    assert client.ask("rule", value="HighLfe")["error"]
    frame = client.ask("undo")
    assert (frame["population"], frame["edited"], frame["canUndo"]) == ("5", False, False)
    assert not client.ask("clear")["canRedo"]


def test_a_drawing_outlives_going_back_past_it_and_new_settings(client):
    client.ask("clear")
    client.ask("step")
    client.ask("draw", x=20, y=20)
    assert [client.ask(action)["population"] for action in ("back", "step")] == ["0", "1"]
    assert [client.ask("jump", to=to)["population"] for to in "021"] == ["0", "0", "1"]
    client.ask("back")
    frame = client.ask("edges", value="wrap")
    assert (frame["generation"], frame["population"], frame["edges"]) == ("0", "1", "wrap")


def test_a_cancelled_stroke_leaves_a_full_history_whole(monkeypatch):
    monkeypatch.setattr("hyperlife._view.web.editor._MOST_UNDONE", 2)
    editor = Editor(Universe(Pattern()))
    for x in range(3):
        editor.begin_gesture()
        editor.stroke((x, 0), 1)
        editor.flush_stroke()
    editor.cancel_gesture()
    editor.undo()
    editor.undo()
    assert editor.board.population == 0


def test_a_reset_is_undone(client):
    client.ask("classic", name="acorn")
    before = summary(client.ask("jump", to="30"))
    assert client.ask("reset")["generation"] == "0"
    assert summary(client.ask("undo")) == before


def test_a_built_in_runs_under_chosen_settings_but_not_under_another_patterns(client):
    for setting, value in (("rule", "HighLife"), ("edges", "wrap"), ("size", "12x10")):
        client.ask(setting, value=value)
    for name in ("glider", "block"):
        frame = client.ask("classic", name=name)
        assert [*summary(frame)[:4], frame["edges"]] == [name, "B36/S23", 2, "12x10", "wrap"]
    client.ask("exhibit", name="445")
    assert summary(client.ask("classic", name="glider"))[:4] == ["glider", "B3/S23", 2, ""]


def test_undo_and_redo_show_every_cell_in_cubes_and_in_layers(client):
    client.ask("dimensions", value="3")
    client.ask("view", value="plane")
    client.ask("draw", x=372, y=328)
    assert client.ask("draw", x=428, y=328, fromX=372, fromY=328)["population"] == "2"
    client.ask("view", value="cubes")
    assert int.from_bytes(client.ask("undo")["body"]).bit_count() == 5
    client.ask("view", value="plane")
    client.ask("layer", axis=2, steps=3)
    client.ask("draw")
    client.ask("layer", axis=2, steps=-3)
    client.ask("undo")
    client.ask("view", value="layers")
    assert np.count_nonzero(list(client.ask("redo")["body"])) == 6


def test_the_page_gets_no_scripts_and_no_advice_for_the_command(client):
    text = b"#C [[ ZOOM 4\n#C GPS 9 ]]\n#C A row [[ LOOP 2 ]]\nx = 3, y = 1\n3o!"
    assert client.ask("paste", text)["about"] == "A row"
    error = client.ask("paste", b"x = 1, y = 1\nC!")["error"]
    assert "state 3" in error and "--" not in error


def test_the_key_names_the_states_of_wireworld(client):
    assert client.ask("rule", value="WireWorld")["states"]["names"][1:] == ["head", "tail", "wire"]


@pytest.mark.parametrize("rule", ["B1/S1", "B0/S2"])
def test_one_dimension_shows_as_space_time(client, rule):
    def check(generation):
        frame = client.ask("pause")
        (left, right), (top, bottom) = frame["used"]
        shown = np.frombuffer(frame["body"], np.uint8).reshape(bottom - top, right - left) > 0
        rows = Universe(Pattern([(20,)]), rule=rule, size=(41,), edges="wrap").history(generation)
        used = np.argwhere(rows)
        (top, left), (bottom, right) = used.min(axis=0), used.max(axis=0) + 1
        assert np.array_equal(shown, rows[top:bottom, left:right])

    client.ask("paste", b"x\n0\n")
    client.ask("rule", value=rule)
    client.ask("size", value="41")
    client.ask("edges", value="wrap")
    client.ask("jump", to="9")
    check(9)
    client.ask("back")
    check(8)
    assert b"Generations 0 to 8" in client.ask("download", **{"as": "svg"})["file"]


def test_a_setting_that_is_already_so_changes_nothing(client):
    client.ask("dimensions", value="3")
    client.ask("size", value="9x9x9")
    client.ask("jump", to="2")
    for setting, value in {
        "dimensions": "3",
        "rule": "Life",
        "size": "9x9x9",
        "edges": "dead",
    }.items():
        assert client.ask(setting, value=value)["generation"] == "2"


def test_a_new_socket_carries_on_from_a_ticket_and_then_goes_its_own_way(url):
    with session(url) as first:
        ticket = first.ask("classic", name="acorn")["hello"]["ticket"]
        before = summary(first.ask("jump", to="9"))
        with session(url, f"&resume={ticket}") as twin:
            assert summary(twin.ask("pause")) == before
            assert twin.ask("undo")["name"] == "glider"
        assert summary(first.ask("pause")) == before
    with session(url, "&resume=stale") as stranger:
        assert stranger.ask("pause")["name"] == "glider"


def test_a_new_board_has_the_pattern_in_its_middle(client):
    client.ask("classic", name="pulsar")
    client.ask("size", value="50x50")
    assert client.universe().pattern.bounds == (range(18, 31),) * 2
    assert client.ask("jump", to="30")["population"] == "48"
    client.ask("soup")
    assert (
        "50x50, so some cells would fall outside the 40x40 board. Give a larger"
        in client.ask("size", value="40x40")["error"]
    )


def test_a_bare_picture_keeps_the_board_and_an_empty_one_is_refused(client):
    client.ask("edges", value="wrap")
    client.ask("size", value="20x20")
    frame = client.ask("paste", b"###")
    assert (frame["edges"], frame["board"], frame["population"]) == ("wrap", "20x20", "3")
    for text in (b"!hello", b"---"):
        frame = client.ask("paste", text)
        assert frame["error"].startswith("No live cells")
        assert frame["population"] == "3"


@pytest.mark.parametrize(
    ("setting", "value", "edges", "board", "arrows"),
    [
        ("edges", "klein", "klein", "20x12", 4),
        ("edges", "cross", "cross", "20x12", 4),
        ("edges", "sphere", "sphere", "20x20", 4),
        ("size", "infx12", "wrap", "infx12", 2),
        ("rule", "B3/S23:T30+2,9", "wrap", "30x9", 4),
    ],
)
def test_the_surfaces_can_be_chosen(client, setting, value, edges, board, arrows):
    client.ask("edges", value="wrap")
    client.ask("size", value="20x12")
    frame = client.ask(setting, value=value)
    assert (frame["edges"], frame["board"], len(frame["seams"])) == (edges, board, arrows)
    assert client.ask("jump", to="4")["population"] == "5"


@pytest.mark.parametrize(
    ("suffix", "pairs"),
    [
        ("T8,6", {"top>": "bottom>", "leftv": "rightv"}),
        ("K8*,6", {"top>": "bottom<", "leftv": "rightv"}),
        ("K8,6*", {"top>": "bottom>", "leftv": "right^"}),
        ("C8,6", {"top>": "bottom<", "leftv": "right^"}),
        ("S8", {"top>": "leftv", "bottom>": "rightv"}),
        ("T8,0", {"leftv": "rightv"}),
        ("P8,6", {}),
    ],
)
def test_the_arrows_join_the_edges_that_golly_joins(suffix, pairs):
    sides = {(0, -1): "top", (0, 1): "bottom", (-1, 0): "left", (1, 0): "right"}
    ways = {(0, -1): "^", (0, 1): "v", (-1, 0): "<", (1, 0): ">"}
    arrows = joined_edges(Space(2, *parse_surface(suffix)), (0, 0))
    names = [sides[arrow.outward] + ways[arrow.along] for arrow in arrows]
    assert dict(zip(names[::2], names[1::2], strict=True)) == pairs


def test_a_pasted_rule_file_runs_in_its_colours_and_is_then_known_by_name(client):
    pattern = b"x = 1, y = 1, rule = Falling\no!"
    assert "paste or drop its rule file" in client.ask("paste", pattern)["error"]
    frame = client.ask("paste", FALLING.encode())
    assert (frame["rule"], frame["population"]) == ("Falling", "5")
    # White would vanish on the light theme's own ground.
    assert frame["states"]["light"] == ["#303030", "#ffffff", "#0ac81e"]
    client.ask("classic", name="block")
    client.ask("paste", pattern)
    assert list(client.ask("jump", to="3")["body"]) == [2, 2, 2, 1]
    assert "line 10" in client.ask("paste", FALLING.replace("0,1,a", "0,7,a").encode())["error"]


@pytest.mark.parametrize("suffix", ["rle", "hyperlife"])
def test_a_pattern_that_carries_its_rule_file_loads_whole(client, url, suffix):
    client.ask("open", f"# Mine\r\n\r\n{FALLING}".encode("utf-16"), name="Falling.rule")
    client.ask("jump", to="3")
    saved = client.ask("download", **{"as": suffix})
    with session(url) as other:
        frame = other.ask("open", saved["file"], name=f"saved.{suffix}")
    assert (frame["rule"], frame["generation"], frame["body"]) == ("Falling", "3", saved["body"])


def test_the_page_reads_no_rule_file_from_disk(tmp_path, monkeypatch):
    (tmp_path / "Falling.rule").write_text(FALLING)
    monkeypatch.setenv("HYPERLIFE_RULES", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with viewer() as address, session(address) as client:
        for frame in (
            client.ask("rule", value="Falling"),
            client.ask("rule", value=str(tmp_path / "Falling.rule")),
            client.ask("paste", b"x = 1, y = 1, rule = Falling\no!"),
            client.ask("open", b"x = 1, y = 1, rule = Falling\no!", name=str(tmp_path / "a.rle")),
        ):
            assert frame["error"]
            assert frame["rule"] == "B3/S23"


def test_a_rule_with_fewer_states_drops_the_others_and_says_so(client):
    client.ask("rule", value="Star Wars")
    assert client.ask("draw", x=20, y=20, state=3)["body"][0] == 3
    frame = client.ask("rule", value="Life")
    assert (frame["population"], frame["states"]) == ("5", None)
    assert "Undo" in frame["notice"]


def test_a_rule_in_a_notation_for_space_brings_its_dimensions(client):
    assert client.ask("rule", value="4/4/5/M")["dimensions"] == 3


def test_an_elementary_rule_takes_a_row_to_one_dimension(client):
    assert client.ask("rule", value="Rule 30")["dimensions"] == 2
    client.ask("classic", name="blinker")
    assert client.ask("rule", value="Rule 45")["dimensions"] == 1


def test_a_live_background_is_told_to_the_page(client):
    client.ask("rule", value="B0/S")
    assert [client.ask("step")["background"] for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("name", starts.GALLERY)
def test_each_start_in_the_gallery_lives_and_changes(name):
    universe = Universe(starts.exhibit(name), engine="general")
    assert universe.rule == Rule(name)
    universe.step(25)
    before = universe.pattern
    universe.step()
    assert universe.population and universe.pattern != before


@pytest.mark.parametrize(
    ("rule", "generation", "count", "fate"),
    [
        ("B2/S34H", 0, "Alive, with 4 live neighbours", "Survives"),
        ("B2/S013V", 0, "Alive, with 2 live neighbours", "Dies"),
        ("345/2/4", 0, "Alive, with 4 live neighbours", "Survives"),
        ("/2/3", 1, "In state 2", "Is dead next"),
        ("B3/S23-a4i", 0, "Alive, with", "Dies"),
        ("R2,C0,M0,S4..5,B9..9,NM", 0, "Alive, with 4 live neighbours", "Survives"),
        ("LifeHistory", 0, "In state 1, with 4 live neighbours", "Goes to state 2"),
        ("WireWorld", 0, "In state 1", "Goes to state 2"),
        ("B0/S", 1, "Dead, with 0 live neighbours of 8", "Is born"),
    ],
)
def test_the_card_explains_every_family(rule, generation, count, fate):
    universe = Universe("#.. ### ..#", rule=rule, engine="general")
    universe.step(generation)
    told = describe(universe, (1, 1))
    assert told["count"].startswith(count)
    assert told["fate"] == fate


def test_layers_past_the_cells_can_be_reached_and_the_slider_holds_still(client):
    def slider(frame):
        return [frame["sliders"][0][key] for key in ("value", "notch", "notches")]

    client.ask("dimensions", value="3")
    client.ask("view", value="plane")
    client.ask("layer", axis=2, steps=1)
    client.ask("draw", x=100, y=100)
    assert slider(client.ask("pause")) == ["1", 2, 4]
    assert slider(client.ask("layer", axis=2, steps=1)) == ["2", 3, 4]
    assert slider(client.ask("layer", axis=2, steps=1)) == ["3", 4, 5]
    client.ask("undo")
    client.ask("jump", to="10")
    _, notch, notches = slider(client.ask("layer", axis=2, steps=5))
    client.ask("jump", to="1")
    for back in range(1, 9):
        frame = client.ask("slide", axis=2, notch=notch - back)
        assert slider(frame) == [str(8 - back), notch - back, notches]


def test_one_layer_opens_where_there_are_cells(client):
    client.ask("dimensions", value="4")
    client.ask("jump", to="4")  # z=0, w=0 is empty
    assert any(client.ask("view", value="plane")["body"])


def test_layers_fill_a_projector(client):
    client.ask("dimensions", value="3")
    client.ask("jump", to="6")
    client.ask("view", value="layers")
    laptop, projector = (
        client.ask("resize", width=width, height=height)["grid"]
        for width, height in ((980, 580), (1545, 810))
    )
    assert projector["width"] > 1.3 * laptop["width"]
    assert projector["label"] > 1.3 * laptop["label"]
    assert len(projector["z"]) * projector["width"] ** 2 > 0.4 * 1545 * 810


def finish(playback):
    while playback.goal is not None:
        playback.advance()


def test_each_step_back_counts_from_the_goal_of_a_replay():
    playback = Playback(Universe("r-pentomino", engine="general"))
    playback.jump(150)
    finish(playback)
    for _ in range(5):
        playback.jump(playback.later(-1))
    finish(playback)
    for _ in range(2):
        playback.jump(playback.later(-1))
        assert 80 < playback.universe.generation < 145  # it has not gone back to the start
        finish(playback)
    assert playback.universe.generation == playback.chart.last == 143
    assert set(playback.universe.pattern) == naive.after(Universe("r-pentomino"), 143)


def test_an_abandoned_step_back_returns_to_where_it_began():
    playback = Playback(Universe("r-pentomino", engine="general"))
    playback.jump(100)
    finish(playback)
    before = playback.universe.pattern
    playback.jump(playback.later(-1))
    playback.advance()
    assert playback.universe.generation < 99
    playback.abandon_replay()
    assert (playback.universe.generation, playback.chart.last, playback.goal) == (100, 100, None)
    assert playback.universe.pattern == before


def test_a_jump_charts_the_curve_and_a_step_back_keeps_it(client):
    client.ask("classic", name="diehard")
    for chart in (client.ask("jump", to="130")["chart"], client.ask("back")["chart"]):
        assert (chart["peak"], chart["isWhole"]) == ("40", True)
        assert len(chart["points"]) == int(chart["last"]) + 1
    chart = client.ask("jump", to="5000")["chart"]
    assert (chart["isWhole"], chart["last"]) == (False, "5,000")


@given(st.integers(0, 2**32), st.lists(st.integers(-900, 900), max_size=6))
def test_a_chart_claims_only_the_true_peak(seed, moves):
    populations = np.random.default_rng(seed).integers(0, 10**6, 6000).tolist()
    chart, now = Chart.starting(0, populations[0]), 0
    for move in moves:
        goal = max(0, now + move)
        chart = chart.until(goal)
        for generation in range(min(now, goal), goal + 1):
            chart = chart.extended(generation, populations[generation])
        now = goal
        assert len(chart.points) <= 400
        assert chart.is_whole or min(moves) < 0
        assert not chart.is_whole or chart.peak == max(populations[: now + 1])


def test_a_hexagon_is_found_at_its_middle_and_touches_its_six_neighbours():
    camera = Camera(level=4.5, is_hexagonal=True)
    for cell in product(range(-3, 4), repeat=2):
        assert camera.cell_at(*map(int, camera.middle_of(cell, 400, 300)), 400, 300) == cell
    x, y = map(int, camera.middle_of((0, 0), 400, 300))
    ring = (20 * np.exp(1j * np.linspace(0, 6.28, 50))).round()
    around = {camera.cell_at(x + int(at.real), y + int(at.imag), 400, 300) for at in ring}
    assert around == set(Pattern("##. #.# .##").shift(-1, -1))
