"""`ttt play`: a game in the terminal."""

import random

import numpy as np

from ttt_fast.analysis.best import best
from ttt_fast.errors import InputError, check_choice, quoted
from ttt_fast.game.position import SIDES, Position, check_goes_on
from ttt_fast.graph.positions import Positions
from ttt_fast.players.loading import Strategy, players_of
from ttt_fast.players.player import asked_moves
from ttt_fast.views.text.best import verdict
from ttt_fast.views.text.layout import grid
from ttt_fast.views.wording import one_line

_HELP = "Type an open cell's number, or hint, undo or quit."
_HINT_SECONDS = 2


def play_in_terminal(strategy: Strategy, side: str, start: Position, seed: int | None) -> None:
    check_choice("your side", side, SIDES)
    check_goes_on(start)
    (player,), chance = players_of(start, strategy), random.Random(seed)
    position, earlier = start, list[Position]()  # where it was your turn
    print(f"You are {side.upper()}, against {one_line(player.name)} on {start.game}. {_HELP}")
    while True:
        if not position.result and SIDES[position.mover] != side:
            (cell,) = asked_moves(player, Positions.of(start, position), np.array([chance.random()])).tolist()
            print(f"{'XO'[position.mover]} plays {cell}.")
            position = position.play(cell)
        print("", *grid(str(position), {cell: str(cell) for cell in position.open_cells}), "", sep="\n")
        if position.result:
            print({side: "You win.", "draw": "A draw."}.get(position.result, "You lose."))
        if (following := _your_turn(position, earlier)) is None:
            print("Goodbye.")
            return
        position = following


def _your_turn(position: Position, earlier: list[Position]) -> Position | None:
    """The position after your move or your undo; None if you leave."""
    while True:
        try:
            typed = input("Type undo, or Enter to leave: " if position.result else "Your move: ").strip().lower()
        except EOFError:
            print()
            return None
        if typed in ("u", "undo"):
            if earlier:
                return earlier.pop()
            print("There is no move of yours to undo.")
        elif typed in ("q", "quit", "exit") or position.result:
            return None
        elif typed in ("h", "hint"):
            print(_hint(position))
        elif not (typed.isdecimal() and len(typed) < 10):
            print(_HELP if typed in ("", "?", "help") else f"Sorry, {quoted(typed)} is not a move. {_HELP}")
        else:
            try:
                following = position.play(int(typed))
            except InputError as error:
                print(f"Sorry, {error}.")
            else:
                earlier.append(position)
                return following


def _hint(position: Position) -> str:
    result = best(str(position), k=position.game.k, first=SIDES[position.first], seconds=_HINT_SECONDS)
    return f"Hint{', by perfect play' * bool(result.best)}. {verdict(result)}"
