"""The opponents that suit each board, from the weakest to the strongest."""

from ttt_fast.errors import InputError, check_choice
from ttt_fast.game import Game, Position
from ttt_fast.graph.dense import fits_densely

LEVELS = ("easy", "medium", "hard", "perfect")
USUAL_LEVEL = "hard"
# Of a Connect Four board with no opening book, whose first move is solved in about a second. Width costs most.
_MOST_CELLS, _MOST_COLUMNS = 30, 8
_LEAST_SIDE_FOR_TUNED = 13  # it was tuned on 15x15, and is no better than `strong` on 9x9


def levels(start: Position) -> dict[str, str]:
    """The strategy of each level that there is for the games from `start`."""
    perfect = ("perfect",) if has_perfect_play(start) else ()
    return dict(zip(LEVELS, _imperfect(start.game) + perfect, strict=False))


def strategy_at(level: str, start: Position) -> str:
    check_choice("--level", level, LEVELS)
    if level not in (offered := levels(start)):
        raise InputError(f"{start.game} is too large for a perfect opponent: its levels are {', '.join(offered)}")
    return offered[level]


def has_perfect_play(start: Position) -> bool:
    """Whether it is quick enough for a person to wait for."""
    game = start.game
    is_quick = game.size == "6x7" or (game.cells <= _MOST_CELLS and game.columns <= _MOST_COLUMNS)
    return fits_densely(start) or (game.is_connect_four and is_quick)


def _imperfect(game: Game) -> tuple[str, str, str]:
    if game.has_gravity:
        return "win, block", "potential(minimax-4)", "mcts-50000(minimax-6)"
    if game.line_worth < 0:
        return "not(win)", "mcts-100(minimax-2)", "mcts-20000(minimax-4)"
    if game.rows == game.columns == game.k == 3:
        return "win, 50%: block", "weighted", "expert"
    is_gomoku = game.k == 5 and min(game.rows, game.columns) >= _LEAST_SIDE_FOR_TUNED
    return "win, block, nearest", "win, block, 25%: nearest, potential", "tuned" if is_gomoku else "strong"
