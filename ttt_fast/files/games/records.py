"""Opens other programs' records as a table: Gomocup's .psq, SGF, PGN and Kaggle's episodes. The first player is X."""

import codecs
import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

from ttt_fast.errors import InputError, quoted
from ttt_fast.files.games.table import Batch, Part, Rules, Table, batches, chunks
from ttt_fast.files.paths import FENCE, PathLike
from ttt_fast.game import GRAVITY, MAX_SIDE, SIDES, read_size
from ttt_fast.notation.marks import DASHES, Renamed
from ttt_fast.notation.moves import RESULTS, letter_name, move_texts

_PSQ_TITLE = re.compile(r"Piskvor\w* +([0-9]{1,2})x([0-9]{1,2})\b", re.IGNORECASE)
_PSQ_MOVE = re.compile(r"\s*(-?[0-9]{1,9}) *, *(-?[0-9]{1,9})(?: *, *-?[0-9]+)?\s*")
_SGF_VALUE = r"\[(?:[^\\\]]|\\.)*+\]"
_SGF_TOKEN = re.compile(rf"([A-Za-z]+)\s*((?:{_SGF_VALUE}\s*)+)|[^;\s]", re.DOTALL)
_SGF_WINNERS = {"b": "x", "w": "o", "0": "draw", "d": "draw"}  # by the first letter of RE
_SGF_GAME = re.compile(r"\(\s*;")
_SGF_CHARSET = re.compile(rb"[;\]]\s*CA\s*\[([\w.:-]+)\]")
_SGF_GOMOKU = "4"  # in GM
_OUR_RULES = re.compile(r"k=([0-9]{1,2})(?:, (gravity|misere))?")  # in GC
_OUR_NOTES = re.compile(r"(?:count: ([0-9]+))?(?:, )?(?:opening moves: ([0-9]+))?")  # in the first C
_FREESTYLE = re.compile(r"0|(?:free[- ]?style)? ?(?:gomoku)?", re.IGNORECASE)  # 0 is Gomocup's number for it
_LETTERED_CELL = re.compile("[a-z][0-9]+")
_PGN_TAG = re.compile(r'\[(\w+)\s+"(.*?)"\s*\]')
_PGN_ASIDE = re.compile(rf"({_PGN_TAG.pattern})|\{{[^}}]*\}}|;.*|{FENCE}.*|\$[0-9]+|[!?]+")
_PGN_FIRST_ROUND = re.compile(r"1\.(?![.0-9])")
EPISODES = ".json"  # though other JSON files are tables
_EPISODE = re.compile(r'[\[\s]*\{.*?(?:"steps"\s*:\s*\[\s*\[\s*\{|"specification"\s*:\s*\{\s*"action")', re.DOTALL)
_NOT_A_SPACE = re.compile(r"\S")
_GOOD_STATUSES = ("ACTIVE", "INACTIVE", "DONE")  # the others are an invalid move, an error and a time-out

Shape = tuple[int, int]  # rows and columns


class GameRecord(NamedTuple):
    moves: list[str]
    winner: str | None = None
    first: str | None = None
    games: str = "1"  # how many times it was played
    x: str | None = None  # the players' names
    o: str | None = None
    opening_moves: str | None = None
    start: str | None = None  # the board, if it has set-up marks
    size: Shape | None = None
    rules: Rules | None = None


Reader = Callable[[str], Iterator[GameRecord]]


def _psq_records(text: str) -> Iterator[GameRecord]:
    """One game: a title with the size, then `column,row,time` from 1, and then the engines' names."""
    first, *lines = [line for line in text.translate(DASHES).splitlines() if line.strip()] or [""]
    title = _PSQ_TITLE.match(first.strip())
    if not title:
        raise InputError(f"it begins with {quoted(first)}, not with 'Piskvorky 15x15'")
    size, points = (int(title[2]), int(title[1])), []
    for move in map(_PSQ_MOVE.fullmatch, lines):
        if not move:
            break
        points.append((int(move[1]), int(move[2])))
    yield GameRecord(_lettered(points, size), size=size)


