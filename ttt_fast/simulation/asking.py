"""The game loop for players that no kernel can run. At each move it stops, and asks the mover about all live games."""

import copy
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np

from ttt_fast.errors import notices
from ttt_fast.game import DRAW, NO_MOVE, Cells, Position, win_for
from ttt_fast.graph.history import History, TooManyAtOnceError
from ttt_fast.graph.positions import Positions
from ttt_fast.kernels.base.keys import Words, place_numbers
from ttt_fast.kernels.referee import draws_for
from ttt_fast.players.faults import FORFEIT, FaultLog, who_is_out
from ttt_fast.players.player import ANY_NUMBER, Player
from ttt_fast.runtime import progress
from ttt_fast.runtime.threads import on_threads
from ttt_fast.simulation.loops import Loop, Record, Tally, power_of_two_within, split, tally_of

_TASKS_A_THREAD = 4
# Each game may have a copy of a bot, and the time that they take bounds the memory that they can fill.
_SECONDS_IN_STEP, _FIRST_COPIES = 0.5, 8
_STEPS_TO_JUDGE = 4  # how long a run will take


class AskingLoop(Loop):
    """A thread-safe player's moves do not depend on which games are played side by side.

    Another player may be seeded once for all of them. Then the games are grouped in the same way in every run.
    """

    calls_python = True

    def __init__(self, start: Position, players: Sequence[Player], openings: Sequence[Cells] = ()) -> None:
        self._start, self._players, self._place_of = start, players, place_numbers(start)
        self.identities = tuple(f"asked {player.name}" for player in players)
        self.travels = all(player.travels for player in players)
        self._has_bot, self.is_thread_safe = any(each.bot for each in players), all(p.is_thread_safe for p in players)
        is_small = self._has_bot and not any(player.wants_large_batches for player in players)
        self._games_in_step = power_of_two_within((1 << (17 if is_small else 20)) // start.game.cells)
        self.batch = self._games_in_step * (16 if is_small else 4)
        self._threads, self._is_sent, self._copies = 1, False, _FIRST_COPIES
        self._games, self._steps, self._least_seconds = 0, 0, ANY_NUMBER
        self._opening_moves = np.full((len(start.open_cells), len(openings) or 1), NO_MOVE, np.int16)
        for column, cells in zip(self._opening_moves.T, openings, strict=False):
            column[: len(cells)] = cells

    @property
    def shortest_task(self) -> int:
        return _FIRST_COPIES if self._has_bot and self.is_thread_safe else self._games_in_step

    def fitted(self, games: int, threads: int, is_sent: bool) -> "AskingLoop":
        fitted = copy.copy(self)
        fitted._games, fitted._is_sent, fitted._threads = games, is_sent, threads if self.is_thread_safe else 1
        return fitted

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Record]:
        moves = np.full((len(self._start.open_cells), len(games)), NO_MOVE, np.int16)
        outcomes = np.full(len(games), DRAW, np.int16)

        def play_some(some: range) -> Words:
            forfeits = np.zeros(2, np.int64)
            while some:
                most, began = min(player.games_at_once(self._start) for player in self._players), time.monotonic()
                in_step = some if most == ANY_NUMBER else some[: min(int(most), self._copies)]
                if some.start == 0 and self._has_bot and not self.is_thread_safe:
                    in_step = some[:1]  # which shows whether the caller's own object needs its games one at a time
                columns = slice(in_step.start - games.start, in_step.stop - games.start)
                moves[:, columns], outcomes[columns] = NO_MOVE, DRAW
                with suppress(TooManyAtOnceError):
                    forfeits += self._play_in_step(seed, in_step, Record(moves[:, columns], outcomes[columns]))
                    some = some[len(in_step) :]
                    if most != ANY_NUMBER:
                        self._pace(max(time.monotonic() - began, 1e-6) / len(in_step), most)
            return forfeits

        share = len(games) // (_TASKS_A_THREAD * self._threads) if self._threads > 1 else self._games_in_step
        with progress.hidden():
            tasks = split(games, min(max(share, 1), self._games_in_step))
            forfeits = np.sum(list(on_threads(self._threads, play_some, tasks)), 0)
        record = Record(moves, outcomes)
        return tally_of(self._start, record)._replace(forfeits=forfeits, fault_logs=self._hand_over()), record

    def _pace(self, seconds_a_game: float, most: float) -> None:
        """For games that each need their own copy of a bot."""
        if self.is_thread_safe:
            self._copies = int(min(max(_SECONDS_IN_STEP / seconds_a_game, 1), 4 * self._copies, most))
        self._steps, self._least_seconds = self._steps + 1, min(self._least_seconds, seconds_a_game)
        hours = self._least_seconds * self._games / self._threads / 3600
        if self._steps == _STEPS_TO_JUDGE and hours > 0.5:
            notices.warning(
                "Note: a bot keeps state, so it plays each game afresh. At this pace, %s games take %.2g hours",
                f"{self._games:,}",
                hours,
            )

    def _play_in_step(self, seed: int, games: range, record: Record) -> Words:
        """Gives the games that each side forfeited."""
        are_out, loser = who_is_out(self._start, [player.fault_log for player in self._players])
        if loser is not None:
            record.outcomes[:] = win_for(1 - loser)
            return np.array(are_out) * len(games)
        live, forfeits, history = np.arange(len(games)), np.zeros(2, np.int64), None
        if self._has_bot:
            seeds = draws_for(seed, self._start.game.cells, games.start + live)  # at a depth that no move has
            history = History.at(self._start, (seeds * 2**53).astype(np.int64))
            history.can_restart = True
        positions = Positions.at(self._start, len(live)).in_games(history)
        with history or nullcontext():
            while len(live) and positions.move_count:
                mover, cells = positions.mover, self._moves(seed, positions, games.start + live)
                if (lost := cells == FORFEIT).any():
                    forfeits[mover] += lost.sum()
                    record.outcomes[live[lost]] = win_for(1 - mover)
                    positions, live, cells = positions[~lost], live[~lost], cells[~lost]
                record.moves[positions.depth, live] = cells
                if history:
                    history.moves[live, positions.ply] = cells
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

    def _hand_over(self) -> tuple[tuple[int, FaultLog], ...]:
        """What a copy on a cluster has seen of each side since it last said."""
        seen = []
        for side, player in enumerate(self._players if self._is_sent else ()):
            if player.fault_log:
                seen.append((side, replace(player.fault_log)))
                player.fault_log.moves, player.fault_log.seconds = 0, 0
        return tuple(seen)

    def merge_faults(self, tally: Tally) -> None:
        for side, seen in tally.fault_logs:
            if fault_log := self._players[side].fault_log:
                fault_log.add(seen)
