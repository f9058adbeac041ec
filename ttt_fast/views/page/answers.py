"""The results of `best` and `review`, as the served page shows them."""

from typing import Any

from ttt_fast.errors import counted
from ttt_fast.game import GRAVITY
from ttt_fast.results.positions import Best, Review, ReviewedMove, SolvedMove
from ttt_fast.views.wording import review_title, review_verdict, typed_moves

_MOST_NAMED = 6
_VERBS = {"win": "wins", "draw": "draws", "loss": "loses"}


def values_answer(result: Best) -> dict[str, Any]:
    """Only a move that is proved best, does not lose, and has a worse move beside it, is in `best`."""
    moves = [move for move in result.moves if isinstance(move, SolvedMove)]
    values, top = {move.value for move in moves}, moves[0]
    best: tuple[int, ...] = ()
    suggested: tuple[int, ...] = ()
    if top.value and len(result.best) == len(moves):
        summary = f"Every move {_VERBS[top.value]} against perfect play."
    elif values == {"loss"}:
        suggested = result.best[:_MOST_NAMED]
        defence = "The longest defence" if top.plies else "Suggested"
        summary = f"Every move loses against perfect play. {defence}: {_named(result.best, result)}."
    elif result.best:
        best = result.best
        why = _label(top.value, top.plies)["words"] if top.value else "every other move loses"
        summary = f"Best: {_named(best, result)} ({why})."
    else:
        suggested = result.suggested
        summary = f"No move is proved best. Suggested: {_named(suggested, result)}. This is advice, not proof."
    if unsettled := sum(not move.value for move in moves):
        summary += f" Unsettled: {unsettled} of {counted(len(moves), 'move')}."
    cells = {move.cell: _label(move.value, move.plies) for move in moves if move.value}
    return {"cells": cells, "best": best, "suggested": suggested, "summary": summary}


def _label(value: str, plies: int | None) -> dict[str, str]:
    if value == "draw" or not plies:
        return {"value": value, "words": value, "long": value, "short": value[0].upper()}
    return {
        "value": value,
        "words": f"{value} in {plies}",
        "long": f"{value}\nin {plies}",
        "short": f"{value[0].upper()}{plies}",
    }


def review_answer(result: Review) -> dict[str, Any]:
    moves = [
        {"blunder": move.blunder, "better": move.better or (), "words": _judgement(move, result)}
        for move in result.moves
    ]
    players = f"{review_title(result)}. " if result.x and result.o else ""
    return {"moves": moves, "decisive": result.decisive, "summary": players + review_verdict(result)}


def _judgement(move: ReviewedMove, result: Review) -> str:
    player = move.player.upper()
    known = f" After it, {player} has a proved {move.after}." if move.after else ""
    if move.opening:
        return f"This move was part of a given opening, so it is not judged.{known}"
    if move.blunder is None:
        return f"Whether this move is a blunder is not settled.{known}"
    if not move.blunder:
        return f"Not a blunder: it is {'still ' if move.before else ''}a {move.after} for {player}."
    words = f"It turns a {move.before} into a {move.after}. Better: {_named(move.better or (), result)}."
    if move.continuation and len(move.continuation) > 1:
        line = typed_moves(move.continuation, result.board, result.variant)
        words += f" {'The missed win' if move.before == 'win' else 'How it loses'}: {line}."
    return words


def _named(cells: tuple[int, ...], result: Best | Review) -> str:
    names = typed_moves(cells[:_MOST_NAMED], result.board, result.variant).replace(" ", ", ")
    more = f" and {len(cells) - _MOST_NAMED} more" if len(cells) > _MOST_NAMED else ""
    noun = "" if result.variant != GRAVITY else "columns " if cells[1:] else "column "
    return f"{noun}{names}{more}"
