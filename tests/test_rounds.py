"""A tournament's rounds, its standings, and the games behind them."""

import csv
import json
import random
import signal
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from helpers import started, ttt, wait_until

import ttt_fast
from ttt_fast.bots.function_bot import FunctionBot
from ttt_fast.matches import schedule
from ttt_fast.runtime import stopwatch
from ttt_fast.runtime.threads import check_stop
from ttt_fast.simulation.asking import AskingLoop

DRAWS = "import random\ndef choose(board): return random.choice(board.open)"


def drawing(board):
    return random.choice(board.open)


def points_in(rows):
    """By name, from the rows of a file of games."""
    points, games = Counter(), Counter()
    for row in rows:
        for side, win in (("x", 1), ("o", 2)):
            points[row[side]] += {0: 0.5, win: 1}.get(int(row["winner"]), 0)
            games[row[side]] += 1
    return {name: pytest.approx(points[name] / games[name]) for name in games}


@pytest.mark.parametrize("against", [None, ["random", "last"]])
def test_a_standing_has_its_shares_of_games_against_others(against):
    found = ttt_fast.tournament("random", "weighted", "win", "win, random", against=against)
    for each in found.standings:
        others = {*(against or [other.strategy for other in found.standings])} - {each.strategy}
        games = [match.rates for match in found.matches if match.x == each.strategy and match.o in others]
        games += [match.rates[::-1] for match in found.matches if match.o == each.strategy and match.x in others]
        wins, draws, losses = (sum(column) / len(games) for column in zip(*games, strict=True))
        assert (each.wins, each.draws, each.losses) == pytest.approx((wins, draws, losses))
        assert each.points == pytest.approx(wins + draws / 2)
    assert [each.rank for each in found.standings] == [1, 2, 2, 4]


def test_the_text_and_the_csv_have_one_scale():
    printed = ttt("tournament", "weighted", "win", "-n", 50, "--sample", "--out", "m.csv", "--table", "standings")
    with open("m.csv") as file:
        row = next(csv.DictReader(file))
    names = "points", "points_interval_low", "points_interval_high", "wins", "draws", "losses"
    shown = printed.stdout.splitlines()[4].replace(" to ", " ").split()
    assert shown[1:7] == [f"{float(row[name]):.3f}" for name in names]


def test_rounds_of_any_size_give_the_games_of_simulate():
    """The bot makes the first steps a few games long, which is less than a block of the rules' match."""
    Path("bot.py").write_text(DRAWS)
    found = ttt_fast.tournament("bot.py:choose", "win", "block", n=1100, seed=3)
    assert len(found.matches) == 6  # with a bot, no time goes on self-play
    for match in found.matches:
        assert match.counts == ttt_fast.simulate(match.x, match.o, n=1100, seed=3).counts


@pytest.mark.parametrize("entrant", ["win", drawing])
def test_it_ends_in_its_seconds_with_whole_rounds(entrant):
    found = ttt_fast.tournament(entrant, "block", "random", size="5x5", seconds=0.3)
    assert 0.25 < found.seconds < 0.33
    assert {sum(match.counts) for match in found.matches} == {found.games} and found.games > 10
    assert ttt_fast.tournament(entrant, "block", size="5x5", seconds=100, n=30).games == 30
    assert ttt_fast.tournament(entrant, "block", size="5x5", seconds=1e-9).games == 1


def test_it_is_exact_only_if_that_fits_in_the_time(caplog):
    assert ttt_fast.tournament(lambda board: board.open, "win", seconds=100).method == "exact"
    assert ttt_fast.tournament(lambda board: board.open, "win", seconds=0.05).method == "simulation"
    assert "a third of --seconds" in caplog.text


@pytest.mark.slow
def test_a_long_run_says_so(monkeypatch, caplog):
    class Slow:
        seconds = 0

        def __call__(self, board):
            Slow.seconds += 2
            if Slow.seconds > 4:
                wait_until(lambda: "at this pace" in caplog.text)
                signal.raise_signal(signal.SIGINT)
            return random.choice(board.open)

    monkeypatch.setattr(stopwatch, "now", lambda: Slow.seconds)
    monkeypatch.setattr(schedule, "_SECONDS_BETWEEN_LOOKS", 0.001)
    with pytest.raises(KeyboardInterrupt) as raised:  # in the very first game
        ttt_fast.tournament(Slow, "win", size="9x9")
    assert "days. --seconds" in caplog.text and raised.value.result is None


