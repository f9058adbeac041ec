"""Answers about positions, as text: the ranked moves of one, and the counts of all."""

from ttt_fast.errors import counted
from ttt_fast.game import rules_text
from ttt_fast.results.positions import Best, Enumeration, RatedMove, SolvedMove
from ttt_fast.views.ratings import move_ratings
from ttt_fast.views.text.layout import Lines, numbered_grid, rates_table, ratings_grid, table
from ttt_fast.views.wording import ENDINGS, LONGEST_NAMED, cell_list, game_text, in_order, method_in_words, typed_moves


def best_text(result: Best) -> Lines:
    if result.result:
        yield from [
            *numbered_grid(result.board, result.variant, "x", (), result.completed_line or ()),
            "",
            f"The game is over: {ENDINGS[result.result]}.",
        ]
        return
    ratings = move_ratings(result)
    board = result.board if len(result.board) <= LONGEST_NAMED else result.size
    rules = rules_text(result.k, result.variant)
    yield f"{(result.turn or '').upper()} to move on {board}, {rules}, by {method_in_words(result)}"
    yield from [f"Ranked by {ratings.ranked_by}. {verdict(result)}", "", *ratings_grid(ratings)]
    unsettled = sum(isinstance(move, SolvedMove) and not move.value for move in result.moves)
    if unsettled:
        yield f"Unsettled: {unsettled} of {counted(len(result.moves), 'move')}. More --seconds may settle some."
    elif sum(_has_no_length(move) for move in result.moves if move.cell in result.best) > 1:
        yield "These are equal in value. Their lengths are not settled, and may differ."
    shown = next((move for move in result.moves if move.cell in result.best), None)
    if isinstance(shown, SolvedMove) and shown.continuation:
        moves = typed_moves(shown.continuation, result.board, result.variant)
        yield from ["", f"How it {'wins' if shown.value == 'win' else 'loses'}: {moves}", ""]
        yield from numbered_grid(result.board, result.variant, result.turn or "", shown.continuation)
    rated = [move for move in result.moves if isinstance(move, RatedMove)]
    if rated:
        yield from ["", *rates_table(rated, result.board, result.variant)]


def _has_no_length(move: SolvedMove | RatedMove) -> bool:
    return isinstance(move, SolvedMove) and move.value is not None and move.plies is None


def verdict(result: Best) -> str:
    """In a few words."""
    if result.result:
        return f"Over: {ENDINGS[result.result]}"
    if not result.suggested:
        return "No recorded game goes on from here"
    if not result.best:
        others_lose = list(move_ratings(result).worths.values()).count(-1) == len(result.moves) - len(result.suggested)
        proved = "Every other move is proved to lose" if others_lose else "This is advice, not proof"
        return (
            f"No move is proved best. Suggested: {cell_list(result.suggested, result.board, result.variant)}. {proved}"
        )
    best = f"Best: {cell_list(in_order(result.best, result.board, result.variant), result.board, result.variant)}"
    if result.method != "perfect" or result.goal == "safe":  # the best moves need not share one value
        return best
    top = next(move.cell for move in result.moves if move.cell in result.best)
    label = move_ratings(result).labels.get(top)
    return f"{best} ({label.replace(' ', ' in ') if label else 'every other move loses'})"


def enumeration_text(result: Enumeration) -> Lines:
    yield game_text(result) + (f", from {result.board}" if result.board.strip("./") else "")
    positions, games = counted(result.positions, "position"), counted(sum(result.counts), "game")
    drawn = counted(result.counts.draw, "is drawn", "are drawn")
    yield f"{positions}, {result.classes:,} up to symmetry; the game is over in {result.terminal:,}"
    yield f"{games}: X wins {result.counts.x:,}, {drawn}, O wins {result.counts.o:,}"
    if result.plies is not None:
        yield f"Those are only of the first {counted(result.plies, 'move')}."
    elif result.winner:
        yield f"Under perfect play {'it is a draw' if result.winner == 'draw' else result.winner.upper() + ' wins'}."
    else:
        yield "Who wins under perfect play was not settled in time; --seconds gives the search more."
    rows = (
        [f"{each:,}" for each in (layer.ply, layer.positions, layer.classes, *layer.counts)] for layer in result.layers
    )
    yield from ["", *table(["ply", "positions", "classes", "X wins", "draws", "O wins"], rows)]
