"""The page's main path in Firefox. Playwright drives only its own build, so this speaks WebDriver
BiDi to the one that is installed."""

import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlsplit

import naive
import numpy as np
import pytest
from browsing import CELL, GLIDER, PATIENCE, live_pixels, middle, moved, seen, viewer
from support import program
from websockets.sync.client import connect

ENTER, CONTROL = "\ue007", "\ue009"
_SETTLED = """new Promise((resolve) => (function look() {
    document.body.ariaBusy == "false" ? resolve(null) : setTimeout(look, 10);
})())"""
# Whatever Firefox would fetch for itself goes to the test's own server, which refuses it.
_PREFERENCES = {
    "network.proxy.type": 1,
    "network.proxy.failover_direct": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


class Firefox:
    def __init__(self, connection):
        self.connection, self.numbers, self.complaints = connection, count(), []
        self.ask("session.new", capabilities={})
        self.context = self.ask("browsingContext.getTree")["contexts"][0]["context"]
        self.ask("session.subscribe", events=["log.entryAdded"], contexts=[self.context])

    def ask(self, method, **params):
        number = next(self.numbers)
        self.connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.connection.recv(PATIENCE / 1000))).get("id") != number:
            self.complaints.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        viewport = {"width": 1280, "height": 800}
        self.ask("browsingContext.setViewport", context=self.context, viewport=viewport)
        self.ask("browsingContext.navigate", context=self.context, url=url, wait="complete")
        self.evaluate(_SETTLED)

    def evaluate(self, expression):
        code = f"Promise.resolve({expression}).then(JSON.stringify)"
        target = {"context": self.context}
        answer = self.ask("script.evaluate", expression=code, target=target, awaitPromise=True)
        return json.loads(answer["result"]["value"])

    def act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.ask("input.performActions", context=self.context, actions=[source])
        self.evaluate(_SETTLED)

    def drag(self, *pixels):
        first, *rest = ({"type": "pointerMove", "x": int(x), "y": int(y)} for x, y in pixels)
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.act("pointer", first, down, *rest, up)

    def box(self, selector):
        return self.evaluate(f"document.querySelector('{selector}').getBoundingClientRect()")

    def click(self, selector):
        box = self.box(selector)
        self.drag((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))

    def type(self, text, held=""):
        strokes = [(kind, key) for key in text for kind in ("keyDown", "keyUp")]
        strokes = [("keyDown", held), *strokes, ("keyUp", held)] if held else strokes
        self.act("key", *({"type": kind, "value": key} for kind, key in strokes))

    def text(self, element):
        return self.evaluate(f"document.getElementById('{element}').textContent")


@contextmanager
def firefox(path, profile, url):
    port = urlsplit(url).port
    settings = dict(_PREFERENCES)
    for scheme in ("http", "ssl"):
        settings |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": port}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items())
    (profile / "user.js").write_text("".join(lines))
    flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        [path, *flags],
        env={**os.environ, "HOME": str(profile)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            address = next(line for line in process.stdout if "BiDi listening" in line).split()[-1]
            with connect(f"{address}/session", proxy=None, max_size=None) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()


@pytest.fixture
def tab(tmp_path):
    path = program("firefox-esr")
    with viewer("--engine", "general") as url, firefox(path, tmp_path, url) as opened:
        opened.open(url)
        yield opened
        assert opened.complaints == []


def test_drawing_undo_the_exercise_every_view_a_new_rule_and_a_reload(tab):
    tab.click("#clear")
    box, (x, y) = tab.box("#marks"), middle(tab)
    for stroke in (((1, 0),), ((2, 1),), ((0, 2), (2, 2)), ((5, 5), (7, 5))):
        tab.drag(*((box["x"] + x + CELL * i, box["y"] + y + CELL * j) for i, j in stroke))
    tab.type("z", held=CONTROL)
    assert seen(tab) == GLIDER
    for key in "nnb":  # a frame each, so that the camera sees the step back and recentres
        tab.type(key)
    assert seen(tab) == moved(naive.step(GLIDER), -1, -2)
    tab.click("#reset")
    assert seen(tab) == moved(GLIDER, -1, -1)

    tab.type("a", held=CONTROL)
    tab.type("c", held=CONTROL)
    tab.type("v", held=CONTROL)
    x, y = np.add(middle(tab), [tab.box("#marks")[axis] for axis in "xy"])
    tab.drag((x, y), (x + 5 * CELL, y))
    tab.type(f"x{ENTER}")
    assert seen(tab) == moved(GLIDER, -1, -1) | {(6 - x, y - 1) for x, y in GLIDER}
    tab.type("zzzz", held=CONTROL)

    tab.click('[data-dimensions="4"]')
    tab.type(f"g6{ENTER}")
    assert (tab.text("population"), tab.text("chart-peak")) == ("848", "peak 1,056")
    painted = set()
    for view in ("cubes", "plane", "layers"):
        tab.click(f"[data-view={view}]")
        painted.add(live_pixels(tab).sum())
    assert len(painted) == 3 and min(painted) > 1000

    tab.click("#rule")
    tab.type("a", held=CONTROL)
    tab.type(f"445{ENTER}")
    tab.click("#step")
    tab.click("#theme")
    before = tab.text("about"), tab.text("population"), tab.text("states")
    assert before[0].startswith("4/4/5/M") and "ageing" in before[2]
    tab.open(tab.evaluate("location.href"))
    assert (tab.text("about"), tab.text("population"), tab.text("states")) == before
    assert tab.evaluate("document.documentElement.dataset.theme") == "dark"
