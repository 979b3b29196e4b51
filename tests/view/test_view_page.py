"""The page of `hyperlife view`, in Chromium."""

import naive
import numpy as np
import pytest
from browsing import (
    GLIDER,
    Tab,
    chromium,
    drag,
    live_pixels,
    moved,
    point_at,
    point_at_cell,
    seen,
    viewer,
)
from playwright.sync_api import expect
from support import program

from hyperlife import Universe, load

EXERCISE = "....... ....... ...#... ....#.. ..###.. ....... ......."


@pytest.fixture(scope="module")
def open_tab():
    with chromium(program("chromium")) as browser, viewer() as url:
        yield lambda **options: Tab(browser, url, **options)


@pytest.fixture
def tab(open_tab):
    opened = open_tab()
    yield opened
    assert opened.complaints == []
    opened.page.context.close()


def test_a_glider_drawn_with_the_mouse_moves(tab):
    tab.click("Clear")
    assert seen(tab) == set()
    for start, end in (((1, 0), (1, 0)), ((2, 1), (2, 1)), ((0, 2), (2, 2))):
        drag(tab, start, end)
    assert seen(tab) == GLIDER
    tab.click("Step")
    assert seen(tab) == naive.step(GLIDER)
    tab.press("n", "n", "n")
    assert (tab.number("generation"), seen(tab)) == (4, moved(GLIDER, 1, 1))
    tab.click("Reset")
    assert seen(tab) == moved(GLIDER, -1, -1)


