"""compare, sweep, the standings of a tournament, and the search that plays games."""

import itertools
import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import assert_near, footer, ttt, ttt_json

import ttt_fast
from ttt_fast import InputError
from ttt_fast.views.text.strategies import audit_text


def margin(a, b, **options):
    as_x, as_o = ttt_fast.exact(a, b, **options).rates, ttt_fast.exact(b, a, **options).rates
    return (as_x.x - as_x.o + as_o.o - as_o.x) / 2


def test_an_exact_comparison():
    found = ttt_json("compare", "win", "weighted", "--out", "m.parquet", "--plot", "m.png")
    assert (found["method"], found["better"], found["games"]) == ("exact", "b", None)
    assert [found["margin"], *found["interval"]] == pytest.approx([margin("win", "weighted")] * 3)
    assert pq.read_table("m.parquet")["x"].to_pylist() == ["win", "weighted"]
    assert ttt("compare", "win", "weighted").stdout.startswith("weighted is better than win")


def test_a_comparison_stops_at_its_tolerance_or_its_games():
    wide = ttt_fast.compare("win", "win", sample=True, tolerance=0.05, seed=1)
    assert (wide.better, wide.games < 20_000) == (None, True)
    assert wide.margin - 0.05 <= wide.interval[0] <= 0 <= wide.interval[1] <= wide.margin + 0.05
    assert ttt_fast.compare("win", "win", size="8x8", n=101, seed=1).games == 100
    runs = [ttt_fast.compare("win", "5%: random, win", size="5x5", seed=1, threads=threads) for threads in (1, 2)]
    assert runs[0].matches == runs[1].matches


def test_players_with_no_randomness_are_pointed_to_openings():
    for command in ("compare", "tournament"):
        assert "--openings" in ttt(command, "first", "last", "--size", "8x8", "-n", 100).stdout
    assert ttt_fast.compare("first", "last", size="8x8").games == 2


@pytest.mark.parametrize("first", ["first", lambda b: b.open[0]], ids=["rules", "a bot"])
def test_openings_are_random_moves(first):
    truth = ttt_fast.compare("gt<=3: random, first", "gt<=3: random, win, last")
    assert ttt_fast.compare(first, "win, last", openings=3).margin == pytest.approx(truth.margin)
    played = ttt_fast.tournament(first, against="win, last", openings=3, sample=True, n=20_000, seed=1)
    for match, exact in zip(played.matches, truth.matches, strict=True):
        assert_near(match, exact.rates)


def test_simulate_takes_openings_and_its_footer_says_so():
    played = ttt_fast.simulate("first", openings=8, n=50_000, out="games.parquet")
    assert_near(played, ttt_fast.exact("random").rates)
    assert played.openings == footer("games.parquet")["openings"] == 8


def test_a_handful_of_games_is_called_so():
    """X takes a corner, and O one of the other three, of which two are mirror images. No choice is left after that."""
    few = "gt<3: corner, first"
    assert ttt_fast.simulate(few, n=1000, distinct=True).distinct >= ttt_fast.simulate(few, n=1000).handful > 1
    assert "--openings" in ttt("simulate", few, "-n", 1000).stdout
    assert ttt_fast.simulate(few, n=1000, openings=4).handful is None


def test_a_sweep_opens_the_file_that_was_typed():
    Path("v1").write_text("first")
    Path("v1.0").write_text("last")
    Path("1.10").write_text("expert")
    for name in ("v1.0", "1.10"):
        (row,) = ttt_fast.sweep("@{v}", "random", set=f"v={name}").rows
        assert row.rates == pytest.approx(ttt_fast.exact(f"@{name}", "random").rates)


def test_a_tables_columns_do_not_depend_on_its_rows():
    found, none = (ttt_fast.search(rules="block,highest", side="x", max_size=size) for size in (2, 1))
    assert found.strategies and not none.strategies
    assert none.to_arrow().schema == found.to_arrow().schema
    for name, games in (("one", 1), ("many", 1000)):
        ttt_fast.simulate("random", n=games, out=f"{name}.parquet")
    one, many = (ttt_fast.best(games=f"{name}.parquet").to_arrow().schema for name in ("one", "many"))
    assert one == many