def _sgf_records(text: str) -> Iterator[GameRecord]:
    """Each game's main line, which is all that comes before its first `)`. Text between the games is left out."""
    end = 0
    while game := _SGF_GAME.search(text, end):
        depth, is_main_line, properties = 0, True, list[tuple[str, str]]()
        for token in _SGF_TOKEN.finditer(text, game.start()):
            if token[0] == "(":
                depth += 1
            elif token[0] == ")":
                depth, is_main_line, end = depth - 1, False, token.end()
                if not depth:
                    break
            elif not token[1]:
                raise InputError(f"this is not SGF: {quoted(text[token.start() : token.start() + 30], 20)}")
            elif is_main_line:
                name = token[1].upper() if len(token[1]) <= 2 else re.sub("[a-z]", "", token[1])  # FF[3] has AddBlack
                value = token[2].rstrip()[1:-1].strip()
                properties.append((name, re.sub(r"\\(.)", r"\1", value) if name in ("PB", "PW") else value.lower()))
        if depth:
            raise InputError("it is cut short, with no closing )")
        yield _sgf_record(properties)


def _sgf_record(properties: list[tuple[str, str]]) -> GameRecord:
    said = dict(reversed(properties))
    if said.get("GM", _SGF_GOMOKU) != _SGF_GOMOKU:
        other = "Go" if said["GM"] == "1" else "another game"
        raise InputError(f"GM[{said['GM']:.20}] says that it is {other}. Gomoku is GM[{_SGF_GOMOKU}]")
    _check_freestyle("RU", said.get("RU", ""))
    size = read_size(said["SZ"].replace(":", "x"))[::-1] if "SZ" in said else None
    moves = [(side, point) for side, point in properties if side in ("B", "W")]
    sides = "".join(side for side, _ in moves)
    if "BB" in sides or "WW" in sides:
        raise InputError("B and W do not move in turn")
    start = _sgf_start(properties, size) if said.keys() & {"AB", "AW", "AE"} else None
    x, o = map((start or "").count, "XO")
    is_o_next = (sides or said.get("PL", "").upper() or "BW"[x > o]).startswith("W")
    ours = _OUR_RULES.fullmatch(said.get("GC", ""))
    notes = ours and _OUR_NOTES.fullmatch(said.get("C", ""))
    result = said.get("RE", "").translate(DASHES)
    return GameRecord(
        moves=_lettered([_sgf_point(point) for _, point in moves], size),
        winner=result if result in RESULTS else _SGF_WINNERS.get(result[:1]),
        first=SIDES[(is_o_next + x + o) % 2],
        games=(notes[1] if notes else None) or "1",
        x=said.get("PB"),
        o=said.get("PW"),
        opening_moves=notes[2] if notes else None,
        start=start,
        size=size,
        rules=(int(ours[1]), ours[2]) if ours else None,
    )


def _sgf_start(properties: list[tuple[str, str]], size: Shape | None) -> str:
    """The board that AB, AW and AE set up. A value is a point, or two corners of a rectangle."""
    if not size:
        raise InputError("it sets up marks, and has no SZ to give the size of their board")
    board, has_begun = [["."] * size[1] for _ in range(size[0])], False
    for name, values in properties:
        has_begun |= name in ("B", "W")
        if not (mark := {"AB": "X", "AW": "O", "AE": "."}.get(name)):
            continue
        if has_begun:
            raise InputError(f"it has {name} after a move, and marks can be set up only before the first")
        for value in re.findall(r"[^\s\[\]]+", values):
            (left, top), (right, bottom) = _sgf_point(value.partition(":")[0]), _sgf_point(value.rpartition(":")[2])
            if not (1 <= left <= right <= size[1] and 1 <= top <= bottom <= size[0]):
                raise InputError(f"{name}[{value:.20}] is off its {size[0]}x{size[1]} board")
            for row, column in product(range(top - 1, bottom), range(left - 1, right)):
                board[row][column] = mark
    return "/".join(map("".join, board))


