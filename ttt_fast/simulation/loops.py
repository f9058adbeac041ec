"""What a game loop is, and the three compiled ones. A game's number always gives the same game."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.errors import InputError
from ttt_fast.files.games.distinct import DistinctGames
from ttt_fast.game import NO_MOVE, Cells, O, Position, X
from ttt_fast.kernels.base.keys import COUNT_BITS, KEY_BITS, ShortKeyCounter, Words
from ttt_fast.kernels.base.pointers import Pointer, new_lists, zeros
from ttt_fast.kernels.base.results import Results, new_results
from ttt_fast.kernels.base.stoppable import stoppable
from ttt_fast.kernels.board.balances import new_balances
from ttt_fast.kernels.board.board import new_board, position_on
from ttt_fast.kernels.board.bot_call import new_bot_call
from ttt_fast.kernels.board.rng import new_shuffle
from ttt_fast.kernels.incremental.player import most_lacking, needs_pairs, new_board_player, skips_interpreter
from ttt_fast.kernels.incremental.rollout import play_games
from ttt_fast.kernels.incremental.rule_state import new_rule_state
from ttt_fast.kernels.lanes import MOST_SIDE, new_lanes, play_in_lanes
from ttt_fast.kernels.layers.layout import unsolved
from ttt_fast.kernels.lookahead.rules import lookahead_for
from ttt_fast.kernels.planes.block import Block, geometry_of, new_block
from ttt_fast.kernels.planes.evaluator import new_plane_player, runs_on_planes
from ttt_fast.kernels.planes.plane import BLOCK
from ttt_fast.kernels.planes.rollout import play_blocks
from ttt_fast.players.faults import FaultLog
from ttt_fast.players.player import Compiled
from ttt_fast.rules.program import Program
from ttt_fast.rules.vocabulary import Op
from ttt_fast.runtime.threads import StoppedError

_PACKED_AT_ONCE = 16 * BLOCK  # few enough that their keys stay in the cache


class Tally(NamedTuple):
    by_length: Words  # [moves played, outcome]: games
    by_opening: Words  # [cell, outcome]: games
    first_games: tuple[NDArray[np.int16], ...] = ()  # the moves of those that are among a run's first, as in a Record
    forfeits: Words = np.zeros(2, np.int64)  # [side]: games
    fault_logs: tuple[tuple[int, FaultLog], ...] = ()  # what a cluster's worker saw of each side
    records: tuple["Record", ...] = ()  # of all its games, if the run keeps them


class Record(NamedTuple):
    moves: NDArray[np.int16]  # [move, game]: a cell, or NO_MOVE
    outcomes: NDArray[np.int16]  # [game]


class Loop(ABC):
    identities: tuple[str, ...]  # what X and O play, for a file's footer
    batch: int  # how many games make one call of `play`: few enough that Ctrl-C is answered quickly
    calls_python = False  # then it plays one task at a time on this machine, on threads of its own
    is_thread_safe = True  # if not, its games may also depend on which of them are played together
    travels = True  # whether it can be sent to a cluster
    grain = 1  # the games of a call of `play` must begin at a multiple of this

    @property
    def shortest_task(self) -> int:
        """A run is split only at multiples of this, so that its games are the same however it is split."""
        return max(self.batch // 4, self.grain)

    @abstractmethod
    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Record]:
        """`by_opening` need only be filled if `count_openings` is set, and the Record only if `recorded` is."""

    def fitted(self, games: int, threads: int, is_sent: bool) -> "Loop":
        """For a run of that many games. `is_sent` says that they are played on a cluster."""
        return self

    def merge_faults(self, tally: Tally) -> None:  # noqa: B027
        """Tells its players what their copies did in a run."""

    def count_distinct(self, seed: int, games: range, count_openings: bool, distinct: DistinctGames) -> Tally:
        """Plays the games, and adds them to `distinct`."""
        tallies = []
        for some in split(games, max(self.batch // 4, self.shortest_task)):
            tally, record = self.play(seed, some, count_openings, recorded=True)
            distinct.add(*record)
            tallies.append(tally)
        return total(tallies)


def total(tallies: Iterable[Tally]) -> Tally:
    return reduce(lambda a, b: Tally(*map(operator.add, a, b)), tallies)


def tally_of(start: Position, record: Record) -> Tally:
    moves, outcomes = record
    lengths = (moves != NO_MOVE).sum(0, np.int16)
    by_length = np.bincount(3 * lengths + outcomes, minlength=3 * (len(moves) + 1))
    by_opening = np.bincount((3 * moves[0] + outcomes)[lengths > 0], minlength=3 * start.game.cells)
    return Tally(by_length.reshape(-1, 3), by_opening.reshape(-1, 3))


def power_of_two_within(number: int) -> int:
    return 1 << (max(number, 1).bit_length() - 1)


def _from_results(results: Results, games: int) -> tuple[Tally, Record]:
    record = Record(results.moves.array[:, :games], results.outcomes.array[:games])
    return Tally(results.by_length.array, results.by_opening.array), record


def split(games: range, size: int) -> Iterator[range]:
    return (games[first : first + size] for first in range(0, len(games), size))


class PlaneLoop(Loop):
    """Plays 1,024 games in step, bit-sliced."""

    grain = BLOCK

    @staticmethod
    def can_run(players: Sequence[Compiled]) -> bool:
        return all(runs_on_planes(player.program) for player in players)

    def __init__(self, start: Position, players: Sequence[Compiled]) -> None:
        self._start, self._geometry = start, geometry_of(start)
        self.identities = tuple(player.identity for player in players)
        self._players = [new_plane_player(player.program, player.table) for player in players]
        self._solved = players[X].solved or players[O].solved or unsolved()
        steps_a_game = max(len(start.open_cells), 9) * start.game.cells
        self.batch = max(power_of_two_within((1 << 29) // steps_a_game), BLOCK)  # about 20 ms of `win, block`

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Record]:
        results = new_results(self._start, count_openings, math.ceil(len(games) / BLOCK) * BLOCK if recorded else 0)
        self._play(new_block(self._geometry), results, seed, games)
        return _from_results(results, len(games))

    def count_distinct(self, seed: int, games: range, count_openings: bool, distinct: DistinctGames) -> Tally:
        """Where a whole game fits in a short key, as on 3x3, the kernel packs it."""
        start = self._start
        if (len(start.open_cells) + 1) * start.game.cells.bit_length() > KEY_BITS or len(games) >> COUNT_BITS:
            return super().count_distinct(seed, games, count_openings, distinct)
        block, counter = new_block(self._geometry), ShortKeyCounter()
        results = new_results(start, count_openings, _PACKED_AT_ONCE, packs=True)
        for some in split(games, _PACKED_AT_ONCE):
            self._play(block, results, seed, some)
            counter.add(results.keys.array[: len(some)])
        distinct.add_short_keys(counter)
        return _from_results(results, 0)[0]

    def _play(self, block: Block, results: Results, seed: int, games: range) -> None:
        play_blocks(self._geometry, block, self._solved, *self._players, results, seed, games.start, len(games))


class LaneLoop(Loop):
    """Plays a game in each SIMD lane, between players who win, else block, and else play at random."""

    batch = 1 << 16

    @staticmethod
    def can_run(start: Position, players: Sequence[Compiled]) -> bool:
        """A player has `blocks_by` only if it wins first, and never under gravity."""
        game, taken = start.game, start.marks[X] | start.marks[O]
        has_threat = any(
            (line & marks).bit_count() == game.k - 1 and line & ~taken
            for line in game.line_masks
            for marks in start.marks
        )
        if max(game.rows, game.columns) > MOST_SIDE or has_threat or not BoardLoop.can_run(players):
            return False
        return all(each.blocks_by and each.random_when_quiet for each in (new_board_player(p.program) for p in players))

    @staticmethod
    def beats_planes(start: Position) -> bool:
        """By `crossover` in benchmarks/sizes.py."""
        return start.game.cells > 81

    def __init__(self, start: Position, players: Sequence[Compiled]) -> None:
        self._start, self.identities = start, tuple(player.identity for player in players)
        rules = [new_board_player(player.program) for player in players]
        self._scans = [(each.wins_by == Op.SCAN_WIN, each.blocks_by == Op.SCAN_BLOCK) for each in rules]

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Record]:
        results = new_results(self._start, count_openings, len(games) if recorded else 0)
        play_in_lanes(new_lanes(self._start, self._scans), results, seed, games.start, len(games))
        return _from_results(results, len(games))


class BoardLoop(Loop):
    """Plays one game at a time, which suits large boards. The games begin with the `openings` in turn."""

    @staticmethod
    def can_run(players: Sequence[Compiled]) -> bool:
        return all(player.table is None and player.program.instructions for player in players)

    @staticmethod
    def beats_planes(start: Position, players: Sequence[Compiled]) -> bool:
        """By `crossover` in benchmarks/sizes.py. A seed's games depend on the answer, so no clock may give it.

        It gains most where the planes must look for forks, and where it can skip the rules at most moves.
        """
        programs = [player.program for player in players]
        if any(map(needs_pairs, programs)):
            return start.game.cells > 120
        return start.game.cells > (128 if all(map(skips_interpreter, programs)) else 224)

    def __init__(self, start: Position, players: Sequence[Compiled], openings: Sequence[Cells] = ()) -> None:
        self._start, self.identities = start, tuple(player.identity for player in players)
        self._openings, self._opening_count = new_lists(openings), len(openings)
        self._players = [new_board_player(player.program) for player in players]
        self._programs = [player.program for player in players]
        self._bots = [player.bot for player in players]
        self._most_lacking = most_lacking(self._programs)
        self._solved = players[X].solved or players[O].solved
        longest = max(player.length for player in self._players)
        effort = longest + 2 + max(_effort(start, program) for program in self._programs)
        self.batch = power_of_two_within((1 << 25) // (start.game.cells * effort))  # some tens of ms

    @property
    def shortest_task(self) -> int:
        """A bot may be so slow that a few games are worth a thread."""
        return 8 if any(self._bots) else super().shortest_task

    def play(self, seed: int, games: range, count_openings: bool, recorded: bool) -> tuple[Tally, Record]:
        start, results = self._start, new_results(self._start, count_openings, len(games) if recorded else 0)
        board = new_board(start, self._most_lacking)
        calls = [bot.new_call(start.game) if bot else new_bot_call(start.game) for bot in self._bots if any(self._bots)]
        state, shuffle = new_rule_state(start.game, board, self._programs, calls), new_shuffle(start.open_cells)
        if self._opening_count:
            # Stored folders hold such games under another numbering. No other run has a negative seed, so the parts
            # that finish such a folder cannot repeat its random numbers.
            seed = ~seed
        looks_ahead = any(program.looks_ahead for program in self._programs)

        def play_until(stop: Pointer) -> None:
            with lookahead_for(start, self._programs, stop) as lookahead:
                memory = board, new_balances(start.game), state, shuffle, self._solved, lookahead
                match = *self._players, self._openings, self._opening_count
                play_games(*memory, *match, results, seed, games.start, len(games), stop)

        try:
            if looks_ahead or calls:
                stoppable(play_until)
            else:
                play_until(zeros(1))
        except (StoppedError, InputError):
            raise
        except Exception as error:
            position = position_on(board, start.game)
            if bot := self._bots[position.mover]:
                raise bot.fault(position, int(calls[position.mover].answer.array[0]), error) from None
            raise
        return _from_results(results, len(games))


def _effort(start: Position, program: Program) -> int:
    """Roughly what scoring, a bot or looking ahead costs a move, where a plain rule costs 1."""
    if not program.looks_ahead:
        return 8 * len(program.weights) + 16 * program.has_bot
    places = len(start.open_cells)
    depth = min(program.highest_number(Op.MINIMAX), places // 2)
    if any(each.op == Op.SOLVE for each in program.instructions):
        depth = min(places // 3, 9)
    width = start.game.columns if start.game.has_gravity else places
    leaves = sum(4 * width ** min((each.depth + 1) // 2, places // 4) for each in program.searches)
    return places + min(leaves, 1 << 15) + 4 ** max(depth - 2, 0) // 2 + program.highest_number(Op.MCTS) * places // 2
