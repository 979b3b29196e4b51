"""Selecting, keeping work and reversing, asked for as the page asks."""

import json
import random
import signal
from contextlib import suppress

import numpy as np
import pytest
from browsing import CELL, GLIDER, moved, serving, session
from hypothesis import given
from hypothesis import strategies as st

from hyperlife import HyperlifeError, Pattern, Universe
from hyperlife._drawing.sampling import middle
from hyperlife._view.web import Request
from hyperlife._view.web.editor import Selection
from hyperlife._view.web.tab import Tab

BLOCK = {(0, 0), (0, 1), (1, 0), (1, 1)}


def cells(client):
    return set(client.universe().pattern)


def drag(client, first, *others):
    """Through cells of the plane, as it is shown at first."""
    for action, (x, y) in (("grab", first), *(("drag", cell) for cell in others)):
        frame = client.ask(action, x=400 + CELL * (x - 1), y=300 + CELL * (y - 1))
    return frame


@given(st.data(), st.integers(2, 4))
def test_turns_and_flips_are_those_of_the_array_in_the_box(data, dimensions):
    size = data.draw(st.tuples(*[st.integers(1, 5)] * dimensions))
    first, second, *_ = data.draw(st.permutations(range(dimensions)))
    piece = Pattern.random(size, seed=1).shift(-7, 10**20)
    box = Pattern.random(size, 1).shift(-7, 10**20).bounds
    selection = Selection(box).picked_up(piece)
    before = piece.to_array(box).T

    flipped = selection.flipped(first)
    assert np.array_equal(flipped.piece.to_array(box).T, np.flip(before, first))
    turned = selection.turned(first, second)
    assert np.array_equal(turned.piece.to_array(turned.box).T, np.rot90(before, 1, (first, second)))
    assert all(
        abs(a - b) <= 1 for a, b in zip(middle(turned.box), middle(selection.box), strict=True)
    )
    for _ in range(3):
        turned = turned.turned(first, second)
    assert turned == selection


def test_a_dragged_piece_passes_over_cells_and_is_one_step_to_undo(client):
    assert drag(client, (0, 2), (1, 2))["selection"]["size"] == "2x1"
    drag(client, (0, 2), (1, 1), (0, 0), (5, 5))
    assert cells(client) == GLIDER - {(0, 2), (1, 2)} | {(5, 5), (6, 5)}
    assert not client.ask("undo")["canUndo"]
    assert cells(client) == GLIDER


def test_each_edit_of_a_selection_is_undone_and_redone(client):
    client.ask("select-all")
    seen = [cells(client)]
    for action, fields, expected in (
        ("flip", {"axis": 0}, {(2 - x, y) for x, y in GLIDER}),
        ("turn", {"axis": 0, "toward": 1}, {(2 - y, 2 - x) for x, y in GLIDER}),
        ("move", {"axis": 1, "steps": 4}, {(2 - y, 6 - x) for x, y in GLIDER}),
        ("cut", {}, set()),
    ):
        frame = client.ask(action, **fields)
        seen.append(cells(client))
        assert seen[-1] == expected
    assert set(Pattern(frame["copied"].decode())) == moved(seen[-2], 0, -4)
    for action, order in (("undo", seen[-2::-1]), ("redo", seen[1:])):
        for expected in order:
            client.ask(action)
            assert cells(client) == expected


def test_a_piece_floats_until_it_is_stamped_placed_or_dropped(client):
    client.ask("classic", name="block", adds=True)
    frame = drag(client, (6, 6))
    assert (frame["population"], frame["selection"]["floating"]) == ("5", True)
    assert client.ask("stamp")["population"] == "9"
    client.ask("move", axis=0, steps=4)
    client.ask("deselect")
    assert cells(client) == GLIDER | moved(BLOCK, 5, 5)
    client.ask("undo")
    assert client.ask("step")["population"] == "13"  # running places it


def test_a_piece_keeps_its_states_and_stays_on_its_board(client):
    client.ask("clear")
    client.ask("rule", value="Star Wars")
    client.ask("size", value="6x3")
    frame = client.ask("paste", b"x = 4, y = 1, rule = WireWorld\nABCA!", adds=True)
    assert "is for WireWorld" in frame["notice"]
    client.ask("move", axis=0, steps=99)
    assert "does not fit" in client.ask("turn", axis=0, toward=1)["error"]
    client.ask("place")
    assert client.universe().to_array()[1].tolist() == [0, 0, 1, 2, 3, 1]
    assert "3-D, so it cannot be added" in client.ask("paste", b"glider-4555", adds=True)["error"]


def test_a_selection_spans_layers_and_turns_through_them(client):
    client.ask("dimensions", value="4")
    client.ask("step")
    before = client.universe().pattern
    grid = client.ask("pause")["grid"]
    x, y = grid["left"] + grid["width"] // 2, grid["top"] + grid["height"] // 2
    client.ask("grab", x=x, y=y)
    frame = client.ask("drag", x=x + grid["across"], y=y + grid["down"])
    assert frame["selection"]["size"] == "1x1x2x2"
    assert client.ask("span")["selection"]["size"] == "1x1x3x3"
    client.ask("select-all")
    client.ask("turn", axis=1, toward=3)
    copied = Pattern(client.ask("copy")["copied"].decode())
    turned = before.rotate(1, (1, 3))
    assert copied == turned.shift(*(-axis.start for axis in turned.bounds))


def test_all_selects_the_cells_so_that_they_can_move_and_turn_on_a_board(client):
    client.ask("size", value="12x10")
    before = cells(client)
    assert client.ask("select-all")["selection"]["size"] == "3x3"
    client.ask("move", axis=0, steps=1)
    assert cells(client) == moved(before, 1, 0)
    assert "error" not in client.ask("turn", axis=0, toward=1)


