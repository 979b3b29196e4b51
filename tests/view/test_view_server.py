"""The server behind `hyperlife view`, spoken to as the page speaks to it."""

import logging
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from urllib.parse import urlsplit

import httpx
import naive
import psutil
import pytest
from browsing import serving, session, viewer
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, ROOT, assert_refused, hyperlife
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from hyperlife import Pattern, Universe
from hyperlife._view.playback import notices_to
from hyperlife._view.web.frames import describe


@pytest.fixture(scope="module")
def url():
    with viewer() as address:
        yield address


def get(url, **headers):
    return httpx.get(url, headers=headers, trust_env=False)


def test_it_listens_on_loopback_only(url):
    port = urlsplit(url).port
    listening = {
        connection.laddr.ip
        for child in psutil.Process().children()
        for connection in child.net_connections()
        if connection.laddr.port == port
    }
    assert listening == {"127.0.0.1"}


def test_a_foreign_host_or_origin_is_refused(url):
    port = urlsplit(url).port
    assert get(url).status_code == get(url, Host=f"localhost:{port}").status_code == 200
    for host in ("example.test", f"localhost.example.test:{port}"):
        assert get(url, Host=host).status_code == 403
    for origin in ("http://example.test", "null", f"http://127.0.0.1:{port + 1}"):
        assert get(url, Origin=origin).status_code == 403
        with pytest.raises(InvalidStatus, match="403"), session(url, origin=origin):
            pass
    with session(url, origin=url.partition("/?")[0]) as client:
        assert client.ask("step")["generation"] == "1"


def test_the_page_and_its_socket_need_the_token(url):
    home, _, token = url.partition("?token=")
    assert len(token) >= 32
    for query in ("?", "?token=", "?token=%C3%A9", f"?token={token[:-1]}"):
        for path in ("", "index.html"):
            assert get(home + path + query).status_code == 403
        with pytest.raises(InvalidStatus, match="403"), session(home + query):
            pass


