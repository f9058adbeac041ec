"""Solves four in a row under gravity, on boards that fit in a word: by null-window alpha-beta on bitboards.

Each column has a bit for each cell from the bottom up, and one spare bit. A *score* is for the side to move: 0 for a
draw, above 0 for a win and below for a loss, and further from 0 the sooner the game ends. Every question is whether a
score is at least some *target*. The method is that of Tromp's and Pons' solvers.
"""

from typing import NamedTuple

from ttt_fast.game import Game, mask_of
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer, integers, struct, zeros
from ttt_fast.kernels.base.words import GOLDEN, WORD_BITS, count_bits, shift_down, wrapping_multiply
from ttt_fast.kernels.lookahead.proof import OPEN

_FRAME = 64  # numbers for each position on the stack:
_MINE, _TAKEN, _THEIR_WINS, _TARGET, _UNTRIED, _MOVES = range(6)
_MOVE = 3  # numbers for each untried move, the likeliest last: its rank, its bit, and the cells at which it then wins
# An entry is one word: 44 bits of a hash that loses nothing, the moves left, and bounds on the score. The bits before
# those choose a bucket of two entries. No bit of the hash is left over, so positions are never confused.
_BOUND_BITS, _DATA_BITS, _BEYOND = 7, 20, 63


@struct
class FourSearch(NamedTuple):
    cells: int
    columns: int
    height: int  # of a column, in bits
    bottom: int
    everywhere: int
    upper: int  # the top row, and every second row below it
    in_order: Pointer  # [columns]: each one's bits, from the middle out
    bit_of: Pointer  # [cell]
    multiplier: int  # takes each key to a different number, in as many bits at the top of the word
    table_bits: int
    table: Pointer
    plies: Pointer  # [2]: of the question, and of the top of the stack
    frames: Pointer  # [ply, _FRAME]


