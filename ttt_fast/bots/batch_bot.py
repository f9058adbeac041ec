"""The player of a user's function of many boards, such as a network."""

import numpy as np
from numpy.typing import NDArray

from ttt_fast.bots.answers import why_illegal
from ttt_fast.bots.arrays import drawn_from, fault_of, legal_cells, open_weights, parts_of, policy_weights
from ttt_fast.bots.batches import BatchQuestion
from ttt_fast.bots.local import LocalRunner
from ttt_fast.bots.questions import BotError, Reply
from ttt_fast.bots.remote import WorkerRunner
from ttt_fast.errors import InputError, warn
from ttt_fast.game import Position
from ttt_fast.graph.positions import Array, Numbers, Positions
from ttt_fast.kernels.base.keys import Words
from ttt_fast.players.player import ANY_NUMBER, PolicyPlayer, SamplesError
from ttt_fast.players.tabulation import FEW_PLACES
from ttt_fast.runtime import stopwatch
from ttt_fast.runtime.threads import check_stop

_ROUNDING = 1e-3  # of a chance. A network's sums are rounded in another order in another batch, which is not sampling.
_PROBED_MOVES, _SECONDS_FOR_PROBES = 6, 5.0
_FEWEST_ROWS_TO_PROBE, _ROWS_A_TRY, _FEWEST_TRIES, _MOST_TRIES = 32, 256, 3, 48
# The root of a count of independent rows has a standard deviation of about 0.5, so chance does not spread it this far.
_MOST_SPREAD = 5.5
_RARELY = 0.02  # the share of moves that rounding might change


