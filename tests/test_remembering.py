"""A bot's strength is what a fresh copy does when it plays one side of one game."""

import random
import shutil
import sys
import threading
from collections import Counter
from contextlib import closing
from fractions import Fraction
from functools import cache, partial
from pathlib import Path

import naive
import numpy as np
import pytest
from helpers import ROOT, assert_near, games_in, ttt, ttt_json
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import ttt_fast
from ttt_fast import InputError
from ttt_fast.runtime import forkserver

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _bots():
    shutil.copytree(ROOT / "tests/data/bots", ".", dirs_exist_ok=True)


def fractions(text):
    return tuple(map(Fraction, text.split()))


AGAINST_RANDOM = {
    "last_move.py:choose": ("185/192 7/192 0", 0, "4/315 127/945 806/945", 12),
    "first_move.py:choose": ("191/192 1/192 0", 0, "118/945 113/945 34/45", 92),
    "book.py:Player.move": ("53/64 5/64 3/32", 27, "326/945 4/35 73/135", 274),
}


@pytest.mark.parametrize("bot", AGAINST_RANDOM)
def test_the_figures_of_bots_that_remember(bot):
    as_x, lost_as_x, as_o, lost_as_o = AGAINST_RANDOM[bot]
    assert ttt_fast.exact(bot, "random").fractions == fractions(as_x)
    assert ttt_fast.exact("random", bot, by="opening").fractions == fractions(as_o)
    found = ttt_fast.audit(bot)
    assert (found.complete, found.x.losing_games, found.o.losing_games) == (True, lost_as_x, lost_as_o)
    assert_near(ttt_fast.simulate("random", bot, n=20_000, seed=1), fractions(as_o))


def test_a_shortcut_that_is_never_reset_fails_the_check():
    found = ttt_json("audit", "first_move.py:choose", "--check", "--side", "o", status=3)["o"]
    assert (found["worst_case_loss"], found["mistakes"][0]["board"]) == (1, "X../.../...")


def test_a_bot_that_draws_when_it_is_made_samples():
    with pytest.raises(InputError, match="samples its moves"):
        ttt_fast.exact("level.py:Player.move")
    assert not ttt_fast.audit("level.py:Player.move", seconds=0.1).complete
    Path("coin.py").write_text("import random\nat = -(random.random() < 0.25)\ndef choose(b): return b.open[at]")
    first, last = (np.array(ttt_fast.exact(each, "edge").rates) for each in ("first", "last"))
    played = ttt_fast.simulate("coin.py:choose", "edge", n=2000, seed=1, by="opening")
    assert_near(played, 0.75 * first + 0.25 * last)
    assert [group.share for group in played.groups] == pytest.approx([0.75, 0.25], abs=0.05)


# Each keeps a number in its own way. `step(n)` gives the number so far, and then mixes n into it.
MEMORIES = {
    "a global": "kept = 0\ndef step(n):\n    global kept\n    was, kept = kept, MIX(kept, n)\n    return was",
    "a list": "kept = [0]\ndef step(n):\n    kept.append(MIX(kept[-1], n))\n    return kept[-2]",
    "a default": "def step(n, d={'n': 0}):\n    was, d['n'] = d['n'], MIX(d['n'], n)\n    return was",
    "a key": "d = {'0': 0}\ndef step(n):\n    was = int(d.popitem()[0])\n    d[str(MIX(was, n))] = 0\n    return was",
    "a class": "class K: n = 0\ndef step(n):\n    was, K.n = K.n, MIX(K.n, n)\n    return was",
    "an array": "import numpy\na = numpy.zeros(3, int)\n"
    "def step(n):\n    was, a[1] = int(a[1]), MIX(a[1], n)\n    return was",
    "an iterator": "import itertools\nturns = itertools.count()\ndef step(n): return next(turns)",
    "a closure": "def make(kept):\n    def step(n):\n        nonlocal kept\n        was, kept = kept, MIX(kept, n)\n"
    "        return was\n    return step\nstep = make(0)",
    "a cached box": "import functools\n@functools.cache\ndef box(): return [0]\n"
    "def step(n):\n    was, box()[0] = box()[0], MIX(box()[0], n)\n    return was",
    "a module": "def step(n):\n    import store\n    was, store.n = store.n, MIX(store.n, n)\n    return was",
}
MIXES = ["(3 * a + n) % 7", "1 - a", "int(n == 5)", "a or int(n == 11)", "0"]
CLUES = ["b.index('.') + len(b.open)", "sum(b.open) % 13", "b.last or 0"]


