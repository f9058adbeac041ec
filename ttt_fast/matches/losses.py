"""What a list of lost games shows. A hunt gives some of a strategy's, and its tree of games gives them all."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ttt_fast.game import NO_MOVE, Cells, Position, win_for
from ttt_fast.graph.dense import DenseGraph
from ttt_fast.graph.odds import against_anyone, expectation
from ttt_fast.graph.passes import Step
from ttt_fast.graph.positions import Array, Policy, Positions
from ttt_fast.graph.retrograde import solve
from ttt_fast.graph.tree import GameTree
from ttt_fast.kernels.base.keys import place_numbers
from ttt_fast.matches.proof import exploitability, fatal_moves, new_mistake
from ttt_fast.results.odds import as_chance
from ttt_fast.results.strategies import Mistake, SideAudit

_MOST_SOLVED_PLACES = 16  # more take too long to solve, so the fatal moves stay unknown


def prove_on_tree(start: Position, policy: Policy, side: int, limit: int) -> SideAudit:
    """For a bot that remembers."""
    tree, loss = GameTree(start, against_anyone(policy, side)), win_for(1 - side)
    losses = [
        tuple(moves)
        for layer in tree.layers
        for moves in layer.moves[layer.outcomes == loss, start.ply : layer.positions.ply].tolist()
    ]

    def choose(step: Step, chances: Array) -> Array:
        if step.positions.mover != side:
            return chances.max(0)
        return expectation(policy.weights(step.positions, tree.chances), chances)

    *_, (_, _, (worst,)) = tree.backward(lambda depth: np.eye(3, dtype=tree.chances)[loss], choose)
    found = audit_of_losses(start, side, losses, limit)
    if losses and len(start.open_cells) > _MOST_SOLVED_PLACES:
        found = replace(found, fatal_moves=None, mistake_count=None)
    if len(start.open_cells) <= _MOST_SOLVED_PLACES:
        score = solve(DenseGraph(start))[0][0]
        found = replace(found, exploitability=exploitability(tree, policy, side, score, worst))
    fraction = Fraction(worst) if tree.chances is np.object_ else None
    return replace(
        found, complete=True, unbeatable=not losses, worst_case_loss=as_chance(worst), worst_case_fraction=fraction
    )


def audit_of_losses(
    start: Position, side: int, found: Collection[Cells], limit: int, games: int | None = None
) -> SideAudit:
    losses = sorted(found, key=lambda moves: (len(moves), moves))
    moves = np.full((len(losses), len(losses[-1]) if losses else 1), NO_MOVE, np.int16)
    for row, loss in zip(moves, losses, strict=True):
        row[: len(loss)] = loss
    images = np.array([(*image, NO_MOVE) for image in start.symmetries], np.int16).take(moves, 1)
    canonical = np.sort(images.view(f"S{2 * moves.shape[1]}"), 0)[0]
    can_solve = losses and len(start.open_cells) <= _MOST_SOLVED_PLACES
    fatal, mistakes = _mistakes(start, side, moves) if can_solve else ({}, [])
    return SideAudit(
        complete=False,
        unbeatable=False if losses else None,
        games=games,
        losing_games=len(losses),
        losing_classes=len(np.unique(canonical)),
        worst_case_loss=None,
        examples=tuple(losses[:limit]),
        fatal_moves=tuple(map(fatal.get, range(len(losses[:limit])))),
        mistake_count=len(mistakes),
        mistakes=tuple(mistakes[:limit]),
    )


def _mistakes(start: Position, side: int, moves: Array) -> tuple[dict[int, int], list[Mistake]]:
    """From moves[game, move]: the last move of each game that threw it away, and the positions where any did."""
    graph = DenseGraph(start)
    scores, fatal_at, mistakes = solve(graph), {}, []
    games, here = np.arange(len(moves)), Positions.at(start, len(moves))
    for depth in range(moves.shape[1]):
        goes_on = moves[games, depth] != NO_MOVE
        games, here = games[goes_on], here[goes_on]
        cells = moves[games, depth].astype(np.int64)
        if here.mover == side:
            fatal, played = fatal_moves(scores, here, graph.children(here)), here.open_cells() == cells
            by_position = defaultdict(list)
            for at in np.flatnonzero((fatal & played).any(0)).tolist():
                fatal_at[int(games[at])] = depth
                by_position[here.keys[at, 0]].append(at)
            for same in by_position.values():
                position, identity = here.position(same[0]), graph.symmetries[0]
                mistakes.append(new_mistake(position, fatal[:, same[0]], played[:, same].any(1), identity))
        here = here.after(place_numbers(start)[cells])
    return fatal_at, mistakes
