"""Many games side by side, as a Gymnasium vector environment."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttt_fast.errors import InputError, check_range
from ttt_fast.game import Assumes, Size, X, read_sides
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.interrupts import one_question
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, Words, key_width
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.referee import MOST_TABLED_PLACES, MOVE, WAIT, line_table, make_moves, open_lines_of
from ttt_fast.notation.boards import Setting
from ttt_fast.players.loading import Strategy, players_of
from ttt_fast.players.player import Player

try:
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError('Env needs Gymnasium 1.1 or later: in a checkout, pip install ".[rl]"') from error

MAX_CELLS_IN_ALL = 1 << 26
Info = dict[str, Any]
Mask = NDArray[np.bool_]


class Env(VectorEnv[Array, ArrayLike, Array]):
    """`n` games. An observation is 1 for the marks of the side that you play, -1 for the other's and 0 for open cells.

    With no `opponent` you play both sides, and always see the board as the side to move does. With one, you play
    `side`: "x", "o", or "both" for a fair coin in each game, and a step includes the opponent's reply.
    The reward is 1, 0 or -1 for the side that you moved, and a move on a taken cell loses.
    The step after a game's end ignores its action, and begins a new game.
    """

    metadata: ClassVar[Info] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(
        self,
        n: int = 1,
        size: Size | None = None,
        k: int | None = None,
        opponent: Strategy | None = None,
        side: str = "x",
        seed: int | None = None,
    ) -> None:
        self._start, self._sides = Setting(size, k).position(), read_sides(side)
        game = self._start.game
        game.require("Env", Assumes.LINES_WIN)
        check_range(f"the number of games on {game.size}", n, 1, MAX_CELLS_IN_ALL // game.cells)
        self.num_envs = n = int(n)
        self.single_observation_space = spaces.Box(-1, 1, (game.rows, game.columns), np.int8)
        self.single_action_space = spaces.Discrete(game.cells)
        self.observation_space = batch_space(self.single_observation_space, n)
        self.action_space = batch_space(self.single_action_space, n)
        self._lines, self._keys = open_lines_of(self._start), Pointer(np.zeros((n, key_width(game.cells)), np.int64))
        self._has_line = Pointer(line_table(self._start, X)) if game.cells <= MOST_TABLED_PLACES else None
        self._is_over, self._has_begun = np.zeros(n, np.bool_), False
        self._seed(seed)
        with one_question() as programs:
            self._opponent = None if opponent is None else players_of(self._start, opponent)[0]
            self._programs = programs.pop_all()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begins every game again, or only those in options["reset_mask"]."""
        self._seed(seed)
        self._has_begun = True
        again = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), np.bool_)
        self._is_over &= ~again
        self._keys.array[again] = 0
        if self._opponent:
            self._reply(self._opponent, self._opened_by_opponent(again))
        return self._observed()

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        if not self._has_begun:
            raise InputError("call reset() before step()")
        was_over, moving = self._is_over, ~self._is_over
        rewards, is_over = self._carry_out(moving.view(np.int8), self._cells(actions, moving))  # each is CLEAR or MOVE
        if self._opponent:
            self._keys.array[is_over] = _swapped(self._keys.array[is_over])
            results, ends = self._reply(self._opponent, self._opened_by_opponent(was_over) | (moving & ~is_over))
            rewards, is_over = rewards - results, is_over | ends
        self._is_over, (boards, info) = is_over.copy(), self._observed()
        return boards, rewards, is_over, np.zeros(self.num_envs, np.bool_), info

    def close_extras(self, **options: Any) -> None:
        self._programs.close()

    def _seed(self, seed: int | None) -> None:
        if seed is not None:
            check_range("the seed", seed, 0, 2**128)
            super().reset(seed=int(seed))
            self.action_space.seed(int(seed) + 1)

    def _cells(self, actions: ArrayLike, moving: Mask) -> Words:
        given, cells = np.asarray(actions), self._start.game.cells
        if given.shape != moving.shape or given.dtype.kind not in "iu":
            raise InputError(
                f"step takes whole cell numbers of shape {moving.shape}, not {given.dtype} of shape {given.shape}"
            )
        numbers = np.asarray(given, np.int64)
        if numbers.view(np.uint64).max() >= cells and (is_wrong := (numbers.view(np.uint64) >= cells) & moving).any():
            game = is_wrong.argmax()
            raise InputError(f"the action of game {game} is {given[game]}, and cells are numbered 0 to {cells - 1}")
        return numbers

    def _opened_by_opponent(self, new_games: Mask) -> Mask:
        return new_games & (self.np_random.choice(self._sides, self.num_envs) != X)

    def _carry_out(self, orders: NDArray[np.int8], cells: Words) -> tuple[NDArray[np.float32], Mask]:
        """Gives each mover's result, and whether its move ended the game."""
        results, is_over = Pointer(np.empty(len(cells), np.float32)), Pointer(np.empty(len(cells), np.bool_))
        make_moves(
            self._lines, self._has_line, len(cells), self._keys, Pointer(orders), Pointer(cells), results, is_over
        )
        return results.array, is_over.array

    def _reply(self, opponent: Player, games: Mask) -> tuple[NDArray[np.float32], Mask]:
        """The opponent moves in those games. It is asked about one depth at a time."""
        cells, depths = np.zeros(self.num_envs, np.int64), np.bitwise_count(self._keys.array.view(np.uint64)).sum(1)
        for depth in np.unique(depths[games]).tolist():
            keys = self._keys.array[at := np.flatnonzero(games & (depths == depth))]
            positions = Positions(self._start, depth, _swapped(keys) if depth % 2 else keys)
            cells[at] = opponent.choose(positions, self.np_random.random(len(at)))
        return self._carry_out(np.where(games, MOVE, WAIT).astype(np.int8), cells)

    def _observed(self) -> tuple[Array, Info]:
        boards = Positions(self._start, 0, self._keys.array).grids()  # at depth 0 the mover is X
        is_open = boards.reshape(self.num_envs, -1) == 0
        return boards, {"action_mask": is_open, "_action_mask": np.ones(self.num_envs, np.bool_)}


def _swapped(keys: Words) -> Words:
    """With each side's marks given to the other."""
    return (keys << HALF) | ((keys >> HALF) & LOW_HALF)
