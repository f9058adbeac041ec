"""Reads a file of boards, a line at a time, and checks that it is one before any board is given."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, islice, pairwise, permutations, starmap
from pathlib import Path
from typing import NamedTuple, TextIO

from ttt_fast.errors import InputError
from ttt_fast.files.board_columns import Row, counts_up, find_table, turn_reader
from ttt_fast.files.move_lines import Numbered, column_lists
from ttt_fast.files.paths import FENCE, STDIN, open_text
from ttt_fast.game import GRAVITY, SIDES, Position, new_game
from ttt_fast.notation.boards import BY_COLUMNS, BY_ROWS, EMPTY_SIGN, Setting
from ttt_fast.notation.marks import USUAL_NUMBERS, Marks
from ttt_fast.notation.moves import dropped, move_texts, read_move

_SAMPLED_LINES = 100
_MOST_UNREADABLE = 0.75  # of those, in a file that is still taken for one of boards
_UCI_SIZE, _UCI_CELLS, _UCI_MARKS = "6x7", 42, 8
_UCI_HEADER = re.compile(r"a1\W+a2\W+a3\W+a4\W+a5\W+a6\W+b1\W.*g6", re.IGNORECASE)
_LIST = re.compile(r"\s*\[.*\]\s*")
_QUOTED = re.compile(r'"[^"]*"|"[-\w.]*"(?:[,;\t]"[-\w.]*")+')  # the whole line, or each of its fields
_EMPTY_ROW = re.compile(r"""[\s,;|"\ufeff]*""")  # of a spreadsheet
_JSON_OBJECT = re.compile(r'\s*\[?\s*\{\s*(?:"|$)')
_RULE = re.compile(r"[-:|\s]*-[-:\s]*\|[-:|\s]*")
_HEADER = re.compile(r"(?=.*\|).*[ac-np-wyz]", re.IGNORECASE)
_NAMES_OF_COLUMNS = re.compile(r'(?=.*[,;\t]).*[a-z]{2}[a-z_ ,;\t"]*', re.IGNORECASE)
_NUMBERS_ALONE = re.compile(r"[-+e0-9.\[\]\s,;|/]+")
_NOT_NUMBERS = re.compile(r"(?<![0-9])\.|-(?![0-9])")  # signs of empty cells
NumberCounts = tuple[tuple[str, int], ...]  # how often each number is on a board


class Line(NamedTuple):
    number: int
    board: str
    turn: str | None = None


def read_lines(path: Path, setting: Setting, as_moves: bool) -> Iterator[Line]:
    """Of a file that is given as --boards."""
    is_empty = True
    for line in (read_move_lists if as_moves else read_boards)(path, setting):
        is_empty = False
        yield line
    if is_empty:
        raise InputError(
            f"--boards found no boards: {path if path != STDIN else 'the input'} is empty, or has only a header"
        )


def position_of(read: Callable[..., Position], text: str, turn: str | None, as_moves: bool) -> Position:
    """Of one such line, by `read(board, moves=None, first=None)`. With equal marks, `turn` says who started."""
    if as_moves:
        return read(None, moves=text)
    if turn is None:
        return read(text)
    for first in (turn, *SIDES):
        with suppress(InputError):
            position = read(text, first=first)
            if position.result or position.turn == turn:
                return position
    position = read(text)
    raise InputError(f"the turn is given as {turn!r}, but on {position} it is {'XO'[position.mover]}'s")


def read_boards(path: Path, setting: Setting) -> Iterator[Line]:
    """A file's numbers are all checked before any board is given. A pipe's can only be checked as they come."""
    numbers = _NumberCheck(path)
    if setting.marks:
        yield from _boards(path, setting)
    elif path != STDIN and path.is_file():
        numbers.add(_boards(path, setting))
        yield from _boards(path, setting)
    else:
        for line in _boards(path, setting, numbers):
            numbers.add([line])
            yield line


def read_move_lists(path: Path, setting: Setting) -> Iterator[Line]:
    """From a file that gives each board as the moves that reach it."""
    empty = setting.position(moves="")

    def read(text: str) -> object:
        moves = dropped(empty, text, setting.zero_based) if empty.game.has_gravity else move_texts(text)
        return list(map(read_move, moves))

    with open_text(path) as file:
        texts: Iterator[Numbered] = (
            _unquoted(line)[:2] for line in _numbered(file) if not _EMPTY_ROW.fullmatch(line[1])
        )
        if empty.game.has_gravity:
            texts = column_lists(path, file, texts, empty.game, setting.zero_based)
        lines = starmap(Line, texts)
        sample = list(islice(lines, 1))
        if sample and _fault(read, sample[0]):
            refusal = f"{path} is not a file with a list of moves on each line"
            if _NAMES_OF_COLUMNS.fullmatch(sample[0].board):
                raise InputError(f"{refusal}: it has several columns. Keep only that of the moves")
            sample += islice(lines, _SAMPLED_LINES)
            _check_readable(sample, read, refusal)
        yield from chain(sample, lines)


