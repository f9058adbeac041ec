"""The game loop for players that no kernel can run. At each move it stops, and asks the mover about all live games."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ttt_fast import progress
from ttt_fast.game import DRAW, NO_MOVE, Cells, Position, win_for
from ttt_fast.graph.positions import Positions
from ttt_fast.kernels.base.keys import Words, place_numbers
from ttt_fast.kernels.referee import draws_for
from ttt_fast.players.conduct import FORFEIT, Conduct
from ttt_fast.players.player import Asking, Player, asking_as, who_is_out
from ttt_fast.players.tabulation import FEW_GAMES, FEW_PLACES
from ttt_fast.runtime.threads import on_threads
from ttt_fast.simulation.loops import Loop, Record, Tally, power_of_two_within, split

_SPREAD = 16  # batches in a short run, and in place of each batch of a long one


class AskingLoop(Loop):
    """A bot's generators are seeded for each move of each batch, so the size of a batch is part of the stream."""

    stream, calls_python = "asked-v1", True

    def __init__(self, start: Position, players: Sequence[Player], openings: Sequence[Cells] = ()) -> None:
        self._start, self._players, self._place_of = start, players, place_numbers(start)
        self.identities = tuple(f"asked {player.name}" for player in players)
        self.travels = all(player.habits.travels for player in players)
        self._games_in_step = power_of_two_within((1 << 20) // start.game.cells)
        self.batch = 4 * self._games_in_step
        self._threads, self._is_sent, self._asking = 1, False, Asking()
        self._opening_moves = np.full((len(start.open_cells), len(openings) or 1), NO_MOVE, np.int16)
        for column, cells in zip(self._opening_moves.T, openings, strict=False):
            column[: len(cells)] = cells

    @property
    def shortest_task(self) -> int:
        return self._games_in_step

    def fitted(self, games: int, threads: int, is_sent: bool) -> "AskingLoop":
        fitted = copy.copy(self)
        fitted._is_sent, fitted._asking = is_sent, Asking(is_spread=is_sent)
        return fitted

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Record]:
        moves = np.full((len(self._start.open_cells), len(games)), NO_MOVE, np.int16)
        outcomes = np.full(len(games), DRAW, np.int16)

        def play_batch(some: range) -> Words:
            columns = slice(some.start - games.start, some.stop - games.start)
            return self._play_batch(seed, some, Record(moves[:, columns], outcomes[columns]))

        with asking_as(self._asking), progress.hidden():
            forfeits = np.sum(list(on_threads(self._threads, play_batch, split(games, self._games_in_step))), 0)
        by_length, by_opening = (np.zeros((rows, 3), np.int64) for rows in (len(moves) + 1, self._start.game.cells))
        np.add.at(by_length, ((moves != NO_MOVE).sum(0), outcomes), 1)
        np.add.at(by_opening, (moves[0], outcomes), moves[0] != NO_MOVE)
        return Tally(by_length, by_opening, forfeits=forfeits, conducts=self._hand_over()), Record(moves, outcomes)

    def _play_batch(self, seed: int, games: range, record: Record) -> Words:
        """Gives the games that each side forfeited."""
        are_out, loser = who_is_out(self._start, self._players)
        if loser is not None:
            record.outcomes[:] = win_for(1 - loser)
            return np.array(are_out) * len(games)
        live, forfeits = np.arange(len(games)), np.zeros(2, np.int64)
        positions = Positions.at(self._start, len(live))
        while len(live) and positions.move_count:
            mover, cells = positions.mover, self._moves(seed, positions, games.start + live)
            if (lost := cells == FORFEIT).any():
                forfeits[mover] += lost.sum()
                record.outcomes[live[lost]] = win_for(1 - mover)
                positions, live, cells = positions[~lost], live[~lost], cells[~lost]
            record.moves[positions.depth, live] = cells
            positions = positions.after(self._place_of[cells])
            ended = positions.made_line(self._place_of[cells])
            record.outcomes[live[ended]] = self._start.game.line_outcomes[mover]
            positions, live = positions[~ended], live[~ended]
        return forfeits

    def _moves(self, seed: int, positions: Positions, games: Words) -> Words:
        """The openings' moves, and after those the mover's."""
        choose, draws = self._players[positions.mover].choose, draws_for(seed, positions.depth, games)
        listed = self._opening_moves[positions.depth]
        if listed.max() == NO_MOVE:
            return choose(positions, draws)
        cells = listed[games % len(listed)].astype(np.int64)
        if (asked := cells == NO_MOVE).any():
            cells[asked] = choose(positions[asked], draws[asked])
        return cells

    def _hand_over(self) -> tuple[tuple[int, Conduct], ...]:
        """What a copy on a cluster has seen of each side since it last said."""
        seen = []
        for side, player in enumerate(self._players if self._is_sent else ()):
            if player.conduct:
                seen.append((side, replace(player.conduct)))
                player.conduct.moves, player.conduct.seconds = 0, 0
        return tuple(seen)

    def take_note(self, tally: Tally) -> None:
        for side, seen in tally.conducts:
            if conduct := self._players[side].conduct:
                conduct.add(seen)


class SpreadLoop(AskingLoop):
    """Plays smaller batches, so that even a short run has one for each of a bot's processes."""

    stream = "asked-v2"

    @staticmethod
    def suits(players: Sequence[Player]) -> bool:
        habits = [player.habits for player in players]
        return any(each.has_copies for each in habits) and not any(each.wants_large_batches for each in habits)

    def fitted(self, games: int, threads: int, is_sent: bool) -> AskingLoop:
        fitted = super().fitted(games, threads, is_sent)
        fitted._games_in_step = power_of_two_within(min(games, self._games_in_step) // _SPREAD)
        fitted._threads = threads if all(player.habits.is_thread_safe for player in self._players) else 1
        boards_recur = games >= FEW_GAMES and len(self._start.open_cells) <= FEW_PLACES
        fitted._asking = Asking(is_spread=True, recalls=boards_recur)
        return fitted
