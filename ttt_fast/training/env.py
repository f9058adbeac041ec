"""Gymnasium environments: many games side by side, or one."""

from contextlib import ExitStack
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ttt_fast.bots.loading import Strategy, players_of
from ttt_fast.errors import InputError, MustBeAskedError, TooLargeError, check_range
from ttt_fast.game import Size, X, read_sides
from ttt_fast.graph.history import History, TooManyAtOnceError
from ttt_fast.graph.positions import Array, Positions
from ttt_fast.kernels.base.keys import HALF, LOW_HALF, Words, key_width
from ttt_fast.kernels.base.pointers import Pointer
from ttt_fast.kernels.referee import MOST_TABLED_PLACES, MOVE, WAIT, line_table, make_moves, open_lines_of
from ttt_fast.notation.boards import Setting
from ttt_fast.players.player import Player, drawn_cells
from ttt_fast.runtime.interrupts import one_question

try:
    import gymnasium
    from gymnasium import spaces
    from gymnasium.vector import AutoresetMode, VectorEnv
    from gymnasium.vector.utils import batch_space
except ImportError as error:
    raise ImportError('an environment needs Gymnasium 1.1 or later: in a checkout, pip install ".[rl]"') from error

MAX_CELLS_IN_ALL = 1 << 26
Info = dict[str, Any]
Mask = NDArray[np.bool_]


class _ActionSpace(spaces.Discrete):
    """Its `sample` takes our masks, which are bool. Gymnasium's takes only int8."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(None if mask is None else np.asarray(mask, np.int8), probability)


class _CellInEachGame(spaces.MultiDiscrete):
    """Its `sample` takes our array of masks. Gymnasium's takes only a tuple of them, and draws one game at a time."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if isinstance(mask, np.ndarray) and probability is None:
            return (self.np_random.random((len(self.nvec), self.nvec[0])) + mask).argmax(1)
        return super().sample(None if mask is None else tuple(np.asarray(mask, np.int8)), probability)


