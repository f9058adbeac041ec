"""Whether the stacks of marks on a board could have been made under gravity."""

from ttt_fast.game import Position

_MOST_TRIED = 100_000


def can_be_unstacked(position: Position) -> bool:
    """Whether its marks can be lifted off the columns, the sides taking turns. No mark may hang.

    It is also True if that is not settled soon, which takes a large and crowded board.
    """
    flat, columns = position.flat, position.game.columns
    stacks = tuple(sorted(flat[column::columns].lstrip(".") for column in range(columns)))  # each from its top
    untried, seen = [(stacks, position.ply)], set[tuple[str, ...]]()
    while untried and len(seen) < _MOST_TRIED:
        stacks, ply = untried.pop()
        if not ply:
            return True
        if stacks not in seen:
            seen.add(stacks)
            last = "XO"[(position.game.first + ply - 1) % 2]
            for at in sorted(range(columns), key=lambda at: len(stacks[at])):  # the tallest is tried first
                if stacks[at].startswith(last):
                    untried.append((tuple(sorted((*stacks[:at], stacks[at][1:], *stacks[at + 1 :]))), ply - 1))
    return bool(untried)
