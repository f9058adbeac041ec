"""Reads what a bot gave for one board. This runs in the same process as the bot."""

import math
import operator
import reprlib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from ttt_fast.bots.adapters import advice_after_illegal_move
from ttt_fast.bots.board import BotBoard
from ttt_fast.bots.questions import Answer, BotError, Choices, Weights
from ttt_fast.game import Position

_MOST_LISTED = 100_000  # cells in one answer, with its repeats
_WANTED = (
    "It must return a cell number, a list of them, "
    "or {cell: weight} with weights that are finite, are not negative, and add up to more than 0"
)


def legal_answer(function: Any, board: BotBoard, given: Any) -> Answer:
    """Raises a BotError for anything else."""
    given, game = _listed(given), board._game
    try:
        answer = _read_answer(board, given)
    except (TypeError, ValueError, ArithmeticError):
        raise BotError(f"returned {reprlib.repr(given)}", _WANTED) from None
    for cell in spelled_out(answer)[0]:
        is_open = 0 <= cell < len(board) and board[cell] == "."
        if not is_open or (game.has_gravity and cell != board.drop(cell % game.columns)):
            advice = why_illegal(Position.from_flat(game, board), cell)
            raise BotError(f"played {cell}", advice + advice_after_illegal_move(function, board, given))
    return answer


def why_illegal(position: Position, cell: int) -> str:
    game = position.game
    if not game.has_gravity:
        return "That cell is taken" if 0 <= cell < game.cells else f"Cells are numbered 0 to {game.cells - 1}"
    if 0 <= cell < game.columns and cell not in position.open_cells:
        return f"That column is full: it is column {cell + 1}, since a bot counts from 0"
    legal = ", ".join(map(str, position.legal_moves))
    return f"Under gravity a bot returns a column, from 0, or one of these cells: {legal}"


def _listed(given: Any) -> Any:
    """An array or a tensor as Python's own values, and any other iterable as a list."""
    if hasattr(given, "tolist"):
        return given.tolist()
    if isinstance(given, list | tuple | str | Mapping) or not isinstance(given, Iterable):
        return given
    cells = list(islice(given, _MOST_LISTED + 1))
    if len(cells) > _MOST_LISTED:
        raise BotError(f"returned more than {_MOST_LISTED:,} cells", "An iterator must end")
    return cells


def _read_answer(board: BotBoard, given: Any) -> Answer:
    """Raises TypeError, ValueError or ArithmeticError for anything else."""
    weights: Weights = ()
    if isinstance(given, Mapping):
        by_cell = {_cell(board, cell): _number(weight) for cell, weight in given.items() if weight != 0}
        if len(by_cell) < sum(weight != 0 for weight in given.values()):  # a column, and the cell where it lands
            raise ValueError
        cells = tuple(sorted(by_cell))
        weights = tuple(by_cell[cell] for cell in cells)
    else:
        cells = tuple(sorted({_cell(board, each) for each in (given if isinstance(given, list | tuple) else [given])}))
    if not cells or not all(0 < weight < math.inf for weight in weights):
        raise ValueError
    return (cells, weights) if len(cells) > 1 else cells[0]


def _cell(board: BotBoard, given: Any) -> int:
    """Under gravity, a number below that of the columns is a column. A full one gives its top cell, which is taken."""
    if type(given) is bool:
        raise TypeError
    cell = operator.index(given)
    return board.drop(cell) if board.variant == "gravity" and 0 <= cell < board.size[1] and board[cell] == "." else cell


def spelled_out(answer: Answer) -> Choices:
    return ((answer,), ()) if isinstance(answer, int) else answer


def _number(weight: Any) -> Any:
    """Keeps the kinds of number that `as_fractions` can read exactly. Others, such as a tensor, become a float.

    A subclass becomes its base, since the process that gets the answer may not have the bot's classes.
    """
    if isinstance(weight, np.floating):
        return weight.dtype.type(weight)
    if isinstance(weight, Decimal):
        return Decimal(weight)
    if isinstance(weight, Fraction):
        return Fraction(weight)
    return int(weight) if isinstance(weight, int | np.integer | np.bool_) else float(+weight)
