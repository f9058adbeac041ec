"""How often does a strategy's move keep the position's value?"""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from ttt_fast.bots.entrants import Entrants, read_entrants
from ttt_fast.bots.loader import BotLoader
from ttt_fast.bots.loading import players_of
from ttt_fast.errors import InputError, TooLargeError, check_choice, check_range, check_seconds, note_unused, warn
from ttt_fast.files.board_lines import position_of, read_lines
from ttt_fast.files.paths import PathLike, check_spares, local_path
from ttt_fast.game import Position, Size
from ttt_fast.matches.accuracy import SolvedSet, accuracy_of
from ttt_fast.matches.options import Count, chosen_seed, read_count
from ttt_fast.matches.outcomes import distinct_names
from ttt_fast.matches.position_sets import (
    all_positions,
    are_few,
    given_positions,
    move_values,
    needs_search,
    random_positions,
)
from ttt_fast.notation.boards import BoardLike, Moves, Setting
from ttt_fast.notation.marks import read_dialect
from ttt_fast.results.accuracy import Accuracy, PlyAccuracy
from ttt_fast.results.base import game_fields, some_fields, unusual_first
from ttt_fast.results.fields import Rows, plain
from ttt_fast.results.saving import result_file
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.runtime.stopwatch import Stopwatch

MAX_POSITIONS, MAX_LIMIT = 1_000_000, 100_000
_USUAL_POSITIONS, _USUAL_SECONDS = 1000, 60


@one_question()
def accuracy(
    *strategies: Entrants,
    names: Sequence[str] | None = None,
    boards: PathLike | Iterable[BoardLike | Moves] | None = None,
    as_moves: bool = False,
    one_based: bool = False,
    zero_based: bool = False,
    layout: str | None = None,
    marks: str | Sequence[Any] | None = None,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    n: Count | None = None,
    sample: bool = False,
    seed: int | None = None,
    seconds: float | None = None,
    limit: int = 20,
    out: PathLike | None = None,
    table: str | None = None,
    force: bool = False,
) -> Accuracy:
    """The mean chance that each strategy's move keeps the value under perfect play. They are given as in `tournament`.

    The positions are the `boards` of a file or a list, which with `as_moves` are lists of moves. Or they are all that
    can arise, if those are few; or else, or with `sample`, `n` (1,000) from random play. Each is solved once, and all
    share `seconds`: 60, or one for each of `boards` if that is more. `one_based`, `zero_based`, `layout` and `marks`
    are as in `best`. `out` is a .parquet or .csv file for the `table`, "strategies" or "plies".
    """
    entrants, given_names = read_entrants(strategies[0] if len(strategies) == 1 else strategies, names)
    if not entrants:
        raise InputError("accuracy needs one strategy or more")
    _check_options(boards is not None, as_moves, one_based, marks, n is not None or sample, table, out)
    if zero_based and not as_moves:
        raise InputError("--zero-based is about the columns in moves, so it needs --boards FILE --as-moves")
    if layout is not None and (boards is None or as_moves):
        raise InputError("--layout is about the cells of flat boards, so it needs --boards FILE, without --as-moves")
    check_range("the limit", limit, 0, MAX_LIMIT)
    if seconds is not None:
        check_seconds(seconds)
    if (count := _USUAL_POSITIONS if n is None else read_count(n)) > MAX_POSITIONS:
        raise TooLargeError(f"accuracy takes at most {MAX_POSITIONS:,} random positions, not {count:,}")
    dialect, used_seed = read_dialect(one_based, marks, None, zero_based), chosen_seed(seed)
    setting = Setting(size, k, first, variant, dialect.marks, one_based, cache(warn), zero_based).with_layout(layout)
    given = [] if boards is None else _read(boards, setting, as_moves, out)
    starts = [Position(game) for game in {position.game: None for _, position in given}] or [setting.position()]
    game, loader = starts[0].game, BotLoader(seed=used_seed)
    method = "boards" if given else "all" if are_few(game) and not sample else "random"
    by_start = [players_of(start, *entrants, out=out, loader=loader) for start in starts]
    players = [
        {start.game: each[at] for start, each in zip(starts, by_start, strict=True)} for at in range(len(entrants))
    ]
    names = distinct_names([name or each[game].name for name, each in zip(given_names, players, strict=True)])
    with Stopwatch() as stopwatch, result_file(out, force, "accuracy", starts[0]) as write:
        if method == "random":
            layers = list(random_positions(game, count, used_seed))
        else:
            layers = list(given_positions(given) if given else all_positions(game))
        values = move_values(layers, seconds or max(_USUAL_SECONDS, len(given)))
        solved = SolvedSet.of(layers, values, is_sample=method == "random")
        found = [accuracy_of(name, each, solved, used_seed, limit) for name, each in zip(names, players, strict=True)]
        is_sampled = method == "random" or any(each.method != "exact" for each in found)
        own = some_fields(found[0], "accuracy", "interval", "by_ply", "mistakes")
        result = Accuracy(
            **game_fields(starts[0]),
            first=unusual_first(starts[0]) if len(starts) == 1 else None,
            method=method,
            source=str(boards) if isinstance(boards, str | os.PathLike) else None,
            seed=used_seed if is_sampled else None,
            positions=solved.positions,
            unsettled=solved.unsettled.total(),
            left_out=(len(given) or sum(map(len, layers))) - solved.positions - solved.unsettled.total(),
            **(own if len(found) == 1 else dict.fromkeys(own)),
            strategies=tuple(found),
            seconds=stopwatch.seconds(),
        )
        rows = ({"strategy": each.strategy, **plain(ply)} for each in found for ply in each.by_ply)
        write(Rows(PlyAccuracy, rows) if table == "plies" else result, some_fields(result, "method", "source", "seed"))
    if method == "all":
        note_unused("every position is taken. --sample takes random ones", n=n)
    if not is_sampled:
        note_unused("nothing was sampled", seed=seed)
    if not needs_search(game):
        note_unused("the whole board was solved", seconds=seconds)
    return result


