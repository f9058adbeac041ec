"""How a move is written: as a cell number, as `h8`, or as a row and a column. One reader serves every place."""

import re
from collections.abc import Iterable
from string import ascii_lowercase
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.game import Game, Position

MOST_UNLETTERED_CELLS = 16
_NUMBER = "[0-9]{1,9}"
_PAIR = rf"\s*{_NUMBER}\s*[,;\s]\s*{_NUMBER}\s*"
_MARK = r"(?:[xo]\s*[:=]?\s*)?"
_LETTERED = rf"[a-z]{_NUMBER}(?![0-9.:-])"
_CELL = rf"[-+]?{_NUMBER}(?:\.0*)?(?![0-9a-z.:-])"
_MOVE = re.compile(
    rf"(?:[xo][:=] ?)?(?:{_LETTERED}|{_CELL})|{_MARK}(?:\({_PAIR}\)|\[{_PAIR}\]|{_NUMBER}-{_NUMBER}(?![0-9-]))"
)
_MOVE_OR_WORD = re.compile(rf"""{_MOVE.pattern}|[^\s,;|\[\]{{}}'"]+""")
_SPACED = re.compile(r"[a-z]?[0-9]+(?: [a-z]?[0-9]+)*")
_LISTED = re.compile(r"\[?[0-9]+(?:, ?[0-9]+)*\]?")
_DASHED_CELLS = re.compile(rf"{_NUMBER}(?:-{_NUMBER}){{2,}}")
_BARE_PAIRS = re.compile(rf"{_NUMBER},{_NUMBER}(?:[\s;|]+{_NUMBER},{_NUMBER})+")
_BEGINS_WITH_A_PAIR = re.compile(rf"\({_PAIR}\)|\[{_PAIR}\].", re.DOTALL)
_WAYS = "a move is a cell number such as 4, a letter and a row such as b2, or a row and a column such as (1,1)"


class Move(NamedTuple):
    """As it was written. Which cell it is depends on the board, and on whether numbers count from 0 or 1."""

    text: str
    numbers: tuple[int, ...]  # a cell; or a row and a column
    is_lettered: bool = False  # then the numbers are from 0, whatever the file's are
    mark: str = ""  # "x" or "o", if it says whose move it is

    def cell(self, game: Game, base: int = 0) -> int:
        base *= not self.is_lettered
        if len(self.numbers) == 1:
            if not 0 <= self.numbers[0] - base < game.cells:
                raise InputError(
                    f"there is no cell {self.numbers[0]} on {game.size}, whose cells are "
                    f"{base} to {game.cells - 1 + base}"
                )
            return self.numbers[0] - base
        row, column = (number - base for number in self.numbers)
        if not (0 <= row < game.rows and 0 <= column < game.columns):
            last = (
                letter_name(game.cells - 1, game.columns)
                if self.is_lettered
                else f"({game.rows - 1 + base},{game.columns - 1 + base})"
            )
            raise InputError(f"there is no {self.text} on {game.size}, whose last cell is {last}")
        return row * game.columns + column


def letter_name(cell: int, columns: int) -> str:
    return f"{ascii_lowercase[cell % columns]}{cell // columns + 1}"


def cell_name(cell: int, rows: int, columns: int) -> str:
    """On a large board, both ways: "112 (h8)"."""
    return f"{cell} ({letter_name(cell, columns)})" if rows * columns > MOST_UNLETTERED_CELLS else str(cell)


def move_texts(text: str) -> list[str]:
    """Splits a game into its moves, for `read_move`. In `0,1 2,3` it finds two rows and columns."""
    if _SPACED.fullmatch(text) or _LISTED.fullmatch(text):  # the commonest, and quicker this way
        return text.strip("[]").replace(",", " ").split()
    text = text.strip().lower().replace("->", " ")
    if _BARE_PAIRS.fullmatch(text):
        return re.split(r"[\s;|]+", text)
    if _DASHED_CELLS.fullmatch(text):
        return text.split("-")
    if text[:1] + text[-1:] in ("[]", "()") and not _BEGINS_WITH_A_PAIR.match(text):
        text = text[1:-1]  # the brackets of the whole list, so that [4, 0] is two cells
    return _MOVE_OR_WORD.findall(text)


def read_move(value: Any) -> Move:
    """Where just one move is expected, so that `1,1` and [1, 1] can only be a row and a column."""
    text = str(list(map(str, value)) if isinstance(value, list | tuple) else value).replace("'", "").strip().lower()
    if re.fullmatch(rf"\[?{_PAIR}\]?", text):
        text = f"({text.strip('[]').strip()})"
    if not _MOVE.fullmatch(text):
        raise InputError(f"{quoted(str(value))} is not a move: {_WAYS}")
    if re.fullmatch(_LETTERED, text):
        return Move(text, (int(text[1:]) - 1, ord(text[0]) - ord("a")), is_lettered=True)
    if text[0] in "xo":
        return read_move(text[1:].lstrip(" :="))._replace(text=text, mark=text[0])
    is_cell = re.fullmatch(_CELL, text)
    return Move(text, (int(text.partition(".")[0]),) if is_cell else tuple(map(int, re.findall("[0-9]+", text))))


def play_move(position: Position, move: Move) -> Position:
    if move.mark not in ("", "xo"[position.mover]):
        raise InputError(f"{move.text} is {move.mark.upper()}'s move, and it is {'XO'[position.mover]}'s turn")
    return position.play(move.cell(position.game))


def play_moves(start: Position, moves: str | Iterable[Any]) -> Position:
    """The position after `moves`: text, or a sequence."""
    if isinstance(moves, str) and _BARE_PAIRS.fullmatch(text := moves.strip()):
        cells, pairs = re.sub(r"[\s,;|]+", " ", text), " ".join(f"({pair})" for pair in move_texts(text))
        raise InputError(
            f"{quoted(text)} can be read two ways: for cell numbers write {quoted(cells)}, "
            f"and for rows and columns {quoted(pairs)}"
        )
    for number, move in enumerate(move_texts(moves) if isinstance(moves, str) else moves, 1):
        try:
            start = play_move(start, read_move(move.tolist() if hasattr(move, "tolist") else move))
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
    return start
