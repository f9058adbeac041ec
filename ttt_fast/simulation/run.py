"""A run of simulated games, and the tasks that it splits into. A task is a range of games."""

import hashlib
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_fast.game.position import Position
from ttt_fast.graph.policy import Match
from ttt_fast.kernels.base.keys import Words
from ttt_fast.kernels.planes.evaluator import KernelPlayer
from ttt_fast.kernels.planes.plane import BLOCK
from ttt_fast.kernels.planes.rollout import new_results, play
from ttt_fast.players.rule_player import RulePolicy, new_player, workspace
from ttt_fast.players.tabulation import bot_tables
from ttt_fast.rules.program import Program, compile_look_up
from ttt_fast.runtime.cluster import Workers


class Tally(NamedTuple):
    by_length: Words  # [moves played, outcome]
    by_opening: Words  # [cell, outcome]


class Games(NamedTuple):
    moves: NDArray[np.int16]  # [move, game]: -1 once the game is over
    winners: NDArray[np.int16]  # 0 for a draw, 1 for X, 2 for O


@dataclass(frozen=True)
class Run:
    """All that decides the games. It pickles, so a worker elsewhere plays the same ones."""

    start: Position
    players: tuple[KernelPlayer, ...]
    identities: tuple[str, ...]  # each side's rules spelled out, or a digest of its table
    needs_solution: bool
    seed: int
    count_openings: bool = False

    def games_at_once(self, recorded: bool) -> int:
        """About 20 ms of `win, block`; or, when they are recorded, about 10 million moves."""
        places = len(self.start.open_cells)
        games = (1 << 24) // max(places, 9) if recorded else (1 << 29) // (max(places, 9) * self.start.game.cells)
        return max(1 << games.bit_length() - 1, BLOCK)

    def play(self, games: range, recorded: bool = False) -> tuple[Tally, Games]:
        board, block, solved = workspace(self.start, self.needs_solution)
        results = new_results(board, self.count_openings, len(games) if recorded else 0)
        play(board, block, solved, *self.players, results, self.seed, games.start, len(games))
        record = Games(results.moves.array[:, : len(games)], results.winners.array[: len(games)])
        return Tally(results.by_length.array, results.by_opening.array), record

    def tally(self, games: range) -> Tally:
        return total(self.play(batch)[0] for batch in split(games, self.games_at_once(recorded=False)))


def new_run(start: Position, match: Match, seed: int, count_openings: bool = False) -> Run:
    players, identities, tables = [], [], bot_tables(start, match)
    for side, policy in enumerate(match):
        if isinstance(policy, RulePolicy):
            players.append(policy.player)
            identities.append(str(policy.rules))
        else:
            table = tables.get(side) or getattr(policy, "table", None)  # none for a bot that never gets a move
            players.append(new_player(compile_look_up(start.game) if table else Program(start.game), table))
            identities.append(
                "table " + hashlib.sha256(b"".join(part.tobytes() for part in table or ())).hexdigest()[:16]
            )
    needs_solution = any(isinstance(policy, RulePolicy) and policy.needs_solution for policy in match)
    return Run(start, tuple(players), tuple(identities), needs_solution, seed, count_openings)


def tally_games(run: Run, games: int, workers: Workers) -> Generator[Tally, None, None]:
    batch = run.games_at_once(recorded=False)
    batches = min(max(games // batch // (4 * workers.count), 1), workers.most_batches)
    return workers.map(run.tally, split(range(games), batches * batch))


def split(games: range, size: int) -> Iterator[range]:
    return (games[first : first + size] for first in range(0, len(games), size))


def total(tallies: Iterable[Tally]) -> Tally:
    return reduce(lambda a, b: Tally(a.by_length + b.by_length, a.by_opening + b.by_opening), tallies)
