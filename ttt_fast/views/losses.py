"""What the text and the plot of an audit both show."""

from ttt_fast.analysis.auditing.findings import SideAudit
from ttt_fast.game import Cells, Game
from ttt_fast.views.wording import counted


def finding(name: str, side: SideAudit) -> str:
    games = f"{counted(side.losing_games, 'game')} ({side.losing_classes:,} up to symmetry)"
    return (
        f"As {name.upper()} "
        + {
            True: "it is unbeatable: no game that it can play ends in a loss.",
            False: f"it can be beaten, in {games}." if side.complete else f"it can be beaten: a hunt found {games}.",
            None: "a hunt found no loss. That does not prove it unbeatable.",
        }[side.unbeatable]
    )


def why_lost(side: SideAudit, fatal: int | None) -> str:
    """Empty if that is not known."""
    return "the game is lost from the start" * side.complete if fatal is None else f"move {fatal + 1} is fatal"


def different_losses(game: Game, side: SideAudit) -> list[tuple[Cells, int | None]]:
    """The examples and their fatal moves, without those that are images of an earlier one."""
    classes: dict[Cells, tuple[Cells, int | None]] = {}
    for moves, fatal in zip(side.examples, side.fatal_moves, strict=True):
        classes.setdefault(min(tuple(image[cell] for cell in moves) for image in game.symmetries), (moves, fatal))
    return list(classes.values())