class PlainBoard(str):
    open = property(lambda self: [cell for cell, mark in enumerate(self) if mark == "."])


def fresh_answer(source, boards):
    """What a new run of the file says at the last of the boards, each of which comes with its last move."""
    names = {}
    sys.modules["store"] = type("store", (), {"n": 0})
    exec(source, names)
    for text, last in boards:
        board = PlainBoard(text)
        board.last = last
        answer = names["choose"](board)
    del sys.modules["store"]
    return answer


def plain_games(source, side, state, chance=Fraction(1), moves=(), boards=()):
    """Against random play."""
    if result := naive.result(state):
        return [(moves, chance, result)]
    cells = PlainBoard(state.board).open
    if state.me == side:
        boards = (*boards, (state.board, moves[-1] if moves else None))
        cells = fresh_answer(source, boards)
    share = chance / len(cells)
    return [game for c in cells for game in plain_games(source, side, state.play(c), share, (*moves, c), boards)]


@pytest.mark.parametrize("memory", MEMORIES)
@settings(max_examples=2, phases=[Phase.explicit, Phase.generate])
@example(mix="1 - a", clue=CLUES[0], side="O", wide=0)  # every second call undoes the one before
@given(mix=st.sampled_from(MIXES), clue=st.sampled_from(CLUES), side=st.sampled_from("XO"), wide=st.integers(0, 9))
def test_generated_bots_beside_a_plain_referee(memory, mix, clue, side, wide):
    Path("store.py").write_text("n = 0")
    source = compile(
        text := f"def MIX(a, n): return {mix}\n{MEMORIES[memory]}\n"
        f"def choose(b):\n    at = step({clue}) % len(b.open)\n"
        f"    return b.open[at : at + 1 + (len(b.open) == {wide})]",
        "bot.py",
        "exec",
    )
    Path("bot.py").write_text(text)
    games, match = plain_games(source, side, naive.State()), ["bot.py:choose", "random"][:: 1 if side == "X" else -1]
    odds = tuple(sum(chance for _, chance, result in games if result == each) for each in ("x", "draw", "o"))
    assert ttt_fast.exact(*match).fractions == odds
    lost = sorted(
        (moves for moves, _, result in games if result not in ("draw", side.lower())), key=lambda m: (len(m), m)
    )
    found = getattr(ttt_fast.audit("bot.py:choose", side=side.lower()), side.lower())
    assert (found.complete, found.losing_games, found.examples) == (True, len(lost), tuple(lost[:20]))
    for n in (7, 300):
        ttt_fast.simulate(*match, n=n, seed=1, out="games.parquet", force=True)
        assert {moves for moves, _ in games_in("games.parquet")} <= {moves for moves, _, _ in games}


CHECKING = """
import random, time
time.sleep({load})
seen, style = [], random.choice([0, -1]) if {draws_on_load} else 0
def choose(b):
    assert b.moves[: len(seen)] == seen and len(b.moves) - len(seen) <= 1, "out of order"
    cell = random.choice(b.open) if random.random() < 0.5 else b.open[style]
    seen[:] = [*b.moves, cell]
    return cell
"""


@pytest.mark.parametrize("has_fork", [True, False])
@pytest.mark.parametrize(("load", "draws_on_load", "n"), [(0, False, 300), (0, True, 300), (0.01, False, 24)])
def test_a_seed_gives_the_same_games_on_any_threads_and_system(load, draws_on_load, n, has_fork, monkeypatch):
    Path("bot.py").write_text(CHECKING.format(load=load, draws_on_load=draws_on_load))
    play = partial(ttt_fast.simulate, "bot.py:choose", size="5x5", k=4, seed=1)
    play(n=n, threads=1, out="one.parquet")
    monkeypatch.setattr(forkserver, "CAN_FORK", has_fork)
    play(n=n + 5, threads=2, out="two.parquet", forfeit=not has_fork)
    assert games_in("one.parquet") == games_in("two.parquet")[:n]
    assert len(set(games_in("one.parquet"))) == n


def test_a_crash_costs_the_other_games_nothing():
    source = (
        CHECKING.format(load=0, draws_on_load=True) + "def fails(b): return {} if b.moves[2:3] == [7] else choose(b)"
    )
    for name, fault in (("raises", "1 / 0"), ("exits", "__import__('os')._exit(1)")):
        Path("bot.py").write_text(source.replace("{}", fault))
        played = ttt_fast.simulate(
            "random", "bot.py:fails", size="4x4", n=300, seed=1, forfeit=True, out=f"{name}.parquet"
        )
    assert games_in("exits.parquet") == games_in("raises.parquet")
    assert played.players[1].forfeits == sum(moves[2] == 7 for moves, _ in games_in("exits.parquet")) > 0


