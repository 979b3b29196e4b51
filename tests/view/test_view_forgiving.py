"""The page under a student's hands, in Chromium: slips, fingers, small screens and new rules."""

import signal

import numpy as np
import pytest
from browsing import (
    CELL,
    GLIDER,
    Tab,
    chromium,
    drag,
    live_pixels,
    middle,
    moved,
    pixels,
    point_at,
    point_at_cell,
    seen,
    serving,
    viewer,
)
from playwright.sync_api import expect
from support import program

HOME = moved(GLIDER, -1, -1)


@pytest.fixture(scope="module")
def browser():
    with chromium(program("chromium")) as found:
        yield found


@pytest.fixture(scope="module")
def url():
    with viewer("--engine", "general") as address:
        yield address


@pytest.fixture
def tab(browser, url, request):
    opened = Tab(browser, url, **getattr(request, "param", {}))
    yield opened
    assert opened.complaints == []
    opened.page.context.close()


on_a_phone = pytest.mark.parametrize(
    "tab", [{"width": 600, "height": 900, "has_touch": True, "is_mobile": True}], indirect=True
)


def focus(tab):
    return tab.evaluate("document.activeElement.id || document.activeElement.textContent")


def touch(tab, *moments):
    """Each moment is where the fingers are, in cells from the middle. Then they lift."""
    device, box = (
        tab.page.context.new_cdp_session(tab.page),
        tab.page.locator("#marks").bounding_box(),
    )
    x, y = np.add(middle(tab), (box["x"], box["y"])).tolist()
    down = 0
    for fingers in (*moments, []):
        kind = "touchStart" if len(fingers) > down else "touchMove" if fingers else "touchEnd"
        points = [
            {"x": x + CELL * i, "y": y + CELL * j, "id": n} for n, (i, j) in enumerate(fingers)
        ]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        down = len(fingers)
    tab.settle()


def test_undo_and_redo_by_button_and_by_key_and_a_reload_keeps_all(tab):
    drag(tab, (3, 3), (5, 3))
    drawn = HOME | {(3, 3), (4, 3), (5, 3)}
    assert (seen(tab), tab.page.is_visible("#edited")) == (drawn, True)
    tab.click("Undo")
    assert (seen(tab), tab.page.is_visible("#edited")) == (HOME, False)
    tab.click("Redo")
    tab.enter("Rule", "Seeds")
    tab.press("Control+z")  # from within the field
    assert tab.page.input_value("#rule") == "B3/S23"
    tab.click("Clear")
    tab.press("Control+z", "Control+Shift+z")
    assert seen(tab) == set()
    tab.press("Control+z", "n", "n", "t")
    tab.click("Back")
    before = pixels(tab)
    tab.page.reload()
    tab.settle()
    assert (tab.number("generation"), tab.page.get_attribute("html", "data-theme")) == (1, "dark")
    assert np.array_equal(pixels(tab), before)
    tab.press("Control+y")
    assert tab.number("population") == 0


@on_a_phone
def test_a_finger_pans_two_zoom_and_a_tap_explains(tab):
    touch(tab, [(0, 0)], [(1, 1)], [(3, 2)])
    assert seen(tab) == moved(HOME, 3, 2)
    touch(tab, [(2, 2)])
    expect(tab.page.locator("#card-fate")).to_have_text("Is born")
    area = live_pixels(tab).sum()
    touch(tab, [(2, 2)], [(2, 2), (4, 2)], [(1.5, 2), (4.5, 2)], [(1, 2), (5, 2)])
    assert live_pixels(tab).sum() == pytest.approx(4 * area, rel=0.15)
    assert (tab.number("population"), tab.page.is_visible("#edited")) == (5, False)


@on_a_phone
def test_a_finger_draws_only_by_choice_and_a_pinch_never_does(tab):
    tab.page.get_by_role("button", name="Draw").tap()
    touch(tab, [(3, 3)])
    touch(tab, [(3, 5)], [(5, 5)])
    assert seen(tab) == HOME | {(3, 3), (3, 5), (4, 5), (5, 5)}
    # The first finger slides before the second lands.
    touch(tab, [(-4, -4)], [(-5, -4)], [(-5, -4), (2, -4)], [(-6, -4), (3, -4)])
    assert tab.number("population") == 9


