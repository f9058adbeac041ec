"""The rules that look ahead. OpenSpiel comes with the extra `bench`."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from harness import Row, faster, rates_in_turn, timed
from playing import speed

import ttt_fast


def their_mcts(game: Any, playouts: int, exploration: float) -> Any:
    """Plain UCT in C++, as ours is: one rollout for each node, and no solver."""
    import pyspiel

    return pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), exploration, playouts, 1000, False, 1, False)


def their_game(side: int, k: int) -> Any:
    import pyspiel

    return pyspiel.load_game("tic_tac_toe" if side == 3 else f"mnk(m={side},n={side},k={k})")


def our_playouts(side: int, playouts: int, games: int) -> float:
    """A second, in the search for the first move. The rest of each game is random, and costs next to nothing."""
    return playouts * speed(f"gt=1: mcts-{playouts}", games, size=(side, side))


def their_playouts(side: int, playouts: int, searches: int) -> float:
    game = their_game(side, 5)
    bot = their_mcts(game, playouts, 1)
    return playouts * searches / timed(lambda: [bot.step(game.new_initial_state()) for _ in range(searches)])


def speeds() -> Iterator[Row]:
    for side, ours, theirs in ((3, 2000, 100), (15, 300, 1)):
        own, other = rates_in_turn(
            3, partial(our_playouts, side, 1000, ours), partial(their_playouts, side, 1000, theirs)
        )
        yield Row(
            f"`mcts-1000`, {side}x{side}", f"{own:,.0f} playouts/s", f"OpenSpiel: {other:,.0f}", f"{own / other:,.1f}"
        )
    for rules, games in (("minimax-4", 5000), ("strong", 1000)):
        measures = (partial(speed, *each, size="15x15") for each in ((rules, games), ("expert", 30_000)))
        ours, theirs = rates_in_turn(5, *measures)
        yield faster(f"`{rules}`, 15x15", ours, "`expert`", theirs)


def margin(wins: int, losses: int, games: int) -> str:
    """With a 95% interval. One win and one loss are added to its spread, so that a clean sweep has one too."""
    mean = (wins - losses) / games
    spread = (wins + losses + 2) / (games + 2) - ((wins - losses) / (games + 2)) ** 2
    return f"{mean:+.3f} ± {1.96 * math.sqrt(spread / games):.3f}, in {games:,} games"


def against_open_spiel(side: int, k: int, playouts: int, exploration: float, games: int) -> str:
    game, returns = their_game(side, k), Counter[float]()
    bot = their_mcts(game, playouts, exploration)
    for number in range(games):
        state, marks = game.new_initial_state(), ["."] * side**2
        while not state.is_terminal():
            if state.current_player() == number % 2:
                ask = partial(ttt_fast.simulate, start="".join(marks), k=k, n=1, by="opening", threads=1)
                cell = ask(f"gt={state.move_number() + 1}: mcts-{playouts}").groups[0].cell
            else:
                cell = bot.step(state)
            marks[cell] = "XO"[state.current_player()]
            state.apply_action(cell)
        returns[state.returns()[number % 2]] += 1
    return margin(returns[1], returns[-1], games)


def strengths() -> Iterator[Row]:
    for side, k, playouts, games in ((3, 3, 30, 4000), (6, 4, 200, 600)):
        for exploration in (0.5, 1, 2):
            found = against_open_spiel(side, k, playouts, exploration, games)
            yield Row(f"`mcts-{playouts}`, {side}x{side}, k={k}", f"OpenSpiel's, with c={exploration}", found)
    named = "intermediate", "weighted", "weighted-lowest", "expert"
    for other in (*named, "win, block, fork, block-fork, liveliest(nearest)", "mcts-10000"):
        games = 200 if "mcts" in other else 5000
        as_x, as_o = (
            ttt_fast.simulate(*pair, size="15x15", n=games, seed=1).counts
            for pair in (("strong", other), (other, "strong"))
        )
        yield Row("`strong`, 15x15", f"`{other}`", margin(as_x.x + as_o.o, as_x.o + as_o.x, 2 * games))
