"""Judges the moves of one game, or counts the blunders in a file of them. Every verdict is a proof."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from ttt_fast.errors import InputError, check_seconds, is_whole_number, note_unused
from ttt_fast.files.paths import PathLike, check_spares
from ttt_fast.game import Cells, O, Position, Size, X
from ttt_fast.notation.boards import Moves, Setting
from ttt_fast.notation.marks import Columns, read_dialect
from ttt_fast.notation.moves import read_game
from ttt_fast.results.base import game_fields
from ttt_fast.results.positions import Blunders, PlyBlunders, Review, ReviewedMove, SideBlunders
from ttt_fast.results.saving import result_file
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.solving.perfect_play import tables_from
from ttt_fast.solving.settled_game import SettledGame

if TYPE_CHECKING:
    from ttt_fast.files.games.collection import RecordedGames


_USUAL_SECONDS = 20
_EXPLAINING = 0.1  # of the time


@one_question()
def review(
    moves: Moves | None = None,
    *,
    games: PathLike | None = None,
    game: int | None = None,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    seconds: float | None = None,
    one_based: bool = False,
    marks: str | Sequence[Any] | None = None,
    columns: Columns | None = None,
    out: PathLike | None = None,
    force: bool = False,
) -> Review | Blunders:
    """Judges each of the `moves` of one game. Or counts the blunders in the `games` of a file or folder.

    With `game`, it judges only that one of the file's games, counting from 1. Searches share `seconds` (20).
    `one_based`, `marks` and `columns` are as in `best`. `out` is a .parquet or .csv file for the table.
    """
    allowed = _USUAL_SECONDS if seconds is None else seconds
    check_seconds(allowed)
    setting, dialect = Setting(size, k, first, variant), read_dialect(one_based, marks, columns)
    if (moves is None) == (games is None):
        raise InputError("give either the --moves of one game, or a file of --games")
    question: Callable[[], Review | Blunders]
    if moves is not None:
        if (game, marks, columns) != (None, None, None):
            raise InputError("--game, --marks and --columns are about a file, so they go with --games")
        start = setting.position()
        question = partial(_review, start, read_game(start, moves, one_based), allowed)
    elif games is not None:
        from ttt_fast.files.games.collection import open_games

        recorded = open_games(games, setting, dialect, keeps_unfinished=True)
        check_spares(out, recorded.files)
        start, question = recorded.start, partial(_review_recorded, recorded, game, allowed)
    with result_file(out, force, "review", start) as write:
        result = question()
        write(result, {})
    if isinstance(result, Blunders) and result.method == "exact":
        note_unused("the whole board was solved", seconds=seconds)
    return result


def _review_recorded(recorded: "RecordedGames", game: int | None, seconds: float) -> Review | Blunders:
    from ttt_fast.matches.blunders import nth_game

    if game is None:
        return _blunders(recorded, seconds)
    if not is_whole_number(game):
        raise InputError(f"the game's number must be a whole number, not {game!r:.60}")
    return _review(recorded.start, nth_game(recorded, int(game)), seconds)


def _review(start: Position, cells: Cells, seconds: float) -> Review:
    if not cells:
        raise InputError("the game has no moves to review")
    game = SettledGame(start, cells, tables_from(start))
    game.settle((1 - _EXPLAINING) * seconds)
    verdicts = [game.is_blunder(index) for index in range(len(cells))]
    blunders = [index for index, verdict in enumerate(verdicts) if verdict]
    reasons = {index: game.explain(index, _EXPLAINING * seconds / len(blunders)) for index in reversed(blunders)}
    last = game.positions[-1]
    return Review(
        **game_fields(start),
        board=str(last),
        result=last.result,
        completed_line=last.cells_in_lines or None,
        decisive=max(blunders, default=None),
        moves=tuple(
            ReviewedMove(
                cell, game.positions[at].turn, game.before(at), game.after(at), verdicts[at], *reasons.get(at, ())
            )
            for at, cell in enumerate(cells)
        ),
    )


def _blunders(games: "RecordedGames", seconds: float) -> Blunders:
    from ttt_fast.matches.blunders import count_blunders

    start, (counts, is_exact) = games.start, count_blunders(games, seconds)
    by_ply = [PlyBlunders(ply, *row) for ply, row in enumerate(counts.tolist(), start.ply + 1) if row[0]]
    if not by_ply:
        raise InputError(f"{games.path} has no moves to review")

    def of_side(side: int) -> SideBlunders:
        own = tuple(by_ply[side != start.mover :: 2])
        moves, blunders, unsettled = counts[int(side != start.mover) :: 2].sum(0).tolist()
        return SideBlunders(moves, blunders, unsettled, own)

    return Blunders(
        **game_fields(start),
        source=str(games.path),
        method="exact" if is_exact else "search",
        games=by_ply[0].moves,
        x=of_side(X),
        o=of_side(O),
    )
