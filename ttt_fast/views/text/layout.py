"""Boards and tables, as lines of plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from string import ascii_lowercase

from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS
from ttt_fast.views.ratings import CellRatings

Lines = Iterator[str]
_WIDEST_RULED = 10  # columns
_SHORT = {"win": "+", "draw": "=", "loss": "-", "try": "?"}  # on a wider board
_WORDY = re.compile("|".join([*_SHORT, "[ %]"]))
_FIGURE = re.compile(r"[<>+\-~=]?[0-9][0-9,./%e\-]*(?: .*%.*| to .*| \(.*\))?|")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Columns of figures are set to the right, and the others to the left."""
    columns = []
    for name, *cells in zip(header, *rows, strict=True):
        texts = [name, *map(str, cells)]
        pad = str.rjust if all(map(_FIGURE.fullmatch, texts[1:])) else str.ljust
        columns.append([pad(text, max(map(len, texts))) for text in texts])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def grid(board: str, labels: dict[int, str]) -> list[str]:
    """The board, with each label in its cell. A large one has letters above it and numbers beside it."""
    columns, marks = board.index("/"), board.replace("/", "")
    cells = [labels.get(cell, mark) for cell, mark in enumerate(marks)]
    width = max(map(len, cells))
    rows = [[cell.center(width) for cell in cells[i : i + columns]] for i in range(0, len(cells), columns)]
    letters = [letter.center(width) for letter in ascii_lowercase[:columns]]
    if columns > _WIDEST_RULED:
        top, rule, lines = " ".join(letters), [], [" ".join(row) for row in rows]
    else:
        top, rule = f" {'   '.join(letters)}", ["+".join(["-" * (width + 2)] * columns)]
        lines = [f" {' | '.join(row)}" for row in rows]
    if len(cells) <= MOST_UNLETTERED_CELLS:
        return [each.rstrip() for line in lines for each in (*rule, line)][len(rule) :]
    rule, lines = [f"   {each}" for each in rule], [f"{number:2} {line}" for number, line in enumerate(lines, 1)]
    return [f"   {top}".rstrip(), *[each.rstrip() for line in lines for each in (*rule, line)][len(rule) :]]


def ratings_grid(ratings: CellRatings) -> list[str]:
    signs = dict.fromkeys(ratings.close, "~") | dict.fromkeys(ratings.best, "*")
    labels = {cell: signs.get(cell, "") + label for cell, label in ratings.labels.items()}
    keys = ["* is best"] * bool(ratings.best) + [f"~ is too close to {'it to ' * bool(ratings.best)}call"] * bool(
        ratings.close
    )
    if ratings.board.index("/") > _WIDEST_RULED:
        keys += [
            f"{short} is a {word}" for word, short in _SHORT.items() if any(word in each for each in labels.values())
        ]
        labels = {cell: _WORDY.sub(lambda word: _SHORT.get(word[0], ""), label) for cell, label in labels.items()}
    return [*grid(ratings.board, labels), "", f"Each cell shows {'; '.join([ratings.measure, *keys])}."]


def side_by_side(blocks: Sequence[Sequence[str]], width: int = 100) -> list[str]:
    each = max(len(line) for block in blocks for line in block) + 3
    lines = []
    for first in range(0, len(blocks), width // each):
        rows = zip_longest(*blocks[first : first + width // each], fillvalue="")
        lines += [*("".join(line.ljust(each) for line in row).rstrip() for row in rows), ""]
    return lines[:-1]