@pytest.mark.parametrize("entrant", [drawing, lambda board: board.open])
def test_an_interrupt_keeps_the_whole_rounds(monkeypatch, entrant):
    """The second entrant is interrupted before its table is made."""
    play, calls = AskingLoop.play, iter(range(5))

    def interrupted(*arguments, **keywords):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return play(*arguments, **keywords)

    monkeypatch.setattr(AskingLoop, "play", interrupted)
    monkeypatch.setattr(schedule, "_PATIENCE", 0.002)
    with pytest.raises(KeyboardInterrupt) as raised:
        ttt_fast.tournament({"bot": entrant, "rules": "win"}, size="4x4", games_out="games.parquet", out="m.parquet")
    found, rows = raised.value.result, pq.read_table("games.parquet").to_pylist()
    assert (found.interrupted, found.games, len(rows), len(pq.read_table("m.parquet"))) == (True, 2, 4, 2)
    assert points_in(rows) == {each.strategy: each.points for each in found.standings}


@pytest.mark.parametrize("seconds", [None, 1e6])
def test_rounds_stand_in_for_long_exact_work(monkeypatch, seconds):
    """Each layer of the bot's positions takes a second of a made-up clock."""
    entrants, layers, weights = {"bot": lambda board: board.open, "rules": "win"}, [], FunctionBot.weights
    expected = ttt_fast.tournament(entrants)

    def slowly(*arguments):
        layers.append(None)
        if len(layers) == interrupted_at:
            raise KeyboardInterrupt
        check_stop()
        return weights(*arguments)

    monkeypatch.setattr(FunctionBot, "weights", slowly)
    monkeypatch.setattr(stopwatch, "now", lambda: len(layers))
    monkeypatch.setattr(schedule, "_SECONDS_A_STEP", 2)
    interrupted_at = 6
    with pytest.raises(KeyboardInterrupt) as raised:
        ttt_fast.tournament(entrants, seconds=seconds)
    assert (raised.value.result.method, raised.value.result.games) == ("simulation", 1)
    assert ttt_fast.tournament(entrants, seconds=seconds).standings == expected.standings


@pytest.mark.slow
def test_ctrl_c_prints_and_writes_the_whole_rounds():
    Path("a.py").write_text(DRAWS)
    Path("b.py").write_text(
        "import os, time, random\ndef choose(board):\n    open('moves', 'a').write('.')\n"
        "    time.sleep(60 * (os.path.getsize('moves') > 200))\n    return random.choice(board.open)"
    )
    files = "--games-out", "g.csv", "--plot", "marks.pdf"
    run = started("tournament", "*.py:choose", "--forfeit", "--move-seconds", 100, "--json", *files)
    wait_until(lambda: Path("moves").exists() and Path("moves").stat().st_size > 200)
    run.send_signal(signal.SIGINT)
    printed, told = run.communicate(timeout=60)
    found = json.loads(printed)
    assert (run.returncode, found["interrupted"]) == (130, True) and f"{found['games']} whole round" in told
    with open("g.csv") as file:
        assert points_in(csv.DictReader(file)) == {each["strategy"]: each["points"] for each in found["standings"]}
    assert [each["forfeits"] for each in found["standings"]] == [0, 0]
    assert Path("marks.pdf").read_bytes().startswith(b"%PDF")
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("path", ["games", "games.parquet", "games.csv", "games.sgf"])
@pytest.mark.parametrize("openings", [2, [[], [4, 1, 0]]])
@pytest.mark.slow
def test_a_review_counts_each_players_own_moves(path, openings):
    names = {"=Ada]": "perfect", "'007": "first", "Zo\u00eb": "random"}
    options = {"n": 6, "seed": 1, "openings": openings}
    found = ttt_fast.tournament(names, games_out=path, **options)
    ttt_fast.tournament(names, games_out="truth.parquet", **options)
    rows, moves, blunders = pq.read_table("truth.parquet").to_pylist(), Counter(), {name: [] for name in names}
    assert len(rows) == 36 and points_in(rows) == {each.strategy: each.points for each in found.standings}
    assert [row["opening_moves"] for row in rows] == ([2, 2] if openings == 2 else [0, 3]) * 18
    for row in rows:
        cells = [cell for name, cell in row.items() if name.startswith("move") and cell is not None]
        own = ttt_fast.review(cells).moves[row["opening_moves"] :]
        moves.update(row[move.player] for move in own)
        for name, counts in blunders.items():
            counts.append(sum(move.blunder for move in own if row[move.player] == name))
    review = ttt_fast.review(games=path)
    assert {name: (each.moves, each.blunders) for name, each in review.players.items()} == {
        name: (moves[name], sum(blunders[name])) for name in names
    }
    assert (review.games, review.x.moves + review.o.moves, review.players["=Ada]"].blunders) == (36, moves.total(), 0)
    worst = ttt_fast.review(games=path, player="'007")
    assert worst.game == review.players["'007"].worst_game and "'007" in (worst.x, worst.o)
    assert blunders["'007"][worst.game - 1] == max(blunders["'007"])
    assert sum(bool(move.opening) for move in worst.moves) == rows[worst.game - 1]["opening_moves"]


