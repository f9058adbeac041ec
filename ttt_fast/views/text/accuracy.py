"""The accuracy of some strategies, as text."""

from collections.abc import Sequence

from ttt_fast.errors import counted
from ttt_fast.results.accuracy import Accuracy, PlyAccuracy, StrategyAccuracy, WrongMove
from ttt_fast.views.text.layout import Lines, table_of_columns
from ttt_fast.views.wording import accuracy_title, in_order, one_line, share_span, share_text, typed_moves


def accuracy_text(result: Accuracy) -> Lines:
    strategies = result.strategies
    yield from [accuracy_title(result), ""]
    if result.positions:
        yield from table_of_columns(
            _figures(strategies) | {"strategy": [one_line(each.strategy) for each in strategies]}
        )
        yield from ["", "Accuracy is the mean chance of a move that keeps the position's value under perfect play."]
    else:
        yield "No position is known to have both a right move and a wrong one, so there is no accuracy."
    if result.left_out:
        yield f"Left out, since no move is better than another: {counted(result.left_out, 'position')}."
    if result.unsettled:
        yield f"Left out, since they were not solved in time: {result.unsettled:,}. More --seconds may settle some."
    if sampled := [one_line(each.strategy) for each in strategies if each.method != "exact"]:
        yield f"These gave no chances, so their moves were sampled: {'; '.join(sampled)}."
    if result.by_ply and result.positions:
        plies = {
            "ply": [str(each.ply) for each in result.by_ply],
            "positions": [f"{each.positions:,}" for each in result.by_ply],
            "unsettled": [f"{each.unsettled:,}" for each in result.by_ply if result.unsettled],
        }
        yield from ["", *table_of_columns(plies | _figures(result.by_ply))]
    if result.mistakes:
        yield from ["", "Its worst mistakes:", *_mistakes(result.mistakes, result.variant)]
    if len(strategies) > 1 and result.positions:
        yield "--json has each one's accuracy by ply, and its worst mistakes."


def _figures(rows: Sequence[StrategyAccuracy | PlyAccuracy]) -> dict[str, list[str]]:
    intervals = [share_span(each.interval) if each.interval else "" for each in rows]
    return {
        "accuracy": ["" if each.accuracy is None else share_text(each.accuracy) for each in rows],
        "95% interval": intervals if any(intervals) else [],
    }


def _mistakes(mistakes: Sequence[WrongMove], variant: str | None) -> list[str]:
    def typed(cells: Sequence[int], board: str) -> str:
        return typed_moves(in_order(cells, board, variant), board, variant)

    columns = {
        "line": [str(each.line) for each in mistakes if each.line],
        "board": [each.board for each in mistakes],
        "value": [f"{each.value} for {each.turn.upper()}" for each in mistakes],
        "may play": [typed(each.plays, each.board) for each in mistakes],
        "chance": [share_text(each.chance) for each in mistakes],
        "right moves": [typed(each.safe, each.board) for each in mistakes],
    }
    return table_of_columns(columns)
