"""The page, exported and served, in a real browser."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import read_position, wait_until
from serving import STALLING_BOT, serving

import ttt_fast
from ttt_fast.views.wording import percent

pytestmark = pytest.mark.slow

CHROMIUM = shutil.which("chromium")
WINDOWS = [(320, 568), (800, 400), (1366, 650)]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("TTT_NEEDS_BROWSER"):
        pytest.skip("the page's tests need chromium")
    if not os.environ.get("TTT_NEEDS_BROWSER"):
        pytest.importorskip("playwright", reason="the page's tests need playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_context(
            viewport={"width": 320, "height": 640},
            reduced_motion="reduce",
            permissions=["clipboard-read", "clipboard-write"],
        )


@pytest.fixture
def tab(browser):
    """Opens a URL. The page may raise no error, and fetch nothing from elsewhere."""
    surprises = []

    def opened(url):
        page = browser.new_page()
        page.on("pageerror", lambda error: surprises.append(error))
        page.on("request", lambda request: request.url.startswith(url) or surprises.append(request.url))
        page.goto(url)
        return settled(page)

    yield opened
    for page in browser.pages:
        page.close()
    assert surprises == []


@pytest.fixture
def export(tab):
    return lambda strategy, **options: tab(
        ttt_fast.export(strategy, to="html", out="page.html", force=True, **options).resolve().as_uri()
    )


def settled(page):
    page.wait_for_selector("#board[aria-busy=false]", timeout=120_000)
    return page


def press(page, *selectors):
    for selector in selectors:
        page.click(selector, force=True)
        settled(page)


def cell(number):
    return f"#board button >> nth={number}"


def play(page, *cells):
    press(page, *map(cell, cells))


def labels(page):
    """What a screen reader says of each cell."""
    return page.locator("#board button").evaluate_all("all => all.map(each => each.ariaLabel.split(', '))")


def cells_that_are(page, words):
    return [number for number, label in enumerate(labels(page)) if words in label]


def board(page):
    return "".join("X" if "X" in label else "O" if "O" in label else "." for label in labels(page))


def status(page):
    return page.inner_text("#status")


def assert_in_view(page, *parts):
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("document.getElementById('panel').scrollTop = 0")
        for part in parts:
            box = page.locator(part).bounding_box()
            assert 0 <= box["y"] <= height - box["height"], (part, width)
            assert 0 <= box["x"] <= width - box["width"], (part, width)
        assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [
            width,
            height,
        ]


def test_a_game_with_an_undo(export):
    def dimmed():
        return page.locator("#playing button[aria-disabled=true]:visible").all_inner_texts()

    page = export("first")
    assert (page.title(), dimmed()) == ("Tic-tac-toe against first", ["Undo"])
    play(page, 4, 0, 2)
    assert (board(page), cells_that_are(page, "last move"), dimmed()) == ("OOX.X....", [1], [])
    press(page, "#undo")
    assert board(page) == "O...X...."
    play(page, 2, 6, 8)
    assert (board(page), status(page), dimmed()) == ("OOX.X.X..", "You win.", ["Hint"])
    press(page, "#as-o", "#undo")
    assert board(page) == "X........"


def test_by_keyboard_alone(export):
    page = export("last")
    for key in ("Tab", "ArrowUp", "ArrowUp", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert board(settled(page)) == "..X.....O"
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert board(page) == "........."


def test_the_odds_are_the_exact_ones(export):
    page = export("center, win")
    press(page, "#as-o", "#values")
    found = ttt_fast.best("....X....", against="center, win")
    for move in found.moves:
        shown = percent(move.rates.o, 1).replace(".0%", "%")
        assert f"win {shown}" in labels(page)[move.cell]
        assert f"W {shown}" in page.inner_text(cell(move.cell))
    assert cells_that_are(page, "best") == list(found.best)


def test_a_lost_position_has_no_best_move_and_its_replay_no_fatal_one(export):
    page = export("perfect", k=2, first="o")
    press(page, "#hint")
    assert (cells_that_are(page, "best"), page.inner_text("#advice")) == ([], "Every move loses.")
    assert "O moves first." in page.inner_text("#rules")
    press(page, "#replay")
    assert "lost from the start" in page.inner_text("#summary")


def test_replaying_a_loss(export):
    page = export("weighted")
    assert "As X it never loses. As O it can lose 64 games, 8 up to symmetry." in page.inner_text("#loss-counts")
    play(page, 4)
    game = board(page)
    page.select_option("#losses", index=1)
    assert board(page) == game
    press(page, "#replay", "#next")
    (chosen,) = page.select_option("#losses", index=0)
    said = []
    for move in chosen.split(": ")[1].split():
        page.keyboard.press("Enter")
        said.append(status(page))
        assert f"plays {move}" in said[-1]
    assert ["blunder" in each for each in said].index(True) == 3
    assert said[-1].endswith("X wins.")
    assert "Move 4, at 6, was fatal." in page.inner_text("#summary")
    assert_in_view(page, "#status", "#board", "#next")
    press(page, "#leave")
    assert board(page) == game


@pytest.mark.parametrize("size", ["3x4", "4x3"])
def test_users_text_stays_text_and_the_odds_can_be_read_in_any_window(export, size):
    name = "4, weighted # </title></script><img src=x onerror=alert(1)> @data@ " + "w" * 80
    page = export(name, size=size)
    assert page.text_content("#against") == f"against {name}"
    press(page, "#as-o", "#values")
    play(page, 0)
    press(page, "#undo")
    assert_in_view(page, "#status", "#board", "#undo")
    fits = """all => all.map(label => {
        const text = document.createRange();
        text.selectNodeContents(label);
        const inner = text.getBoundingClientRect(), outer = label.parentNode.getBoundingClientRect();
        return inner.width <= outer.width && inner.top >= outer.top + 12 && inner.bottom <= outer.bottom
            && parseFloat(getComputedStyle(label).fontSize) >= 12;
    })"""
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        assert page.locator("#board .label").evaluate_all(fits) == [True] * 11, width


def test_a_click_anywhere_in_a_column(export):
    page = export("last", size="3x4", k=3, variant="gravity")
    play(page, 0, 8, 4)
    assert (board(page), status(page), page.title()) == ("X...X...X.OO", "You win.", "Connect 3 against last")
    assert page.input_value("#move-text") == "1 4 1 3 1"


def test_a_line_loses_in_misere(export):
    page = export("last", variant="misere")
    play(page, 0, 1, 2)
    assert (status(page), page.title()) == ("X completed a line. You lose.", "Misère tic-tac-toe against last")
    assert (cells_that_are(page, "in the losing line"), page.locator(".won").count()) == ([0, 1, 2], 0)


def test_two_people_two_tabs_a_reload_and_a_review(tab):
    with serving("play", "--level", "perfect", "--side", "o") as served:
        page, second = tab(served.url), tab(served.url)
        opening = board(second)
        assert (opening.count("X"), page.title()) == (1, "Tic-tac-toe against perfect")
        page.select_option("#opponent", label="another person")
        press(page, "#as-x")
        play(page, 1, 4, 2, 5, 3, 7, 6, 8, 0)
        assert (status(page), cells_that_are(page, "in the winning line")) == ("X played 0. X wins.", [0, 1, 2, 3, 6])
        for each in (page, second):
            each.reload()
        assert (board(settled(page)), board(settled(second))) == ("XXXXOOXOO", opening)
        press(page, "#review")
        review = ttt_fast.review([1, 4, 2, 5, 3, 7, 6, 8, 0])
        assert page.locator("#move-list .blunder").count() == sum(move.blunder for move in review.moves)
        assert cells_that_are(page, "blunder") == [review.moves[review.decisive].cell]
        assert cells_that_are(page, "better move") == sorted(review.moves[review.decisive].better)
        press(page, "#move-list button >> nth=1", "#resume")
        assert (board(page), status(page)) == (".X..O....", "O played 4. X to move.")


def test_a_review_keeps_the_two_sides_apart(tab):
    with serving("play", "--level", "perfect", "--side", "o", "--moves", "4") as served:
        page = tab(served.url)
        play(page, 1)
        press(page, "#review")
        assert cells_that_are(page, "better move") == [0, 2, 6, 8]
        press(page, "#values")
        assert cells_that_are(page, "better move") == []
        assert page.inner_text("#advice").startswith("X to move. Best: ")
        press(page, "#resume")
        assert status(page).endswith("Your move, as O.")


def test_the_page_goes_on_while_a_bot_thinks_and_shows_its_fault(tab):
    Path("bot.py").write_text(STALLING_BOT)
    with serving("play", "bot.py:choose") as served:
        page = tab(served.url)
        page.click(cell(4))
        wait_until(Path("pid").exists)
        assert status(page) == "O is thinking\u2026"
        press(page, "#undo")
        play(page, 8)
        assert "<b>no idea</b>" in page.inner_text("#fault")
        press(page, "#undo")
        play(page, 0)
        assert (board(page), page.is_visible("#fault")) == ("XO.......", False)
    play(page, 2)
    assert "has ended" in page.inner_text("#fault")


def test_connect_four_with_its_values(tab):
    with serving("play", "first", "--variant", "gravity", "--moves", "51113212144162") as served:
        page = tab(served.url)
        press(page, "#values")
        assert page.inner_text("#advice") == "Best: column 2 (win in 25)."
        assert (labels(page)[15], page.inner_text(cell(15))) == (
            ["Column 2", "height 4", "empty", "win in 25", "best"],
            "W25",
        )
        press(page, "#values", cell(1))
        assert status(page) == "O played column 2. Your move, as X."
        assert_in_view(page, "#status", "#board", "#undo")
        press(page, "#copy")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert read_position(moves=copied, variant="gravity").flat == board(page)


def test_a_review_on_a_large_board_says_what_is_not_proved(tab):
    moves = "h8 a1 i8 a3 j8 a5 k8 a7 l8"
    with serving("review", "--size", "15x15", "--moves", moves, "--seconds", 0.05) as served:
        page = tab(served.url)
        assert page.input_value("#move-text") == moves
        press(page, "#move-list button >> nth=1")
        page.keyboard.press("ArrowLeft")
        assert (status(page), board(page).count(".")) == ("Move 1 of 9: X plays h8.", 224)
        assert "not settled" in page.inner_text("#judgement")
        press(page, "#values")
        assert (len(cells_that_are(page, "suggested")), cells_that_are(page, "best")) == (5, [])
        assert_in_view(page, "#status", "#board", "#next")
