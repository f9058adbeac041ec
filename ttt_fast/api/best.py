"""Ranks the moves of a position.

Perfect play on 3x3 needs only the standard library. The other methods import what they need when they are used.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ttt_fast.errors import InputError, check_choice, check_seconds, note_unused, warn
from ttt_fast.files.paths import PathLike, check_spares
from ttt_fast.game import Game, Position, Size
from ttt_fast.notation.boards import ZERO_BASED_UNUSED, BoardLike, Moves, Setting
from ttt_fast.notation.marks import Columns, Dialect, read_dialect
from ttt_fast.notation.moves import column_of, play_moves
from ttt_fast.results.base import game_fields, some_fields
from ttt_fast.results.fields import Odds
from ttt_fast.results.goals import PAYOFFS, leaders, priorities, worth
from ttt_fast.results.odds import chances_of, fractions_of, intervals_of, rates_of
from ttt_fast.results.positions import Best, RatedMove, SolvedMove
from ttt_fast.results.saving import result_file
from ttt_fast.runtime.interrupts import one_question
from ttt_fast.solving.perfect_play import solver_for

if TYPE_CHECKING:
    from ttt_fast.bots.loader import PlayerMaker
    from ttt_fast.bots.loading import Strategy
    from ttt_fast.files.games.collection import RecordedGames
    from ttt_fast.players.book import Book


_GOOD_ENOUGH = {"draw": ("draw",), "safe": ("win", "draw")}
_DECIDED = ("win", "loss")
_MOST_SUGGESTED, _USUAL_SECONDS = 5, 10
LAYOUT_UNUSED = "--layout is about the cells of a flat board, so it needs a board, or --boards without --as-moves"


Ranking = tuple[tuple[int, ...], Sequence[SolvedMove | RatedMove]]


@one_question()
def best(
    board: BoardLike | None = None,
    *,
    moves: Moves | None = None,
    size: Size | None = None,
    k: int | None = None,
    variant: str | None = None,
    first: str | None = None,
    play: "Strategy | None" = None,
    against: "Strategy | None" = None,
    games: PathLike | None = None,
    goal: str = "score",
    seconds: float | None = None,
    one_based: bool = False,
    zero_based: bool = False,
    layout: str | None = None,
    marks: str | Sequence[Any] | None = None,
    columns: Columns | None = None,
    out: PathLike | None = None,
    force: bool = False,
) -> Best:
    """Ranks every legal move on `board`, or after `moves`, by perfect play, searched for at most `seconds` (10).

    Or by one of: the exact odds when both sides go on to `play` a strategy; the best reply `against` an opponent's
    strategy; the recorded `games` in a file or folder. `goal` is "win", "draw", "safe" or "score".
    `one_based` says that the numbers in `games`, or else in `moves`, count from 1. `marks` are the numbers that mean
    X, O and empty. `columns` gives the names of the columns in `games`, as in {"game": "ID", "move": "Square"}.
    `zero_based` says that the numbers in both are columns from 0. With `layout="columns"`, a flat board is written
    column by column, each from the bottom. `out` is a .parquet or .csv file for the moves.
    """
    if layout is not None and board is None:
        raise InputError(LAYOUT_UNUSED)
    setting = Setting(size, k, first, variant).with_layout(layout)
    dialect = read_dialect(one_based, marks, columns, zero_based)
    adviser = Adviser(setting, dialect, play, against, games, goal, seconds, has_moves=moves is not None)
    position = adviser.position(board, moves)
    if board is None and moves is None and games is None:
        note_unused("no board is given", marks=marks)
    with result_file(out, force, "moves", position) as write:
        if out is not None:
            check_spares(out, adviser.inputs(position))
        result = adviser.advise(position)
        write(result, some_fields(result, "method", "source", "goal"))
    return result


class Adviser:
    """One way of ranking, for one board or many. For `many`, recorded games are read once, into memory.

    Unless it `shows_games`, a move has no continuation, which takes far longer to find than its value.
    """

    def __init__(
        self,
        setting: Setting,
        dialect: Dialect,
        play: "Strategy | None" = None,
        against: "Strategy | None" = None,
        games: PathLike | None = None,
        goal: str = "score",
        seconds: float | None = None,
        has_moves: bool = False,
        many: bool = False,
        shows_games: bool = True,
    ) -> None:
        check_choice("the goal", goal, PAYOFFS)
        self.seconds = _USUAL_SECONDS if seconds is None else seconds
        check_seconds(self.seconds)
        methods = [name for name, each in (("play", play), ("against", against), ("games", games)) if each is not None]
        if len(methods) > 1:
            raise InputError(f"--{methods[0]} and --{methods[1]} are different ways to rank moves: give one")
        if dialect.one_based and games is None and not has_moves:
            raise InputError("--one-based goes with moves or --games. As a strategy, write 'games:PATH --one-based'")
        if dialect.zero_based and games is None and not has_moves:
            raise InputError(ZERO_BASED_UNUSED)
        if dialect.renamed and games is None:
            raise InputError("--columns goes with --games. As a strategy, write 'games:PATH --columns ROLE=NAME'")
        if methods:
            note_unused(f"--{methods[0]} does not search", seconds=seconds)
        if has_moves and games is None:
            note_unused("it is about the numbers in a board, and not in moves", marks=dialect.marks)
        self.method, self.goal, self.many = methods[0] if methods else "perfect", goal, many
        self._shown = _DECIDED if shows_games else ()
        self.warnings: list[str] = []  # so far
        self.setting = setting._replace(
            marks=dialect.marks,
            one_based=dialect.one_based and games is None,
            zero_based=dialect.zero_based and has_moves,
            warn=cache(warn if many else self.warnings.append),
        )
        if dialect.one_based and games is not None and has_moves:
            self.setting.warn("--one-based is about the file of --games, so numbers in the moves still count from 0")
        self._strategy = against if play is None else play
        self._source: str | None = None
        self._recorded_start: Position | None = None
        # What has been read, by game. A file of boards may mix them.
        self._strategies: dict[Game, PlayerMaker] = {}
        self._records: dict[Game, tuple[RecordedGames, Book | None]] = {}
        if self._strategy is not None:
            from ttt_fast.bots.loading import name_of

            self._source = name_of(self._strategy)
        if games is not None:
            from ttt_fast.files.games.collection import recorded_start, setting_among
            from ttt_fast.files.games.files import GameFiles

            self._source, self._files = str(games), GameFiles(games, dialect)
            if has_moves and self._files.tables[0].footer:  # our own files hold cells, so only the moves have columns
                self._files.dialect = dialect._replace(zero_based=False)
            self._recorded_start = recorded_start(self._files, setting)
            if self._recorded_start:
                self.setting = setting_among(self._recorded_start, self.setting)

    def advise(self, position: Position) -> Best:
        self.open_source(position)
        rank = {"perfect": self._by_perfect_play, "games": self._by_games}.get(self.method, self._by_odds)
        cells, ranked = ((), ()) if position.result else rank(position)
        if position.game.has_gravity:
            ranked = [replace(move, column=column_of(move.cell, position.game)) for move in ranked]
        return Best(
            **game_fields(position),
            board=str(position),
            turn=None if position.result else position.turn,
            result=position.result,
            completed_line=position.cells_in_lines or None,
            method=self.method,
            source=self._source,
            goal=self.goal,
            best=cells,
            suggested=cells or _advice(ranked),
            moves=tuple(ranked),
            warnings=tuple(self.warnings) or None,
        )

    def position(self, board: BoardLike | None, moves: Moves | None = None, first: str | None = None) -> Position:
        """What the user leaves unsaid about the game is taken from the recorded games, if they say."""
        setting, known = self.setting._replace(first=first or self.setting.first), self._recorded_start
        if not known or (board is not None and moves is not None):
            return setting.position(board, moves)
        from ttt_fast.files.games.collection import position_among

        board = str(known) if board is None and moves is None else board
        position = position_among(known, setting._replace(zero_based=False), board)
        return position if moves is None else play_moves(position, moves, zero_based=setting.zero_based)

    def open_source(self, position: Position) -> None:
        """Reads the strategy or the recorded games, unless that is done."""
        if self._strategy is not None:
            self._player_maker(position)
        if self.method == "games":
            self._recorded(position)

    def inputs(self, position: Position) -> Sequence[Path]:
        """The files that it reads."""
        if self._strategy is not None:
            return self._player_maker(position)(position).inputs
        return self._files.files if self.method == "games" else ()

    def _player_maker(self, position: Position) -> "PlayerMaker":
        from ttt_fast.bots.loading import read_strategy

        if position.game not in self._strategies:
            assert self._strategy is not None
            self._strategies[position.game] = read_strategy(self._strategy, position, many_starts=self.many)
        return self._strategies[position.game]

    def _recorded(self, position: Position) -> "tuple[RecordedGames, Book | None]":
        from ttt_fast.files.games.collection import RecordedGames

        if position.game not in self._records:
            games, book = RecordedGames(self._files, position, self.warnings.append), None
            if self.many:
                from ttt_fast.players.book import Book

                book = Book(str(self._source), games, games.start)
            self._records[position.game] = games, book
        return self._records[position.game]

    def _ranked(self, position: Position, odds: Mapping[int, Sequence[Any]], moves: list[RatedMove]) -> Ranking:
        worths = {cell: worth(self.goal, position.mover, each) for cell, each in odds.items()}
        return leaders(worths), sorted(moves, key=lambda move: -round(worths.get(move.cell, -2), 12))

    def _by_games(self, position: Position) -> Ranking:
        games, book = self._recorded(position)
        games.check_covers(position)
        replies = (book or games).replies(position).tolist()
        moves, odds = [], {}
        for cell in position.legal_moves:
            counts = Odds(*replies[cell])
            if total := sum(counts):
                moves.append(
                    RatedMove(cell, rates_of(counts), games=total, counts=counts, intervals=intervals_of(counts))
                )
                odds[cell] = [Fraction(count, total) for count in counts]
            else:
                moves.append(RatedMove(cell, games=0, counts=counts))
        return self._ranked(position, odds, moves)

    def _by_odds(self, position: Position) -> Ranking:
        from ttt_fast.graph.odds import against_anyone, at_start, best_replies, odds_by_move
        from ttt_fast.graph.tree import on_graph
        from ttt_fast.players.player import after_openings

        player = self._player_maker(position)(position)
        policy = player.required_policy()
        if self.method == "play":
            after_any_move = after_openings(player, position, 1).required_policy()
            found = odds_by_move(position, (after_any_move, after_any_move))
        else:
            replies = partial(
                best_replies, me=position.mover, opponent=policy, goals=priorities(self.goal, position.mover)
            )
            found = on_graph(
                position, against_anyone(policy, 1 - position.mover), lambda graph: at_start(replies(graph))
            )
        by_cell = dict(zip(position.open_cells, found.tolist(), strict=True))
        odds = {cell: by_cell[cell] for cell in position.legal_moves}
        moves = [RatedMove(cell, chances_of(each), fractions_of(each)) for cell, each in odds.items()]
        return self._ranked(position, odds, moves)

    def _by_perfect_play(self, position: Position) -> Ranking:
        solver = solver_for(position)
        verdicts = solver.solve(self.seconds)
        moves = [
            SolvedMove(
                cell, *verdicts[cell], solver.continuation(cell) if verdicts[cell].value in self._shown else None
            )
            for cell in sorted(
                verdicts, key=lambda cell: (verdicts[cell].standing, cell if verdicts[cell].value else 0)
            )
        ]
        good = [move.cell for move in moves if move.value in _GOOD_ENOUGH.get(self.goal, ())]
        leading = [move.cell for move in moves if verdicts[move.cell].standing == verdicts[moves[0].cell].standing]
        # Unless a win is known, an unsettled move may be the best of all. It is, if only its mirror images do not lose.
        if not good and moves[0].value != "win" and any(move.value is None for move in moves):
            hopeful = tuple(sorted(move.cell for move in moves if move.value != "loss"))
            return hopeful if hopeful == position.mirror_images(hopeful[0]) else (), moves
        return tuple(sorted(good or leading)), moves


def _advice(moves: Sequence[SolvedMove | RatedMove]) -> tuple[int, ...]:
    hopeful = [move.cell for move in moves if isinstance(move, SolvedMove) and move.value != "loss"]
    return tuple(hopeful[:_MOST_SUGGESTED])
