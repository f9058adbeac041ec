"""Judges the moves of one game, or counts the blunders in a file of them. Every verdict is a proof."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ttt_fast.errors import (
    InputError,
    check_choice,
    check_seconds,
    counted,
    is_whole_number,
    note_unused,
    notices,
    quoted,
)
from ttt_fast.files.paths import PathLike, check_spares
from ttt_fast.game import Cells, O, Position, Size, X
from ttt_fast.notation.boards import Moves, Setting
from ttt_fast.notation.marks import Columns, read_dialect
from ttt_fast.notation.moves import column_of, read_game
from ttt_fast.results.base import game_fields
from ttt_fast.results.fields import Rows, plain
from ttt_fast.results.positions import Blunders, PlayerBlunders, PlyBlunders, Review, ReviewedMove, SideBlunders
from ttt_fast.results.saving import result_file
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch
from ttt_fast.solving.perfect_play import tables_from
from ttt_fast.solving.settled_game import SettledGame

if TYPE_CHECKING:
    from ttt_fast.files.games.collection import RecordedGames
    from ttt_fast.matches.blunders import BlunderCounts, RecordedGame


_USUAL_SECONDS = 20
_EXPLAINING, _CHOOSING = 0.1, 0.75  # of the time. The second is for finding a player's worst game.


@one_question()
def review(
    moves: Moves | None = None,
    *,
    games: PathLike | None = None,
    game: int | None = None,
    player: str | None = None,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    seconds: float | None = None,
    one_based: bool = False,
    zero_based: bool = False,
    marks: str | Sequence[Any] | None = None,
    columns: Columns | None = None,
    out: PathLike | None = None,
    table: str | None = None,
    force: bool = False,
) -> Review | Blunders:
    """Judges each of the `moves` of one game. Or counts the blunders in the `games` of a file or folder.

    With `game`, it judges only that one of the file's games, counting from 1; with `player`, only that player's worst.
    Searches share `seconds` (20). `one_based`, `zero_based`, `marks` and `columns` are as in `best`.
    `out` is a .parquet or .csv file for the moves of one game, or for the `table` of many: "plies" or "players".
    """
    allowed = _USUAL_SECONDS if seconds is None else seconds
    check_seconds(allowed)
    setting, dialect = Setting(size, k, first, variant), read_dialect(one_based, marks, columns, zero_based)
    if (moves is None) == (games is None):
        raise InputError("give either the --moves of one game, or a file of --games")
    if game is not None and player is not None:
        raise InputError("--game and --player each choose one game: give one of them")
    if table is not None:
        check_choice("the table", table, ("plies", "players"))
        if out is None or (moves, game, player) != (None, None, None):
            raise InputError("--table says what --out holds for a whole file of --games, so it needs just those two")
    question: Callable[[], Review | Blunders]
    if moves is not None:
        if (game, player, marks, columns) != (None, None, None, None):
            raise InputError("--game, --player, --marks and --columns are about a file, so they go with --games")
        start = setting.position()
        question = partial(review_game, start, read_game(start, moves, one_based, zero_based), allowed)
    elif games is not None:
        from ttt_fast.files.games.collection import open_games

        recorded = open_games(games, setting, dialect, keeps_unfinished=True)
        check_spares(out, recorded.files)
        start, question = recorded.start, partial(_review_recorded, recorded, game, player, allowed)
    with result_file(out, force, "review", start) as write:
        result = question()
        write(_rows_of_players(result) if table == "players" and isinstance(result, Blunders) else result, {})
    if isinstance(result, Blunders) and result.method == "exact":
        note_unused("the whole board was solved", seconds=seconds)
    return result


def _review_recorded(
    recorded: "RecordedGames", game: int | None, player: str | None, seconds: float
) -> Review | Blunders:
    from ttt_fast.matches.blunders import BlunderCounts, nth_game

    if player is not None:
        with Stopwatch() as clock:
            found = _worst_game(recorded, str(player).strip(), _CHOOSING * seconds)
            seconds = max(seconds - clock.seconds(), (1 - _CHOOSING) * seconds)
    elif game is None:
        return _blunders(recorded, BlunderCounts(recorded, seconds))
    elif is_whole_number(game):
        found = nth_game(recorded, int(game))
    else:
        raise InputError(f"the game's number must be a whole number, not {game!r:.60}")
    result = review_game(recorded.start, found.cells, seconds, found.opening_moves)
    return replace(result, game=found.number, x=found.names[X], o=found.names[O])


def _worst_game(recorded: "RecordedGames", player: str, seconds: float) -> "RecordedGame":
    from ttt_fast.files.games.table import listed
    from ttt_fast.matches.blunders import BlunderCounts

    counts = BlunderCounts(recorded, seconds, player)
    numbers = counts.names.numbers
    if not numbers:
        raise _no_names(recorded.path)
    if numbers.get(player) not in counts.by_player:
        raise InputError(f"{recorded.path} has no game of {quoted(player)}: its players are {listed(list(numbers))}")
    moves, _, unsettled = counts.by_player[numbers[player]].tolist()
    if not moves:
        raise InputError(f"{quoted(player)} made no move in {recorded.path}")
    if unsettled:
        notices.warning(
            "Note: %s of its %s are unsettled, so another game may be worse", f"{unsettled:,}", counted(moves, "move")
        )
    return counts.worst_game(numbers[player])


def _no_names(path: object) -> InputError:
    return InputError(f"{path} does not name its players. If two columns do, give them as in --columns x=Black,o=White")


def _rows_of_players(result: Blunders) -> Rows:
    if not result.players:
        raise _no_names(result.source)
    return Rows(PlayerBlunders, [{"player": name, **plain(each)} for name, each in result.players.items()])


def review_game(start: Position, cells: Cells, seconds: float, opening_moves: int = 0) -> Review:
    if not cells:
        raise InputError("the game has no moves to review")
    game = SettledGame(start, cells, tables_from(start))
    game.settle((1 - _EXPLAINING) * seconds)
    verdicts = [index >= opening_moves and game.is_blunder(index) for index in range(len(cells))]
    blunders = [index for index, verdict in enumerate(verdicts) if verdict]
    reasons = {index: game.explain(index, _EXPLAINING * seconds / len(blunders)) for index in reversed(blunders)}
    last = game.positions[-1]

    def reviewed(at: int, cell: int) -> ReviewedMove:
        values, (better, line) = (game.before(at), game.after(at)), reasons.get(at, (None, None))
        is_opening, column = at < opening_moves or None, column_of(cell, start.game)
        return ReviewedMove(cell, game.positions[at].turn, *values, verdicts[at], better, line, is_opening, column)

    return Review(
        **game_fields(start),
        board=str(last),
        result=last.result,
        completed_line=last.cells_in_lines or None,
        decisive=max(blunders, default=None),
        moves=tuple(reviewed(at, cell) for at, cell in enumerate(cells)),
    )


def _blunders(games: "RecordedGames", counts: "BlunderCounts") -> Blunders:
    start = games.start
    by_ply = [PlyBlunders(ply, *row) for ply, row in enumerate(counts.by_depth.tolist(), start.ply + 1) if row[0]]
    if not by_ply:
        raise InputError(f"{games.path} has no moves to review")

    def of_side(side: int) -> SideBlunders:
        own = tuple(each for each in by_ply if (start.game.first + each.ply - 1) % 2 == side)
        moves, blunders, unsettled = counts.by_depth[int(side != start.mover) :: 2].sum(0).tolist()
        return SideBlunders(moves, blunders, unsettled, own)

    players = {}
    for name, number in counts.names.numbers.items():
        moves, blunders, unsettled = counts.by_player[number].tolist()
        players[name] = PlayerBlunders(moves, blunders, unsettled, counts.worst_number(number) if moves else None)
    ranked = sorted(players.items(), key=lambda each: each[1].blunders / each[1].moves if each[1].moves else 2)
    return Blunders(
        **game_fields(start),
        source=str(games.path),
        method="exact" if counts.is_exact else "search",
        games=counts.games,
        x=of_side(X),
        o=of_side(O),
        players=dict(ranked) or None,
    )
