"""How a move is written: as a cell number, as `h8`, or as a row and a column. One reader serves every place."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from string import ascii_lowercase
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.game import Cells, Game, Position
from ttt_fast.notation.marks import DASHES

MOST_UNLETTERED_CELLS = 16
_MOST_ONE_DIGIT_COLUMNS = 9
RESULTS = ("1-0", "0-1", "1/2-1/2", "\u00bd-\u00bd", "0.5-0.5", "*")  # with which a record may end
COLUMN_0 = "there is no column 0, since columns count from 1. If these count from 0, give --zero-based"

# One move.
_NUMBER = "[0-9]{1,9}"
_PAIR = rf"\s*{_NUMBER}\s*[,;\s]\s*{_NUMBER}\s*"
_BARE_PAIR = rf"{_NUMBER},{_NUMBER}"
_DASHED_PAIR = rf"{_NUMBER}-{_NUMBER}(?![0-9-])"
_LETTERED = rf"[a-z]{_NUMBER}(?![0-9.:-])"
_CELL = rf"[-+]?{_NUMBER}(?:\.0+)?(?![0-9a-z.:/-])"
_MOVE = rf"(?:[xo][:=] ?)?(?:{_LETTERED}|{_CELL})|(?:[xo]\s*[:=]?\s*)?(?:\({_PAIR}\)|\[{_PAIR}\]|{_DASHED_PAIR})"

# The commonest ways to write a game, which are quicker to split: cell numbers, or moves that all have one form.
_PLAIN_CELLS = re.compile(r"[0-9]+(?: [0-9]+)*|\[?[0-9]+(?:(?:,[0-9]+)*|(?:, [0-9]+)*)\]?")
_EVEN_GAMES = [
    (re.compile(rf"""\[?['"]?(?:{move}[ ,'"]*)+\]?"""), re.compile(move))
    for move in ("[a-z][0-9]+", r"\([0-9]+, ?[0-9]+\)", _DASHED_PAIR)
]
# Any other way. A token is a move, or else a word for `read_move` to refuse.
_JOINED_CELLS = re.compile(rf"{_NUMBER}(?:(?:-{_NUMBER}){{2,}}|(?:_{_NUMBER})+|(?: +- +{_NUMBER})+)")
_NUMPY_FLOATS = re.compile(rf"(?:{_NUMBER}\.(?:[\s,;|]+|$))+")
_BARE_PAIRS = re.compile(rf"{_BARE_PAIR}(?:(?:,?[\s;|]+|_| - ){_BARE_PAIR})+")
_SPACED_PAIRS = re.compile(rf"{_NUMBER} +{_NUMBER}(?:\s*[,;|\n]\s*{_NUMBER} +{_NUMBER})+")
_JOINED_PAIRS = re.compile(rf"{_DASHED_PAIR}(?:(?:_| - ){_DASHED_PAIR})+")
_BEGINS_WITH_A_PAIR = re.compile(rf"\({_PAIR}\)|\[{_PAIR}\].", re.DOTALL)
_QUOTED_PAIR = re.compile(rf"""['"]({_PAIR})['"]""")
_JOINT = re.compile(r"->|[-_](?=\s*[a-z(\[])")
_ASIDE = re.compile(r"\{[^{}]*\}|(?<=\s)[0-9]+\.\.\.")  # a comment, or the number that is repeated after one
_ROUND_NUMBER = re.compile(rf"(?<![^\s,;])({_NUMBER})\.(?![0-9.])")
_TOKEN = re.compile(rf"{_MOVE}|[^\s,;|]+")
_TOKEN_IN_A_LIST = re.compile(rf"{_MOVE}|[^\s,;|\[\]{{}}]+")
_TOKEN_IN_A_ROUND = re.compile(rf"{_BARE_PAIR}|{_TOKEN.pattern}")
_WAYS = "a move is a cell number such as 4, a letter and a row such as b2, or a row and a column such as (1,1)"