def test_the_browser_is_given_an_address_that_works_once():
    browser = f"{sys.executable} -c 'import sys; print(sys.argv[1])' %s"
    with subprocess.Popen(
        [*COMMAND, "view", "--port", "0"],
        env={**os.environ, "BROWSER": browser},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            printed, opened = (server.stdout.readline().strip() for _ in range(2))
            assert printed.endswith(get(opened).headers["Location"])
            assert (get(opened).status_code, get(printed).status_code) == (403, 200)
        finally:
            server.terminate()


def test_a_server_stopped_as_soon_as_it_gives_its_address_ends_cleanly():
    with serving() as (server, _):
        pass
    assert server.returncode == 130


def test_the_page_can_name_no_file(url, client, tmp_path):
    path = tmp_path / "private.txt"
    path.write_text("## ##")
    for answer in (
        client.ask("paste", str(path).encode()),
        client.ask("open", name=str(path)),
        client.ask("classic", name=str(path)),
        client.ask("download", **{"as": str(path)}),
    ):
        assert answer["error"]
        assert answer["population"] == "5"
    for name in ("server.py", "..%2Fserver.py", "static/index.html"):
        assert get(url.replace("/?", f"/{name}?")).status_code == 404


def test_the_page_needs_nothing_from_the_network(url):
    for file in (ROOT / "src/hyperlife/_view/web/static").iterdir():
        response = get(url.replace("/?", f"/{file.name}?"))
        assert response.content == file.read_bytes()
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_closes_the_tabs_and_ends_it_cleanly(name, status):
    with serving() as (server, address), session(address) as client:
        client.ask("play")
        server.send_signal(getattr(signal, name))
        with pytest.raises(ConnectionClosedError, match="1012"):  # "service restart"
            while True:
                client.connection.recv(30)
        assert server.wait(30) == status


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_refused(
            hyperlife("view", "--port", port, "--no-browser"),
            f"{port}: address already in use",
            status=3,
        )


@pytest.mark.parametrize(
    ("action", "fields", "words"),
    [
        ("jump", {"to": "soon"}, "not a number of generations"),
        ("jump", {"to": 6}, "could not read"),
        ("pan", {"x": float("nan"), "y": 0}, "could not read"),
        ("fly", {}, "could not read"),
        ("rule", {"value": "HighLfe"}, "not supported"),
        ("rule", {"value": "JvN29"}, "JvN29"),
        ("size", {"value": "50,50"}, "like 50x50"),
        ("size", {"value": "50"}, "like 50x50"),
        ("dimensions", {"value": "1"}, "cannot run in 1"),
        ("size", {"value": "2x2"}, "outside the 2x2 board"),
        ("size", {"value": "9x9x9"}, "does not fit 2 dimensions"),
    ],
)
def test_a_bad_request_changes_nothing(client, action, fields, words):
    client.ask("step")
    assert words in client.ask(action, **fields)["error"]
    after = client.ask("step")
    assert (after["generation"], after["rule"], after["edges"]) == ("2", "B3/S23", "infinite")


def test_a_frame_follows_the_window_and_not_the_population(client):
    client.ask("size", value="3000x3000")
    assert int(client.ask("soup")["population"]) > 3 * 10**6
    for width, height in ((200, 100), (1000, 700)):
        frame = client.ask("resize", width=width, height=height)
        assert height**2 / 8 < len(frame["body"]) <= width * height


def test_layers_are_left_out_only_while_they_mirror_others(client):
    def rows_sent(frame):
        (left, right), (top, bottom) = frame["used"]
        return len(frame["body"]) / ((right - left) * (bottom - top) * len(frame["grid"]["z"]))

    client.ask("dimensions", value="4")
    frame = client.ask("step")
    assert (frame["mirrored"], len(frame["grid"]["w"]), rows_sent(frame)) == (True, 3, 2)
    grid = frame["grid"]
    frame = client.ask("draw", x=grid["left"] + grid["width"] // 2, y=grid["top"] + 9)
    assert (frame["mirrored"], len(frame["grid"]["w"]), rows_sent(frame)) == (False, 3, 3)


def test_settings_change_the_start_and_can_be_changed_back(client):
    start = client.universe().pattern
    assert client.ask("edges", value="wrap")["board"] == "96x96"
    assert client.ask("dimensions", value="3")["board"] == "96x96x16"
    assert client.ask("jump", to="6")["population"] == "112"
    client.ask("dimensions", value="2")
    assert client.ask("edges", value="infinite")["generation"] == "0"
    assert client.universe().pattern == start.shift(46, 46)


def test_going_back_keeps_a_later_edit_and_reset_drops_it(client):
    client.ask("jump", to="8")
    client.ask("draw", x=20, y=20, fromX=20, fromY=20)
    client.ask("draw", x=100, y=100)
    edited = client.universe()
    assert edited.population == 7
    client.ask("jump", to="12")
    client.ask("draw", x=100, y=100)
    client.ask("jump", to="8")
    assert client.universe().pattern == edited.pattern
    assert client.ask("back")["population"] == "5"
    client.ask("reset")
    assert client.universe().pattern == Universe("glider").pattern


@pytest.mark.parametrize("suffix", ["rle", "txt", "mc", "hyperlife", "png"])
def test_a_download_can_be_dropped_back(client, suffix):
    client.ask("jump", to="5")
    before = client.universe().pattern
    file = client.ask("download", **{"as": suffix})["file"]
    client.ask("clear")
    client.ask("open", file, name=f"saved.{suffix}")
    assert client.universe().pattern == before


@pytest.mark.parametrize(("dimensions", "edges"), [(3, "infinite"), (3, "wrap"), (4, "infinite")])
def test_the_rle_download_works_past_two_dimensions(client, dimensions, edges):
    client.ask("dimensions", value=str(dimensions))
    client.ask("edges", value=edges)
    found = client.universe()
    assert (found.dimensions, found.edges, found.population) == (dimensions, edges, 5)


def test_cubes_hold_a_cell_drawn_beyond_the_pattern(client):
    client.ask("dimensions", value="3")
    client.ask("view", value="plane")
    client.ask("draw", x=100, y=100)
    assert int.from_bytes(client.ask("view", value="cubes")["body"]).bit_count() == 6


def test_a_warning_reaches_only_the_thread_that_caused_it():
    shown = []
    warn = logging.getLogger("hyperlife._compiler").warning
    with notices_to(shown.append), ThreadPoolExecutor() as elsewhere:
        warn("Compiling %s", "ours")
        elsewhere.submit(warn, "Compiling theirs").result()
    assert shown == ["Compiling ours"]


def test_the_chart_stays_small_and_spans_the_run(client):
    for goal in range(100, 1001, 100):
        chart = client.ask("jump", to=str(goal))["chart"]
    assert (chart["first"], chart["last"]) == ("0", "1,000")
    assert 150 < len(chart["points"]) <= 400


@pytest.mark.parametrize("dimensions", [1, 3, 4, 7, 40])
def test_every_view_survives_every_gesture(client, dimensions):
    client.ask("clear")
    client.ask("dimensions", value=str(dimensions))
    for view, size in product(("layers", "cubes", "plane"), (1, 500)):
        for action, fields in (
            ("resize", {"width": size, "height": size}),
            ("view", {"value": view}),
            ("draw", {}),
            ("layer", {"axis": 2, "steps": 5}),
            ("open-layer", {}),
            ("view", {"value": view}),
            ("zoom", {"octaves": -64}),
            ("pan", {"x": 10**6, "y": -5}),
            ("download", {"as": "svg"}),
            ("fit", {}),
        ):
            assert client.ask(action, **fields).get("error") in (None, "Zoom in to draw.")


@given(
    st.lists(st.integers(1, 4), min_size=2, max_size=4),
    st.sampled_from(["dead", "wrap"]),
    st.integers(0, 1000),
)
def test_a_cell_is_told_its_neighbours_and_its_fate(size, edges, seed):
    universe = Universe(Pattern.random(size, 0.3, seed), size=size, edges=edges, rule="B36/S238")
    cells, after = set(universe.pattern), naive.after(universe, 1)
    for cell in list(product(*map(range, size)))[seed % 3 :: 3]:
        count = sum(other in cells for other in naive.neighbours(cell, size, edges))
        told = describe(universe, cell)
        assert told["count"].startswith(
            f"{'Alive' if cell in cells else 'Dead'}, with {count} live"
        )
        fates = ("Dies", "Survives") if cell in cells else ("Stays dead", "Is born")
        assert told["fate"] == fates[cell in after]
