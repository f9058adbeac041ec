"""Counts a strategy's losing games up to symmetry, even if the strategy is not symmetric itself.

Let U be the set of games that have some image which the strategy can play and lose. The classes are the orbits of U.
By Burnside's lemma, their number is the sum, over the games of U, of how many symmetries leave the game unchanged,
divided by the number of symmetries.

A forward pass finds that sum. It follows unfinished games, and merges those that agree in three things:

- the position;
- the *playable* symmetries, which turn the game so far into one that the strategy could have played;
- the *fixing* symmetries, which leave every move so far unchanged.
"""

from collections.abc import Sequence

import numpy as np

from ttt_fast import progress
from ttt_fast.game import win_for
from ttt_fast.graph.passes import Graph
from ttt_fast.graph.positions import Array, Policy, Positions
from ttt_fast.kernels.base.keys import HALF, KeyCounter, Words
from ttt_fast.kernels.layers.layout import MAX_GRAPH_PLACES, images_of, mask_images

# A state is a position's key, with the two sets of symmetries in the spare bits of its halves.
_MARKS = (1 << MAX_GRAPH_PLACES) - 1
_PLAYABLE, _FIXING = MAX_GRAPH_PLACES, HALF + MAX_GRAPH_PLACES
_AT_ONCE = 1 << 14


class _Group:
    def __init__(self, graph: Graph) -> None:
        moves = np.array(graph.start.place_symmetries())
        self.order, self._images = len(moves), mask_images(moves.tolist())
        self._inverses = np.argsort(moves, 1)
        members = 1 << np.arange(self.order)
        self.fixing = members @ (moves == np.arange(graph.places))  # [place]
        # Once a game is turned by h, the symmetry that gives what g gave is g after the inverse of h.
        after = np.array([[moves.tolist().index(g[inverse].tolist()) for g in moves] for inverse in self._inverses])
        held = (np.arange(1 << self.order)[:, None] & members) != 0
        self._turned_sets = np.bitwise_or.reduce(np.where(held, 1 << after[:, None], 0), 2)  # [h, set]

    def images(self, states: Words) -> Words:
        """[symmetry, state]: the key of each image of the state's position."""
        x, o = images_of(self._images, states & _MARKS), images_of(self._images, (states >> HALF) & _MARKS)
        return x | (o.astype(np.int64) << HALF)

    def playable_after(self, policy: Policy, graph: Graph, depth: int, states: Words) -> Array:
        """[place, state]: the symmetries under which the policy may play the place."""
        playable = np.zeros((graph.places, len(states)), np.int64)
        for symmetry, keys in enumerate(self.images(states)):
            at = np.flatnonzero((states >> (_PLAYABLE + symmetry)) & 1)
            if len(at):
                turned = Positions(graph.start, depth, keys[at, None])
                places = self._inverses[symmetry][turned.open_places()]
                playable[places, at] |= policy.weights(turned, np.int64) << symmetry
        return playable

    def still_losing(self, graph: Graph, can_lose: Array, states: Words) -> Words:
        """Takes from each state the playable symmetries whose image of the position can no longer be lost."""
        states = states.copy()
        for symmetry, keys in enumerate(self.images(states)):
            states &= ~((~can_lose[graph.slots(keys)]).astype(np.int64) << (_PLAYABLE + symmetry))
        return states

    def least(self, states: Words) -> Words:
        """Turns each state to its canonical position, so that more of them merge.

        A state whose game is still fixed by more than the identity is left as it is.
        """
        images, fixing = self.images(states), states >> _FIXING
        turn = np.where(fixing == 1, images.argmin(0), 0)
        playable = self._turned_sets[turn, (states >> _PLAYABLE) & 255]
        return images[turn, np.arange(len(states))] | (playable << _PLAYABLE) | (fixing << _FIXING)


def losing_classes(graph: Graph, policy: Policy, side: int, losing_games: int, can_lose: Sequence[Array]) -> int:
    """can_lose[depth][slot]: some losing game passes through it."""
    if not losing_games:
        return 0
    group = _Group(graph)
    # For a symmetric policy, U is just the losing games, and the identity adds 1 for each. The pass then need only
    # follow the games that some other symmetry fixes.
    known = int(policy.symmetric)
    total, every = known * losing_games, (1 << group.order) - 1
    states, counts = np.array([(every << _PLAYABLE) | (every << _FIXING)]), np.ones(1, np.int64)
    with progress.task("Sorting losses by symmetry", graph.places) as advance:
        for depth in range(graph.places):
            mover, following = (graph.start.mover + depth) % 2, KeyCounter(1)
            for first in range(0, len(states), _AT_ONCE):
                some = group.still_losing(graph, can_lose[depth], states[first : first + _AT_ONCE])
                if mover == side:
                    playable = group.playable_after(policy, graph, depth, some)
                else:
                    is_open = (~(some | (some >> HALF)) >> np.arange(graph.places)[:, None]) & 1
                    playable = is_open * ((some >> _PLAYABLE) & 255)
                places, at = np.nonzero(playable)
                keys = (some[at] & (_MARKS | (_MARKS << HALF))) | (1 << (places + mover * HALF))
                fixing, games = (some[at] >> _FIXING) & group.fixing[places], counts[first + at]
                over = graph.has_line[mover].array[(keys >> (mover * HALF)) & _MARKS]
                if graph.start.game.line_outcomes[mover] == win_for(1 - side):
                    total += int(games[over] @ (np.bitwise_count(fixing[over]) - known))
                going = ~over & (fixing > known)
                children = keys | (playable[places, at] << _PLAYABLE) | (fixing << _FIXING)
                following.add(group.least(children[going])[:, None], games[going])
            states, counts = following.index.keys[:, 0], following.totals[:, 0]
            advance(1)
    return total // group.order