class Move(NamedTuple):
    """As it was written. Which cell it is depends on the board, and on whether numbers count from 0 or 1."""

    text: str
    numbers: tuple[int, ...]  # a cell; or a row and a column
    is_lettered: bool = False  # then the numbers are from 0, whatever the file's are
    mark: str = ""  # "x" or "o", if it says whose move it is

    def cell(self, game: Game, one_based: bool = False) -> int:
        base = 1 if one_based and not self.is_lettered else 0
        if len(self.numbers) == 1:
            if not 0 <= self.numbers[0] - base < game.cells:
                cells = f"{base} to {game.cells - 1 + base}"
                raise InputError(f"there is no cell {self.numbers[0]} on {game.size}, whose cells are {cells}")
            return self.numbers[0] - base
        row, column = (number - base for number in self.numbers)
        if 0 <= row < game.rows and 0 <= column < game.columns:
            return row * game.columns + column
        cells = f"({base},{base}) to ({game.rows - 1 + base},{game.columns - 1 + base})"
        if self.is_lettered:
            cells = f"a1 to {letter_name(game.cells - 1, game.columns)}"
        raise InputError(f"there is no {self.text} on {game.size}, whose cells are {cells}")


def letter_name(cell: int, columns: int) -> str:
    return f"{ascii_lowercase[cell % columns]}{cell // columns + 1}"


def cell_name(cell: int, rows: int, columns: int) -> str:
    """On a large board, both ways: "112 (h8)"."""
    return f"{cell} ({letter_name(cell, columns)})" if rows * columns > MOST_UNLETTERED_CELLS else str(cell)


def read_move(value: Any) -> Move:
    """Where just one move is expected, so that `1,1` and [1, 1] can only be a row and a column."""
    text = str(list(map(str, value)) if isinstance(value, list | tuple) else value).replace("'", "").strip().lower()
    if re.fullmatch(rf"\[?{_PAIR}\]?", text):
        text = f"({text.strip('[]').strip()})"
    if not re.fullmatch(_MOVE, text):
        raise InputError(f"{quoted(str(value))} is not a move: {_WAYS}")
    if re.fullmatch(_LETTERED, text):
        return Move(text, (int(text[1:]) - 1, ord(text[0]) - ord("a")), is_lettered=True)
    if text[0] in "xo":
        return read_move(text[1:].lstrip(" :="))._replace(text=text, mark=text[0])
    if re.fullmatch(_CELL, text):
        return Move(text, (int(text.partition(".")[0]),))
    return Move(text, tuple(map(int, re.findall("[0-9]+", text))))


_read_text = lru_cache(4096)(read_move)  # a file of games has the same few moves over and over


def move_texts(text: str) -> list[str]:
    """Splits a game into its moves, for `read_move`. Round numbers, comments and a final result are left out."""
    if _PLAIN_CELLS.fullmatch(text):
        return text.strip("[]").replace(",", " ").split()
    for game, move in _EVEN_GAMES:
        if game.fullmatch(text):
            return move.findall(text)
    text, is_list = _tidied(text)
    if _JOINED_CELLS.fullmatch(text) or _NUMPY_FLOATS.fullmatch(text):
        return re.findall("[0-9]+", text)
    if not is_list and text.startswith("1.") and _ROUND_NUMBER.match(text):
        return _numbered_moves(text)
    if _BARE_PAIRS.fullmatch(text) or _JOINED_PAIRS.fullmatch(text):
        return re.findall("[0-9]+[-,][0-9]+", text)
    tokens = (_TOKEN_IN_A_LIST if is_list else _TOKEN).findall(text)
    if _ends_in_a_result(tokens, is_numbered=False):
        tokens.pop()
    if tokens[:1] == ["1"] and _has_bare_round_numbers(tokens):
        raise InputError(f"the numbers in {quoted(text)} could be cells, or count the rounds: write those as 1. and 2.")
    return tokens


def _tidied(text: str) -> tuple[str, bool]:
    """Without quotes, comments, joints such as `->`, and the brackets of the whole; and whether it is a list."""
    text = text.strip().strip("'\"").lower().translate(DASHES)
    is_list = text.startswith(("[", "{"))
    if is_list and text.count("[") + text.count("{") != text.count("]") + text.count("}"):
        raise InputError(f"the brackets of {quoted(text)} do not match")
    if text[:1] + text[-1:] in ("[]", "()") and not _BEGINS_WITH_A_PAIR.match(text):
        text, is_list = text[1:-1], True  # so that [4, 0] is two cells
    if "'" in text or '"' in text:
        text = _QUOTED_PAIR.sub(r"(\1)", text).replace("'", " ").replace('"', " ")
    if "-" in text or "_" in text:
        text = _JOINT.sub(" ", text)
    if not is_list and ("{" in text or "..." in text):
        text = _ASIDE.sub(" ", text)
    return text.strip(), is_list