def _sgf_point(text: str) -> tuple[int, int]:
    """Its column and row, from 1. A pass is off the board."""
    if _LETTERED_CELL.fullmatch(text):
        raise InputError(f"{quoted(text)} is no point of SGF, which has a letter for the row too, as in hh")
    return (ord(text[0]) - 96, ord(text[1]) - 96) if len(text) == 2 else (0, 0)


def _check_freestyle(tag: str, rules: str) -> None:
    if not _FREESTYLE.fullmatch(rules):
        raise InputError(
            f"its {tag} gives the rules {quoted(rules)}, and only freestyle games can be read: "
            "a longer line wins too, and no move is forbidden"
        )


def _lettered(points: list[tuple[int, int]], size: Shape | None) -> list[str]:
    """From columns and rows that count from 1. Passes, or a move off the board, may only end a game."""
    rows, columns = size or (MAX_SIDE, MAX_SIDE)
    letters, moves = ascii_lowercase[:columns], list[str]()
    for before, (column, row) in enumerate(points):
        if 1 <= column <= len(letters) and 1 <= row <= rows:
            if len(moves) < before:
                raise InputError(f"move {len(moves) + 1} is off its {rows}x{columns} board, or is a pass")
            moves.append(f"{letters[column - 1]}{row}")
    return moves


def _pgn_records(text: str) -> Iterator[GameRecord]:
    """A game begins at its tags, or at a line that begins with `1.`. Words above the first game are a title."""
    tags, words, has_begun = dict[str, str](), list[str](), False
    for line in _PGN_ASIDE.sub(
        lambda aside: f"\n{aside[1]}\n" if aside[1] else " ", text.translate(DASHES)
    ).splitlines():
        tag = _PGN_TAG.fullmatch(line)
        if tag or _PGN_FIRST_ROUND.match(line.lstrip()):
            if words and (has_begun or _LETTERED_CELL.fullmatch(words[0])):
                yield _pgn_record(tags, words)
                tags = {}
            words, has_begun = [], True
        if not tag:
            words += line.split()
            continue
        if tag[1].lower() in tags:  # the last game had no moves
            tags = {}
        tags[tag[1].lower()] = tag[2]
    if words:
        yield _pgn_record(tags, words)


def _pgn_record(tags: dict[str, str], words: list[str]) -> GameRecord:
    if re.match(r"\W*[a-zA-Z]{2}", words[0]):
        raise InputError(f'{quoted(" ".join(words), 20)} is not a move, nor a tag such as [Result "1-0"]')
    for tag in ("Rule", "Rules"):
        _check_freestyle(f"tag {tag}", tags.get(tag.lower(), ""))
    if tags.get("fen"):
        raise InputError("it sets up marks with FEN, and games must start from the empty board")
    ending = words.pop() if words[-1] in RESULTS else None
    size = tags.get("boardsize") or tags.get("size")
    return GameRecord(move_texts(" ".join(words)), tags.get("result") or ending, size=read_size(size) if size else None)


def _episode_records(text: str) -> Iterator[GameRecord]:
    """One episode, an array of them, or one on each line."""
    decoder, end = json.JSONDecoder(), 0
    while begin := _NOT_A_SPACE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, begin.start())
        except (ValueError, RecursionError) as error:
            raise InputError(f"this is not JSON: {error}") from None
        for episode in value if isinstance(value, list) else [value]:
            try:
                yield _episode_record(episode)
            except (LookupError, TypeError, AttributeError):
                raise InputError("it is not an episode of Kaggle's, with a name, a configuration and steps") from None


