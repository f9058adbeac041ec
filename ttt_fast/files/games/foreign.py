"""Games from another program's file. Each is replayed, and then kept, left out or refused."""

from collections.abc import Callable, Iterator

import numpy as np

from ttt_fast.errors import InputError
from ttt_fast.files.games.checks import fault_in
from ttt_fast.files.games.files import GameFiles
from ttt_fast.files.games.formats import Games
from ttt_fast.files.games.layouts import UncheckedGames, refuse_column_0, unchecked_games
from ttt_fast.files.games.players import Names, Players
from ttt_fast.files.games.table import Table
from ttt_fast.files.games.values import DECIDED, SAYS_MOVER, UNSTATED, Array, ValueReader, fallen
from ttt_fast.game import DRAW, NO_MOVE, SIDES, Position
from ttt_fast.kernels.referee import IMPOSSIBLE, UNFINISHED, replayed

_FROM_ONE = "if their numbers count from 1"


def foreign_games(
    files: GameFiles, start: Position, warn: Callable[[str], None], keeps_unfinished: bool, names: Names | None
) -> Iterator[tuple[Games, Players | None]]:
    """Numbers count from 0 unless the user says otherwise. If they might count from 1, the user is told.

    The games come with their players if there are `names` to number those.
    """
    path, replay = files.path, _Replay(files, start, files.dialect.one_based, keeps_unfinished)
    if start.game.has_gravity and not files.dialect.zero_based:
        for table in files.tables:
            refuse_column_0(table, start.game)

    def unfinished_if_from_one() -> float:
        """Infinite if the games cannot be read so. A cell 0 shows that at once."""
        if files.dialect.one_based or not replay.reader.has_numbers or any(table.footer for table in files.tables):
            return np.inf
        other = _Replay(files, start, one_based=True, keeps_unfinished=keeps_unfinished)
        try:
            for _ in other.games(None):
                pass
        except InputError:
            return np.inf
        return other.unfinished

    try:
        yield from replay.games(names)
    except InputError as error:
        if unfinished_if_from_one() < np.inf:
            raise InputError(f"the games in {path} replay only {_FROM_ONE}: if they do, give --one-based") from error
        raise
    unfinished, from_one = replay.unfinished, unfinished_if_from_one()
    if from_one < unfinished:
        raise InputError(f"more of the games in {path} are whole {_FROM_ONE}: if they do, give --one-based")
    if from_one == unfinished:
        warn(f"{path} is read with numbers from 0. Its games also replay {_FROM_ONE}: if they do, give --one-based")
    if unfinished and not keeps_unfinished:
        warn(f"left out {_games(unfinished)} that {path} does not finish")
    if replay.others:
        warn(f"left out {_games(replay.others)} in {path} that {replay.other_starter}")


def _games(count: int) -> str:
    return "1 game" if count == 1 else f"{count:,} games"


class _Replay:
    """One pass over the tables."""

    def __init__(self, files: GameFiles, start: Position, one_based: bool, keeps_unfinished: bool) -> None:
        self._keeps_unfinished = keeps_unfinished
        self._files, self._path, self._start = files, files.path, start
        self._tables = [table for table in files.tables if not table.ours]
        self.reader = ValueReader(start.game, files.dialect._replace(one_based=one_based))
        self.whole = self.unfinished = self.others = 0  # the games so far; `others` were begun by the other side
        other = SIDES[1 - start.game.first]
        self.other_starter = f"{other.upper()} started: --first {other} asks about those"

    def games(self, names: Names | None) -> Iterator[tuple[Games, Players | None]]:
        for table in self._tables:
            for stated in unchecked_games(table, self.reader, names):
                games, chosen = self._checked(table, stated)
                players = stated.players or (names and names.in_footer(table, len(stated.rows)))
                yield games, players.of(chosen) if players else None
        if not all(table.may_resign for table in self._tables):
            self._refuse_fragments(self.unfinished, self.unfinished + self.whole)
        elif self.unfinished and not self.whole and not self._keeps_unfinished:
            other = "" if self._tables[0].rules else ". For another game, give --size and -k"
            raise InputError(
                f"no game in {self._path} is played to the end of {self._start.game}, and those that end early, as by "
                f"a forfeit, are left out{other}"
            )
        if not self.whole and not self.unfinished and len(self._tables) == len(self._files.tables):
            but = f" but those that {self.other_starter}" if self.others else ""
            raise InputError(f"{self._path} holds no games{but}")

    def _refuse_fragments(self, unfinished: int, games: int) -> None:
        if 2 * unfinished > games:
            raise InputError(
                f"the rows of {self._path} are not whole games of {self._start.game}: {unfinished:,} of {games:,} stop "
                "before the end. A game needs both players' moves, in turn. For another game, give --size and -k"
            )

    def _checked(self, table: Table, stated: UncheckedGames) -> tuple[Games, slice | Array]:
        """The games that are kept, and which of the stated ones they are."""
        moves, is_asked_about = self._without_marks(table, stated)
        if self.reader.zero_based:
            moves = fallen(moves, self._start)
        outcomes = replayed(self._start, moves)
        is_wrong, is_whole, winners = outcomes == IMPOSSIBLE, outcomes < UNFINISHED, stated.winners
        if winners is not None:
            agrees = (winners == outcomes) | ((winners == DECIDED) & (outcomes != DRAW))
            is_wrong |= (winners != UNSTATED) & ~np.where(is_whole, agrees, table.may_resign)
        is_wrong &= is_asked_about
        if is_wrong.any():
            if len(outcomes) > 1 and not table.may_resign:  # a likelier cause than this one game
                self._refuse_fragments(int((outcomes == UNFINISHED).sum()), len(outcomes))
            game = int(is_wrong.argmax())
            winner = UNSTATED if winners is None else int(winners[game])
            fault = fault_in(self._start, moves[:, game].tolist(), winner, self.reader.one_based)
            raise InputError(
                f"{table.where(stated.rows[game])}: an impossible game of {self._start.game} "
                f"that {'XO'[self._start.game.first]} starts: {fault}"
            )
        kept = is_asked_about & (is_whole | self._keeps_unfinished)
        self.whole += int((is_asked_about & is_whole).sum())
        self.unfinished += int((is_asked_about & ~is_whole).sum())
        self.others += int((~is_asked_about).sum())
        chosen = slice(None) if kept.all() else kept
        return (moves[:, chosen], outcomes[chosen], None if stated.counts is None else stated.counts[chosen]), chosen

    def _without_marks(self, table: Table, stated: UncheckedGames) -> tuple[Array, Array]:
        """The cells alone; and [game]: whether it was begun by the side that the question is about."""
        moves, begun_by = stated.moves, np.zeros((2, len(stated.rows)), np.bool_)
        if stated.starters is not None:
            begun_by |= stated.starters == np.arange(2)[:, None]
        if moves.max(initial=0) >= SAYS_MOVER:
            for depth, marks in enumerate(moves.clip(0) // SAYS_MOVER, self._start.ply):
                begun_by[depth % 2] |= marks & 1 != 0
                begun_by[1 - depth % 2] |= marks & 2 != 0
            moves = np.where(moves == NO_MOVE, moves, moves % SAYS_MOVER)
        is_muddled = begun_by.all(0)
        if is_muddled.any():
            raise InputError(f"{table.where(stated.rows[int(is_muddled.argmax())])}: X and O do not move in turn")
        return moves, ~begun_by[1 - self._start.game.first]