def _numbered_moves(text: str) -> list[str]:
    """From `1. d4 a9 2. e4`, or `1. d4 2. a9 3. e4`."""
    parts = _ROUND_NUMBER.split(text)
    for wanted, number in enumerate(parts[1::2], 1):
        if int(number) != wanted:
            raise InputError(f"the moves are numbered, and {number}. stands where {wanted}. should")
    rounds = [_TOKEN_IN_A_ROUND.findall(part) for part in parts[2::2]]
    if rounds[-1] and _ends_in_a_result([token for tokens in rounds for token in tokens], is_numbered=True):
        rounds[-1].pop()
    usual = 1 if len(rounds[0]) == 1 else 2
    for number, tokens in enumerate(rounds, 1):
        if len(tokens) > usual or (len(tokens) < usual and (number < len(rounds) or number == 1)):
            raise InputError(f"each number needs one move, or each two, and {number}. has {quoted(' '.join(tokens))}")
    return [token for tokens in rounds for token in tokens]


def _has_bare_round_numbers(tokens: list[str]) -> bool:
    """As in `1 d4 a9 2 e4`."""
    numbers = [token for token in tokens if token.isdigit()]
    counts_up = numbers == [str(number) for number in range(1, len(numbers) + 1)]
    return counts_up and len(tokens) > 2 and numbers in (tokens[::2], tokens[::3])


def _ends_in_a_result(tokens: list[str], is_numbered: bool) -> bool:
    """`1-0` is also a row and a column. The way in which the other moves are written says which it is."""
    if not tokens:
        return False
    *moves, last = tokens
    is_record = is_numbered or (len(moves) > 1 and all(re.fullmatch(_LETTERED, move) for move in moves))
    if last not in RESULTS and not is_record:
        return False
    if not re.fullmatch(_DASHED_PAIR, last):
        return last in RESULTS
    is_like_the_moves = not moves or any(re.search(_DASHED_PAIR, move) for move in moves)
    if is_like_the_moves and not (is_numbered and last in RESULTS):
        return False
    if is_record and last in RESULTS and not is_like_the_moves:
        return True
    raise InputError(f"the last {last} could be a result or a move: leave it out, or write ({last.replace('-', ',')})")


def column_of(cell: int, game: Game) -> int | None:
    """From 1, under gravity."""
    return cell % game.columns + 1 if game.has_gravity else None


def play_cell(position: Position, cell: int) -> Position:
    """`Position.play`, with errors that name no cell to someone who gave a column."""
    game = position.game
    if game.has_gravity and position.result:
        raise InputError(f"column {column_of(cell, game)} is played after the game is over")
    if game.has_gravity and 0 <= cell < game.columns and cell not in position.open_cells:
        raise InputError(f"column {cell + 1} is full")
    return position.play(cell)


def play_move(position: Position, move: Move, one_based: bool = False) -> Position:
    if move.mark and move.mark != position.turn:
        raise InputError(f"{move.text} is {move.mark.upper()}'s move, and it is {position.turn.upper()}'s turn")
    return play_cell(position, move.cell(position.game, one_based))


def runs_together(text: str, game: Game) -> bool:
    """Whether each of its characters is a column."""
    return text.isalpha() or (text.isdigit() and game.columns <= _MOST_ONE_DIGIT_COLUMNS)


def _column_texts(text: str, game: Game) -> tuple[str, list[str]]:
    """The text, tidied, and its moves."""
    text = text.strip().strip("'\"").lower()
    return text, list(text) if runs_together(text, game) else move_texts(text)


def has_column_0(text: str, game: Game) -> bool:
    """Which shows that its columns count from 0, and so may those of the games beside it."""
    with suppress(InputError):
        return "0" in text and not text.lstrip(" '\"").startswith("[") and "0" in _column_texts(text, game)[1]
    return False


def check_has_columns(game: Game) -> None:
    if not game.has_gravity:
        raise InputError("--zero-based is about columns, so it needs --variant gravity. Cells already count from 0")


def read_column(text: str, game: Game, zero_based: bool) -> int:
    """From 0. `text` is a number or a letter."""
    first = 0 if zero_based else 1
    column = int(text) - first if text.isdigit() else ascii_lowercase.index(text)
    if 0 <= column < game.columns:
        return column
    columns = f"{first} to {game.columns - 1 + first}, or a to {ascii_lowercase[game.columns - 1]}"
    if zero_based:
        raise InputError(f"there is no column {text}: with --zero-based they are {columns}")
    may_be_cell = text[1:] and column < game.cells
    raise InputError(
        f"there is no column {text}: they are {columns}{'. Cells go in [brackets]' if may_be_cell else ''}"
    )


