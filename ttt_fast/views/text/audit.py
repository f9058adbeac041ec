"""An audit as text, with its shortest losses drawn move by move."""

from ttt_fast.analysis.auditing.findings import Audit, SideAudit, sides_of
from ttt_fast.analysis.results import is_long
from ttt_fast.game import Cells, Position
from ttt_fast.notation.boards import Setting
from ttt_fast.notation.moves import MOST_UNLETTERED_CELLS
from ttt_fast.views.losses import different_losses, finding, why_lost
from ttt_fast.views.text.layout import Lines, grid, side_by_side, table
from ttt_fast.views.wording import cell_list, counted, one_line, percent

_MOST_DRAWN = 3


def audit_text(result: Audit) -> Lines:
    start = Setting(result.size, result.k, result.first).position()
    yield f"{one_line(result.strategy)} on {result.size}, k={result.k}"
    if result.why_incomplete:
        yield f"Nothing can be proved of it, since {result.why_incomplete}."
    if result.assumes:
        yield f"This assumes that {result.assumes}."
    for name, side in sides_of(result).items():
        yield from ["", finding(name, side), *_losses(start, side)]


def _losses(start: Position, side: SideAudit) -> Lines:
    if side.worst_case_loss:
        worst = side.worst_case_fraction
        how_often = f"{percent(side.worst_case_loss)} of the time"
        fraction = "" if worst in (None, 1) or is_long(worst) else f" ({worst})"
        yield f"An opponent who knows it and plays only to win does so {how_often}{fraction}."
    is_small = start.game.cells <= MOST_UNLETTERED_CELLS
    for moves, fatal in different_losses(start.game, side)[: _MOST_DRAWN if is_small else 1]:
        why = why_lost(side, fatal) + ", marked !" * (is_small and fatal is not None)
        yield from ["", f"A loss in {len(moves)} moves; {why}".removesuffix("; ")]
        yield from _replay(start, moves, fatal) if is_small else _numbered(start, moves)
    if side.mistakes:
        more = "; --limit lists more" if side.mistake_count > len(side.mistakes) else ""
        yield from ["", f"It can throw the game away in {counted(side.mistake_count, 'position')}{more}."]
        yield from table(
            ["board", "may play", "safe moves"],
            ([m.board, cell_list(m.plays, m.board), cell_list(m.safe, m.board)] for m in side.mistakes),
        )


def _numbered(start: Position, moves: Cells) -> list[str]:
    """The last position, with each mark's place in the order of moves."""
    labels = {cell: f"{'XO'[(start.mover + number) % 2]}{number + 1}" for number, cell in enumerate(moves)}
    return [*grid(str(start), labels), f"The moves: {cell_list(moves, str(start))}"]


def _replay(position: Position, moves: Cells, fatal: int | None) -> list[str]:
    frames = []
    for number, cell in enumerate(moves):
        title = f"{'XO'[position.mover]} {cell}{'!' * (number == fatal)}"
        position = position.play(cell)
        marks = [mark + ("!" if at == cell and number == fatal else " ") for at, mark in enumerate(position.flat)]
        columns = position.game.columns
        frames.append([title, *("".join(marks[i : i + columns]) for i in range(0, len(marks), columns))])
    return side_by_side(frames)