_FAULTS_OF_LAYOUT = """(() => {
    const cells = window.cells.getBoundingClientRect();
    const faults = [...document.querySelectorAll("button, input, select, #caption, #states")]
        .filter((control) => control.checkVisibility() && !control.parentNode.closest("#states"))
        .filter((control) => {
            const { left, right, top, bottom } = control.getBoundingClientRect();
            const across = left < cells.right && right > cells.left;
            const covers = across && top < cells.bottom && bottom > cells.top;
            return covers || left < 0 || right > innerWidth;
        })
        .map((control) => control.outerHTML);
    if (document.documentElement.scrollWidth > innerWidth) faults.push("The page is too wide.");
    if (cells.height < 280 || cells.bottom + scrollY > innerHeight) faults.push("Cells are cut.");
    return faults;
})()"""


def test_no_control_covers_a_tile_or_leaves_the_screen(tab):
    def check_every_size():
        for width, height in ((320, 568), (375, 667), (844, 390), (1024, 640)):
            tab.page.set_viewport_size({"width": width, "height": height})
            tab.page.wait_for_function("() => cells.width == stage.clientWidth")
            tab.settle()
            assert tab.evaluate(_FAULTS_OF_LAYOUT) == [], (width, height)
            assert "Only" not in tab.text("caption")  # every layer is there

    tab.press("4")
    tab.jump(10)
    check_every_size()
    tab.enter("Rule", "4-7/6-8/10/M")
    tab.click("One layer")
    check_every_size()


def test_a_click_on_a_small_tile_opens_it_and_draws_nothing(tab):
    tab.press("4")
    tab.jump(6)
    y, x = np.argwhere(live_pixels(tab))[0].tolist()
    point_at(tab, x, y)
    expect(tab.page.locator("#card-hint")).to_have_text("Click to open this layer.")
    layer = tab.text("card-place").split(", ")[2:]
    tab.page.mouse.down()
    tab.page.mouse.up()
    tab.settle()
    assert tab.text("sliders").replace(" ", "").replace("−", "-").split() == layer
    assert (tab.number("population"), tab.page.is_visible("#edited")) == (848, False)


def test_tiles_stay_apart_when_zoomed_in(tab):
    def frame_pixels():
        """Grey, and darker than any dead cell."""
        return ((pixels(tab).max(axis=2) < 200) & ~live_pixels(tab)).sum(axis=1).max()

    tab.press("4")
    tab.jump(6)
    assert frame_pixels() < 200
    tab.press("+", "+", "+", "+")
    assert frame_pixels() > 400


def test_a_held_key_goes_back_once_for_each_press(tab):
    tab.choose("Built-in patterns", "r-pentomino")
    tab.jump(600)
    for _ in range(20):
        tab.page.keyboard.down("b")
    tab.page.keyboard.up("b")
    tab.settle()
    assert tab.number("generation") == 580


def test_shaded_cells_say_to_zoom_in(tab):
    point_at_cell(tab, 2, 2)
    tab.page.mouse.wheel(0, 2000)
    expect(tab.page.locator("#card-hint")).to_contain_text("Zoom in")
    drag(tab, (2, 2), (2, 2))
    expect(tab.page.locator("#card-hint")).to_be_visible()
    assert tab.number("population") == 5


def test_a_refused_rule_stays_in_sight_and_nothing_plays(tab):
    tab.page.fill("#rule", "HighLfe")
    tab.click("Play")
    tab.click("Fit")
    tab.click("Step")
    assert "'HighLfe' is not supported" in tab.text("message-text")
    assert (tab.page.input_value("#rule"), focus(tab)) == ("HighLfe", "rule")
    assert (tab.text("play-label"), tab.number("generation")) == ("Play", 0)
    tab.page.fill("#rule", "HighLife")
    tab.click("Step")
    assert (tab.page.is_visible("#message"), tab.number("generation")) == (False, 1)
    tab.enter("Board", "50,50")
    tab.press("Escape")
    assert (tab.page.is_visible("#message"), tab.page.input_value("#size")) == (False, "")