def new_four_search(game: Game, table_bits: int) -> FourSearch:
    """For a game that `is_connect_four`. The table has at least 16 << table_bits bytes."""
    rows, columns, height = game.rows, game.columns, game.rows + 1
    bottom = mask_of(column * height for column in range(columns))
    spare_bits = WORD_BITS - columns * height
    table_bits = max(table_bits, _DATA_BITS - spare_bits)
    outwards = sorted(range(columns), key=lambda column: abs(2 * column + 1 - columns))
    return FourSearch(
        cells=game.cells,
        columns=columns,
        height=height,
        bottom=bottom,
        everywhere=bottom * mask_of(range(rows)),
        upper=bottom * mask_of(range(rows - 1, -1, -2)),
        in_order=integers([mask_of(range(rows)) << (column * height) for column in outwards]),
        bit_of=integers([1 << (cell % columns * height + rows - 1 - cell // columns) for cell in range(game.cells)]),
        multiplier=((GOLDEN >> spare_bits) | 1) << spare_bits,
        table_bits=table_bits,
        table=zeros(2 << table_bits),
        plies=zeros(2),
        frames=zeros((game.cells + 2) * _FRAME),
    )


@inline
def worth_of_win(cells: int, ply: int) -> int:
    """The score of a win whose last move makes that ply. It is 0 if the board is full before then."""
    return max((cells + 2 - ply) >> 1, 0)


@inline
def _wins_along(marks: int, step: int) -> int:
    before, after = (marks << step) & (marks << (2 * step)), (marks >> step) & (marks >> (2 * step))
    return (before & ((marks << (3 * step)) | (marks >> step))) | (after & ((marks >> (3 * step)) | (marks << step)))


@inline
def _winning_cells(search: FourSearch, marks: int, taken: int) -> int:
    """The open cells that would give `marks` a line, playable or not."""
    height, above = search.height, (marks << 1) & (marks << 2) & (marks << 3)
    across = _wins_along(marks, height - 1) | _wins_along(marks, height) | _wins_along(marks, height + 1)
    return (above | across) & (search.everywhere ^ taken)


@inline
def _has_line(search: FourSearch, marks: int) -> bool:
    found = 0
    for step in (1, search.height - 1, search.height, search.height + 1):
        pairs = marks & (marks >> step)
        found |= pairs & (pairs >> (2 * step))
    return found != 0


@inline
def _bucket(search: FourSearch, mine: int, taken: int) -> tuple[Pointer, int]:
    """And what an entry for this position holds above its data. The sum of the two sets tells positions apart."""
    hashed = wrapping_multiply(mine + taken, search.multiplier)
    bucket = search.table + 2 * shift_down(hashed, WORD_BITS - search.table_bits)
    return bucket, shift_down(hashed << search.table_bits, _DATA_BITS)


@inline
def _recall(search: FourSearch, mine: int, taken: int) -> tuple[int, int]:
    """The lowest and the highest that the score can be."""
    bucket, check = _bucket(search, mine, taken)
    first, second = bucket[0], bucket[1]
    entry = first if shift_down(first, _DATA_BITS) == check else second * (shift_down(second, _DATA_BITS) == check)
    return ((entry >> _BOUND_BITS) & 127) - _BEYOND, _BEYOND - (entry & 127)


@inline
def _remember(search: FourSearch, frame: Pointer, ply: int, is_reached: int) -> None:
    """A bucket's first entry keeps the position with the most moves left, which cost most to search."""
    bucket, check = _bucket(search, frame[_MINE], frame[_TAKEN])
    low, high = _recall(search, frame[_MINE], frame[_TAKEN])
    low, high = (frame[_TARGET], high) if is_reached else (low, frame[_TARGET] - 1)
    left = search.cells - ply
    entry = (check << _DATA_BITS) | (left << (2 * _BOUND_BITS)) | ((low + _BEYOND) << _BOUND_BITS) | (_BEYOND - high)
    bucket[int(left < (bucket[0] >> (2 * _BOUND_BITS)) & 63)] = entry


@inline
def _examine(search: FourSearch, frame: Pointer, ply: int) -> int:
    """1 or 0, if that is clear without a search. Otherwise OPEN, with moves to try. The mover cannot win at once."""
    mine, taken, their_wins, target = frame[_MINE], frame[_TAKEN], frame[_THEIR_WINS], frame[_TARGET]
    playable = (taken + search.bottom) & search.everywhere
    forced = playable & their_wins
    safe = (forced or playable) & ~(their_wins >> 1)
    if not safe or forced & (forced - 1):
        return int(-worth_of_win(search.cells, ply + 2) >= target)
    if target <= -worth_of_win(search.cells, ply + 4):
        return 1
    if target > worth_of_win(search.cells, ply + 3):
        return 0
    # If every column has an even number of open cells, the opponent can answer each move on top of it, and so take
    # all the open cells of `upper` (Allis's claimeven). If the others give the mover no line, it cannot win.
    if target >= 0 and not playable & search.upper:
        all_theirs = (mine ^ taken) | (search.upper & ~taken)
        if not _has_line(search, search.everywhere ^ all_theirs) and (target or _has_line(search, all_theirs)):
            return 0
    low, high = _recall(search, mine, taken)
    if not low < target <= high:
        return int(target <= low)
    count = 0
    for column in range(search.columns - 1, -1, -1):
        move = safe & search.in_order[column]
        if move:
            if _recall(search, mine ^ taken, taken | move)[1] <= -target:
                return 1
            wins = _winning_cells(search, mine | move, taken | move)
            rank, at = count_bits(wins), frame + (_MOVES + _MOVE * count)
            for _ in range(count):
                if at[-_MOVE] <= rank:
                    break
                at[0], at[1], at[2] = at[-3], at[-2], at[-1]
                at = at + -_MOVE
            at[0], at[1], at[2] = rank, move, wins
            count += 1
    frame[_UNTRIED] = count
    return OPEN


@routine
def search_four(search: FourSearch, nodes: int) -> int:
    """Searches on for that many positions. Returns 1 if the move's score reaches the target, 0 if not, or OPEN."""
    root, ply = search.plies[0], search.plies[1]
    for _ in range(nodes):
        frame = search.frames + ply * _FRAME
        answer = _examine(search, frame, ply)
        while answer != OPEN:
            if ply == root:
                return 1 - answer
            ply, frame, answer = ply - 1, frame + -_FRAME, 1 - answer
            if answer or not frame[_UNTRIED]:
                _remember(search, frame, ply, answer)
            else:
                answer = OPEN
        frame[_UNTRIED] -= 1
        move = frame + (_MOVES + _MOVE * frame[_UNTRIED])
        _set_frame(frame + _FRAME, frame[_MINE] ^ frame[_TAKEN], frame[_TAKEN] | move[1], move[2], 1 - frame[_TARGET])
        ply += 1
    search.plies[1] = ply
    return OPEN


@inline
def _set_frame(frame: Pointer, mine: int, taken: int, their_wins: int, target: int) -> None:
    frame[_MINE], frame[_TAKEN], frame[_THEIR_WINS], frame[_TARGET] = mine, taken, their_wins, target


@routine
def begin_four(search: FourSearch, mine: int, theirs: int, cell: int, target: int) -> int:
    """Asks whether playing `cell` scores at least `target`. Returns the answer, or OPEN if it takes a search."""
    move, ply = search.bit_of[cell], count_bits(mine | theirs) + 1
    taken = mine | theirs | move
    if _has_line(search, mine | move):
        return int(worth_of_win(search.cells, ply) >= target)
    if _winning_cells(search, theirs, taken) & (taken + search.bottom):
        return int(-worth_of_win(search.cells, ply + 1) >= target)
    search.plies[0] = search.plies[1] = ply
    _set_frame(search.frames + ply * _FRAME, theirs, taken, _winning_cells(search, mine | move, taken), 1 - target)
    return OPEN


@kernel
def ask_four(search: FourSearch, mine: int, theirs: int, cell: int, target: int) -> int:
    return begin_four(search, mine, theirs, cell, target)


@kernel
def search_four_on(search: FourSearch, nodes: int) -> int:
    return search_four(search, nodes)
