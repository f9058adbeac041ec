"""Counts a strategy's losing games up to symmetry, even if the strategy is not symmetric itself.

Let U be the set of games that have some image which the strategy can play and lose. The classes are the orbits of U.
By Burnside's lemma, their number is the sum, over the games of U, of how many symmetries leave the game unchanged,
divided by the number of symmetries.

A forward pass finds that sum. It follows unfinished games, each turned so that its position is canonical, and merges
those that agree in three things:

- the position;
- the *playable* symmetries, which turn the game so far into one that the strategy could have played;
- the *fixing* symmetries, which leave every move so far unchanged.

A *state* is a position's key and then one more word, with a byte for each of those two sets.
"""

from collections.abc import Sequence

import numpy as np

from ttt_fast.game import Position, win_for
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.positions import Array, Policy, Positions
from ttt_fast.kernels.base.keys import ABSENT, KeyCounter, Words
from ttt_fast.kernels.reach import LINE_MADE, edges_from, images_of, turns_of
from ttt_fast.runtime import progress
from ttt_fast.runtime.threads import check_stop

_MOVES_AT_ONCE = 250_000


class _Symmetries:
    def __init__(self, start: Position) -> None:
        moves = np.array(start.place_symmetries())
        self.order, self.turns = len(moves), turns_of(start, len(moves))
        self.inverses = np.argsort(moves, 1)
        members = 1 << np.arange(self.order)
        self.fixing = members @ (moves == np.arange(moves.shape[1]))  # [place]
        held = (np.arange(1 << self.order)[:, None] & members) != 0

        def turned_sets(images: Words) -> Words:
            """[h, set], from images[h, g, place]."""
            numbers = (images[:, :, None] == moves).all(3).argmax(2)
            return np.asarray(np.bitwise_or.reduce(np.where(held, 1 << numbers[:, None], 0), 2))

        # Once a game is turned by h, g after the inverse of h gives what g gave, and h after that fixes what g fixed.
        after_inverse = np.array([moves[:, inverse] for inverse in self.inverses])
        self.playable_after_turn = turned_sets(after_inverse)
        self.fixing_after_turn = turned_sets(np.array([h[each] for h, each in zip(moves, after_inverse, strict=True)]))


def losing_classes(graph: Graph, policy: Policy, side: int, losing_games: int, can_lose: Sequence[Array]) -> int:
    """can_lose[depth][slot]: some losing game passes through it."""
    start = graph.start
    if not losing_games or len(start.symmetries) == 1:
        return losing_games
    group = _Symmetries(start)
    # For a symmetric policy, U is just the losing games, and the identity adds 1 for each. The pass then need only
    # follow the games that some other symmetry fixes.
    known = int(policy.symmetric)
    total, every = known * losing_games, (1 << group.order) - 1
    numbers = np.int64 if losing_games * group.order**2 < 2**63 and graph.places <= 20 else np.object_
    states, counts = np.append(Positions.at(start).keys, every | (every << 8))[None], np.ones(1, numbers)
    with progress.task("Sorting losses by symmetry", graph.places) as advance:
        for depth in range(graph.places):
            following, at_once = KeyCounter(states.shape[1], numbers=numbers), _MOVES_AT_ONCE // graph.places
            for first in range(0, len(states), at_once):
                check_stop()
                some = states[first : first + at_once]
                here = Positions(start, depth, np.ascontiguousarray(some[:, :-1]))
                own = policy if here.mover == side else None
                places = here.open_places()
                playable = _playable_moves(graph, group, own, can_lose[depth], here, some[:, -1] & 255, places)
                edges = edges_from(start, group.turns, here.mover, here.keys, playable != 0)
                fixing = (some[edges.positions, -1] >> 8) & group.fixing[places[edges.moves, edges.positions]]
                games, over = counts[first + edges.positions], edges.keys[:, 0] == LINE_MADE
                if start.game.line_outcomes[here.mover] == win_for(1 - side):
                    total += sum((games[over] * (np.bitwise_count(fixing[over]) - known)).tolist())
                sets = group.playable_after_turn[edges.turns, playable[edges.moves, edges.positions]]
                sets |= group.fixing_after_turn[edges.turns, fixing] << 8
                going = ~over & (fixing > known)
                following.add(np.column_stack([edges.keys[going], sets[going]]), games[going])
            states, counts = following.index.keys, following.totals[:, 0]
            advance(1)
    return total // group.order


def _playable_moves(
    graph: Graph,
    group: _Symmetries,
    policy: Policy | None,
    can_lose: Array,
    here: Positions,
    sets: Words,
    places: Words,
) -> Array:
    """[move, state]: its playable symmetries under which the game can still be lost, and the move be played.

    `policy` is None if the opponent has the move.
    """
    images, _ = images_of(group.turns, here.keys)
    by_place, still = np.zeros((graph.places, len(here)), np.uint8), np.zeros(len(here), np.uint8)
    for symmetry in range(group.order):
        at = np.flatnonzero((sets >> symmetry) & 1)
        slots = graph.slots(Positions(here.start, here.depth, images[at, symmetry]))
        at = at[slots != ABSENT][can_lose[slots[slots != ABSENT]]]
        still[at] |= 1 << symmetry
        if policy and len(at):
            turned = Positions(here.start, here.depth, images[at, symmetry])
            played = policy.weights(turned, np.int64).astype(np.uint8)
            by_place[group.inverses[symmetry][turned.open_places()], at] |= played << symmetry
    return np.take_along_axis(by_place, places, 0) if policy else still * here.playable()