def test_names_and_against():
    found = ttt_fast.tournament({"early": "random", "late": "weighted"}, against=["win", "expert"])
    assert len(found.matches) == 8
    assert {each.strategy: each.score for each in found.standings} == {
        name: pytest.approx((margin(rules, "win") + margin(rules, "expert")) / 2)
        for name, rules in (("early", "random"), ("late", "weighted"))
    }
    named = ttt_json("tournament", "random", "weighted", "--names", "early, late", "--plot", "curve.svg")
    assert [(each["strategy"], each["nash"]) for each in named["standings"]] == [("late", 1), ("early", 0)]
    for names, cause in [("a", "one name for each"), ("a,a", "twice"), ("a,", "empty")]:
        with pytest.raises(InputError, match=cause):
            ttt_fast.tournament("random", "win", names=names)


def test_a_cycle_is_named_and_close_ranks_are_marked():
    cycle = "weighted", "expert", "win, block, nearest"
    found = ttt_fast.tournament(*cycle, size="15x15", n=10_000, seed=1)
    assert [list(each) for each in found.cycles] in [[[*cycle[i:], *cycle[:i]]] for i in range(3)]
    assert all(each.nash > 0 for each in found.standings)
    assert "cycle" in ttt("tournament", *cycle, "--size", "15x15", "-n", 10_000, "--seed", 1).stdout
    close = ttt("tournament", "10%: random, expert", "11%: random, expert", "--size", "8x8", "-n", 200, "--seed", 1)
    assert "too close to call" in close.stdout.splitlines()[0].lower()


def test_many_entrants_get_the_odds_of_their_own_matches():
    words = "win", "block", "first", "25%: corner", "rand%2", "center", "optimal"
    entrants = [", ".join(pair) for pair in itertools.permutations(words, 2)]
    for match in random.Random(1).sample(ttt_fast.tournament(entrants, first="o").matches, 40):
        assert match.rates == pytest.approx(ttt_fast.exact(match.x, match.o, first="o").rates)


def test_mirror_images_are_pooled_and_noise_names_no_best_opening():
    text = ttt("simulate", "--size", "15x15", "-n", 2000, "--by", "opening", "--seed", 1).stdout
    assert "Too close to call" in text and "Best:" not in text
    assert "Best: 0, 2, 6, 8" in ttt("simulate", "win, block", "-n", "100k", "--by", "opening").stdout


def test_the_mean_length():
    found = ttt_fast.exact("random", by="length")
    assert found.mean_length == pytest.approx(3203 / 420)


def test_a_sweep_is_exact_where_it_can_be():
    found = ttt_json(
        *("sweep", "{p}%: random, {rule}", "win", "--set", "p=0:25:12.5", "--set", "rule=block,mcts-2"),
        *("--size", "3x3,5x5", "-k", "3", "-n", 500, "--seed", 1, "--out", "rows.parquet", "--plot", "rows.png"),
    )
    assert [(row["size"], row["p"], row["rule"]) for row in found["rows"]] == list(
        itertools.product(["3x3", "5x5"], [0, 12.5, 25], ["block", "mcts-2"])
    )
    for row in found["rows"]:
        match, is_exact = (f"{row['p']}%: random, {row['rule']}", "win"), (row["size"], row["rule"]) == ("3x3", "block")
        assert (row["method"], "intervals" in row) == ("exact" if is_exact else "simulation", not is_exact)
        alone = ttt_fast.exact(*match) if is_exact else ttt_fast.simulate(*match, size=row["size"], k=3, n=500, seed=1)
        assert row["rates"] == pytest.approx(alone.rates._asdict())
    assert pq.read_table("rows.parquet")["rates_x"].to_pylist() == [row["rates"]["x"] for row in found["rows"]]
    assert footer("rows.parquet")["table"] == "sweep"


def test_a_sweep_of_boards_leaves_out_a_k_that_does_not_fit(caplog):
    found = ttt_fast.sweep("random", size=["3x3", "3x4"], k=[3, 4])
    assert [(row.size, row.k) for row in found.rows] == [("3x3", 3), ("3x4", 3), ("3x4", 4)]
    assert "k=4 does not fit on 3x3" in caplog.text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("q=1,2", "neither strategy has {q}"),
        ("p", "a name and its values"),
        ("p=5:1", "does not lead"),
        ("p=0:10:0", "does not lead"),
        ("p=1::", "FIRST:LAST:STEP"),
        (["p=1", "p=2"], "twice"),
        ("p=0:100:0.001", "at most 10,000"),
        ("p=200", "100"),
    ],
)
def test_bad_settings(settings, cause):
    with pytest.raises(InputError, match=cause):
        ttt_fast.sweep("{p}%: random, win", set=settings)