def _check_options(
    has_boards: bool, as_moves: bool, one_based: bool, marks: object, samples: bool, table: str | None, out: object
) -> None:
    if has_boards and samples:
        raise InputError("-n and --sample take positions from random play, so they cannot go with --boards")
    if not has_boards and (as_moves or marks is not None):
        raise InputError("--as-moves and --marks say what the lines of --boards hold, so they need --boards FILE")
    if one_based and not as_moves:
        raise InputError("--one-based is about the numbers in moves, so it needs --boards FILE --as-moves")
    if as_moves:
        note_unused("it is about the numbers in a board, and not in moves", marks=marks)
    if table is not None:
        check_choice("the table", table, ("strategies", "plies"))
        if out is None:
            raise InputError("--table says what --out holds, so it needs --out FILE.parquet or --out FILE.csv")


def _read(
    boards: PathLike | Iterable[Any], setting: Setting, as_moves: bool, out: PathLike | None
) -> list[tuple[int, Position]]:
    """Each with its line. One bad line is an error, since a figure without it would be of another test set."""
    lines: Iterable[tuple[int, Any, str | None]]
    if isinstance(boards, str | os.PathLike):
        path = local_path(boards)
        check_spares(out, [path])
        lines, place = read_lines(path, setting, as_moves), f"{path}, line"
    else:
        lines, place = ((number, board, None) for number, board in enumerate(boards, 1)), "board"

    def read(board: BoardLike | None, moves: Moves | None = None, first: str | None = None) -> Position:
        return setting._replace(first=first or setting.first).position(board, moves)

    found: list[tuple[int, Position]] = []
    for number, board, turn in lines:
        try:
            found.append((number, position_of(read, board, turn, as_moves)))
        except InputError as error:
            raise InputError(f"{place} {number}: {error}") from None
        if (size := found[-1][1].game.size) != (usual := found[0][1].game.size):
            raise InputError(f"{place} {number}: this board is {size}, and the first is {usual}")
    if not found:
        raise InputError("there are no boards")
    return found