def dropped(start: Position, text: str, zero_based: bool = False) -> list[str]:
    """`move_texts` under gravity. Each column, as a number or a letter, becomes the cell that its mark falls to.

    A list in brackets holds cell numbers, as it does in Python and JSON. With `zero_based`, every number is a column.
    """
    game = start.game
    text, moves = _column_texts(text, game)
    if text.startswith("[") and not zero_based:
        return moves
    _refuse_bare_pairs(text, moves, "columns")
    flat = start.flat
    open_rows = [flat[column :: game.columns].count(".") for column in range(game.columns)]
    for at, move in enumerate(moves):
        try:
            if not re.fullmatch(f"{_NUMBER}|[a-z]", move):
                open_rows[read_move(move).cell(game) % game.columns] -= 1
                continue
            column = read_column(move, game, zero_based)
            if open_rows[column] <= 0:
                raise InputError(f"column {column + 1}{', counted from 1,' * zero_based} is full")
        except InputError as error:
            raise InputError(f"move {at + 1}: {error}") from None
        moves[at] = f"{ascii_lowercase[column]}{open_rows[column]}"
        open_rows[column] -= 1
    return moves


def how_to_give_columns(moves: Sequence[Any], game: Game) -> str | None:
    """For a list that is no game of cells, if all its numbers could be columns."""
    texts = list(map(str, moves)) if game.has_gravity else []
    if not texts or not set(texts) <= set(map(str, range(game.columns + 1))):
        return None
    ways = []
    if "0" not in texts:
        ways.append(f"For columns from 1, give each game as one text, as in {quoted(' '.join(texts))}")
    if str(game.columns) not in texts:
        ways.append("For columns from 0, give --zero-based")
    return ". ".join(["the numbers in a list are cells, and these make sense only as columns", *ways]) if ways else None


def _refuse_bare_pairs(text: str, moves: Sequence[str], numbers: str) -> None:
    """`0,1 2,2` may be two moves, or two rounds of a move each. `numbers` says what those would then be."""
    if any(re.fullmatch(_BARE_PAIR, move) for move in moves) and not re.search("->|_| - ", text):
        singly, pairs = " ".join(moves).replace(",", " "), " ".join(f"({move})" for move in moves)
        raise InputError(
            f"{quoted(text)} can be read two ways: for {numbers} write {quoted(singly)}, "
            f"and for rows and columns {quoted(pairs)}"
        )


def _fit_as_pairs(numbers: list[int], game: Game, one_based: bool) -> bool:
    return max(numbers[::2]) < game.rows + one_based and max(numbers[1::2]) < game.columns + one_based


def play_moves(
    start: Position, moves: str | Sequence[Any], one_based: bool = False, zero_based: bool = False
) -> Position:
    """The position after `moves`: text, or a sequence. `one_based` is about cells, and `zero_based` about columns."""
    if not isinstance(moves, Iterable):
        raise InputError(f"the moves must be text or a list, not {moves!r:.60}")
    if zero_based:
        check_has_columns(start.game)
    if start.game.has_gravity:
        moves = _under_gravity(start, moves, zero_based)
    elif isinstance(moves, str):
        text, moves = moves.strip(), move_texts(moves)
        if _SPACED_PAIRS.fullmatch(text) and _fit_as_pairs(list(map(int, moves)), start.game, one_based):
            moves = list(map(",".join, zip(moves[::2], moves[1::2], strict=True)))
        _refuse_bare_pairs(text, moves, "cell numbers")
    position = start
    for number, move in enumerate(moves, 1):
        try:
            value = move.tolist() if hasattr(move, "tolist") else move
            written = _read_text(value) if isinstance(value, str) else read_move(value)
            position = play_move(position, written, one_based)
        except InputError as error:
            raise InputError(how_to_give_columns(moves, start.game) or f"move {number}: {error}") from None
    return position


def read_game(start: Position, moves: str | Sequence[Any], one_based: bool = False, zero_based: bool = False) -> Cells:
    return play_moves(start, moves, one_based, zero_based).moves[len(start.moves) :]


def _under_gravity(start: Position, moves: str | Iterable[Any], zero_based: bool) -> list[Any]:
    if not isinstance(moves, str):
        moves = list(moves)
        if all(isinstance(each, str) for each in moves):
            moves = " ".join(moves)
        elif zero_based:
            moves = f"[{', '.join(map(str, moves))}]"
        else:
            return moves
    if not zero_based and has_column_0(moves, start.game):
        raise InputError(COLUMN_0)
    return dropped(start, moves, zero_based)