def _numbered(file: TextIO, blank_board: str | None = None) -> Iterator[Numbered]:
    for number, line in enumerate(file, 1):
        text = line.rstrip("\n")
        if (text.strip() or text == blank_board) and not text.lstrip().startswith(FENCE):
            yield number, text


def _lines(path: Path, blank_board: str) -> Iterator[Numbered]:
    with open_text(path) as file:
        yield from _numbered(file, blank_board)


def _boards(path: Path, setting: Setting, numbers: "_NumberCheck | None" = None) -> Iterator[Line]:
    """`numbers` is shown the boards that had to be read before the first could be given."""
    lines = _lines(path, " " * new_game(setting.size, variant=setting.variant).cells)
    sample = list(islice(lines, _SAMPLED_LINES if path != STDIN and path.is_file() else 1))
    # A first line that is a board is answered at once, since a program may be waiting for that on a pipe.
    if not _begins_with_a_board(sample, setting):
        sample += islice(lines, _SAMPLED_LINES - len(sample))
    if not setting.layout and _is_by_columns(path, sample, setting):
        raise InputError(
            f"the boards of {path} seem to be written column by column, as in the UCI's set of Connect Four: "
            "give --layout columns, or else --layout rows"
        )
    return _boards_among(path, sample, lines, setting, numbers)


def _begins_with_a_board(sample: list[Numbered], setting: Setting) -> bool:
    return all(setting.reads(first) and not counts_up(re.split(r"[,;\t]", first)) for _, first in sample[:1])


def _is_by_columns(path: Path, sample: list[Numbered], setting: Setting) -> bool:
    """Whether most of the boards stack up when they are read so, and fewer do by rows.

    Without gravity, a few marks may do that by chance, so only boards like the UCI's count.
    """
    if any(_UCI_HEADER.search(text) for _, text in sample):
        return True
    stacked, fewest_marks = setting._replace(variant=GRAVITY, warn=lambda _: None), 0
    if not new_game(setting.size, variant=setting.variant).has_gravity:
        stacked, fewest_marks = stacked._replace(size=_UCI_SIZE, k=None), _UCI_MARKS
        if all(len(text) < _UCI_CELLS for _, text in sample):
            return False
    by_columns, by_rows = stacked._replace(layout=BY_COLUMNS), stacked._replace(layout=BY_ROWS)
    try:
        boards = [line.board for line in _boards_among(path, sample, iter(()), by_columns)]
    except InputError:
        return False
    fitting = sum(by_columns.reads(board) and by_columns.position(board).ply >= fewest_marks for board in boards)
    return fitting > max(len(boards) / 2, sum(map(by_rows.reads, boards)))


def _boards_among(
    path: Path,
    sample: list[Numbered],
    lines: Iterator[Numbered],
    setting: Setting,
    numbers: "_NumberCheck | None" = None,
) -> Iterator[Line]:
    """`sample` has the first lines, which say where the boards are, and `lines` the rest."""
    if _begins_with_a_board(sample, setting):
        return _plain_boards(chain(sample, lines), sample, setting)
    refusal = f"{path} is not a file of boards, which has one on each line or row (for lists of moves, give --as-moves)"
    if any(_JSON_OBJECT.match(text) for _, text in sample[:2]):
        raise InputError(f"{refusal}: it holds JSON objects")
    rule = _markdown_rule(sample)
    sample = [line for line in sample if line != rule]
    delimiter = "|" if rule else _delimiter([text for _, text in sample], setting)
    rows = [row for _, row in _rows(sample, delimiter)]
    table = find_table(path, rows, setting)
    turn = turn_reader(path, table, rows, setting) if table else None

    def boards_in(lines: Iterable[Numbered]) -> Iterator[Line]:
        if not table or not turn:
            return _plain_boards(lines, sample, setting)
        rows = islice(_rows(lines, delimiter), table.skip, None)
        return (Line(number, table.board(row), turn(row)) for number, row in rows if any(row) or table.blank_is_empty)

    if numbers:
        numbers.add(boards_in(sample))
    _check_readable(list(boards_in(sample)), setting.cells, refusal)
    return boards_in(chain(sample, lines))


def _plain_boards(lines: Iterable[Numbered], sample: list[Numbered], setting: Setting) -> Iterator[Line]:
    """A row of blank fields is the empty board, unless the first boards have another sign for an empty cell."""
    has_sign = any(EMPTY_SIGN.search(text) and setting.reads(text) for _, text, _ in map(_unquoted, sample))
    for line in map(_unquoted, lines):
        may_be_board = not has_sign or not line.board.strip(" ")
        if not _EMPTY_ROW.fullmatch(line.board) or (may_be_board and setting.reads(line.board)):
            yield line


def _unquoted(line: Numbered) -> Line:
    number, text = line
    return Line(number, text.replace('"', "") if _QUOTED.fullmatch(text) else text)


