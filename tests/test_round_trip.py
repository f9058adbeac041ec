"""Whatever games we write, in any format and with any options, read back as the same games."""

import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from helpers import games_in
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import ttt_fast
from ttt_fast.files.games.collection import open_games
from ttt_fast.game import NO_MOVE
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.marks import read_dialect


@st.composite
def starts(draw, sizes, fewest_marks=0):
    """A game's options, and a position in it that is not over."""
    game = {
        "size": draw(st.sampled_from(sizes)),
        "k": draw(st.sampled_from([None, 2, 3])),
        "variant": draw(st.sampled_from([None, "gravity", "misere"])),
        "first": draw(st.sampled_from("xo")),
    }
    position = Setting(**game).position()
    for _ in range(draw(st.integers(fewest_marks, 3))):
        position = position.play(draw(st.sampled_from(position.legal_moves)))
        assume(not position.result)
    return game, position


def beginning(size, first, moves):
    return {"size": size, "first": first}, Setting(size, first=first).position(moves=moves)


# Forfeits some games, by playing a taken cell. As a lambda, it goes to its process without this module's imports.
careless = lambda b: b.index("X") if b.count(".") % 4 == 1 and "X" in b else b.rindex(".")  # noqa: E731


def as_written(path):
    table = pq.read_table(path)
    counts = table["count"].to_pylist() if "count" in table.column_names else [1] * len(table)
    return [(moves, count) for (moves, _), count in zip(games_in(path), counts, strict=True)]


def assert_read_back(path, game, start, wanted):
    """A CSV is told its game, which the other formats hold."""
    setting = Setting(**game | {"first": None}) if path.suffix == ".csv" else Setting()
    recorded, found = open_games(path, setting, read_dialect(False, None, None), keeps_unfinished=True), []
    assert recorded.start == start
    for moves, _, counts in recorded.through(start, len(start.open_cells), lambda *batch: batch):
        cells = [tuple(cell for cell in each if cell != NO_MOVE) for each in moves.T.tolist()]
        found += zip(cells, [1] * len(cells) if counts is None else counts.tolist(), strict=True)
    assert found == wanted


@settings(max_examples=30)
@example(beginning("5x6", "x", None), careless, {"distinct": False, "n": 20})
@example(beginning("5x6", "o", "7 8 9"), careless, {"distinct": True, "n": 20})
@given(
    starts(["3x3", "5x6", "7x5", "10x13"]),
    st.sampled_from(["random", "win, block"]),
    st.fixed_dictionaries({"distinct": st.booleans(), "openings": st.sampled_from([0, 1]), "n": st.integers(1, 40)}),
)
def test_the_games_of_simulate(setting, strategy, options):
    (game, start), folder = setting, Path(tempfile.mkdtemp(dir="."))
    options = options | game | {"start": str(start) if start.ply else None, "seed": 1, "forfeit": strategy is careless}
    paths = [folder / name for name in ("games.parquet", "parts", "games.csv", "games.sgf")]
    for path in paths:
        ttt_fast.simulate(strategy, "random", out=path, **options)
    wanted = as_written(paths[0])
    assert sum(count for _, count in wanted) == options["n"]
    for path in paths:
        assert_read_back(path, game, start, wanted)


@settings(max_examples=10)
@given(starts(["3x3"], fewest_marks=2))
def test_the_games_of_enumerate(setting):
    (game, start), folder = setting, Path(tempfile.mkdtemp(dir="."))
    for name in ("games.parquet", "games.csv"):
        ttt_fast.enumerate(start=str(start), table="games", out=folder / name, **game)
        assert_read_back(folder / name, game, start, as_written(folder / "games.parquet"))


@settings(max_examples=10)
@given(starts(["3x3", "5x6"]), st.sampled_from([0, 2]))
def test_the_games_of_a_tournament(setting, openings):
    game, path = {name: setting[0][name] for name in ("size", "k", "variant")}, Path(tempfile.mkdtemp(dir="."), "g.sgf")
    ttt_fast.tournament(["win", "random"], out=path, openings=openings, n=8, seed=1, **game)
    found = ttt_fast.best(games=path)
    assert (found.size, found.k, found.variant) == (game["size"], setting[1].game.k, game["variant"])
    assert sum(move.games for move in found.moves) == len(path.read_text().splitlines())


def test_best_answers_alike_from_every_format():
    answers = []
    for name in ("games.parquet", "games.csv", "games.sgf"):
        ttt_fast.simulate("win, block", n=3000, seed=1, start="O........", distinct=True, out=name)
        found = ttt_fast.best(games=name)
        answers.append((found.board, found.turn, found.moves))
    assert answers[1:] == answers[:2]
    assert sum(move.games for move in found.moves) == 3000
