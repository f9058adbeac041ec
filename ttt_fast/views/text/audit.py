"""An audit as text, with its shortest losses drawn move by move."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttt_fast.analysis.results import is_long
from ttt_fast.game.game import Cells
from ttt_fast.game.position import Position
from ttt_fast.game.reading import read_position
from ttt_fast.views.losses import different_losses
from ttt_fast.views.text.layout import Lines, cell_list, side_by_side, table
from ttt_fast.views.wording import one_line, percent

if TYPE_CHECKING:
    from ttt_fast.analysis.audit import Audit, SideAudit

_MOST_DRAWN = 3


def audit_text(result: Audit) -> Lines:
    start = read_position(None, result.size, result.k, result.first)
    yield f"{one_line(result.strategy)} on {result.size}, k={result.k}"
    for name, side in (("X", result.x), ("O", result.o)):
        yield ""
        if side.unbeatable:
            yield f"As {name} it is unbeatable: no game that it can play ends in a loss."
        else:
            yield from _losses(start, name, side)


def _losses(start: Position, name: str, side: SideAudit) -> Lines:
    worst = side.worst_case_fraction
    fraction = "" if worst in (None, 1) or is_long(worst) else f" ({worst})"
    yield f"As {name} it can be beaten, in {side.losing_games:,} games ({side.losing_classes:,} up to symmetry)."
    yield (
        f"An opponent who knows it and plays only to win does so {percent(side.worst_case_loss)} of the time{fraction}."
    )
    for moves, fatal in different_losses(start.game, side)[:_MOST_DRAWN]:
        why = "the game is lost from the start" if fatal is None else f"move {fatal + 1} is fatal, marked !"
        yield from ["", f"A loss in {len(moves)} moves; {why}", *_replay(start, moves, fatal)]
    if side.mistakes:
        more = "; --limit lists more" if side.mistake_count > len(side.mistakes) else ""
        yield from ["", f"It can throw the game away in {side.mistake_count:,} positions{more}."]
        yield from table(
            ["board", "may play", "safe moves"],
            ([m.board, cell_list(m.plays), cell_list(m.safe)] for m in side.mistakes),
        )


def _replay(position: Position, moves: Cells, fatal: int | None) -> list[str]:
    frames = []
    for number, cell in enumerate(moves):
        title = f"{'XO'[position.mover]} {cell}{'!' * (number == fatal)}"
        position = position.play(cell)
        marks = [mark + ("!" if at == cell and number == fatal else " ") for at, mark in enumerate(position.flat)]
        columns = position.game.columns
        frames.append([title, *("".join(marks[i : i + columns]) for i in range(0, len(marks), columns))])
    return side_by_side(frames)
