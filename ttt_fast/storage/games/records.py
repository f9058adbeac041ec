"""Opens the records of gomoku programs as a table: Gomocup's .psq, SGF and PGN. The first player, black, is X."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.game import MAX_SIDE, read_size
from ttt_fast.notation.dialect import Renamed
from ttt_fast.notation.moves import RESULTS, move_texts
from ttt_fast.storage.games.table import Batch, Part, Rules, Table, batches, chunks
from ttt_fast.storage.paths import PathLike

_PSQ_TITLE = re.compile(r"Piskvor\w* +([0-9]{1,2})x([0-9]{1,2})\b", re.IGNORECASE)
_PSQ_MOVE = re.compile(r"\s*(-?[0-9]{1,9}) *, *(-?[0-9]{1,9})(?: *, *-?[0-9]+)?\s*")
_SGF_VALUE = r"\[(?:[^\\\]]|\\.)*+\]"
_SGF_TOKEN = re.compile(rf"([A-Za-z]+)\s*((?:{_SGF_VALUE}\s*)+)|[^;\s]", re.DOTALL)
_SGF_WINNERS = {"b": "x", "w": "o", "0": "draw", "d": "draw"}  # by the first letter of RE
_OUR_RULES = re.compile(r"k=([0-9]{1,2})(?:, (\w+))?")  # in GC
_LETTERED_CELL = re.compile("[a-z][0-9]+")
_PGN_TAG = re.compile(r'\[(\w+)\s+"(.*?)"\s*\]')
_PGN_ASIDE = re.compile(rf"({_PGN_TAG.pattern})|\{{[^}}]*\}}|;.*|\$[0-9]+|[!?]+")
_PGN_FIRST_ROUND = re.compile(r"1\.(?![.0-9])")

Size = tuple[int, int]  # rows and columns


class Record(NamedTuple):
    moves: list[str]
    winner: str | None = None
    first: str | None = None
    size: Size | None = None
    rules: Rules | None = None


Reader = Callable[[str], Iterator[Record]]


def _psq_records(text: str) -> Iterator[Record]:
    """One game: a title with the size, then `column,row,time` from 1, and then the engines' names."""
    first, *lines = [line for line in text.splitlines() if line.strip()] or [""]
    title = _PSQ_TITLE.match(first.strip())
    if not title:
        raise InputError(f"it begins with {quoted(first)}, not with 'Piskvorky 15x15'")
    size, points = (int(title[2]), int(title[1])), []
    for move in map(_PSQ_MOVE.fullmatch, lines):
        if not move:
            break
        points.append((int(move[1]), int(move[2])))
    yield Record(_lettered(points, size), size=size)


def _sgf_records(text: str) -> Iterator[Record]:
    """Each game's main line, which is all that comes before its first `)`."""
    depth, is_main_line, properties = 0, True, list[tuple[str, str]]()
    for token in _SGF_TOKEN.finditer(text):
        if token[0] == "(":
            depth += 1
        elif token[0] == ")" and depth:
            depth, is_main_line = depth - 1, depth == 1
            if not depth:
                yield _sgf_record(properties)
                properties = []
        elif depth and not token[1]:
            raise InputError(f"this is not SGF: {quoted(text[token.start() :], 20)}")
        elif depth and is_main_line:
            properties.append((token[1].upper(), token[2].rstrip()[1:-1].strip()))
    if depth:
        raise InputError("it is cut short, with no closing )")


def _sgf_record(properties: list[tuple[str, str]]) -> Record:
    said = dict(properties)
    if said.keys() & {"AB", "AW", "AE"}:
        raise InputError("it sets up marks with AB, AW or AE, and games must start from the empty board")
    size = read_size(said["SZ"].replace(":", "x"))[::-1] if "SZ" in said else None
    moves = [(side, point) for side, point in properties if side in ("B", "W")]
    sides = "".join(side for side, _ in moves)
    if "BB" in sides or "WW" in sides:
        raise InputError("B and W do not move in turn")
    points = [(ord(point[0]) - 96, ord(point[1]) - 96) if len(point) == 2 else (0, 0) for _, point in moves]
    winner = _SGF_WINNERS.get(said.get("RE", "")[:1].lower())
    ours = said.get("AP") == "ttt-fast" and _OUR_RULES.fullmatch(said.get("GC", ""))
    rules = (int(ours[1]), ours[2]) if ours else None
    return Record(_lettered(points, size), winner, "o" if sides.startswith("W") else "x", size, rules)


