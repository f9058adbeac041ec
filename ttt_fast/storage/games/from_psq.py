"""A table from Gomocup's .psq files. Each is one game: a title with the size, then `column,row,time` from 1."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ttt_fast.errors import InputError, quoted
from ttt_fast.game import MAX_SIDE
from ttt_fast.notation.moves import letter_name
from ttt_fast.storage.games.table import ROWS_AT_ONCE, Chunk, Table
from ttt_fast.storage.paths import PathLike

_TITLE = re.compile(rb"\s*(?:\xef\xbb\xbf)?Piskvor\w* +([0-9]{1,2})x([0-9]{1,2})\b.*", re.IGNORECASE)
_MOVE = re.compile(rb"\s*(-?[0-9]{1,9}) *, *(-?[0-9]{1,9})(?: *, *-?[0-9]+)?\s*")


def is_psq(head: bytes) -> bool:
    return bool(_TITLE.match(head))


def open_psq(path: PathLike, files: Sequence[PathLike]) -> Table:
    size, _ = _game(files[0])

    def moves_in(file: PathLike) -> list[str]:
        own_size, moves = _game(file)
        if own_size != size:
            raise InputError(f"{path} mixes boards of two sizes: {files[0]} and {file} differ")
        return moves

    def read(columns: Sequence[int]) -> Iterator[Chunk]:
        for first in range(0, len(files), ROWS_AT_ONCE):
            some = files[first : first + ROWS_AT_ONCE]
            yield Chunk(list(map(str, some)), {0: list(map(moves_in, some))})

    return Table(path, ["moves"], [read], size=size)


def _game(file: PathLike) -> tuple[tuple[int, int], list[str]]:
    """The board's rows and columns, and the moves. The engines' names follow the moves, in no fixed encoding."""
    try:
        first, *lines = [line for line in Path(file).read_bytes().splitlines() if line.strip()] or [b""]
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    if not (title := _TITLE.match(first)):
        raise InputError(f"{file} begins with {quoted(first.decode(errors='replace'))}, not with 'Piskvorky 15x15'")
    (columns, rows), moves = map(int, title.groups()), list[str]()
    for line in lines:
        if not (move := _MOVE.fullmatch(line)):
            break
        column, row = map(int, move.groups())
        if not (1 <= column <= min(columns, MAX_SIDE) and 1 <= row <= rows):
            raise InputError(f"{file}: move {len(moves) + 1}, {column},{row}, is off its {columns}x{rows} board")
        moves.append(letter_name((row - 1) * columns + column - 1, columns))
    return (rows, columns), moves