def _episode_record(episode: Any) -> GameRecord:
    """Each step after the first has the state of both agents after one's action. Only the mover's action counts."""
    name, steps = episode["name"], episode["steps"]
    if name not in ("connectx", "tictactoe"):
        raise InputError(f"it is an episode of {quoted(str(name))}, and only connectx and tictactoe can be read")
    is_falling = name == "connectx"
    given = {"rows": 6, "columns": 7, "inarow": 4} | episode["configuration"] if is_falling else {}
    rows, columns = read_size((given.get("rows", 3), given.get("columns", 3)))
    board, moves, winner = [0] * (rows * columns), list[str](), None
    for number, agents in enumerate(steps[1:]):
        faults = [agent["status"] not in _GOOD_STATUSES for agent in agents]
        if any(faults):
            winner = None if all(faults) else SIDES[faults.index(False)]
            break
        action = agents[number % 2]["action"]
        cells = [at for at, mark in enumerate(board) if not mark and (at % columns if is_falling else at) == action]
        if not cells:
            raise InputError(f"step {number + 1} has the action {action!r:.20}, which cannot be played")
        board[cells[-1]] = 1 + number % 2
        moves.append(letter_name(cells[-1], columns))
    if steps[-1][0].get("observation", {}).get("board", board) != board:
        raise InputError("its actions do not lead from the empty board to its last one")
    names = (episode.get("info") or {}).get("TeamNames") or (None, None)
    rules = (given["inarow"], GRAVITY) if is_falling else (3, None)
    return GameRecord(moves, winner, "x", x=names[0], o=names[1], size=(rows, columns), rules=rules)


# By suffix: how such a file begins, and its reader.
FORMATS: dict[str, tuple[re.Pattern[str], Reader]] = {
    ".psq": (_PSQ_TITLE, _psq_records),
    ".sgf": (_SGF_GAME, _sgf_records),
    ".pgn": (re.compile(r'\[[A-Za-z]\w*\s+"|1\.\s*[a-zA-Z][0-9]'), _pgn_records),
    EPISODES: (_EPISODE, _episode_records),
}


def open_records(path: PathLike, files: Sequence[PathLike], suffix: str, renamed: Renamed) -> Table:
    def named_records() -> Iterator[tuple[str, GameRecord]]:
        for file in files:
            yield from _records_in(file, suffix)

    first_name, first = next(named_records())

    def rows() -> Iterator[Batch]:
        for _, some in batches(named_records()):
            for name, record in some:
                if record.size != first.size:
                    one, other = ("is {}x{}".format(*r.size) if r.size else "gives no size" for r in (first, record))
                    raise InputError(f"{path} may mix boards of two sizes: {first_name} {one}, and {name} {other}")
                if record.rules != first.rules:
                    raise InputError(f"{path} mixes games under two sets of rules: {first_name} and {name} differ")
                if record.start != first.start:
                    raise InputError(f"{path} mixes games from two starts: {first_name} and {name} differ")
                last = record.moves[-1] if record.moves else ""
                if _LETTERED_CELL.fullmatch(last) and last in record.moves[:-1]:
                    record.moves.pop()  # a judge keeps the move on a taken cell that forfeits a game
            yield [name for name, _ in some], [record for _, record in some]

    header = ["moves"] if suffix == ".psq" else ["moves", "winner", "first", "count", "x", "o", "opening_moves"]
    parts: list[Part] = [lambda columns: chunks(rows(), columns)]
    starter = "o" if all(record.first == "o" for _, record in named_records()) else None
    return Table(path, header, renamed, parts, first.size, first.rules, first.start, starter, may_resign=True)


def _text_of(file: PathLike) -> str:
    """The bytes of names and comments need not decode. Joined files have several byte-order marks."""
    try:
        data = Path(file).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{file} is UTF-16 text: save it again as UTF-8")
    stated = _SGF_CHARSET.search(data)
    charset = stated[1].decode() if stated else "utf-8"
    try:
        if b"CA".decode(charset, "replace") != "CA":  # saved again, since CA could not be read in the set that it names
            charset = "utf-8"
        return data.decode(charset, "replace").replace("\ufeff", "")
    except (LookupError, UnicodeError):
        raise InputError(f"{file} has CA[{charset}], which is no known character set") from None


def _records_in(file: PathLike, suffix: str) -> Iterator[tuple[str, GameRecord]]:
    """Each with its name for messages."""
    records = FORMATS[suffix][1](_text_of(file))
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
