"""Frames a second in a real browser, each frame a new generation from the real engines."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser

from hyperlife import Pattern, Universe
from tests.browsing import Tab, chromium, viewer

from .harness import agree, table

WINDOWS = ((1280, 800), (1920, 1080))
SOUP = Pattern.random((2048, 2048), seed=1)
SMALL_SOUP = Pattern.random((512, 512), 0.3, seed=1)

# Plays until so many frames have been painted, and gives the time, generation and population of
# each. A frame's numbers are written in the same task as its pixels.
_PLAY = """(frames) => new Promise((resolve) => {
    const text = (id) => document.getElementById(id).textContent.replaceAll(",", "");
    const note = () => [performance.now(), Number(text("generation")), Number(text("population"))];
    const painted = [note()];
    const observer = new MutationObserver(() => {
        if (painted.push(note()) <= frames) return;
        observer.disconnect();
        document.getElementById("play").click();
        resolve(painted);
    });
    observer.observe(document.getElementById("generation"), { childList: true });
    document.getElementById("play").click();
})"""
_NOTE_SIZES = """
    window.largestMessage = 0;
    window.WebSocket = class extends WebSocket {
        constructor(address) {
            super(address);
            this.addEventListener("message", ({ data }) => {
                if (new TextDecoder().decode(data.slice(0, 16)).includes("frame"))
                    largestMessage = Math.max(largestMessage, data.byteLength);
            });
        }
    };
"""


def run() -> None:
    workloads = (
        ("2048² soup, torus", Universe(SOUP, edges="wrap"), 0, 120),
        ("2048² soup, infinite plane", Universe(SOUP), 0, 120),
        ("512² Star Wars, torus", Universe(SMALL_SOUP, rule="Star Wars", edges="wrap"), 0, 60),
        ("512² hexagons, torus", Universe(SMALL_SOUP, rule="B2/S34H", edges="wrap"), 0, 60),
        ("4-D glider, layers", Universe("glider", dimensions=4), 20, 10),
        ("4-D glider, layers", Universe("glider", dimensions=4), 20, 30),
    )
    with chromium(shutil.which("chromium")) as browser:
        table(
            "Playing in headless Chromium, with no GPU (the page asks for 60 frames a second)",
            ("Workload", "Window", "Generations", "Last population", "Frames/s", "Largest frame"),
            (row for workload in workloads for row in _rows(browser, *workload)),
        )


def _rows(
    browser: Browser, name: str, universe: Universe, start: int, frames: int
) -> Iterator[tuple[object, ...]]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "start.hyperlife"
        universe.save(source)
        universe.copy().step(1000 if universe.dimensions == 2 else 50)  # compiles, and caches
        with viewer(source) as url:
            for width, height in WINDOWS:
                tab = Tab(browser, url, width, height)
                tab.page.add_init_script(_NOTE_SIZES)
                tab.page.reload()
                tab.settle()
                while tab.text("speed-value") != "60/s":
                    tab.press(">")
                for _ in ("to load the kernels", "to be timed"):
                    tab.jump(start)
                    painted = tab.page.evaluate(_PLAY, frames)
                    tab.settle()
                (began, *_), (ended, generation, population) = painted[0], painted[-1]
                expected = universe.copy()
                expected.step(generation)
                agree(name, population, expected.population)
                yield (
                    name,
                    f"{width}×{height}",
                    f"{start} to {generation}",
                    f"{population:,}",
                    f"{1000 * frames / (ended - began):.0f}",
                    f"{tab.page.evaluate('largestMessage') / 1000:.0f} kB",
                )
                tab.page.context.close()