def test_the_exercise_in_four_dimensions_reads_848(tab):
    tab.paste(EXERCISE)
    tab.click("4-D")
    tab.jump(6)
    assert tab.text("population") == "848"
    assert tab.text("chart-peak") == "peak 1,056"
    assert tab.page.get_attribute("#chart-line", "d").count("L") == 7

    # Every live cell on the canvas is one that the hover names as alive.
    universe = Universe(EXERCISE, dimensions=4, engine="sparse")
    universe.step(6)
    y, x = np.nonzero(live_pixels(tab))
    for index in range(0, len(x), len(x) // 7):
        tab.page.mouse.move(0, 0)
        expect(tab.page.locator("#card")).to_be_hidden()
        point_at(tab, int(x[index]), int(y[index]))
        expect(tab.page.locator("#card")).to_be_visible()
        cell = tuple(int(part[2:]) for part in tab.text("card-place").split(", "))
        assert cell in universe.pattern


def test_mirrored_layers_are_all_painted(tab):
    tab.paste(EXERCISE)
    tab.click("4-D")
    tab.jump(1)
    live = live_pixels(tab)
    rows = np.flatnonzero(live.any(axis=1))
    # No live cell touches its tile's edge, so the two widest gaps part w=-1, w=0 and w=1.
    cuts = np.sort(np.argsort(np.diff(rows))[-2:]) + 1
    above, between, below = (live[part] for part in np.split(rows, cuts))
    assert np.array_equal(above, below)
    assert not np.array_equal(above, between)


def test_the_pointers_mark_leaves_with_it(tab):
    blank = tab.page.evaluate(picture := "document.getElementById('marks').toDataURL()")
    point_at_cell(tab, 0, 0)
    expect(tab.page.locator("#card")).to_be_visible()
    assert tab.page.evaluate(picture) != blank
    tab.page.mouse.move(0, 0)
    expect(tab.page.locator("#card")).to_be_hidden()
    assert tab.page.evaluate(picture) == blank


def test_the_gosper_gun_jumps_to_two_to_the_hundred(tab):
    tab.choose("Built-in patterns", "gosper-gun")
    tab.jump("2^100")
    assert tab.number("generation") == 2**100
    assert tab.number("population") == 211275100038038233582783867604
    assert "Shaded by density" in tab.text("caption")
    assert live_pixels(tab).sum() > 100


def test_hovering_explains_a_cell(tab):
    point_at_cell(tab, -1, 0)
    expect(tab.page.locator("#card")).to_have_text(
        "x=0, y=1 Dead, with 3 live neighbours of 8 Is born B3: a cell is born with 3."
    )
    tab.press("n")
    expect(tab.page.locator("#card-count")).to_contain_text("Alive, with 1 live neighbour ")
    expect(tab.page.locator("#card-fate")).to_have_text("Dies")


def test_it_plays_and_pauses(tab):
    tab.press(">", ">", "Space")
    tab.page.wait_for_function("() => document.getElementById('generation').textContent >= 10")
    tab.click("Pause")
    generation = tab.number("generation")
    tab.page.wait_for_timeout(200)
    assert tab.number("generation") == generation
    assert seen(tab) == moved(naive.step(GLIDER, generations=generation), -1, -1)
    assert tab.text("speed-value") == "30/s"


def test_it_pans_zooms_and_fits(tab):
    home, area = seen(tab), live_pixels(tab).sum()
    tab.click("Move")
    drag(tab, (0, 0), (3, -2))
    assert seen(tab) == moved(home, 3, -2)
    tab.page.mouse.wheel(0, -240)
    expect(tab.page.locator("#follow")).to_have_attribute("aria-pressed", "false")
    tab.press("+", "-")
    assert live_pixels(tab).sum() == pytest.approx(4 * area, rel=0.1)
    tab.click("Fit")
    assert seen(tab) == home


def test_a_blinker_can_be_drawn_by_keyboard(tab):
    tab.page.get_by_role("button", name="Clear").focus()
    tab.press("Enter", "ArrowRight", "Enter", "ArrowRight", "Enter", "ArrowRight", "Enter", "n")
    assert seen(tab) == {(-1, -1), (-1, 0), (-1, 1)}


def test_cubes_orbit_and_slide_along_w(tab):
    tab.press("4", "n", "n")
    tab.click("Cubes")
    before = live_pixels(tab)
    drag(tab, (0, 0), (4, 1))
    tab.press("Escape")
    assert (live_pixels(tab) != before).sum() > 1000

    y, x = np.argwhere(live_pixels(tab)).tolist()[300]
    point_at(tab, x, y)
    expect(tab.page.locator("#card-count")).to_contain_text("Alive")
    tab.page.get_by_label("w", exact=True).press("ArrowRight")
    tab.settle()
    assert tab.text("sliders") == "w = 1"
    assert not live_pixels(tab).any()  # generation 2 has cells only where w is even


def test_a_bad_paste_shows_the_message_and_keeps_the_pattern(tab):
    tab.press("n")
    before = seen(tab)
    tab.paste(".#.\n.?#\n###")
    assert "line 2: '?' is not a cell" in tab.text("message-text")
    assert (seen(tab), tab.number("generation")) == (before, 1)


def test_a_dropped_file_loads_and_its_name_stays_text(tab):
    name = "<script>console.log(1)</script><img src=x>"
    content = f"#N {name}\n#C {name}\nx = 3, y = 1, rule = B36/S23\n3o!"
    transfer = tab.page.evaluate_handle(
        """(content) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([content], "blinker.rle"));
            return transfer;
        }""",
        content,
    )
    tab.page.dispatch_event("#stage", "drop", {"dataTransfer": transfer})
    expect(tab.page.locator("#name")).to_have_text(name)
    assert tab.page.locator("#name *, #about *").count() == 0
    assert tab.page.input_value("#rule") == "B36/S23"


def test_a_download_keeps_the_settings(tab, tmp_path):
    tab.enter("Rule", "HighLife")
    tab.enter("Board", "12x9")
    tab.choose("Edges", "wrap")
    tab.jump(4)
    with tab.page.expect_download() as download:
        tab.click("Download")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    universe = load(tmp_path / "glider-generation-4.rle")
    assert (str(universe.rule), universe.size, universe.edges) == ("B36/S23", (12, 9), "wrap")
    assert (universe.generation, set(universe.pattern)) == (4, moved(GLIDER, 5, 4))


def test_a_long_jump_can_be_cancelled_and_leaves_other_tabs_alone(tab, open_tab):
    tab.click("3-D")
    tab.choose("Edges", "wrap")
    tab.click("Soup")
    tab.page.fill("#jump", "1e100")
    tab.page.keyboard.press("Enter")
    tab.page.wait_for_function("() => document.getElementById('generation').textContent != '0'")

    other = open_tab()
    other.jump(4)
    assert seen(other) == GLIDER
    other.page.context.close()

    tab.click("Cancel")
    reached = tab.number("generation")
    tab.press("n")
    assert 0 < reached == tab.number("generation") - 1 < 10**100


def test_a_narrow_dark_window_has_room_for_everything(open_tab):
    tab = open_tab(width=360, height=700, color_scheme="dark", device_scale_factor=2)
    tab.press("4", "n", "n")
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.page.get_attribute("html", "data-theme") == "dark"
    assert live_pixels(tab).any()
    tab.page.context.close()
