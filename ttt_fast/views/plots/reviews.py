"""Pictures of reviews: the course of one game, and the blunders of many."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ttt_fast.errors import counted
from ttt_fast.notation.boards import Setting
from ttt_fast.results.positions import Blunders, PlayerBlunders, Review
from ttt_fast.solving.verdicts import WORTH
from ttt_fast.views.plots.boards import draw_game
from ttt_fast.views.plots.figures import COLOURS, labels_for, new_figure
from ttt_fast.views.wording import board_before, game_text, one_line, review_title, review_verdict

_MOST_PLAYERS = 60


def draw_review(result: Review) -> Figure:
    figure = new_figure(review_title(result), 12, 6)
    board, course = figure.subplots(1, 2)
    before, player = board_before(result, 0), result.moves[0].player
    first = player if before.count("X") == before.count("O") else None  # or else the marks say
    start = Setting(k=result.k, first=first, variant=result.variant).position(before)
    cells = tuple(move.cell for move in result.moves)
    draw_game(
        board,
        start,
        cells,
        result.decisive,
        200 / max(start.game.rows, start.game.columns),
        result.completed_line or (),
    )
    values = [(result.moves[0].before, player), *((move.after, move.player) for move in result.moves)]
    for_x = np.array([WORTH[value] * (1 if side == "x" else -1) if value else np.nan for value, side in values])
    course.plot(for_x, marker="o", color=COLOURS[0], label="proved")
    blunders = [number for number, move in enumerate(result.moves, 1) if move.blunder]
    course.plot(blunders, for_x[blunders], "X", color="#d55e00", markersize=14, label="blunder")
    unsettled = np.flatnonzero(np.isnan(for_x))
    course.bar(unsettled, 2.4, 1, -1.2, color=COLOURS[1], label="unsettled" if len(unsettled) else None)
    course.set_yticks([-1, 0, 1], ["O wins", "draw", "X wins"])
    course.set(xlabel="moves played", ylim=(-1.2, 1.2), xlim=(-0.5, len(cells) + 0.5))
    course.xaxis.set_major_locator(MaxNLocator(integer=True))
    course.set_title(textwrap.fill(f"Under perfect play. {review_verdict(result)}", 70), fontsize=10)
    figure.legend(loc="outside lower right", ncols=3, frameon=False)
    return figure


def _draw_players(axes: Axes, players: dict[str, PlayerBlunders]) -> None:
    rows, proved = range(len(players)), [each.blunders / each.moves for each in players.values()]
    axes.barh(rows, proved, color="#555555", label="a player's blunders")
    if any(unsettled := [each.unsettled / each.moves for each in players.values()]):
        axes.barh(rows, unsettled, left=proved, color="#555555", alpha=0.2, label="its unsettled moves")
    axes.set_yticks(rows, labels_for(list(players)))
    axes.set(xlabel="share of its moves", ylim=(len(players) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def draw_blunders(result: Blunders) -> Figure:
    title = f"Blunders in the {counted(result.games, 'game')} of {one_line(result.source)}, on {game_text(result)}"
    players = {name: each for name, each in (result.players or {}).items() if each.moves}
    if 1 < len(players) <= _MOST_PLAYERS:
        figure = new_figure(title, 13, max(4.5, 1.5 + 0.25 * len(players)))
        by_player, axes = figure.subplots(1, 2)
        _draw_players(by_player, players)
    else:
        figure = new_figure(title, 8, 4.5)
        axes = figure.subplots()
    for name, side, colour in (("X", result.x, COLOURS[0]), ("O", result.o, COLOURS[2])):
        plies, proved = [each.ply for each in side.by_ply], [each.blunders / each.moves for each in side.by_ply]
        axes.bar(plies, proved, 0.9, color=colour, label=f"{name}'s blunders")
        if side.unsettled:
            shares = [each.unsettled / each.moves for each in side.by_ply]
            axes.bar(plies, shares, 0.9, proved, color=colour, alpha=0.2, label=f"{name}'s unsettled moves")
    axes.set(xlabel="ply (marks on the board after the move)", ylabel="share of the moves")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=6, frameon=False)
    return figure