def test_a_review_by_search_agrees_with_the_solved_board(monkeypatch):
    ttt_fast.tournament("win", "first", "random", variant="gravity", size="4x4", n=5, openings=3, games_out="g.sgf")
    exact = ttt_fast.review(games="g.sgf", out="players.csv", table="players")

    def refuse(start):
        raise ttt_fast.TooLargeError

    monkeypatch.setattr("ttt_fast.matches.blunders.solved_from", refuse)
    searched = ttt_fast.review(games="g.sgf")
    assert (searched.method, searched.players, searched.x, searched.o) == ("search", exact.players, exact.x, exact.o)
    assert Path("players.csv").read_text().startswith('"player","moves","blunders","unsettled","worst_game"')


@pytest.mark.parametrize("path", ["games.parquet", "games.csv", "games.sgf"])
def test_the_random_openings_of_simulate_are_nobodys(path):
    ttt_fast.simulate("perfect", n=50, openings=3, seed=1, out=path)
    found = ttt_fast.review(games=path)
    assert (found.games, found.x.blunders, found.o.blunders, found.o.by_ply[0].ply) == (50, 0, 0, 4)


@pytest.mark.parametrize("path", ["games", "games.parquet", "games.csv", "games.sgf"])
@pytest.mark.parametrize("distinct", [False, True])
def test_the_listed_openings_of_simulate_are_nobodys(path, distinct):
    options = {"n": 30, "openings": [[0, 1], [], [4, 0, 8, 1]], "out": path, "distinct": distinct}
    ttt_fast.simulate("perfect", **options)
    found = ttt_fast.review(games=path)
    assert (found.games, found.x.blunders, found.o.blunders, found.x.by_ply[0].moves) == (30, 0, 0, 10)
    if path == "games" and not distinct:
        (part,) = Path(path).iterdir()
        written = part.stat().st_ino
        ttt_fast.simulate("perfect", **options, resume=True)
        assert part.stat().st_ino == written


def test_the_games_of_a_player_that_is_put_out_are_written_as_it_is_judged(monkeypatch):
    monkeypatch.setattr("ttt_fast.players.faults.Limits.budget", 0)
    Path("bot.py").write_text("import os\ndef choose(b): return os._exit(1) if b[:2] == 'XO' else b.open[0]")
    found = ttt_fast.tournament("bot.py:choose", "random", forfeit=True, n=40, seed=1, games_out="games.parquet")
    assert points_in(pq.read_table("games.parquet").to_pylist()) == {"random": 1, "bot.py:choose": 0}
    assert [each.points_interval for each in found.standings] == [(1, 1), (0, 0)]


@pytest.mark.parametrize(
    ("question", "options", "cause"),
    [
        ("tournament", {"exact": True, "seconds": 1}, "give one"),
        ("tournament", {"exact": True, "games_out": "g.csv"}, "none to write"),
        ("tournament", {"seconds": 0}, "above 0"),
        ("tournament", {"out": "g.csv", "games_out": "./g.csv"}, "two names"),
        ("tournament", {"games_out": "club.csv"}, "exists"),
        ("tournament", {"openings": "club.csv", "games_out": "club.csv", "force": True}, "--games-out would replace"),
        ("review", {"player": "Bob"}, "does not name its players"),
        ("review", {"player": "Bob", "game": 1}, "give one"),
        ("review", {"table": "players"}, "--out"),
        ("review", {"games": "named.csv", "player": "Bob"}, "its players are 'Ada', 'Cy'"),
    ],
)
def test_refusals(question, options, cause):
    Path("club.csv").write_text("0 3 1 4" if question == "tournament" else "moves\n0 3 1 4 2")
    Path("named.csv").write_text("X player,O player,moves\nAda,Cy,0 3 1 4 2")
    with pytest.raises(ttt_fast.InputError, match=cause):
        if question == "tournament":
            ttt_fast.tournament("win", "block", **options)
        else:
            ttt_fast.review(**{"games": "club.csv"} | options)


def test_a_sweep_takes_openings():
    (row,) = ttt_fast.sweep("first", openings=2).rows
    assert row.rates == pytest.approx(ttt_fast.exact("gt<=2: random, first").rates)
    listed = ttt_fast.sweep("first", size="3x3,4x4", k=3, openings=["b2"])
    for row in listed.rows:
        assert row.rates == ttt_fast.exact("first", size=row.size, k=3, moves="b2").rates
    assert listed.listed_openings == 1
