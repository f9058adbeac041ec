"""Solves four in a row under gravity, on boards that fit in a word: by null-window alpha-beta on bitboards.

Each column has a bit for each cell from the bottom up, and one spare bit. A *score* is for the side to move: 0 for a
draw, above 0 for a win and below for a loss, and further from 0 the sooner the game ends. Every question is whether a
score is at least some *target*, and its answer is a *bound*: if that reaches the target the score is no lower, and if
not it is no higher. The method is that of Tromp's and Pons' solvers. On 6x7 a search ends at the opening book.
"""

from functools import cache, lru_cache
from typing import NamedTuple

from ttt_fast.game import Cells, Game, Position, mask_of
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, integers, struct, zeros
from ttt_fast.kernels.base.words import GOLDEN, WORD_BITS, count_bits, shift_down, wrapping_multiply
from ttt_fast.kernels.lookahead.connect_four_book import BOOK_PLY, NOT_IN_BOOK, OpeningBook, book_for, look_up

OPEN = -99  # in place of a bound
_FRAME = 64  # numbers for each position on the stack:
_MINE, _TAKEN, _THEIR_WINS, _TARGET, _BEST, _UNTRIED, _MOVES = range(7)
_MOVE = 3  # numbers for each untried move, the likeliest last: its rank, its bit, and the cells at which it then wins
# An entry is one word: 44 bits of a hash that loses nothing, the moves left, and bounds on the score. The bits before
# those choose a bucket of two entries. No bit of the hash is left over, so positions are never confused.
# Since an entry is written whole and is true by itself, threads may share a table.
_BOUND_BITS, _DATA_BITS, _BEYOND = 7, 20, 63
_MOST_TABLE_BITS = 24  # of a bucket's number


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
    book: OpeningBook
    nodes_left: Pointer  # [1]: before it pauses
    paused_ply: Pointer  # [1]: the top of the stack, or 0 if no question has been left open
    frames: Pointer  # [ply, _FRAME]


