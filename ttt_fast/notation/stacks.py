"""An order of play for a board that was given without its moves."""

from itertools import chain, zip_longest

from ttt_fast.game import Cells, Position, cells_of

_MOST_TRIED = 100_000


def can_be_unstacked(position: Position) -> bool:
    """Whether its marks can be lifted off the columns, the sides taking turns. No mark may hang.

    It is also True if that is not settled soon, which takes a large and crowded board.
    """
    return _stacking_order(position) is not None


def moves_to(position: Position) -> Cells:
    """The moves that made it, as far as they are known, after a legal order of the marks that it was given with."""
    known = sum(1 << cell for cell in position.moves)
    given = Position(position.game, (position.marks[0] & ~known, position.marks[1] & ~known))
    if given.game.has_gravity and (order := _stacking_order(given)):
        return order + position.moves
    first, second = (cells_of(given.marks[side]) for side in (given.game.first, 1 - given.game.first))
    return tuple(cell for cell in chain(*zip_longest(first, second)) if cell is not None) + position.moves


def _stacking_order(position: Position) -> Cells | None:
    """None if there is none, and empty if the search gives up."""
    flat, columns = position.flat, position.game.columns
    stacks = [flat[column::columns].lstrip(".") for column in range(columns)]  # each from its top
    untried, seen = [(stacks, Cells())], set[tuple[str, ...]]()
    while untried and len(seen) < _MOST_TRIED:
        stacks, lifted = untried.pop()
        if len(lifted) == position.ply:
            return lifted
        if (alike := tuple(sorted(stacks))) not in seen:
            seen.add(alike)
            last = "XO"[(position.mover + len(lifted) + 1) % 2]
            for at in sorted(range(columns), key=lambda at: len(stacks[at])):  # the tallest is tried first
                if stacks[at].startswith(last):
                    cell = len(flat) - len(stacks[at]) * columns + at
                    untried.append(([*stacks[:at], stacks[at][1:], *stacks[at + 1 :]], (cell, *lifted)))
    return () if untried else None