@pytest.mark.parametrize("forfeit", [False, True])
@pytest.mark.parametrize(
    ("on_load", "on_a_move"), [("random.seed(42)", "0"), ("0", "len(b.open) == 9 and random.seed(42)")]
)
def test_a_bot_that_seeds_itself_plays_what_a_new_process_would(on_load, on_a_move, forfeit):
    Path("bot.py").write_text(f"import random\n{on_load}\ndef choose(b):\n {on_a_move}\n return random.choice(b.open)")
    ttt_fast.simulate("bot.py:choose", "first", n=20, forfeit=forfeit, out="games.parquet")
    ((moves, _),), chance = set(games_in("games.parquet")), random.Random(42)
    assert moves[::2] == tuple(chance.choice(sorted({*range(9)} - {*moves[:at]})) for at in range(0, len(moves), 2))


@pytest.mark.parametrize(
    "source",
    [
        "import random, numpy\nrandom.seed(1), numpy.random.seed(1)\ndef choose(b): return b.open[0]",
        "import copy\nclass Node: pass\ndef choose(b): return copy.deepcopy(Node()) and b.open[0]",
        "import warnings\ndef choose(b): return warnings.warn('old') or b.open[0]",
    ],
)
def test_bots_that_only_seem_to_change(source):
    Path("bot.py").write_text(source)
    assert "change nothing" in ttt_fast.audit("bot.py:choose", limit=0).assumes


@pytest.mark.parametrize("bot", ["installed:choose", "site-packages/installed.py:choose"])
def test_an_installed_bot_is_watched_too(bot, monkeypatch):
    Path("site-packages").mkdir()
    shutil.copy("last_move.py", "site-packages/installed.py")
    monkeypatch.syspath_prepend("site-packages")
    assert ttt_fast.exact(bot, "random").fractions == fractions(AGAINST_RANDOM["last_move.py:choose"][0])


def test_a_program_that_draws_unseen():
    answering = "while read board mover; do first=${board%%.*}; last=${board%.*}; case $board in CASES; esac; done"
    Path("early").write_text(answering.replace("CASES", ".........) shuf -n 1 -e 7 8;; *) echo ${#first};"))
    Path("late").write_text(answering.replace("CASES", "*.*.*.*) echo ${#first};; *) shuf -n 1 -e ${#first} ${#last};"))
    with closing(ttt_fast.Env(40, opponent="run:sh early", side="o")) as env:
        assert set(env.reset()[0].reshape(40, -1).argmin(1)) == {7, 8}
    with (
        closing(ttt_fast.Env(80, opponent="run:sh early", side="o")) as env,
        pytest.raises(InputError, match="at most 64"),
    ):
        env.reset(), env.step(np.full(80, 0))
    with pytest.raises(InputError, match="samples its moves"):
        ttt_fast.exact("random", "run:sh late")


def test_a_mirror_on_a_large_board_and_its_twin():
    Path("bot.py").write_text(
        "before = '.' * 81\n"
        "def told(b): return 80 - b.last if b.moves and b[80 - b.last] == '.' else b.open[0]\n"
        "def keeps(b):\n"
        "    global before\n"
        "    new = [80 - c for c in range(81) if b[c] != before[c] and b[80 - c] == '.']\n"
        "    cell = (new or b.open)[0]\n"
        "    before = b[:cell] + b.turn + b[cell + 1 :]\n"
        "    return cell"
    )
    for name in ("told", "keeps"):
        ttt_fast.simulate("random", f"bot.py:{name}", size="9x9", n=200, seed=1, out=f"{name}.parquet")
    assert games_in("told.parquet") == games_in("keeps.parquet")
    assert ttt_fast.compare("bot.py:told", "bot.py:keeps", size="9x9", n=200, seed=1).better is None
    with pytest.raises(InputError, match="too many"):
        ttt_fast.exact("random", "bot.py:keeps", size="9x9")


def test_every_exact_question_follows_the_games():
    bot, truth = "last_move.py:choose", "win, block, 4, 0, 2, 6, 8, 1, 3, 5, 7"
    Path("twin.py").write_text(
        "from last_move import LINES\ndef choose(b):\n"
        "    free = [c for c in (4, 0, 2, 6, 8, 1, 3, 5, 7) if b[c] == '.']\n"
        "    sides = [{c for c in range(9) if b[c] == mark} for mark in ('XO' if b.turn == 'X' else 'OX')]\n"
        "    return ([c for own in sides for c in free if any(set(line) <= own | {c} for line in LINES)] or free)[0]"
    )
    for ask in (
        lambda each: ttt_fast.exact(each).fractions,
        lambda each: ttt_fast.best(against=each).moves,
        lambda each: [round(x, 9) for m in ttt_fast.tournament(each, truth, forfeit=True).matches for x in m.rates],
        lambda each: (
            ttt_fast.search(rules="win, block, center", max_size=2, against=each, seconds=0.1).strategies[0].rules
        ),
    ):
        assert ask(bot) == ask("twin.py:choose")


