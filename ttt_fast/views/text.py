"""Each result as text for people. Standard library only."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ttt_fast.analysis.best import Best, RatedMove, SolvedMove
from ttt_fast.analysis.goals import IN_WORDS
from ttt_fast.game.game import Cells
from ttt_fast.game.position import Position
from ttt_fast.game.reading import read_position
from ttt_fast.views.drawing import figure_grid, grid, side_by_side, table
from ttt_fast.views.figures import (
    different_losses,
    matchup,
    method_in_words,
    move_figures,
    one_line,
    opening_figures,
    percent,
)

if TYPE_CHECKING:
    from ttt_fast.analysis.audit import Audit, SideAudit
    from ttt_fast.analysis.enumerate import Enumeration
    from ttt_fast.analysis.exact import Exact
    from ttt_fast.analysis.results import Group
    from ttt_fast.analysis.search import Search
    from ttt_fast.analysis.simulate import Simulation
    from ttt_fast.analysis.strategies import Strategies
    from ttt_fast.analysis.tournament import Tournament

Lines = Iterator[str]
OUTCOME_NAMES = ("X wins", "draw", "O wins")
ENDINGS = {"x": "X has won", "draw": "a draw", "o": "O has won"}
_MOST_ROWS, _MOST_CROSSED, _MOST_DRAWN = 25, 16, 3


def _cells(cells: Iterable[int]) -> str:
    return ", ".join(map(str, cells))


def _interval(interval: Sequence[float], places: int = 2) -> str:
    return f"{100 * interval[0]:.{places}f}-{100 * interval[1]:.{places}f}%"


def _rates_table(key: str, rows: Sequence[Group | RatedMove]) -> Lines:
    """With each count and interval where the rates were sampled."""
    is_sampled = any(row.counts for row in rows)

    def cells(row: Any) -> list[object]:
        amount = [f"{sum(row.counts):,}"] if is_sampled else [percent(row.share)] if hasattr(row, "share") else []
        rates = [percent(rate) for rate in row.rates] if row.rates else [""] * 3
        if row.intervals:
            rates = [f"{rate} ({_interval(each)})" for rate, each in zip(rates, row.intervals, strict=True)]
        return [getattr(row, key), *amount, *rates]

    amount = ["games"] if is_sampled else ["share"] if hasattr(rows[0], "share") else []
    shown = rows if key == "length" else rows[:_MOST_ROWS]
    yield from table(
        [key, *amount, *(f"{name} (95% interval)" if is_sampled else name for name in OUTCOME_NAMES)], map(cells, shown)
    )
    if len(rows) > len(shown):
        yield f"... and {len(rows) - len(shown)} more, which --json lists."


def _groups(result: Simulation | Exact, goal: str) -> Lines:
    if not result.groups:
        return
    yield ""
    if result.groups[0].cell is None:
        yield from _rates_table("length", result.groups)
        return
    figures = opening_figures(result, goal)
    yield from [f"Openings, ranked by {figures.ranked_by}. Best: {_cells(figures.best)}", "", *figure_grid(figures), ""]
    yield from _rates_table(
        "cell", sorted(result.groups, key=lambda group: -round(figures.worths[group.cell or 0], 12))
    )


def simulation(result: Simulation, goal: str) -> Lines:
    speed = f"{result.seconds:.2f} s ({result.games / result.seconds:,.0f} a second)"
    yield from [matchup(result), f"{result.games:,} games in {speed}, seed {result.seed}", ""]
    rows = zip(OUTCOME_NAMES, result.counts, result.rates, result.intervals, strict=True)
    yield from table(
        ["", "games", "rate", "95% interval"], ([a, f"{b:,}", percent(c, 3), _interval(d, 3)] for a, b, c, d in rows)
    )
    if result.distinct is not None:
        yield from ["", f"{result.distinct:,} different games"]
    yield from _groups(result, goal)


def exact(result: Exact, goal: str) -> Lines:
    rows = zip(OUTCOME_NAMES, (percent(rate, 4) for rate in result.rates), result.fractions or ("",) * 3, strict=True)
    yield from [matchup(result), "", *table(["", "chance", "exactly" if result.fractions else ""], rows)]
    yield from _groups(result, goal)


def enumeration(result: Enumeration) -> Lines:
    yield f"{result.size}, k={result.k}" + (f", from {result.board}" if result.board.strip("./") else "")
    yield f"{result.positions:,} positions, {result.classes:,} up to symmetry; the game is over in {result.terminal:,}"
    yield "{:,} games: X wins {:,}, {:,} are drawn, O wins {:,}".format(sum(result.counts), *result.counts)
    yield f"Under perfect play {'it is a draw' if result.winner == 'draw' else result.winner.upper() + ' wins'}."
    rows = (
        [f"{each:,}" for each in (layer.ply, layer.positions, layer.classes, *layer.counts)] for layer in result.layers
    )
    yield from ["", *table(["ply", "positions", "classes", "X wins", "draws", "O wins"], rows)]


def best(result: Best) -> Lines:
    if result.result:
        yield from [*grid(result.board, {}), "", f"The game is over: {ENDINGS[result.result]}."]
        return
    figures = move_figures(result)
    yield f"{(result.turn or '').upper()} to move on {result.board}, k={result.k}, by {method_in_words(result)}"
    yield from [f"Ranked by {figures.ranked_by}. {verdict(result)}", "", *figure_grid(figures)]
    if unsettled := sorted(move.cell for move in result.moves if isinstance(move, SolvedMove) and not move.value):
        yield f"Unsettled (?) when the time ran out: {_cells(unsettled)}. More --seconds may settle them."
    if rated := [move for move in result.moves if isinstance(move, RatedMove)]:
        yield from ["", *_rates_table("cell", rated)]


def verdict(result: Best) -> str:
    """In a few words."""
    if result.result:
        return f"Over: {ENDINGS[result.result]}"
    if not result.best:
        return "No recorded game goes on from here" if result.method == "games" else "No move is proved best"
    top = next(move for move in result.moves if move.cell in result.best)
    is_one_value = isinstance(top, SolvedMove) and result.goal != "safe"
    return f"Best: {_cells(result.best)}" + (
        f" ({move_figures(result).labels[top.cell].replace(' ', ' in ')})" if is_one_value else ""
    )


def audit(result: Audit) -> Lines:
    start = read_position(None, result.size, result.k, result.first)
    yield f"{one_line(result.strategy)} on {result.size}, k={result.k}"
    for name, side in (("X", result.x), ("O", result.o)):
        yield ""
        if side.unbeatable:
            yield f"As {name} it is unbeatable: no game that it can play ends in a loss."
        else:
            yield from _losses(start, name, side)


def _losses(start: Position, name: str, side: SideAudit) -> Lines:
    fraction = f" ({side.worst_case_fraction})" if side.worst_case_fraction not in (None, 1) else ""
    yield f"As {name} it can be beaten, in {side.losing_games:,} games ({side.losing_classes:,} up to symmetry)."
    yield (
        f"An opponent who knows it and plays only to win does so {percent(side.worst_case_loss)} of the time{fraction}."
    )
    for moves, fatal in different_losses(start.game, side)[:_MOST_DRAWN]:
        why = "the game is lost from the start" if fatal is None else f"move {fatal + 1} is fatal, marked !"
        yield from ["", f"A loss in {len(moves)} moves; {why}", *_replay(start, moves, fatal)]
    if side.mistakes:
        more = "; --limit lists more" if side.mistake_count > len(side.mistakes) else ""
        yield from ["", f"It can throw the game away in {side.mistake_count:,} positions{more}."]
        yield from table(
            ["board", "may play", "safe moves"], ([m.board, _cells(m.plays), _cells(m.safe)] for m in side.mistakes)
        )


def _replay(position: Position, moves: Cells, fatal: int | None) -> list[str]:
    frames = []
    for number, cell in enumerate(moves):
        title = f"{'XO'[position.mover]} {cell}{'!' * (number == fatal)}"
        position = position.play(cell)
        marks = [mark + ("!" if at == cell and number == fatal else " ") for at, mark in enumerate(position.flat)]
        columns = position.game.columns
        frames.append([title, *("".join(marks[i : i + columns]) for i in range(0, len(marks), columns))])
    return side_by_side(frames)


def tournament(result: Tournament) -> Lines:
    how = "exact" if result.method == "exact" else f"{result.games:,} games a match, seed {result.seed}"
    names = [standing.strategy for standing in result.standings]
    yield from [f"A tournament on {result.size}, k={result.k}: {how}", ""]
    rows = (
        [rank, f"{100 * each.score:+.2f}", one_line(each.strategy)] for rank, each in enumerate(result.standings, 1)
    )
    yield from table(["rank", "score", "strategy"], rows)
    yield from ["", "The score is wins minus losses in 100 games, over all opponents and both sides.", ""]
    if len(names) > _MOST_CROSSED:
        yield f"--json and --out have all {len(result.matches):,} matches. Among the first {_MOST_CROSSED}:"
    rates, names = {(match.x, match.o): match.rates for match in result.matches}, names[:_MOST_CROSSED]
    yield "X wins / draws / O wins, in %. A row's strategy plays X, and the column's, by its rank, plays O."
    crossed = (
        [rank, one_line(x)[:24], *("/".join(f"{100 * rate:.1f}" for rate in rates[x, o]) for o in names)]
        for rank, x in enumerate(names, 1)
    )
    yield from table(["", "", *map(str, range(1, len(names) + 1))], crossed)
    if intervals := [interval for match in result.matches for interval in match.intervals or ()]:
        yield (
            f"No rate's 95% interval is wider than {100 * max(high - low for low, high in intervals):.2f} points; "
            "--json has each."
        )


def search(result: Search) -> Lines:
    searched = result.searched
    sides = "as X and as O" if searched.side == "both" else f"as {searched.side.upper()}"
    if result.against is not None:
        yield f"The strongest lists against {one_line(result.against)}, {sides}, by {IN_WORDS[result.goal or '']}"
        rows = ([f"{100 * (each.score or 0):+.4f}", each.size, each.rules] for each in result.strategies)
        yield from ["", *table(["in 100 games", "size", "rules"], rows), ""]
        yield f"No player of any kind can pass {100 * (result.best_possible or 0):+.4f}."
    elif result.strategies:
        yield from [f"The smallest lists that never lose {sides} have size {result.strategies[0].size}:", ""]
        yield from (f"  {each.rules}" for each in result.strategies)
    else:
        yield (
            f"No list up to size {searched.max_size} is unbeatable {sides}. "
            "A larger --max-size or --item-size may find one."
        )
    whole = "" if searched.item_size == searched.max_size else f" whose items are no larger than {searched.item_size}"
    yield from ["", f"Covered: every list up to size {searched.max_size}{whole}, of {', '.join(searched.rules)}."]
    yield (
        f"That is {searched.items:,} different items; {searched.lists:,} lists were weighed, "
        "and the rest ruled out by their beginnings."
    )
    yield "Lists that play alike are shown once."


def strategies(result: Strategies) -> Lines:
    rules = ([rule.name, rule.offers + " (3x3 only)" * rule.only_3x3] for rule in result.rules)
    yield from table(["rule", "offers, among the cells that it is given"], rules)
    forms = [
        ("a, b, c", "what the first rule that offers anything offers; {a, b} groups a list"),
        ("a(b)", "what a offers among what b offers"),
        ("not(a)", "the cells that a does not offer"),
        ("gt>1: a", "a, at those moves of the game (gt) or of the mover's own (lt)"),
        ("10%: a", "a, with that chance"),
        ("4", "that cell"),
    ]
    yield from ["", *table(["form", "offers"], forms), ""]
    yield from table(
        ["strategy", "rules", "origin"], ([each.name, each.rules, each.origin] for each in result.strategies)
    )
    yield from ["", "A strategy can also be @FILE (rule text), bot.py:function, or games:PATH (recorded games)."]