def _lettered(points: list[tuple[int, int]], size: Size | None) -> list[str]:
    """From columns and rows that count from 1. Passes, or a move off the board, may only end a game."""
    rows, columns = size or (MAX_SIDE, MAX_SIDE)
    letters, moves = ascii_lowercase[:columns], list[str]()
    for before, (column, row) in enumerate(points):
        if 1 <= column <= len(letters) and 1 <= row <= rows:
            if len(moves) < before:
                raise InputError(f"move {len(moves) + 1} is off its {rows}x{columns} board, or is a pass")
            moves.append(f"{letters[column - 1]}{row}")
    return moves


def _pgn_records(text: str) -> Iterator[Record]:
    """A game begins at its tags, or at a line that begins with `1.`."""
    tags, words = dict[str, str](), list[str]()
    for line in _PGN_ASIDE.sub(lambda aside: aside[1] or " ", text).splitlines():
        found = _PGN_TAG.findall(line)
        if words and (found or _PGN_FIRST_ROUND.match(line.lstrip())):
            yield _pgn_record(tags, words)
            tags, words = {}, []
        if any(name.lower() in tags for name, _ in found):  # the last game had no moves
            tags = {}
        tags.update((name.lower(), value) for name, value in found)
        words += _PGN_TAG.sub(" ", line).split()
    if words:
        yield _pgn_record(tags, words)


def _pgn_record(tags: dict[str, str], words: list[str]) -> Record:
    if tags.get("fen"):
        raise InputError("it sets up marks with FEN, and games must start from the empty board")
    ending = words.pop() if words[-1] in RESULTS else None
    size = tags.get("boardsize") or tags.get("size")
    return Record(move_texts(" ".join(words)), tags.get("result") or ending, size=read_size(size) if size else None)


# By suffix: how such a file begins, and its reader.
FORMATS: dict[str, tuple[re.Pattern[str], Reader]] = {
    ".psq": (_PSQ_TITLE, _psq_records),
    ".sgf": (re.compile(r"\(\s*;"), _sgf_records),
    ".pgn": (re.compile(r'\[[A-Za-z]\w*\s+"|1\.\s*[a-zA-Z][0-9]'), _pgn_records),
}


def open_records(path: PathLike, files: Sequence[PathLike], suffix: str, renamed: Renamed) -> Table:
    def named_records() -> Iterator[tuple[str, Record]]:
        for file in files:
            yield from _records_in(file, suffix)

    first_name, first = next(named_records())

    def rows() -> Iterator[Batch]:
        for _, some in batches(named_records()):
            for name, record in some:
                if record.size != first.size:
                    raise InputError(f"{path} mixes boards of two sizes: {first_name} and {name} differ")
                if record.rules != first.rules:
                    raise InputError(f"{path} mixes games under two sets of rules: {first_name} and {name} differ")
                last = record.moves[-1] if record.moves else ""
                if _LETTERED_CELL.fullmatch(last) and last in record.moves[:-1]:
                    record.moves.pop()  # a judge keeps the move on a taken cell that forfeits a game
            yield [name for name, _ in some], [record for _, record in some]

    header = ["moves"] if suffix == ".psq" else ["moves", "winner", "first"]
    parts: list[Part] = [lambda columns: chunks(rows(), columns)]
    return Table(path, header, renamed, parts, first.size, first.rules, may_resign=True)


def _records_in(file: PathLike, suffix: str) -> Iterator[tuple[str, Record]]:
    """Each with its name for messages."""
    try:
        text = Path(file).read_bytes().decode("utf-8-sig", "replace")  # players' names come in no fixed encoding
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    records = FORMATS[suffix][1](text)
    for number in count(1):
        name = str(file) if suffix == ".psq" else f"{file}, game {number}"
        try:
            record = next(records, None)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if record is None:
            if number == 1:
                raise InputError(f"{file} holds no games")
            return
        yield name, record