def test_keys_go_where_they_are_meant(tab):
    tab.page.focus("#classics")
    tab.choose("Built-in patterns", "pulsar")
    tab.press("n", "r")
    assert (tab.text("name"), tab.number("generation")) == ("pulsar", 0)
    tab.page.focus("#classics")
    tab.choose("Built-in patterns", "glider")
    tab.press("Space")
    assert tab.text("play-label") == "Pause"
    tab.press("Space", "4")
    tab.page.get_by_role("button", name="Layers").focus()
    tab.press("ArrowRight", "Enter")
    assert tab.page.inner_text("#views [aria-pressed=true]") == "Cubes"
    tab.jump(1)
    assert (focus(tab), tab.page.is_visible("#edited")) == ("play", False)


def test_cubes_heed_shift_and_enter_and_forget_their_zoom(tab):
    tab.press("3")
    home = live_pixels(tab)
    tab.page.focus("#marks")
    tab.press("Enter")
    assert tab.number("population") == 6
    tab.press("Control+z", "f", "Shift+ArrowRight", "Escape")
    turned = live_pixels(tab)
    tab.press("f", *["ArrowRight"] * 4, "Escape")
    assert np.array_equal(live_pixels(tab), turned)
    assert not np.array_equal(home, turned)
    tab.press("+", "+")
    tab.paste("glider")
    assert np.array_equal(live_pixels(tab), home)


def test_a_stalled_server_offers_no_cancel_and_its_end_is_told_for_good(browser):
    with serving("--engine", "general") as (server, address):
        tab = Tab(browser, address)
        tab.press(">", ">", ">", "Space")
        server.send_signal(signal.SIGSTOP)
        try:
            expect(tab.page.locator("#working-text")).to_have_text("Working…", timeout=30_000)
            assert (tab.page.is_visible("#working"), tab.page.is_visible("#cancel")) == (
                True,
                False,
            )
        finally:
            server.send_signal(signal.SIGCONT)
        tab.page.clock.install()
        server.send_signal(signal.SIGTERM)
        expect(tab.page.locator("#ended")).to_be_visible(timeout=30_000)
        tab.page.clock.run_for(5000)
        assert not tab.page.is_visible("#working")
        assert (
            tab.page.locator(":is(footer, aside, .bar) :enabled:not(option, optgroup)").all() == []
        )
        tab.page.context.close()
        server.wait(30)


def test_states_have_the_colours_of_their_key_and_can_be_drawn(tab):
    def colour_of(i, j):
        x, y = middle(tab)
        return "rgb({}, {}, {})".format(*pixels(tab)[y + CELL * j, x + CELL * i])

    tab.enter("Rule", "Star Wars")
    key = tab.evaluate("[...document.querySelectorAll('#states i')].map((i) => i.style.background)")
    assert len(set(key)) == 4
    tab.click("3")
    drag(tab, (3, 3), (3, 3))
    tab.press("s", "s", "s")
    drag(tab, (4, 3), (4, 3))
    assert [colour_of(*cell) for cell in ((5, 3), (1, 1), (4, 3), (3, 3))] == key
    expect(tab.page.locator("#card-fate")).to_have_text("Ages to state 3")


def test_a_hexagon_is_painted_where_it_is_drawn(tab):
    tab.click("Clear")
    tab.enter("Rule", "B2/S34H")
    x, y = middle(tab)
    point_at(tab, x + 95, y - 70)
    tab.page.mouse.down()
    tab.page.mouse.up()
    tab.settle()
    live = live_pixels(tab)
    assert live[y - 70, x + 95]
    widths = live.sum(axis=1)[live.any(axis=1)]
    assert widths[0] < 6 and widths[-1] < 6 and widths.max() == CELL - 1


def test_a_live_background_is_painted_alive(tab):
    tab.enter("Rule", "B012345678/S")
    tab.click("Step")
    assert set(np.ndindex(19, 19)) - moved(seen(tab), 9, 9) == moved(HOME, 9, 9)
    assert tab.text("population-label").lower() == "dead cells"
