"""The ranked moves of a position, as text."""

from ttt_fast.analysis.best import Best, RatedMove, SolvedMove
from ttt_fast.views.ratings import move_ratings
from ttt_fast.views.text.layout import Lines, grid, ratings_grid
from ttt_fast.views.text.rates import rates_table
from ttt_fast.views.wording import ENDINGS, LONGEST_NAMED, cell_list, method_in_words


def best_text(result: Best) -> Lines:
    if result.result:
        yield from [*grid(result.board, {}), "", f"The game is over: {ENDINGS[result.result]}."]
        return
    ratings = move_ratings(result)
    board = result.board if len(result.board) <= LONGEST_NAMED else result.size
    yield f"{(result.turn or '').upper()} to move on {board}, k={result.k}, by {method_in_words(result)}"
    yield from [f"Ranked by {ratings.ranked_by}. {verdict(result)}", "", *ratings_grid(ratings)]
    if unsettled := sum(isinstance(move, SolvedMove) and not move.value for move in result.moves):
        yield f"Unsettled: {unsettled} of {len(result.moves)} moves. More --seconds may settle some."
    if rated := [move for move in result.moves if isinstance(move, RatedMove)]:
        yield from ["", *rates_table("cell", rated, result.board)]


def verdict(result: Best) -> str:
    """In a few words."""
    if result.result:
        return f"Over: {ENDINGS[result.result]}"
    if not result.suggested:
        return "No recorded game goes on from here"
    if not result.best:
        others_lose = list(move_ratings(result).worths.values()).count(-1) == len(result.moves) - len(result.suggested)
        proved = "Every other move is proved to lose" if others_lose else "This is advice, not proof"
        return f"No move is proved best. Suggested: {cell_list(result.suggested, result.board)}. {proved}"
    top = next(move for move in result.moves if move.cell in result.best)
    is_one_value = isinstance(top, SolvedMove) and result.goal != "safe"
    return f"Best: {cell_list(result.best, result.board)}" + (
        f" ({move_ratings(result).labels[top.cell].replace(' ', ' in ')})" if is_one_value else ""
    )
