"""Boards and tables, as lines of plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from string import ascii_lowercase

from ttt_fast.game import GRAVITY
from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS
from ttt_fast.results.odds import Group
from ttt_fast.results.positions import RatedMove
from ttt_fast.views.ratings import CellRatings
from ttt_fast.views.wording import OUTCOME_NAMES, move_label, move_noun, percent

Lines = Iterator[str]
_WIDEST_RULED = 10  # columns
_MOST_RATED = 25  # cells in a table
_SHORT = {"win": "+", "draw": "=", "loss": "-", "try": "?"}  # on a wider board
_WORDY = re.compile("|".join([*_SHORT, "[ %]"]))
_FIGURE = re.compile(r"[<>+\-~=]?[0-9][0-9,./%e\-]*(?: .*%.*| to .*| \(.*\))?|out|")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Columns of figures are set to the right, and the others to the left."""
    columns = []
    for name, *cells in zip(header, *rows, strict=True):
        texts = [name, *map(str, cells)]
        pad = str.rjust if all(map(_FIGURE.fullmatch, texts[1:])) else str.ljust
        columns.append([pad(text, max(map(len, texts))) for text in texts])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def table_of_columns(columns: dict[str, list[str]]) -> list[str]:
    """An empty column is left out."""
    filled = {name: cells for name, cells in columns.items() if cells}
    return table(list(filled), zip(*filled.values(), strict=True))


def grid(board: str, labels: dict[int, str], variant: str | None = None) -> list[str]:
    """The board, with each label in its cell.

    Under gravity it has its columns' numbers under it. Any other large one has letters above it and numbers beside it.
    """
    columns = board.index("/")
    cells = [labels.get(cell, mark) for cell, mark in enumerate(board.replace("/", ""))]
    under = [str(column + 1) for column in range(columns) if variant == GRAVITY]
    width = max(map(len, cells + under))
    is_ruled, is_lettered = columns <= _WIDEST_RULED, len(cells) > MOST_UNLETTERED_CELLS and not under
    indent = "   " if is_lettered else ""

    def across(texts: Iterable[str], wall: str) -> str:
        centred = [text.center(width) for text in texts]
        return " " + f" {wall} ".join(centred) if is_ruled else " ".join(centred)

    lines = [indent + across(ascii_lowercase[:columns], " ")] if is_lettered else []
    for row in range(len(cells) // columns):
        if row and is_ruled:
            lines.append(indent + "+".join(["-" * (width + 2)] * columns))
        number = f"{row + 1:2} " if is_lettered else ""
        lines.append(number + across(cells[row * columns : (row + 1) * columns], "|"))
    if under:
        lines.append(across(under, " "))
    return [line.rstrip() for line in lines]


def numbered_grid(
    board: str, variant: str | None, turn: str, moves: Sequence[int], line: Sequence[int] = (), first_number: int = 1
) -> list[str]:
    """Each move as its mark and its number. The cells of a completed `line` are in brackets."""
    marks = "XO" if turn == "x" else "OX"
    labels = {cell: f"{marks[index % 2]}{first_number + index}" for index, cell in enumerate(moves)}
    flat = board.replace("/", "")
    return grid(board, labels | {cell: f"[{labels.get(cell, flat[cell])}]" for cell in line}, variant)


def ratings_grid(ratings: CellRatings) -> list[str]:
    signs = dict.fromkeys(ratings.close, "~") | dict.fromkeys(ratings.best, "*")
    labels = {cell: signs.get(cell, "") + label for cell, label in ratings.labels.items()}
    keys = [ratings.measure]
    if ratings.best:
        keys.append("* is best")
    if ratings.close:
        keys.append("~ is too close to it to call" if ratings.best else "~ is too close to call")
    columns = ratings.board.index("/")
    if columns > _WIDEST_RULED:
        keys += [f"{short} is a {word}" for word, short in _SHORT.items() if word in " ".join(labels.values())]
        labels = {cell: _WORDY.sub(lambda word: _SHORT.get(word[0], ""), label) for cell, label in labels.items()}
    key = f"Each {move_noun(ratings.variant)} shows {'; '.join(keys)}."
    if ratings.variant != GRAVITY:
        return [*grid(ratings.board, labels), "", key]
    by_column = {cell % columns: label for cell, label in labels.items()}
    values = [by_column.get(at, "?" if ratings.board[at] == "." else "full") for at in range(columns)]
    row = table(["column", *(str(at + 1) for at in range(columns))], [["", *values]])
    return [*grid(ratings.board, {}, GRAVITY), "", *row, "", key]


def side_by_side(blocks: Sequence[Sequence[str]]) -> list[str]:
    width = 100
    pitch = max(len(line) for block in blocks for line in block) + 3
    lines = []
    for first in range(0, len(blocks), width // pitch):
        rows = zip_longest(*blocks[first : first + width // pitch], fillvalue="")
        lines += [*("".join(line.ljust(pitch) for line in row).rstrip() for row in rows), ""]
    return lines[:-1]


def interval_text(interval: Sequence[float], places: int = 2) -> str:
    return f"{100 * interval[0]:.{places}f}-{100 * interval[1]:.{places}f}%"


def rate_headers(is_sampled: bool) -> list[str]:
    return [f"{name} (95% interval)" if is_sampled else name for name in OUTCOME_NAMES]


def rate_cells(rates: Sequence[float], intervals: Sequence[Sequence[float]] | None) -> list[str]:
    if not intervals:
        return [percent(rate) for rate in rates]
    return [f"{percent(rate)} ({interval_text(ends)})" for rate, ends in zip(rates, intervals, strict=True)]


def rates_table(rows: Sequence[Group | RatedMove], board: str, variant: str | None) -> Lines:
    """A row for each cell or each length, with its games and intervals where the rates were sampled."""
    is_sampled = any(row.counts for row in rows)
    shown = rows if rows[0].cell is None else rows[:_MOST_RATED]
    groups = [row for row in shown if isinstance(row, Group)]
    columns = {
        "length": [str(group.length) for group in groups if group.length is not None],
        move_noun(variant): [move_label(row.cell, board, variant) for row in shown if row.cell is not None],
        "games": [f"{sum(row.counts):,}" for row in shown if row.counts],
        "share": [percent(group.share) for group in groups if not is_sampled],
    }
    rates = [rate_cells(row.rates, row.intervals) if row.rates else [""] * 3 for row in shown]
    for outcome, name in enumerate(rate_headers(is_sampled)):
        columns[name] = [row[outcome] for row in rates]
    yield from table_of_columns(columns)
    if len(rows) > len(shown):
        yield f"... and {len(rows) - len(shown)} more, which --json lists."