def test_a_search_by_playing_reports_scores_that_hold():
    found = ttt_fast.search(
        size="3x4", against="win", rules="win, block, highest, corner", seconds=2, seed=1, out="s.parquet"
    )
    assert (found.method, pq.read_table("s.parquet")["rules"][0].as_py()) == ("simulation", found.strategies[0].rules)
    for each in found.strategies:
        low, high = each.interval
        assert abs(each.score - margin(each.rules, "win", size="3x4")) < 1.3 * (high - low)  # five standard errors
    assert found.strategies[0].score > margin("win, block", "win", size="3x4")


RESULTS = {
    "simulate": lambda: ttt_fast.simulate(n=100, by="length"),
    "exact": ttt_fast.exact,
    "enumerate": ttt_fast.enumerate,
    "best": ttt_fast.best,
    "audit": lambda: ttt_fast.audit("weighted"),
    "tournament": lambda: ttt_fast.tournament({"<b>$x": "win", "plain": "random"}),
    "compare": lambda: ttt_fast.compare("win", "random"),
    "sweep": lambda: ttt_fast.sweep("{p}%: win", set={"p": range(3)}),
    "search": lambda: ttt_fast.search(against="random", rules="win, block", max_size=2),
}


@pytest.mark.parametrize("question", RESULTS)
def test_a_result_in_a_notebook(question):
    result = RESULTS[question]()
    assert pa.table(result).equals(result.to_arrow())
    assert result.to_pandas().shape == result.to_arrow().shape
    assert "<table>" in result._repr_html_() and "<b>" not in result._repr_html_()
    if question != "enumerate":
        assert ttt_fast.plot(result).axes
    assert not list(Path().iterdir())


def test_a_tournaments_repr_shows_its_standings():
    assert "weighted" in repr(ttt_fast.tournament("weighted", "random", "win", "block", "first"))


@pytest.mark.parametrize(
    ("bot", "size"),
    [
        (lambda board: ttt_fast.best(str(board)).best[0], "3x3"),
        (ttt_fast.batch(lambda boards: (boards.reshape(len(boards), -1) == 0).argmax(1)), "3x3"),
        (lambda board: board.index("."), "5x5"),
    ],
    ids=["unbeatable", "beatable", "hunted"],
)
def test_an_audit_of_a_bot_first_says_that_it_holds_as_the_bot_answered(bot, size):
    result = ttt_fast.audit(bot, size=size, side="x", seconds=0.01)
    first_line, *others = audit_text(result)
    assert first_line.endswith("this audit holds for the bot as it answered")
    assert ("it is unbeatable as it answered" in "".join(others)) == bool(result.x.unbeatable)


def test_an_audit_of_rules_takes_nothing_on_trust():
    text = "".join(audit_text(ttt_fast.audit("optimal")))
    assert "As X it is unbeatable: " in text and "answered" not in text


def test_a_sweep_reads_a_pipe_once_and_names_a_faulty_file():
    assert ttt_json("sweep", "@-", "first", input="last")["rows"][0]["rates"]["x"] == 1
    Path("list.txt").write_text("{win}, nosuch")
    with pytest.raises(InputError, match=r"list\.txt: "):
        ttt_fast.sweep("@list.txt")


def test_a_number_that_fills_rules_is_a_number_however_it_is_spelt():
    assert [row.p for row in ttt_fast.sweep("{p}%: random, win", set="p=0,1,1.0").rows] == [0, 1, 1]
    assert [row.a for row in ttt_fast.sweep("{a}, block", set="a=win,4.0").rows] == ["win", "4"]


def test_a_tournament_says_which_entrant_made_it_sample():
    question = "tournament", "win", "mcts-2", "--names", "plain,searcher", "-n", 10
    assert "searcher keeps it from being exact, since it samples its moves." in ttt(*question).stdout
    drawing = ttt_fast.tournament({"plain": "win", "drawing": lambda board: random.choice(board.open)}, n=10)
    assert list(drawing.why_sampled) == ["drawing"]
    assert ttt_fast.tournament("win", "block", sample=True, n=10).why_sampled is None


def test_one_of_a_thing_is_not_plural():
    played = ttt("simulate", "-n", 1, "--distinct").stdout
    assert "\n1 game in " in played and "\n1 different game\n" in played
    assert "1 game: X wins 0, 1 is drawn" in ttt("enumerate", "--from", "XOX/XOO/OX.").stdout
