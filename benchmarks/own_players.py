"""Users' own players, and training, on one thread. Pgx and PettingZoo come with the extra `bench`."""

import os
import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
from harness import Row, faster, in_turn, output, rates_in_turn, seconds, timed
from playing import speed

import ttt_fast
from ttt_fast.game import new_game

BATCHES = [256, 1024, 4096, 16384, 65536]
STEPS = 32


def random_bot(board: str) -> int:
    return random.choice([cell for cell, mark in enumerate(board) if mark == "."])


@ttt_fast.batch
def uniform(boards: np.ndarray) -> np.ndarray:
    return np.ones((len(boards), boards[0].size), np.float32)


def plain_loop(size: str, games: int) -> float:
    """It checks only the lines through each move, on bitboards, and trusts the bot."""
    game = new_game(size)
    through = [[game.line_masks[line] for line in lines] for lines in game.lines_through]

    def play_one() -> None:
        board, marks = "." * game.cells, [0, 0]
        for ply in range(game.cells):
            cell = random_bot(board)
            board = board[:cell] + "XO"[ply % 2] + board[cell + 1 :]
            mine = marks[ply % 2] = marks[ply % 2] | 1 << cell
            for line in through[cell]:
                if mine & line == line:
                    return

    return games / timed(lambda: [play_one() for _ in range(games)])


def whole_call(bot: Any, size: str, games: int) -> float:
    """With the time that it takes to find that the bot samples, or to tabulate it."""
    return games / timed(partial(ttt_fast.simulate, bot, size=size, n=games, threads=1))


def players() -> Iterator[Row]:
    for size, games in (("3x3", 100_000), ("15x15", 2000)):
        ours, theirs = rates_in_turn(5, partial(whole_call, random_bot, size, games), partial(plain_loop, size, games))
        yield faster(f"a bot that picks at random, {size}", ours, "a plain loop around it", theirs)
    for size, games in (("3x3", 100_000), ("9x9", 5000)):
        ours, theirs = rates_in_turn(
            5, partial(whole_call, uniform, size, 20 * games), partial(whole_call, random_bot, size, games)
        )
        yield faster(f"a batch player, {size}", ours, "that bot", theirs)
    ours, theirs = rates_in_turn(
        3, partial(whole_call, uniform, "9x9", 50_000), partial(speed, "random", 10**6, size="9x9")
    )
    yield faster("a batch player, 9x9", ours, "the rule `random`", theirs)


def legal_actions(batch: int, size: str = "3x3") -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Those of random play, and the boards. They are drawn beforehand, so that only the steps are timed."""
    env, chance, actions = ttt_fast.Env(batch, size), np.random.default_rng(1), []
    boards, info = env.reset()
    seen = []
    for _ in range(STEPS):
        actions.append((chance.random(info["action_mask"].shape) + info["action_mask"]).argmax(1))
        boards, *_, info = env.step(actions[-1])
        seen.append(boards)
    return actions, seen


def our_env(batch: int) -> Callable[[], float]:
    env, (actions, _) = ttt_fast.Env(batch), legal_actions(batch)

    def run() -> None:
        for _ in range(max(16384 // batch, 1)):
            env.reset()
            for each in actions:
                env.step(each)

    return lambda: max(16384, batch) * STEPS / timed(run)


def pgx_env(batch: int) -> Callable[[], float]:
    """Its bare step, which begins no new game and so does less than ours."""
    import jax
    import pgx

    game = pgx.make("tic_tac_toe")
    step, start = jax.jit(jax.vmap(game.step)), jax.vmap(game.init)(jax.random.split(jax.random.PRNGKey(1), batch))
    actions, rounds = [jax.numpy.asarray(each) for each in legal_actions(batch)[0][:8]], 4 * max(16384 // batch, 1)

    def run() -> None:
        for _ in range(rounds):
            state = start
            for each in actions:
                state = step(state, each)
            state.observation.block_until_ready()

    return lambda: batch * rounds * len(actions) / timed(run)


def petting_zoo() -> Callable[[], float]:
    """Without its wrappers, which only check."""
    from pettingzoo.classic.tictactoe.tictactoe import raw_env

    env, games = raw_env(), [random.sample(range(9), 9) for _ in range(2000)]

    def measure() -> float:
        steps = []

        def run() -> None:
            for cells in games:
                env.reset()
                for cell in cells:
                    env.step(cell)
                    steps.append(cell)
                    if env.last()[2]:
                        break

        taken = timed(run)
        return len(steps) / taken

    return measure


def training() -> Iterator[Row]:
    ours, our_batch, pgx, pgx_batch, zoo = output(sys.executable, __file__)
    own = f"{ours:,.0f} steps/s"
    what = f"`Env`, 3x3, best batch {our_batch:,.0f}"
    yield Row(what, own, f"Pgx {version('pgx')}, best batch {pgx_batch:,.0f}: {pgx:,.0f}", f"{ours / pgx:,.2f}")
    yield Row(what, own, f"PettingZoo {version('pettingzoo')}: {zoo:,.0f}", f"{ours / zoo:,.0f}")
    for size in ("3x3", "4x4"):
        boards = np.concatenate(legal_actions(1_000_000 // STEPS, size)[1])
        ttt_fast.values(boards[:1], k=2)  # loads the kernels, but solves another game
        first = timed(partial(ttt_fast.values, boards))
        (later,) = in_turn(3, partial(timed, partial(ttt_fast.values, boards)))
        yield Row(
            f"`values` of a million {size} boards, on all cores", f"{seconds(first)}; once solved, {seconds(later)}"
        )


if __name__ == "__main__":  # JAX takes every core that it sees, so it runs in a process that sees one
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    zoo, *rates = rates_in_turn(5, petting_zoo(), *map(our_env, BATCHES), *map(pgx_env, BATCHES))
    print(*max(zip(rates, BATCHES, strict=False)), *max(zip(rates[len(BATCHES) :], BATCHES, strict=True)), zoo)
