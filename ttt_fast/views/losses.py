"""Which of an audit's losing games are worth showing."""

from typing import TYPE_CHECKING

from ttt_fast.game.game import Cells, Game, symmetries

if TYPE_CHECKING:
    from ttt_fast.analysis.audit import SideAudit


def different_losses(game: Game, side: "SideAudit") -> list[tuple[Cells, int | None]]:
    """The examples and their fatal moves, without those that are images of an earlier one."""
    classes: dict[Cells, tuple[Cells, int | None]] = {}
    for moves, fatal in zip(side.examples, side.fatal_moves, strict=True):
        classes.setdefault(min(tuple(image[cell] for cell in moves) for image in symmetries(game)), (moves, fatal))
    return list(classes.values())