def _fault(read: Callable[[str], object], line: Line) -> str | None:
    try:
        read(line.board)
    except InputError as error:
        return f"Line {line.number}: {error}"
    return None


def _check_readable(sample: list[Line], read: Callable[[str], object], refusal: str) -> None:
    """A few bad lines each get their own error. A file of them gets one, lest some line be misread by chance."""
    faults = list(filter(None, (_fault(read, line) for line in sample)))
    if len(sample) > 1 and len(faults) > _MOST_UNREADABLE * len(sample):
        raise InputError(f"{refusal}: {len(faults)} of its first {len(sample)} lines cannot be read. {faults[0]}")


def _markdown_rule(lines: list[Numbered]) -> Numbered | None:
    """The line under a Markdown table's header. With no words above it, such a line is an empty board."""
    rules = (line for (_, above), line in pairwise(lines) if _RULE.fullmatch(line[1]) and _HEADER.search(above))
    return next(rules, None)


def _delimiter(lines: list[str], setting: Setting) -> str:
    """Spaces count only if they split most lines alike, and not just into the parts of one board."""
    text = "".join(lines)
    commonest = max(",;\t", key=text.count)
    if commonest in text:
        return commonest
    alike = [line for line in lines if len(line.split()) == len(lines[-1].split()) > 1]
    is_one_board = setting.reads(lines[-1]) and lines[0] not in alike
    return " " if 2 * len(alike) > len(lines) and not is_one_board else ","


def _rows(lines: Iterable[Numbered], delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each with the number of its first line. A quoted field may hold line breaks."""
    taken: list[Numbered] = []

    def texts() -> Iterator[str]:
        for number, text in lines:
            taken.append((number, text))
            yield (text.strip() if delimiter == " " else text) + "\n"

    read = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in read(texts()):
            is_unclosed = len(taken) > 1 and sum(text.count('"') for _, text in taken) % 2
            rows = [next(read([text])) for _, text in taken] if is_unclosed else [row]
            for (number, text), fields in zip(taken, rows, strict=False):
                yield number, [text] if _LIST.fullmatch(text) else [field.strip() for field in fields]
            taken.clear()
    except csv.Error as error:
        raise InputError(f"line {taken[0][0]}: {error}") from None


class _NumberCheck:
    """Without --marks, boards of numbers must mean what they usually do: 1 for X, 2 or -1 for O, and 0 for empty.

    X and O have equal marks, or one has one more. If another meaning makes that true of more boards, it refuses them.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._boards = path, Counter[NumberCounts]()

    def add(self, lines: Iterable[Line]) -> None:
        kinds = len(self._boards)
        self._boards.update(filter(None, (_number_counts(line.board) for line in lines)))
        if len(self._boards) > kinds:
            self._judge()

    def _misfits(self, marks: Marks) -> tuple[int, int]:
        """How many boards cannot be read so, and how many O would have started."""
        impossible = o_ahead = 0
        for on_board, boards in self._boards.items():
            counts = Counter(dict(on_board))
            lead = counts[marks[0]] - counts[marks[1]]
            if abs(lead) > 1 or not counts.keys() <= set(marks):
                impossible += boards
            if lead < 0:
                o_ahead += boards
        return impossible, o_ahead

    def _judge(self) -> None:
        seen = Counter[str]()
        for on_board, boards in self._boards.items():
            seen.update({number: count * boards for number, count in on_board})
        usual = min(USUAL_NUMBERS, key=self._misfits)
        commonest = list(dict.fromkeys([*(number for number, _ in seen.most_common()), *usual]))[:3]
        rival = min(permutations(commonest), key=self._misfits)
        misfits = self._misfits(usual)[0]
        if self._misfits(rival)[0] < misfits:
            raise InputError(
                f"cannot tell what the numbers in {self._path} mean. As {usual[0]} for X, {usual[1]} for O and "
                f"{usual[2]} for empty, {misfits:,} of the boards are impossible. "
                f"Give the numbers for X, O and empty, perhaps --marks {','.join(rival)}"
            )
        if {"2", "-1"} <= seen.keys() and not any({"2", "-1"} <= dict(on_board).keys() for on_board in self._boards):
            raise InputError(
                f"cannot tell what the numbers in {self._path} mean: some boards have 2, and others -1. "
                "Give the numbers for X, O and empty, as in --marks 1,2,0"
            )


@lru_cache(1 << 16)
def _number_counts(board: str) -> NumberCounts:
    """Empty unless it is all numbers, of at most three kinds."""
    if not _NUMBERS_ALONE.fullmatch(board) or _NOT_NUMBERS.search(board):
        return ()
    counts = Counter(re.findall(r"-?[0-9]", re.sub(r"\.0*(e\+00)?", "", board)))
    return tuple(sorted(counts.items())) if len(counts) <= 3 and counts.total() >= 9 else ()