@cache
def bits_of_cells(game: Game) -> Cells:
    rows, columns = game.rows, game.columns
    return tuple(1 << (cell % columns * (rows + 1) + rows - 1 - cell // columns) for cell in range(game.cells))


@lru_cache(1)
def kept_tables(game: Game) -> dict[int, Pointer]:
    """By their bits. What one search has solved serves the next, on any thread. A small search gets a small table."""
    return {}


def new_four_search(start: Position) -> FourSearch:
    """For `start`, in a game that `is_connect_four`, and the positions that follow it."""
    game, book = start.game, book_for(start)
    rows, columns, height, spare_bits = game.rows, game.columns, game.rows + 1, WORD_BITS - game.cells - game.columns
    places = game.cells - max(start.ply, book.ply)
    table_bits, tables = max(min(3 + places // 2, _MOST_TABLE_BITS), _DATA_BITS - spare_bits), kept_tables(game)
    if table_bits not in tables:
        tables[table_bits] = zeros(2 << table_bits)
    bottom = mask_of(column * height for column in range(columns))
    outwards = sorted(range(columns), key=lambda column: abs(2 * column + 1 - columns))
    return FourSearch(
        cells=game.cells,
        columns=columns,
        height=height,
        bottom=bottom,
        everywhere=bottom * (2**rows - 1),
        upper=bottom * mask_of(range(rows - 1, -1, -2)),
        in_order=integers([(2**rows - 1) << (column * height) for column in outwards]),
        bit_of=integers(bits_of_cells(game)),
        multiplier=((GOLDEN >> spare_bits) | 1) << spare_bits,
        table_bits=table_bits,
        table=tables[table_bits],
        book=book,
        nodes_left=zeros(1),
        paused_ply=zeros(1),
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
def has_line(search: FourSearch, marks: int) -> bool:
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
def _remember(search: FourSearch, frame: Pointer, ply: int, bound: int) -> None:
    """A bucket's first entry keeps the position with the most moves left, which cost most to search."""
    bucket, check = _bucket(search, frame[_MINE], frame[_TAKEN])
    low, high = _recall(search, frame[_MINE], frame[_TAKEN])
    low, high = (bound, high) if bound >= frame[_TARGET] else (low, bound)
    left = search.cells - ply
    entry = (check << _DATA_BITS) | (left << (2 * _BOUND_BITS)) | ((low + _BEYOND) << _BOUND_BITS) | (_BEYOND - high)
    bucket[int(left < (bucket[0] >> (2 * _BOUND_BITS)) & 63)] = entry


@inline
def _score_in_book(search: FourSearch, entry: int) -> int:
    if entry < 0:
        return -worth_of_win(search.cells, BOOK_PLY + 100 + entry)
    return worth_of_win(search.cells, BOOK_PLY + 100 - entry)


@inline
def _examine(search: FourSearch, frame: Pointer, ply: int) -> int:
    """A bound, if one is clear without a search. Otherwise OPEN, with moves to try. The mover cannot win at once."""
    mine, taken, their_wins, target = frame[_MINE], frame[_TAKEN], frame[_THEIR_WINS], frame[_TARGET]
    playable = (taken + search.bottom) & search.everywhere
    forced = playable & their_wins
    safe = (forced or playable) & ~(their_wins >> 1)
    if not safe or forced & (forced - 1):
        return -worth_of_win(search.cells, ply + 2)
    lowest, highest = -worth_of_win(search.cells, ply + 4), worth_of_win(search.cells, ply + 3)
    if not lowest < target <= highest:
        return lowest if target <= lowest else highest
    # If every column has an even number of open cells, the opponent can answer each move on top of it, and so take
    # all the open cells of `upper` (Allis's claimeven). If the others give the mover no line, it cannot win.
    if target >= 0 and not playable & search.upper:
        all_theirs = (mine ^ taken) | (search.upper & ~taken)
        if not has_line(search, search.everywhere ^ all_theirs):
            highest = -int(has_line(search, all_theirs))
            if highest < target:
                return highest
    if ply == search.book.ply:
        entry = look_up(search.book, mine + taken + search.bottom)
        if entry != NOT_IN_BOOK:
            return _score_in_book(search, entry)
    low, high = _recall(search, mine, taken)
    if not low < target <= high:
        return low if target <= low else high
    count = 0
    for column in range(search.columns - 1, -1, -1):
        move = safe & search.in_order[column]
        if move:
            low = -_recall(search, mine ^ taken, taken | move)[1]
            if low >= target:
                return low
            wins = _winning_cells(search, mine | move, taken | move)
            # A cell just above one at which the opponent wins will never be played.
            rank, at = count_bits(wins & ~(their_wins << 1)), frame + (_MOVES + _MOVE * count)
            for _ in range(count):
                if at[-_MOVE] <= rank:
                    break
                at[0], at[1], at[2] = at[-3], at[-2], at[-1]
                at = at + -_MOVE
            at[0], at[1], at[2] = rank, move, wins
            count += 1
    frame[_UNTRIED], frame[_BEST] = count, lowest
    return OPEN


@inline
def _search(search: FourSearch, root: int, ply: int) -> int:
    """Goes on from the frame at `ply`. The answer is about the move that led to the frame at `root`."""
    while search.nodes_left[0] > 0:
        search.nodes_left[0] -= 1
        frame = search.frames + ply * _FRAME
        answer = _examine(search, frame, ply)
        while answer != OPEN:
            if ply == root:
                return -answer
            ply, frame = ply - 1, frame + -_FRAME
            frame[_BEST] = answer = max(-answer, frame[_BEST])
            if answer >= frame[_TARGET] or not frame[_UNTRIED]:
                _remember(search, frame, ply, answer)
            else:
                answer = OPEN
        frame[_UNTRIED] -= 1
        move = frame + (_MOVES + _MOVE * frame[_UNTRIED])
        _set_frame(frame + _FRAME, frame[_MINE] ^ frame[_TAKEN], frame[_TAKEN] | move[1], move[2], 1 - frame[_TARGET])
        ply += 1
    search.paused_ply[0] = ply
    return OPEN


@inline
def _set_frame(frame: Pointer, mine: int, taken: int, their_wins: int, target: int) -> None:
    frame[_MINE], frame[_TAKEN], frame[_THEIR_WINS], frame[_TARGET] = mine, taken, their_wins, target


@routine
def bound_of(search: FourSearch, mine: int, theirs: int, move: int, target: int) -> int:
    """A bound on the score of playing that bit.

    Or OPEN, if `nodes_left` runs out. If the same question is asked next, the search goes on from there.
    """
    taken, paused_ply = mine | theirs | move, search.paused_ply[0]
    ply, search.paused_ply[0] = count_bits(taken), 0
    if has_line(search, mine | move):
        return worth_of_win(search.cells, ply)
    if _winning_cells(search, theirs, taken) & (taken + search.bottom):
        return -worth_of_win(search.cells, ply + 1)
    root = search.frames  # no question is about the empty board, so its frame holds the last one that was asked
    if not paused_ply or (root[_MINE], root[_TAKEN], root[_TARGET]) != (theirs, taken, target):
        _set_frame(root, theirs, taken, 0, target)
        _set_frame(root + ply * _FRAME, theirs, taken, _winning_cells(search, mine | move, taken), 1 - target)
        paused_ply = ply
    return _search(search, ply, paused_ply)
