"""`ttt play`: a game in the terminal."""

from ttt_fast.bots.loading import Strategy, players_of
from ttt_fast.errors import InputError
from ttt_fast.game import Position
from ttt_fast.interactive.advice import best_moves
from ttt_fast.interactive.game_in_progress import GameInProgress
from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS, dropped, play_move, read_column, read_move
from ttt_fast.runtime.interrupts import one_question, when_question_ends
from ttt_fast.views.text.layout import grid
from ttt_fast.views.text.positions import verdict
from ttt_fast.views.wording import cell_list, one_line


@one_question()
def play_in_terminal(
    strategy: Strategy, side: str, start: Position, seed: int | None, seconds: float | None = None
) -> None:
    (player,) = players_of(start, strategy)
    game = GameInProgress(start, player, seed)
    when_question_ends(game.close)
    position = start
    earlier: list[Position] = []  # where it was your turn
    print(f"You are {side.upper()}, against {one_line(player.name)} on {start.game}. {_help(start)}")
    while True:
        if not position.result and position.turn != side:
            cell = game.reply(position.moves[len(start.moves) :])
            print(f"{'XO'[position.mover]} plays {cell_list([cell], str(position), start.game.variant)}.")
            position = position.play(cell)
        print("", *grid(str(position), _labels(position), start.game.variant), "", sep="\n")
        if position.result:
            print({side: "You win.", "draw": "A draw."}.get(position.result, "You lose."))
        following = _your_turn(position, earlier, seconds)
        if following is None:
            print("Goodbye.")
            return
        position = following


def _help(position: Position) -> str:
    move = f"a column from 1 to {position.game.columns}" if position.game.has_gravity else "a move, such as 4 or b2"
    return f"Type {move}, or hint, undo or quit."


def _labels(position: Position) -> dict[int, str]:
    """Each open cell's number, where there is room and a move is a cell."""
    is_shown = position.game.cells <= MOST_UNLETTERED_CELLS and not position.game.has_gravity
    return {cell: str(cell) for cell in position.legal_moves if is_shown}


def _after(position: Position, typed: str) -> Position:
    if position.game.has_gravity and typed.isdecimal():
        read_column(typed, position.game, zero_based=False)  # or 38 would be two moves
    moves = dropped(position, typed) if position.game.has_gravity else [typed]
    if len(moves) != 1:
        raise InputError("that is not one move")
    return play_move(position, read_move(moves[0]))


def _your_turn(position: Position, earlier: list[Position], seconds: float | None) -> Position | None:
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
            result = best_moves(position, seconds)
            print(f"Hint{', by perfect play' if result.best else ''}. {verdict(result)}")
        elif typed in ("", "?", "help"):
            print(_help(position))
        else:
            try:
                following = _after(position, typed)
            except InputError as error:
                print(f"Sorry, {error}.")
            else:
                earlier.append(position)
                return following
