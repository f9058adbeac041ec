"""Reads a file of boards, a line at a time."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from ttt_fast.errors import InputError
from ttt_fast.game import new_game
from ttt_fast.notation.boards import Setting
from ttt_fast.storage.boards.columns import Row, counts_up, find_table, is_board
from ttt_fast.storage.boards.numbers import NumberCheck
from ttt_fast.storage.boards.turns import turn_reader
from ttt_fast.storage.text_files import FENCE, STDIN, open_text

_SAMPLED_LINES = 100
_LIST = re.compile(r"\s*\[.*\]\s*")
_RULE = re.compile(r"[-:|\s]*-[-:\s]*\|[-:|\s]*")
_HEADER = re.compile(r"(?=.*\|).*[ac-np-wyz]", re.IGNORECASE)
Numbered = tuple[int, str]


class Line(NamedTuple):
    number: int
    board: str
    turn: str | None = None


def read_boards(path: Path, setting: Setting) -> Iterator[Line]:
    """A file's numbers are all checked before any board is given. A pipe's can only be checked as they come."""
    check = NumberCheck(path)
    if setting.marks:
        yield from _lines(path, setting)
    elif path != STDIN and path.is_file():
        check.add(line.board for line in _lines(path, setting))
        yield from _lines(path, setting)
    else:
        for line in _lines(path, setting, check.add):
            check.add([line.board])
            yield line


def _lines(path: Path, setting: Setting, look_ahead: Callable[[Iterable[str]], object] = iter) -> Iterator[Line]:
    """`look_ahead` is shown the boards that had to be read before the first could be given."""
    blank_board = " " * new_game(setting.size).cells
    with open_text(path) as file:
        lines = (
            (number, text)
            for number, text in enumerate((line.rstrip("\n") for line in file), 1)
            if (text.strip() or text == blank_board) and not text.lstrip().startswith(FENCE)
        )
        sample = list(islice(lines, 1))
        # A first line that is a board is answered at once, since a program may be waiting for that on a pipe.
        if sample and not _is_plainly_a_board(sample[0][1], setting):
            sample += islice(lines, _SAMPLED_LINES)
            if rule := _markdown_rule(sample):
                sample.remove(rule)
            delimiter = "|" if rule else _delimiter([text for _, text in sample], setting)
            rows = [row for _, row in _rows(sample, delimiter)]
            if table := find_table(path, rows, setting):
                turn = turn_reader(path, table, rows, setting)
                look_ahead(map(table.board, rows[table.skip :]))
                for number, row in islice(_rows(chain(sample, lines), delimiter), table.skip, None):
                    if any(row) or table.blank_is_empty:
                        yield Line(number, table.board(row), turn(row))
                return
            look_ahead(text for _, text in sample)
        for number, text in chain(sample, lines):
            yield Line(number, text[1:-1] if re.fullmatch(r'"[^"]*"', text) else text)


def _is_plainly_a_board(text: str, setting: Setting) -> bool:
    return is_board(text, setting) and not counts_up(re.split(r"[,;\t]", text))


def _markdown_rule(lines: list[Numbered]) -> Numbered | None:
    """The line under a Markdown table's header. With no words above it, such a line is an empty board."""
    pairs = pairwise(lines)
    return next((line for (_, above), line in pairs if _RULE.fullmatch(line[1]) and _HEADER.search(above)), None)


def _delimiter(lines: list[str], setting: Setting) -> str:
    """Spaces count only if they split most lines alike, and not just into the parts of one board."""
    if (delimiter := max(",;\t", key=(text := "".join(lines)).count)) in text:
        return delimiter
    alike = [line for line in lines if len(line.split()) == len(lines[-1].split()) > 1]
    is_one_board = is_board(lines[-1], setting) and lines[0] not in alike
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