def test_a_bot_that_keeps_the_board_can_be_exported():
    Path("bot.py").write_text("seen = []\ndef choose(b):\n    seen.append(b)\n    return b.open[0]")
    bot, rule = (
        ttt_fast.export(each, to="c", out="player.h", force=True).read_text() for each in ("bot.py:choose", "first")
    )
    assert bot.replace("bot.py:choose", "first") == rule
    assert (
        '"lossCounts":{"X":[0,0],"O":[12,'
        in ttt_fast.export("last_move.py:choose", to="html", out="a.html").read_text()
    )


def test_what_depends_on_the_order_of_moves_has_no_table():
    Path("bot.py").write_text("def choose(b): return b.open[(b.last or 0) % len(b.open)]")
    with pytest.raises(InputError, match="no table of positions"):
        ttt_fast.export("bot.py:choose", to="c", out="bot.h")
    with pytest.raises(InputError, match="no table of positions"):
        ttt_fast.exact("bot.py:choose", "random", out="odds.parquet")
    options = {"openings": ["0 1 2", "2 1 0"], "n": 2000, "seed": 1}
    exact = ttt_fast.compare("bot.py:choose", "random", **options)
    assert exact.method == "exact"
    assert_near(ttt_fast.simulate("random", "bot.py:choose", **options), exact.matches[1].rates)
    assert ttt_fast.compare("50%: corner, bot.py:choose", "random", n=100).method == "simulation"


def test_a_bot_is_not_asked_for_the_openings_moves():
    ttt_fast.simulate("book.py:Player.move", "first", openings=["1 3"], n=50, out="games.parquet")
    assert {moves[:5] for moves, _ in games_in("games.parquet")} == {(1, 3, 4, 0, 8)}
    exact = ttt_fast.compare("book.py:Player.move", "random", openings=2).matches[0].rates
    assert_near(ttt_fast.simulate("book.py:Player.move", "random", openings=2, n=1500, seed=1), exact)


@pytest.mark.parametrize(
    ("options", "moves"),
    [
        ({"moves": "8 4 0"}, [8, 4, 0]),
        ({"start": "X../.O./..X"}, [0, 4, 8]),
        ({"start": "..../X.../OX..", "variant": "gravity", "k": 3}, [9, 8, 4]),
    ],
)
def test_the_moves_of_a_start(options, moves):
    seen = []
    ttt_fast.simulate(lambda b: seen.append((b.moves, b.last)) or b.open[0], n=1, **options)
    assert seen[0] == (moves, moves[-1])


def test_a_pure_bot_is_asked_twice_and_one_with_a_cache_keeps_its_table():
    Path("bot.py").write_text(
        "import functools\ndef pure(b):\n    with open('asked', 'a') as log: print(b, file=log)\n"
        "    return b.open[-2:]\n"
        "cached = functools.cache(lambda b: b.open[-2:])"
    )
    assert ttt_fast.audit("bot.py:pure").complete
    assert set(Counter(Path("asked").read_text().split()).values()) == {2}
    pure, cached = (partial(ttt_fast.simulate, f"bot.py:{name}", "win", n="1M", seed=1) for name in ("pure", "cached"))
    assert pure().counts == cached().counts  # which only the same table would give
    for name in ("pure", "cached"):
        ttt_fast.export(f"bot.py:{name}", to="c", out=f"{name}.h")
    assert Path("pure.h").read_text() == Path("cached.h").read_text().replace("py:cached", "py:pure")


def test_a_cache_with_too_many_games_to_follow_is_said_to_be_sampled(caplog):
    Path("bot.py").write_text("import functools\nchoose = functools.cache(lambda b: b.open[0])")
    found = ttt_fast.audit("bot.py:choose", size="4x4", side="x", limit=0)
    assert found.x == ttt_fast.audit("first", size="4x4", side="x", limit=0).x
    assert "in a sample of" in ttt_fast.exact("bot.py:choose", "random", size="4x4").assumes
    assert "in a sample of" in found.assumes and "counts as a cache" in caplog.text


