"""Games from another program's file. Each is replayed, and then kept, left out or refused."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from ttt_fast.errors import InputError
from ttt_fast.game import DRAW, NO_MOVE, SIDES, Position
from ttt_fast.kernels.referee import IMPOSSIBLE, UNFINISHED, replayed
from ttt_fast.notation.marks import Numbering
from ttt_fast.recorded.checks import fault_in
from ttt_fast.storage.games.files import GameFiles
from ttt_fast.storage.games.from_parquet import Games
from ttt_fast.storage.games.layouts import Stated, stated_games
from ttt_fast.storage.games.table import Table
from ttt_fast.storage.games.values import DECIDED, SAYS_MOVER, UNSTATED, Array, Meanings

_FROM_ONE = "if their numbers count from 1"


def foreign_games(
    files: GameFiles, start: Position, numbering: Numbering, warn: Callable[[str], None]
) -> Iterator[Games]:
    """Numbers count from 0 unless the user says otherwise. If they might count from 1, the user is told."""
    path, reading = files.path, _Reading(files, start, numbering)

    def unfinished_if_from_one() -> float:
        """Infinite if the games cannot be read so. A cell 0 shows that at once."""
        if numbering.one_based or not reading.meanings.has_numbers or any(table.footer for table in files.tables):
            return np.inf
        other = _Reading(files, start, numbering._replace(one_based=True))
        try:
            for _ in other.games():
                pass
        except InputError:
            return np.inf
        return other.found["unfinished"]

    try:
        yield from reading.games()
    except InputError as error:
        if unfinished_if_from_one() < np.inf:
            raise InputError(f"the games in {path} replay only {_FROM_ONE}: if they do, give --one-based") from error
        raise
    unfinished, other_side, from_one = reading.found["unfinished"], reading.found["other"], unfinished_if_from_one()
    if from_one < unfinished:
        raise InputError(f"more of the games in {path} are whole {_FROM_ONE}: if they do, give --one-based")
    if from_one == unfinished:
        warn(f"{path} is read with numbers from 0. Its games also replay {_FROM_ONE}: if they do, give --one-based")
    if unfinished:
        warn(f"left out {_games(unfinished)} that {path} does not finish")
    if other_side:
        warn(f"left out {_games(other_side)} in {path} that {reading.other_starter}")


def _games(count: int) -> str:
    return f"{count:,} game{'s' * (count != 1)}"


class _Reading:
    """One pass over the tables."""

    def __init__(self, files: GameFiles, start: Position, numbering: Numbering) -> None:
        self._files, self._path, self._start = files, files.path, start
        self._tables = [table for table in files.tables if not table.ours]
        self.meanings, self.found = Meanings(start.game, numbering), Counter[str]()
        other = SIDES[1 - start.mover]
        self.other_starter = f"{other.upper()} started: --first {other} asks about those"

    def games(self) -> Iterator[Games]:
        for table in self._tables:
            yield from (self._checked(table, stated) for stated in stated_games(table, self.meanings))
        self._refuse_fragments(self.found["unfinished"], self.found["unfinished"] + self.found["whole"])
        if not self.found["whole"] and len(self._tables) == len(self._files.tables):
            but = f" but those that {self.other_starter}" * bool(self.found["other"])
            raise InputError(f"{self._path} holds no games{but}")

    def _refuse_fragments(self, unfinished: int, games: int) -> None:
        if 2 * unfinished > games:
            raise InputError(
                f"the rows of {self._path} are not whole games of {self._start.game}: {unfinished:,} of {games:,} stop "
                "before the end. A game needs both players' moves, in turn. For another game, give --size and -k"
            )

    def _checked(self, table: Table, stated: Stated) -> Games:
        moves, is_asked_about = self._without_marks(table, stated)
        outcomes = replayed(self._start, moves)
        is_wrong, is_whole = outcomes == IMPOSSIBLE, outcomes < UNFINISHED
        if (winner := stated.winner) is not None:
            is_wrong |= (winner != UNSTATED) & ~(
                is_whole & ((winner == outcomes) | ((winner == DECIDED) & (outcomes != DRAW)))
            )
        if (is_wrong := is_wrong & is_asked_about).any():
            self._refuse_fragments(int((outcomes == UNFINISHED).sum()) * (len(outcomes) > 1), len(outcomes))
            game = int(is_wrong.argmax())
            fault = fault_in(self._start, moves[:, game].tolist(), UNSTATED if winner is None else int(winner[game]))
            raise InputError(
                f"{table.where(stated.rows[game])}: an impossible game of {self._start.game} "
                f"that {'XO'[self._start.game.first]} starts: {fault}"
            )
        kept = is_whole & is_asked_about
        whole, asked_about = int(kept.sum()), int(is_asked_about.sum())
        self.found.update(whole=whole, unfinished=asked_about - whole, other=len(kept) - asked_about)
        chosen = slice(None) if kept.all() else kept
        return moves[:, chosen], outcomes[chosen], None if stated.copies is None else stated.copies[chosen]

    def _without_marks(self, table: Table, stated: Stated) -> tuple[Array, Array]:
        """The cells alone; and [game]: whether it was begun by the side that the question is about."""
        moves, begun_by = stated.moves, np.zeros((2, len(stated.rows)), np.bool_)
        if stated.starter is not None:
            begun_by |= stated.starter == np.arange(2)[:, None]
        if moves.max(initial=0) >= SAYS_MOVER:
            for depth, marks in enumerate(moves.clip(0) // SAYS_MOVER):
                begun_by[depth % 2] |= marks & 1 != 0
                begun_by[1 - depth % 2] |= marks & 2 != 0
            moves = np.where(moves == NO_MOVE, moves, moves % SAYS_MOVER)
        if (is_muddled := begun_by.all(0)).any():
            raise InputError(f"{table.where(stated.rows[int(is_muddled.argmax())])}: X and O do not move in turn")
        return moves, ~begun_by[1 - self._start.mover]