class BatchBot(PolicyPlayer):
    """Every figure assumes that it answers each row of a batch by itself. So that is checked."""

    calls_python = wants_large_batches = True
    assumption = "the bot's answer depends on the board alone. It gave the same one in two different batches"

    def __init__(self, name: str, runner: LocalRunner | WorkerRunner) -> None:
        self.name, self._runner, self._how_it_samples = name, runner, ""
        self.travels, self.runs_in, self.inputs = runner.travels, runner.processes, runner.files
        self._probed_depths: set[int] = set()
        self._seconds_left = _SECONDS_FOR_PROBES
        self._shares_a_coin = self._heeds_the_batch = False
        self._shuffles = 0

    def check_policy(self) -> None:
        if self._how_it_samples:
            raise SamplesError(self.name, self._how_it_samples)

    def tabulates(self, start: Position, games: float = ANY_NUMBER) -> bool:
        return len(start.open_cells) <= FEW_PLACES

    def choose(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        if self._is_time_to_probe(positions):
            self._probe(positions, draws)
        if not self._shares_a_coin:
            return self._cells(positions, draws).answers
        rows = [slice(at, at + 1) for at in range(len(draws))]
        return np.concatenate([self._cells(positions[one], draws[one]).answers for one in rows])

    def _is_time_to_probe(self, positions: Positions) -> bool:
        """Once at each of its first few moves."""
        is_over = self._shares_a_coin or self._seconds_left <= 0 or len(self._probed_depths) == _PROBED_MOVES
        return not is_over and positions.depth not in self._probed_depths and len(positions) >= _FEWEST_ROWS_TO_PROBE

    def _probe(self, positions: Positions, draws: NDArray[np.float64]) -> None:
        """Asks it about some of the rows again and again, to see whether their answers are independent."""
        self._probed_depths.add(positions.depth)
        rows = np.arange(_ROWS_A_TRY) % len(positions)
        positions, draws = positions[rows], draws[rows]
        tries = self._tries(positions, draws)
        if _vary_together(tries, positions.start.game.cells):
            self._shares_a_coin = True
            warn(
                f"{self.name} tosses one coin for a whole batch, so its games would not be independent. It is asked "
                "about one board at a time, which is slow. To be quick, return weights, or toss a coin for each row"
            )
        elif (tries == tries[0]).all() and not self._heeds_the_batch:
            order = self._shuffled(len(rows))
            others = self._cells(positions[order], draws[order], len(tries)).answers
            if (others != tries[0][order]).mean() > _RARELY:
                self._heeds_the_batch = True
                warn(
                    f"{self.name} answers a board by its place in the batch, or by the rest of the batch. So its games "
                    "are not independent, and no interval can be trusted. Is its key fixed, or is it in training mode?"
                )

    def _tries(self, positions: Positions, draws: NDArray[np.float64]) -> Words:
        """[try, position]: the cell. There are only a few tries if it shows no sign of sampling."""
        ends = stopwatch.now() + self._seconds_left
        tries, samples = list[Words](), bool(self._how_it_samples)
        while len(tries) < _FEWEST_TRIES or (samples and len(tries) < _MOST_TRIES and stopwatch.now() < ends):
            reply = self._cells(positions, draws, len(tries))
            tries.append(reply.answers)
            samples = samples or bool(reply.traits) or (tries[-1] != tries[0]).any()
        self._seconds_left = ends - stopwatch.now()
        return np.array(tries)

    def _shuffled(self, count: int) -> Words:
        """Rows for another batch, which has them all in a new order, and many copies of one of them."""
        self._shuffles += 1
        chance = np.random.default_rng(self._shuffles)
        return chance.permutation(np.append(np.arange(count), np.full(count // 4 + 3, chance.integers(count))))

    def _cells(self, positions: Positions, draws: NDArray[np.float64], trial: int | None = None) -> Reply:
        reply = self._ask(positions, int(draws[0] * 2**53) if trial is None else trial, trial is not None)
        return reply._replace(answers=drawn_from(self.name, positions, reply.answers, draws))

    def weights(self, positions: Positions, numbers: Numbers) -> Array:
        return policy_weights(positions, list(map(self._fixed_weights, parts_of(positions))), numbers)

    def _fixed_weights(self, positions: Positions) -> Array:
        """It is asked again in another batch, since the same one would hide an answer that depends on it."""
        self.check_policy()
        rows, first = self._shuffled(len(positions)), self._ask(positions, 0, is_trial=True)
        again = self._ask(positions[rows], 1, is_trial=True)
        weights = open_weights(self.name, positions, first.answers)
        both = weights[:, rows], open_weights(self.name, positions[rows], again.answers)
        before, after = (each / each.max(0).astype(np.float64) for each in both)
        differs = (~np.isclose(before, after, rtol=_ROUNDING, atol=1e-30) | ((before == 0) != (after == 0))).any(0)
        if again.traits:  # and not in the first call, in which a library may set itself up
            self._how_it_samples = "it draws random numbers"
        elif differs.any():
            board = positions.position(int(rows[differs.argmax()]))
            self._how_it_samples = f"it gave two different answers on the board {board}, in two batches"
        self.check_policy()
        return weights

    def _ask(self, positions: Positions, seed: int, is_trial: bool) -> Reply:
        check_stop()
        grids = positions.grids()
        reply = self._runner.ask_batch(BatchQuestion(grids, seed, is_trial))
        if isinstance(error := reply.answers, BotError):
            raise InputError(f"the bot {self.name} {error.what} on boards of shape {grids.shape}") from error.__cause__
        return reply._replace(answers=self._read(positions, grids, *reply.answers))

    def _read(self, positions: Positions, grids: Array, found: Array, text: str) -> Array:
        """[position]: legal cells. Or [position, cell]: weights as floats, not yet checked."""
        game, cells = positions.start.game, positions.start.game.cells
        shape = found.shape
        by_column = (len(grids), game.columns) if game.has_gravity else None
        if len(grids) == 1 and (shape in ((), (cells,), grids.shape[1:]) or (1, *shape) == by_column):  # squeezed
            found = found[None]
        if found.shape == by_column:
            found = np.tile(found, game.rows)
        if found.shape in ((len(grids), cells), grids.shape) and found.dtype.kind in "biuf":
            floats = np.float32 if found.dtype == np.float32 else np.float64
            return np.ascontiguousarray(found, floats).reshape(-1, cells)
        if found.shape not in ((len(grids),), (len(grids), 1)) or found.dtype.kind not in "iu":
            what = f"{found.dtype} of shape {shape}" if shape else text
            raise InputError(
                f"the bot {self.name} returned {what} for boards of shape {grids.shape}. It must return whole cell "
                f"numbers of shape ({len(grids)},), or weights of shape ({len(grids)}, {cells})"
                + (f" or {by_column}" if by_column else "")
            )
        found, at = legal_cells(positions, found.ravel())
        if at is not None:
            position = positions.position(at)
            raise fault_of(self.name, position, f"played {found[at]}", why_illegal(position, int(found[at])))
        return found.astype(np.int64)


def _vary_together(tries: Words, cells: int) -> bool:
    """Whether the number of rows that play some cell, or that change their move, varies more than chance allows."""
    counts = [[*np.bincount(each, minlength=cells), (each != tries[-1]).sum()] for each in tries[:-1]]
    return bool(np.ptp(np.sqrt(counts), axis=0).max() > _MOST_SPREAD)