def test_the_order_of_a_set_of_strings_is_the_same_in_every_run():
    Path("bot.py").write_text("def choose(b): return int(next(iter({str(cell) for cell in b.open})))")
    assert len({str(ttt_json("exact", "bot.py:choose", "random", env={})["fractions"]) for _ in range(2)}) == 1


def test_a_program_that_remembers_is_a_new_process_in_each_game():
    Path("bot.sh").write_text("for cell in 4 8 2 6 0; do read board mover; echo $cell; done")
    played = ttt_fast.simulate("run:sh bot.sh", "1, 3, 5", n=30, out="games.parquet")
    assert played.counts.x == 30 and set(games_in("games.parquet")) == {((4, 1, 8, 3, 2, 5, 6), 1)}
    assert ttt_fast.exact("run:sh bot.sh", "1, 3, 5").rates.x == 1


class Book:
    def __init__(self):
        self.turns = 0

    def move(self, board):
        wish = (4, 8, 2, 6, 0)[self.turns]
        self.turns += 1
        return wish if board[wish] == "." else board.index(".")

    __call__ = move


@pytest.mark.parametrize("bot", [Book, Book.move])
@pytest.mark.parametrize("forfeit", [False, True])
def test_a_class_in_python_has_an_instance_for_each_game(bot, forfeit):
    odds = fractions(AGAINST_RANDOM["book.py:Player.move"][0])
    assert ttt_fast.compare(bot, "random", forfeit=forfeit).matches[0].rates == pytest.approx(odds)
    assert ttt_fast.simulate(bot, size="4x4", n=20, forfeit=True).players[0].fault.count("IndexError") == 1


def test_an_inherited_method_does_not_say_its_class():
    class Base:
        def pick(self, board): ...

    class Child(Base): ...

    with pytest.raises(InputError, match=r"belongs to (Base, Child|Child, Base)"):
        ttt_fast.exact(Child.pick)


def test_the_callers_own_object_gets_its_games_in_order_and_no_exact_odds():
    seen = []

    def bot(board):
        seen.append(str(board))
        return board.open[len(seen) % len(board.open)]

    ttt_fast.simulate(bot, "random", n=100, seed=1, out="games.parquet")
    boards = []
    for moves, _ in games_in("games.parquet"):
        state = naive.State()
        for cell in moves:
            boards += [state.board] * (state.me == "X")
            state = state.play(cell)
    assert seen == boards
    for own in (bot, Book().move):
        with pytest.raises(InputError, match=r"remembers.*Class\.method.*FILE\.py:FUNCTION"):
            ttt_fast.exact(own, "random")
    with pytest.raises(InputError, match="keeps state"):
        ttt_fast.Env(4, opponent=bot, side="o").reset()
    assert ttt_fast.exact(cache(lambda b: b.open[0]), "win").fractions == ttt_fast.exact("first", "win").fractions


@pytest.mark.parametrize("opponent", ["bot.py:choose", "book.py:Player.move"])
@pytest.mark.parametrize("n", [1, 40])
def test_an_envs_opponent_has_a_copy_for_each_game(opponent, n):
    Path("bot.py").write_text(CHECKING.format(load=0, draws_on_load=False))
    with closing(ttt_fast.Env(n, opponent=opponent, side="both", seed=1)) as env:
        (boards, info), ends = env.reset(), 0
        for _ in range(40):
            boards, _, is_over, _, info = env.step(env.action_space.sample(info["action_mask"]))
            ends += is_over.sum()
            opened = (boards != 0).sum((1, 2)) == 1
            assert opponent == "bot.py:choose" or (boards[opened, 1, 1] == -1).all()
    assert ends > 4 * n


def test_play_brings_a_bot_up_to_date_after_an_undo():
    printed = ttt("play", "book.py:Player.move", "--side", "o", input="1\nundo\n3\nquit\n").stdout
    assert [line for line in printed.splitlines() if "X plays" in line][-1].endswith("X plays 8.")
    assert printed.count("X plays 8.") == 2


def test_the_callers_other_threads_keep_their_random_numbers(caplog):
    drawn, stop = [], threading.Event()

    def draw():
        while not stop.wait(1e-4):
            drawn.append(random.random())

    random.seed(5)
    (thread := threading.Thread(target=draw)).start()
    try:
        assert ttt_fast.audit(lambda b: b.open[0]).complete
        ttt_fast.simulate(lambda b: np.random.choice(b.open), n=500, seed=1)
    finally:
        stop.set()
        thread.join()
    own = random.Random(5)
    assert drawn == [own.random() for _ in drawn] != []
    assert "a seed does not fix these games" in caplog.text
