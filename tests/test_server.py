"""`ttt play --web` and `ttt review --web`, without a browser; and the levels."""

import json
import re
import socket
from pathlib import Path

import psutil
import pytest
from helpers import read_position, ttt, wait_until
from serving import STALLING_BOT, serving

import ttt_fast
from ttt_fast.bots.loading import players_of
from ttt_fast.interactive.advice import review_from
from ttt_fast.interactive.game_in_progress import GameInProgress
from ttt_fast.interactive.levels import levels
from ttt_fast.views.page.answers import review_answer, values_answer


@pytest.fixture(scope="module")
def served():
    with serving("play", "first # </script><b>") as served:
        yield served


def data_of(served):
    return json.loads(re.search("const data = (.*);", served.fetch(served.root)[1])[1])


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_listens_on_loopback_alone(served):
    sockets = psutil.Process(served.process.pid).net_connections()
    assert [tuple(each.laddr) for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", served.port)]


def test_nothing_is_answered_without_the_token_or_for_another_host(served):
    question = '{"moves": []}'
    for root in ("/", "/" + "a" * (len(served.root) - 2) + "/", served.root[:-2] + "/"):
        assert served.fetch(root)[0] == served.fetch(root + "values", question)[0] == 403
    for host, status in (("example.invalid", 403), ("localhost.invalid", 403), ("localhost", 200)):
        named = {"Host": f"{host}:{served.port}"}
        assert served.fetch(served.root, **named)[0] == status
        assert served.fetch(served.root + "values", question, **named)[0] == status
    assert served.fetch(served.root + "page.css")[0] == served.fetch(served.root + "load", question)[0] == 404


def test_a_large_request_is_refused_unread(served):
    assert served.fetch(served.root + "values", "", **{"Content-Length": "100000"})[0] == 400


def test_only_the_offered_opponents_can_be_chosen_and_names_stay_text(served):
    assert data_of(served)["opponents"] == ["first # </script><b>", "easy", "medium", "hard", "perfect"]
    assert served.fetch(served.root)[1].count("</script>") == 1
    assert (served.reply(0), served.reply(0, opponent=4)) == (1, 4)
    for opponent in ("last", 5, -1, True, None):
        assert "the opponent must be a whole number from 0 to 4" in served.reply(0, opponent=opponent)


def test_a_bad_question_is_told_why(served):
    assert "already taken" in served.reply(4, 4)
    assert "a cell must be a whole number from 0 to 8" in served.reply("b2")
    assert "is over" in served.reply(0, 3, 1, 4, 2)
    assert "the seed must be" in served.reply(4, seed="a")
    assert "list of cells" in served.ask("values")["error"]
    assert "no moves" in served.ask("review", moves=[])["error"]
    for body in ("[4]", "{", "[" * 5000):
        assert served.fetch(served.root + "values", body) == (400, '{"error": "a question must be a JSON object"}')


def test_values(served):
    answer = served.ask("values", moves=[0, 7])
    assert (answer["best"], answer["suggested"], answer["summary"]) == ([2, 4, 6], [], "Best: 2, 4, 6 (win in 5).")
    assert [answer["cells"][cell]["words"] for cell in "123"] == ["draw", "win in 5", "loss in 6"]
    assert served.ask("values", moves=[])["best"] == []
    lost = served.ask("values", moves=[4, 1, 0])
    assert (lost["best"], lost["suggested"]) == ([], [8])
    assert lost["summary"].startswith("Every move loses")


def test_connect_four_is_solved_from_its_first_move():
    with serving("play", "--variant", "gravity", "--level", "perfect", "--seconds", 100) as served:
        assert served.reply(opponent=data_of(served)["state"]["opponent"]) == 38
        answer = served.ask("values", moves=[])
    assert " ".join(answer["cells"][str(cell)]["short"] for cell in range(35, 42)) == "L40 L42 D W41 D L42 L40"
    assert answer["summary"] == "Best: column 4 (win in 41)."


def test_a_move_that_is_not_proved_has_no_value():
    answer = values_answer(ttt_fast.best(moves="h8", size="15x15", seconds=0.01))
    assert (answer["cells"], answer["best"], len(answer["suggested"])) == ({}, (), 5)
    assert "advice, not proof" in answer["summary"]


def test_a_review(served):
    answer = served.ask("review", moves=[4, 1, 0, 2, 3, 5, 6])
    assert [move["blunder"] for move in answer["moves"]] == [False, True, *[False] * 5]
    assert (answer["decisive"], answer["moves"][1]["better"]) == (1, [0, 2, 6, 8])


def test_a_review_blames_no_mark_of_the_start():
    start = read_position(".X./.O./...", first="o")
    assert [(move.cell, move.blunder) for move in review_from(start, (0, 8), None).moves] == [(0, False), (8, False)]
    assert review_from(start, (0, 8), None).decisive is None
    assert review_from(start, (7, 0), None).decisive == 0


def test_a_recorded_game_names_its_players_and_its_opening_is_not_judged():
    Path("games.sgf").write_text("(;FF[4]GM[4]SZ[3]GC[k=3]PB[Ann]PW[Bo]C[opening moves: 2];B[bb];W[ba];B[cb];W[aa])")
    answer = review_answer(ttt_fast.review(games="games.sgf", game=1))
    assert answer["summary"].startswith("Game 1, Ann (X) against Bo (O)")
    assert answer["moves"][1]["words"].endswith("so it is not judged. After it, O has a proved loss.")
    assert answer["moves"][3]["words"] == "Not a blunder: it is still a loss for O."


def test_review_opens_a_browser_on_its_game_and_still_writes_its_table():
    Path("open.sh").write_text('echo "$1" > draft; mv draft opened')
    options = "--moves", "1 1 2 2 4", "--variant", "gravity", "--size", "3x4", "-k", 3, "--first", "o"
    with serving("review", *options, "--out", "moves.csv", browser="sh open.sh %s") as served:
        wait_until(Path("opened").exists)
        assert Path("opened").read_text().strip() == served.url
        data = data_of(served)
    assert (data["first"], data["state"]["review"]["moves"]) == ("O", [8, 4, 9, 5, 11])
    assert len(Path("moves.csv").read_text().splitlines()) == 6


def test_a_fault_is_told_and_a_bot_ends_with_its_question_or_with_ctrl_c():
    Path("bot.py").write_text(STALLING_BOT)

    def stalled():
        connection = served.send(served.root + "reply", '{"moves": [4], "opponent": 0, "seed": 0}')
        wait_until(Path("pid").exists)
        pid = int(Path("pid").read_text())
        Path("pid").unlink()
        return connection, pid

    with serving("play", "bot.py:choose") as served:
        assert "raised ValueError" in served.reply(8)
        connection, pid = stalled()
        assert served.reply(0, seed=1) == 1
        connection.close()
        wait_until(lambda: has_ended(pid))
        connection, pid = stalled()
        assert served.interrupt() == 130
        wait_until(lambda: has_ended(pid))


class Counting:
    """It plays the nth open cell at its nth call, from 0."""

    calls = -1

    def __call__(self, board):
        self.calls += 1
        return [cell for cell, mark in enumerate(board) if mark == "."][self.calls]


def test_a_bot_that_remembers_is_brought_up_to_date_in_any_game():
    start = read_position(size="4x4")
    (player,) = players_of(start, Counting)
    game = GameInProgress(start, player, 0)
    assert [game.reply(moves) for moves in ([15], [15, 0, 14], [15, 0, 14, 2, 13])] == [0, 2, 4]
    assert [game.reply(moves) for moves in ([15, 0, 12], [15, 0, 12], [9, 8, 7, 6, 5], [3])] == [2, 2, 2, 0]
    assert GameInProgress(start, player, 0).reply([15, 0, 14, 2, 13]) == 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("play --port 8000", "--port goes with --web"),
        ("review --moves 4 --no-browser", "--no-browser goes with --web"),
        ("review --moves 4 --web --json", "--json and --web"),
        ("review --games games.csv --web", "needs --game N"),
        ("play --web --port 65536", "--port must be"),
        ("play --web wni", "wni"),
        ("play first --level easy", "give one"),
        ("play --level perfect --size 15x15", "its levels are easy, medium, hard"),
    ],
)
def test_refusals(arguments, words):
    done = ttt(*arguments.split(), status=2)
    assert (words in done.stderr, done.stdout) == (True, "")


def test_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: address already in use" in ttt("play", "--web", "--port", port, status=2).stderr


def test_the_terminal_has_the_levels():
    assert "against tuned on 15x15" in ttt("play", "--size", "15x15").stdout
    assert "against weighted on 3x3" in ttt("play", "--level", "medium").stdout


@pytest.mark.parametrize(
    ("size", "variant", "has_perfect"),
    [
        ("3x3", "misere", True),
        ("4x4", None, True),
        ("5x5", None, False),
        ("6x7", "gravity", True),
        ("3x10", "gravity", False),
        ("7x8", "gravity", False),
    ],
)
def test_each_level_can_move(size, variant, has_perfect):
    start = read_position(size=size, variant=variant)
    offered = levels(start)
    assert (offered.pop("perfect", None) == "perfect") == has_perfect
    for player in players_of(start, *offered.values()):
        assert GameInProgress(start, player, 0).reply([]) in start.legal_moves