class Env(VectorEnv[Array, ArrayLike, Array]):
    """`n` games. An observation is 1 for the marks of the side that you play, -1 for the other's and 0 for open cells.

    With no `opponent` you play both sides, and always see the board as the side to move does. With one, you play
    `side`: "x", "o", or "both" for a fair coin in each game, and a step includes the opponent's reply.
    The reward is 1, 0 or -1 for the side that you moved, and a move on a taken cell loses.
    Under gravity an action is a column, from 0.
    The step after a game's end ignores its action, and begins a new game. `num_envs` is Gymnasium's name for `n`.
    """

    metadata: ClassVar[Info] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]
    _programs: ExitStack | None = None  # the opponent's. Gymnasium may close an Env whose constructor failed.

    def __init__(
        self,
        n: int = 1,
        size: Size | None = None,
        k: int | None = None,
        opponent: Strategy | None = None,
        side: str = "x",
        seed: int | None = None,
        *,
        num_envs: int | None = None,
        variant: str | None = None,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise InputError(f"an environment draws nothing, so render_mode must be None, not {render_mode!r}")
        self._start = Setting(size, k, None, variant).position()
        self._sides = read_sides(side)
        if opponent is None and side != "x":
            raise InputError(f"side={side!r} needs an opponent: with none, you make the moves of both sides")
        game = self._start.game
        self.num_envs = n = _number_of_games(n, num_envs, game.cells)
        self.single_observation_space = spaces.Box(-1, 1, (game.rows, game.columns), np.int8)
        self._actions = game.columns if game.has_gravity else game.cells
        self.single_action_space = _ActionSpace(self._actions)
        self.observation_space = batch_space(self.single_observation_space, n)
        self.action_space = _CellInEachGame(np.full(n, self._actions))
        self._our_sampler = self.action_space.np_random
        self._lines = open_lines_of(self._start)
        self._has_line = Pointer(line_table(self._start, X)) if game.cells <= MOST_TABLED_PLACES else None
        self._keys = Pointer(np.zeros((n, key_width(game.cells)), np.int64))  # the mover's marks are where X's would be
        self._is_over = np.zeros(n, np.bool_)
        self._has_begun = False
        self._seed(seed)
        with one_question() as programs:
            self._opponent = None if opponent is None else players_of(self._start, opponent)[0]
            self._history = None
            if self._opponent and self._opponent.bot:
                self._history = programs.enter_context(History.at(self._start, np.zeros(n, np.int64)))
            self._programs = programs.pop_all()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Begins every game or, once they have begun, only those in options["reset_mask"]."""
        new_games = np.ones(self.num_envs, np.bool_)
        if options and "reset_mask" in options:
            mask = np.asarray(options["reset_mask"], np.bool_)
            if mask.shape != new_games.shape:
                raise InputError(f"reset_mask must have the shape {new_games.shape}, not {mask.shape}")
            if self._has_begun:
                new_games = mask
        self._seed(seed)
        self._has_begun = True
        self._is_over[new_games] = False
        self._keys.array[new_games] = 0
        if self._opponent:
            self._reply(self._opponent, self._opened_by_opponent(new_games))
        return self._observed()

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        if not self._has_begun:
            raise InputError("call reset() before step()")
        was_over, moving = self._is_over, ~self._is_over
        orders = moving.view(np.int8)  # CLEAR is 0, and MOVE is 1
        rewards, is_over = self._carry_out(orders, self._cells(actions, moving))
        if self._opponent:
            self._keys.array[is_over] = _swapped(self._keys.array[is_over])  # no reply will turn these boards back
            results, ends = self._reply(self._opponent, self._opened_by_opponent(was_over) | (moving & ~is_over))
            rewards -= results
            is_over |= ends
        self._is_over = is_over.copy()
        boards, info = self._observed()
        return boards, rewards, is_over, np.zeros(self.num_envs, np.bool_), info

    def close_extras(self, **options: Any) -> None:
        if self._programs:
            self._programs.close()

    def _seed(self, seed: int | None) -> None:
        """Seeds the games, and the action space too unless the user has seeded it."""
        if seed is None:
            return
        check_range("the seed", seed, 0, 2**128)
        super().reset(seed=int(seed))
        if self.action_space.np_random is self._our_sampler:
            self.action_space.seed(int(seed) + 1)
            self._our_sampler = self.action_space.np_random

    def _cells(self, actions: ArrayLike, moving: Mask) -> Words:
        given, count, game = np.asarray(actions), self._actions, self._start.game
        kind = "column" if game.has_gravity else "cell"
        if given.shape != moving.shape or given.dtype.kind not in "iu":
            raise InputError(
                f"step takes whole {kind} numbers of shape {moving.shape}, not {given.dtype} of shape {given.shape}"
            )
        cells = np.asarray(given, np.int64)
        unsigned = cells.view(np.uint64)  # so that one quick pass finds the negative ones too
        if unsigned.max() >= count:
            wrong = np.flatnonzero((unsigned >= count) & moving)
            if len(wrong):
                at = wrong[0]
                raise InputError(f"the action of game {at} is {given[at]}, and {kind}s are numbered 0 to {count - 1}")
        if game.has_gravity:  # a full column gives its top cell, which is taken
            open_rows = (self._boards()[np.arange(len(cells)), :, cells % count] == 0).sum(1)
            return np.asarray((open_rows - 1).clip(0) * count + cells)
        return cells

    def _opened_by_opponent(self, new_games: Mask) -> Mask:
        if self._history:
            self._history.begin_again(new_games, self.np_random.integers(2**53, size=new_games.sum()))
        return new_games & (self.np_random.choice(self._sides, self.num_envs) != X)

    def _carry_out(self, orders: NDArray[np.int8], cells: Words) -> tuple[NDArray[np.float32], Mask]:
        """Gives each mover's result, and whether its move ended the game."""
        results, is_over = Pointer(np.empty(len(cells), np.float32)), Pointer(np.empty(len(cells), np.bool_))
        if self._history:
            moving = np.flatnonzero(orders == MOVE)
            self._history.moves[moving, self._depths()[moving]] = cells[moving]
        make_moves(
            self._lines, self._has_line, len(cells), self._keys, Pointer(orders), Pointer(cells), results, is_over
        )
        return results.array, is_over.array

    def _reply(self, opponent: Player, games: Mask) -> tuple[NDArray[np.float32], Mask]:
        """The opponent moves in those games. It is asked about one depth at a time."""
        cells, depths = np.zeros(self.num_envs, np.int64), self._depths()
        for depth in np.unique(depths[games]).tolist():
            asked = np.flatnonzero(games & (depths == depth))
            keys = self._keys.array[asked]
            positions = Positions(self._start, depth, _swapped(keys) if depth % 2 else keys)
            draws = self.np_random.random(len(asked))
            try:
                cells[asked] = opponent.choose(positions.in_games(self._history, asked), draws)
            except TooManyAtOnceError:
                cells[asked] = _by_board(opponent, positions, draws)
        return self._carry_out(np.where(games, MOVE, WAIT).astype(np.int8), cells)

    def _depths(self) -> Words:
        return np.bitwise_count(self._keys.array.view(np.uint64)).sum(1, np.int64)

    def _boards(self) -> Array:
        return Positions(self._start, 0, self._keys.array).grids()  # at depth 0 the mover is X

    def _observed(self) -> tuple[Array, Info]:
        boards = self._boards()
        is_open = boards.reshape(self.num_envs, -1)[:, : self._actions] == 0  # a column is open if its top cell is
        return boards, {"action_mask": is_open, "_action_mask": np.ones(self.num_envs, np.bool_)}


class SingleEnv(gymnasium.Env[Array, Any]):
    """One game of `Env`, for libraries such as Stable-Baselines3. After its end, call `reset`."""

    def __init__(
        self,
        size: Size | None = None,
        k: int | None = None,
        opponent: Strategy | None = None,
        side: str = "x",
        *,
        variant: str | None = None,
        render_mode: None = None,
    ) -> None:
        self._env = Env(1, size, k, opponent, side, variant=variant, render_mode=render_mode)
        self.observation_space = self._env.single_observation_space
        self.action_space = self._env.single_action_space
        self._goes_on = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._env.np_random = self.np_random
        boards, info = self._env.reset()
        self._goes_on = True
        return boards[0], {"action_mask": info["action_mask"][0]}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if not self._goes_on:
            raise InputError("call reset() before step(), and again after each game's end")
        boards, rewards, is_over, _, info = self._env.step(np.ravel(action))
        self._goes_on = not is_over[0]
        return boards[0], float(rewards[0]), bool(is_over[0]), False, {"action_mask": info["action_mask"][0]}

    def action_masks(self) -> Mask:
        """[action]: whether it is legal. MaskablePPO calls this."""
        _, info = self._env._observed()
        return info["action_mask"][0]

    def close(self) -> None:
        self._env.close()


def _by_board(opponent: Player, positions: Positions, draws: NDArray[np.float64]) -> Words:
    """For the caller's own object that changes. It cannot get its games in turn, so what it keeps must be a cache."""
    try:
        return drawn_cells(positions, opponent.required_policy().weights(positions, np.float64), draws)
    except MustBeAskedError:
        raise InputError(
            f"{opponent.name} keeps state, so as one object it cannot play many games side by side. "
            "Pass Class.method or a callable class, give it as FILE.py:FUNCTION, or use one game"
        ) from None


def _number_of_games(n: int, num_envs: int | None, cells: int) -> int:
    if num_envs is not None:
        if n not in (1, num_envs):
            raise InputError(f"n={n} and num_envs={num_envs} are both the number of games: give one")
        n = num_envs
    most = MAX_CELLS_IN_ALL // cells
    if isinstance(n, int | np.integer) and n > most:
        raise TooLargeError(f"an Env holds at most {most:,} games of {cells} cells, not {n:,}")
    check_range("the number of games", n, 1, most)
    return int(n)


def _swapped(keys: Words) -> Words:
    """With each side's marks given to the other."""
    return (keys << HALF) | ((keys >> HALF) & LOW_HALF)
