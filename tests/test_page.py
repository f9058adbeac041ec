"""The exported page, in a real browser."""

import os
import shutil

import pytest

import ttt_fast
from ttt_fast.views.wording import percent

pytestmark = pytest.mark.slow

CHROMIUM = shutil.which("chromium")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("TTT_NEEDS_BROWSER"):
        pytest.skip("the page's tests need chromium")
    if not os.environ.get("TTT_NEEDS_BROWSER"):
        pytest.importorskip("playwright", reason="the page's tests need playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    page, surprises, path = browser.new_page(viewport={"width": 320, "height": 640}), [], tmp_path / "page.html"
    page.on("pageerror", lambda error: surprises.append(error))
    page.on("request", lambda request: request.url == path.as_uri() or surprises.append(request.url))

    def opened(strategy, **options):
        ttt_fast.export(strategy, to="html", out=path, force=True, **options)
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert surprises == []


def board(page):
    return "".join(text if text in ("X", "O") else "." for text in page.locator("#board button").all_text_contents())


def play(page, *cells):
    for cell in cells:
        page.locator("#board button").nth(cell).click(force=True)


def test_a_game_with_an_undo(visit):
    page = visit("first")
    play(page, 4, 0, 2)
    assert board(page) == "OOX.X...."
    page.click("#undo")
    assert board(page) == "O...X...."
    play(page, 2, 6, 8)
    assert (board(page), page.inner_text("#status")) == ("OOX.X.X..", "You win.")
    page.click("#as-o")
    page.click("#undo", force=True)
    assert board(page) == "X........"


def test_by_keyboard_alone(visit):
    page = visit("last")
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert board(page) == "....X...O"


def test_the_odds_are_the_exact_ones(visit):
    page = visit("center, win")
    page.click("#as-o")
    page.click("#odds")
    found = ttt_fast.best("....X....", against="center, win")
    for move in found.moves:
        text = page.locator("#board button").nth(move.cell).text_content()
        assert f"win {percent(move.rates.o, 1).replace('.0%', '%')}" in text
        assert ("best" in page.locator("#board button").nth(move.cell).get_attribute("class")) == (
            move.cell in found.best
        )


def test_replaying_a_loss(visit):
    page = visit("weighted")
    assert "As X it never loses. As O it can lose 64 games, 8 up to symmetry." in page.inner_text("#loss-counts")
    page.click("#replay")
    said = []
    for _ in range(7):
        page.keyboard.press("Enter")
        said.append(page.inner_text("#status"))
    assert ["fatal" in each for each in said].index(True) == 3
    assert said[-1].endswith("X wins.")


def test_users_text_stays_text_and_fits_a_phone(visit):
    name = "win # </title></script><img src=x onerror=alert(1)> @data@ " + "w" * 80
    page = visit(name, size="3x4", k=2)
    page.click("#odds")
    assert page.inner_text("h1 code") == name
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def replay(page, steps):
    page.click("#replay")
    for _ in range(steps):
        page.keyboard.press("Enter")
    return page.inner_text("#status")


@pytest.mark.parametrize(("width", "height"), [(1366, 650), (844, 390)])
@pytest.mark.parametrize("size", ["3x3", "3x4", "4x3"])
def test_a_replay_is_all_in_view_in_a_low_window(visit, size, width, height):
    page = visit("weighted", size=size)
    page.set_viewport_size({"width": width, "height": height})
    replay(page, 2)
    for part in ("#status", "#board", "#next"):
        box = page.locator(part).bounding_box()
        assert -1 < box["y"] < height - box["height"], part


def test_choosing_another_loss_changes_a_replay_but_not_a_game(visit):
    page = visit("weighted")
    play(page, 4)
    game = board(page)
    page.select_option("#losses", index=1)
    assert board(page) == game
    replay(page, 3)
    (chosen,) = page.select_option("#losses", index=7)
    assert board(page) == "........."
    for cell in chosen.split(": ")[1].split():
        page.click("#next")
        assert f"plays {cell}." in page.inner_text("#status")


def test_a_replay_goes_on_saying_where_the_game_was_lost(visit):
    assert "Move 4, on cell 6, was fatal." in replay(visit("weighted"), 7)
    page = visit("perfect", k=2)
    assert ["lost from the start" in replay(page, steps) for steps in (0, 3)] == [True, True]


@pytest.mark.parametrize(("width", "height"), [(320, 640), (844, 390), (1366, 650)])
@pytest.mark.parametrize("size", ["3x4", "4x3"])
def test_the_odds_fit_their_cells(visit, size, width, height):
    page = visit("4, weighted", size=size)
    page.set_viewport_size({"width": width, "height": height})
    page.click("#as-o")
    page.click("#odds")
    overflow = """button => {
        const text = document.createRange();
        text.selectNodeContents(button);
        const inner = text.getBoundingClientRect(), outer = button.getBoundingClientRect();
        const below_its_number = outer.top + 12 - inner.top;
        return Math.max(inner.width - outer.width, below_its_number, inner.bottom - outer.bottom);
    }"""
    assert max(button.evaluate(overflow) for button in page.locator("#board button", has_text="%").all()) <= 0


def test_a_button_with_nothing_to_do_looks_disabled(visit):
    def dimmed():
        shown = page.locator(".row button:visible").all()
        return [b.inner_text() for b in shown if b.evaluate("b => getComputedStyle(b).opacity") != "1"]

    page = visit("first")
    assert dimmed() == ["Undo"]
    play(page, 4)
    assert dimmed() == []
    play(page, 2, 6)
    assert dimmed() == ["Show odds"]
    replay(page, 0)
    assert dimmed() == ["Back"]
    replay(page, 9)
    assert dimmed() == ["Next move"]


def test_only_playable_cells_can_be_played_under_gravity(visit):
    page = visit("last", size="3x4", k=3, variant="gravity")
    page.click("#odds")
    play(page, 0, 8, 4, 0)
    assert (board(page), page.inner_text("#status")) == ("X...X...X.OO", "You win.")


def test_a_line_loses_in_misere(visit):
    page = visit("last", variant="misere")
    play(page, 0, 1, 2)
    assert page.inner_text("#status") == "You lose."