@pytest.mark.parametrize("dimensions", range(1, 9))
@pytest.mark.parametrize("rule", ["Life", "Star Wars"])
def test_what_is_cut_can_be_pasted_in_any_dimensions(client, dimensions, rule):
    client.ask("paste", b"##.#")
    client.ask("rule", value=rule)
    client.ask("dimensions", value=str(dimensions))
    client.ask("select-all")
    frame = client.ask("cut")
    assert frame["population"] == "0"
    client.ask("paste", frame["copied"], adds=True)
    assert client.ask("place")["population"] == "3"
    client.ask("select-all")
    assert client.ask("copy")["copied"] == frame["copied"]


def test_a_start_from_the_gallery_is_added_like_any_other(client):
    frame = client.ask("exhibit", name="HighLife", adds=True)
    assert (frame["name"], frame["rule"], frame["selection"]["size"]) == ("glider", "B3/S23", "5x5")
    assert "is for B36/S23" in frame["notice"]


def test_a_name_reaches_downloads_and_an_edited_built_in_loses_its_own(client):
    def download():
        answer = client.ask("download", **{"as": "rle"})
        return answer["file name"], answer["file"].decode()

    name, text = download()
    assert name == "glider.rle" and "Richard Guy" in text
    client.ask("draw", x=20, y=20)
    name, text = download()
    assert name == "generation-0.rle" and "glider" not in text and "Guy" not in text
    client.ask("undo")
    client.ask("name", value="../My: first")
    client.ask("step")
    client.ask("draw", x=20, y=20)
    name, text = download()
    assert name == "My- first-generation-1.rle" and "#N ../My: first" in text and "Guy" not in text


def test_a_new_server_restores_the_work_of_one_that_stopped(tmp_path):
    with serving("--engine", "general", home=tmp_path) as (server, address):
        with session(address) as idle:
            assert idle.ask("pause")["hello"]["backups"] == []
        with session(address) as client:
            client.ask("rule", value="HighLife")
            client.ask("draw", x=372, y=272)
            client.ask("name", value="Mine")
            start = cells(client)
            client.ask("jump", to="3")
            present = cells(client)
            server.send_signal(signal.SIGTERM)
            server.wait(30)
    with serving("--engine", "general", home=tmp_path) as (_, address), session(address) as client:
        [backup] = client.ask("pause")["hello"]["backups"]
        assert backup["label"] == "Mine, generation 3"
        assert client.ask("restore", key="..")["error"]
        frame = client.ask("restore", key=backup["key"])
        assert (frame["name"], frame["rule"], cells(client)) == ("Mine", "B36/S23", present)
        client.ask("reset")
        assert cells(client) == start


@pytest.mark.parametrize("edges", ["infinite", "wrap"])
def test_reverse_finds_a_predecessor_of_the_board(client, edges):
    client.ask("edges", value=edges)
    client.ask("jump", to="2")
    target = cells(client)
    assert client.ask("reverse")["generation"] == "1"
    client.ask("step")
    assert cells(client) == target


def test_reverse_leaves_alone_what_is_not_selected(client):
    client.ask("classic", name="block", adds=True)
    drag(client, (10, 10))
    client.ask("place")
    drag(client, (0, 0), (2, 2))
    client.ask("reverse")
    found = client.universe().pattern
    block = Pattern(moved(BLOCK, 9, 9))
    assert block <= found and set((found - block).after()) == GLIDER


@pytest.mark.parametrize(
    ("rule", "words"), [("B/S", "no predecessor at all"), ("B1/S012345678", "within 2 cells")]
)
def test_reverse_says_when_there_is_none(client, rule, words):
    client.ask("paste", b"#")
    client.ask("rule", value=rule)
    frame = client.ask("reverse")
    assert words in frame["error"] and frame["population"] == "1"


_ACTIONS = (
    "grab drag drag draw select-all deselect place copy cut delete keep stamp move turn flip "
    "stretch span paste-copied undo redo step back reset clear layer slide open-layer fit zoom "
    "cancel-gesture"
)
_CHOICES = {
    "view": ("layers", "cubes", "plane"),
    "dimensions": "12345",
    "edges": ("infinite", "wrap", "dead"),
    "rule": ("Life", "Star Wars", "B0/S2", "B2/S34H", "Rule 45"),
    "name": ("", "Mine"),
}


@pytest.mark.parametrize("seed", range(6))
def test_any_requests_in_any_order_give_frames_and_are_undone(seed):
    chance = random.Random(seed)
    tab = Tab(Universe("glider", engine="general"), None, None, lambda *_: None)
    for _ in range(150):
        action = chance.choice([*_ACTIONS.split(), *_CHOICES, "classic"])
        fields = {name: chance.randrange(200, 500) for name in "xy"}
        fields |= {name: chance.randrange(-1, 4) for name in ("axis", "toward", "steps", "notch")}
        fields |= {"value": chance.choice(_CHOICES.get(action, "-")), "name": "blinker"}
        fields |= {"octaves": chance.randrange(-4, 4), "adds": True}
        with suppress(HyperlifeError):
            tab.handle(action, Request(json.dumps(fields).encode()))
            tab.editor.flush_stroke()
            while tab.editor.playback.goal is not None:
                tab.editor.playback.advance()
        json.dumps(tab.frame()[0])
    while tab.editor.done:
        tab.editor.undo()
    start = tab.editor.playback.start
    assert (start.name, set(Universe(start).pattern)) == ("glider", GLIDER)
