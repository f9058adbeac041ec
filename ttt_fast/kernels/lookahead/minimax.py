"""`minimax-D[...]`: alpha-beta to a fixed depth, on any board and variant. A plain `minimax-D` has no weights.

A *value* is for the side to move. All of one search's leaves are equally deep, so their sums can count from the
position in which the choice is made, and a sum is never compared with a full board's 0.
"""

from typing import NamedTuple

import numpy as np

from ttt_fast.game import EMPTY, NO_MOVE, Game
from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items, integers, struct, zero_items, zeros
from ttt_fast.kernels.base.words import GOLDEN, WORD_BITS, lowest_bit, mix, wrapping_add
from ttt_fast.kernels.board.board import Board, mover_at
from ttt_fast.kernels.board.bot_call import MOST_VALUE, BotCall, evaluation_of, new_bot_call
from ttt_fast.kernels.board.cell_sets import add_cell, has_cell
from ttt_fast.kernels.lookahead.gains import COMPLETES, Gains, clear_marks, flip_mark, gain_of, new_gains
from ttt_fast.kernels.lookahead.transpositions import CODES
from ttt_fast.rules.program import MinimaxRule

_WIN = MOST_VALUE + 1000  # less the moves that it takes
_OPEN = -_WIN - 2  # in place of a value
_FRAME = 12  # numbers for each position on the stack:
_SUM, _ALPHA, _BETA, _BEST, _COUNT, _TRIED, _MOVES, _KILLER, _CELL, _HASH, _CHECK, _FIRST_ALPHA = range(_FRAME)
# _COUNT cells are playable, _MOVES are worth trying, and _CELL is being tried. The _KILLER is the move that was last
# found good at that depth, near the leaves. _HASH and _CHECK are the two words of the position's Zobrist hash.
_MOVE = 3  # numbers for each of its moves:
_RANK, _INDEX, _GAIN = range(_MOVE)
_WINS, _BLOCKS = 4 * COMPLETES, 3 * COMPLETES  # the ranks of such moves, where a line wins
_LEAST_TRANSPOSED = 3  # moves. No two shorter games reach one position.
_ENTRY = 4  # numbers in the table: _HASH, _CHECK, and the lowest and highest that the value can be
_MOST_SORTED = 4  # if none of a position's best few moves is good enough, it must probably try them all


@struct
class Minimax(NamedTuple):
    """One rule's search, for one side and one thread."""

    depth: int
    line_worth: int
    gains: Gains
    evaluation: BotCall  # if it has an entry, that values the leaves, and the gains only order the moves
    grid: Pointer  # [cell]: as the evaluation gets it
    above: Pointer  # [cell]: the cell that a mark there makes playable, or NO_MOVE
    preference: Pointer  # [cell]: added to a move's rank
    playable: Pointer  # cells. A position has the first _COUNT, and a move is an index into them.
    frames: Pointer  # [depth, _FRAME]
    moves: Pointer  # [depth, cells, _MOVE]
    cells: int
    codes: Pointer
    last_entry: int
    table: Pointer
    searches: Pointer  # [1]: how many there have been. It is hashed in, so that the table need not be cleared.


def new_minimax(game: Game, search: MinimaxRule) -> Minimax:
    depth, width = min(search.depth, game.cells), game.columns if game.has_gravity else game.cells
    drop = game.columns if game.has_gravity else game.cells
    # About as many as the positions that a pruned search meets before its last two moves, and at most 16 MB.
    entries = 1 << min(4 + width.bit_length() * depth // 3, game.cells + 4, 19)
    return Minimax(
        depth=depth,
        line_worth=game.line_worth,
        gains=new_gains(game, search.weights),
        evaluation=search.evaluation.new_call(game) if search.evaluation else new_bot_call(game),
        grid=zeros(game.cells, np.int8),
        above=integers([max(cell - drop, NO_MOVE) for cell in range(game.cells)]),
        preference=integers([game.line_worth * len(lines) for lines in game.lines_through]),
        playable=zeros(game.cells),
        frames=zeros((depth + 1) * _FRAME),
        moves=zeros(depth * game.cells * _MOVE),
        cells=game.cells,
        codes=CODES,
        last_entry=entries - 1,
        table=zeros(entries * _ENTRY),
        searches=zeros(1),
    )


@inline
def _make(search: Minimax, frame: Pointer, depth: int, index: int) -> int:
    """Returns how many cells are then playable."""
    cell, last = search.playable[index], frame[_COUNT] - 1
    above = search.above[cell]
    flip_mark(search.gains, cell, depth & 1)
    frame[_CELL], search.grid[cell] = cell, 1 - 2 * (depth & 1)
    search.playable[index] = search.playable[last] if above == NO_MOVE else above
    return last + (above != NO_MOVE)


@inline
def _take_back(search: Minimax, frame: Pointer, depth: int, index: int) -> None:
    cell = frame[_CELL]
    flip_mark(search.gains, cell, depth & 1)
    if search.above[cell] == NO_MOVE:
        search.playable[frame[_COUNT] - 1] = search.playable[index]
    search.playable[index], search.grid[cell] = cell, 0


@routine
def _evaluated(search: Minimax, cell: int, depth: int) -> int:
    """`search.grid` holds the leaf meanwhile, so that a fault can show it."""
    search.grid[cell] = 1 - 2 * (depth & 1)
    copy_items(search.grid, search.evaluation.grid, search.cells)
    value = evaluation_of(search.evaluation)
    search.grid[cell] = 0
    return value


@inline
def _leaf_value(search: Minimax, cell: int, depth: int, total: int, gain: int, is_full: bool) -> int:
    """Of a move that completes a line, or is the last that the search sees."""
    if gain > COMPLETES:
        return search.line_worth * (_WIN - depth)
    if is_full:
        return 0
    return (1 - 2 * (depth & 1)) * (_evaluated(search, cell, depth) if search.evaluation.entry else total + gain)


@inline
def _best_leaf(search: Minimax, frame: Pointer, depth: int, count: int, total: int, beta: int, is_full: bool) -> int:
    """The value with one move left. Nearly all the time goes here, so it sorts nothing and makes no move."""
    best = -_WIN
    index = killer = min(frame[_KILLER], count - 1)
    for _ in range(count):
        cell = search.playable[index]
        value = _leaf_value(search, cell, depth, total, gain_of(search.gains, cell, depth & 1), is_full)
        if value >= beta:
            frame[_KILLER] = index
            return value
        best, killer = max(best, value), index if value > best else killer
        index = index + 1 if index + 1 < count else 0
    frame[_KILLER] = killer
    return best


@inline
def _best_of_two(search: Minimax, frame: Pointer, depth: int, is_full: bool) -> int:
    """The value with two moves left. Sorting them would cost more than it saves."""
    best, count, alpha = -_WIN, frame[_COUNT], frame[_ALPHA]
    index = min(frame[_KILLER], count - 1)
    for _ in range(count):
        gain = gain_of(search.gains, search.playable[index], depth & 1)
        if gain > COMPLETES:
            value = search.line_worth * (_WIN - depth)
        else:
            left = _make(search, frame, depth, index)
            value = -_best_leaf(search, frame + _FRAME, depth + 1, left, frame[_SUM] + gain, -alpha, is_full)
            _take_back(search, frame, depth, index)
        best = max(best, value)
        if value > alpha:
            alpha, frame[_KILLER] = value, index
            if value >= frame[_BETA]:
                break
        index = index + 1 if index + 1 < count else 0
    return best


@inline
def _list_moves(search: Minimax, frame: Pointer, depth: int) -> int:
    """Ranks them by what they gain, and by what they deny the opponent. Returns the highest rank."""
    moves, is_theirs, highest = search.moves + depth * search.cells * _MOVE, depth & 1, -_WIN
    for index in range(frame[_COUNT]):
        cell, move = search.playable[index], moves + index * _MOVE
        gain, denied = gain_of(search.gains, cell, is_theirs), gain_of(search.gains, cell, 1 - is_theirs)
        rank = (1 - 2 * is_theirs) * (gain - denied) + search.preference[cell]
        if max(gain, denied) > COMPLETES:
            rank = search.line_worth * (_WINS if gain > COMPLETES else _BLOCKS)
        move[_RANK], move[_INDEX], move[_GAIN], highest = rank, index, gain, max(highest, rank)
    frame[_MOVES], frame[_TRIED], frame[_BEST] = frame[_COUNT], 0, -_WIN
    return highest


@inline
def _next_move(search: Minimax, frame: Pointer, depth: int) -> Pointer:
    move = search.moves + (depth * search.cells + frame[_TRIED]) * _MOVE
    if frame[_TRIED] < _MOST_SORTED:
        best, highest = 0, move[_RANK]
        for at in range(_MOVE, (frame[_COUNT] - frame[_TRIED]) * _MOVE, _MOVE):
            best, highest = at if move[at] > highest else best, max(highest, move[at])
        other = move + best
        index, gain = other[_INDEX], other[_GAIN]
        other[_RANK], other[_INDEX], other[_GAIN] = move[_RANK], move[_INDEX], move[_GAIN]
        move[_RANK], move[_INDEX], move[_GAIN] = highest, index, gain
    frame[_TRIED] += 1
    return move


@inline
def _entry(search: Minimax, frame: Pointer) -> Pointer:
    return search.table + (frame[_HASH] & search.last_entry) * _ENTRY


@inline
def _examine(search: Minimax, frame: Pointer, depth: int, left: int, is_full: bool) -> int:
    """The value, or a bound on it that is outside the window, if that is clear at once. Otherwise _OPEN, with moves."""
    if left == 2:
        return _best_of_two(search, frame, depth, is_full)
    if depth >= _LEAST_TRANSPOSED:
        entry = _entry(search, frame)
        if entry[0] == frame[_HASH] and entry[1] == frame[_CHECK]:
            if entry[2] >= frame[_BETA] or entry[2] == entry[3]:
                return entry[2]
            if entry[3] <= frame[_ALPHA]:
                return entry[3]
    highest = _list_moves(search, frame, depth)
    if highest == _WINS:
        return _WIN - depth
    if _WIN - depth - 1 <= frame[_ALPHA]:  # a sooner win is known
        return _WIN - depth - 1
    if highest == _BLOCKS:  # any other move loses at once
        frame[_MOVES] = 1
    return _OPEN


@inline
def _remember(search: Minimax, frame: Pointer) -> None:
    entry, best = _entry(search, frame), frame[_BEST]
    entry[0], entry[1] = frame[_HASH], frame[_CHECK]
    entry[2], entry[3] = best if best > frame[_FIRST_ALPHA] else -_WIN, best if best < frame[_BETA] else _WIN


@routine
def _value_after(search: Minimax, move: Pointer, alpha: int, end: int, is_full: bool, stop: Pointer) -> int:
    """Of one of the first frame's moves, looking `end` moves deep. It is exact if it is above alpha.

    Each round values `move`, or goes down into it. The inner loop then goes up through the positions that are finished.
    """
    frame, depth = search.frames, 0
    frame[_ALPHA], frame[_BETA] = alpha, _WIN
    while not stop[0]:
        index, gain, child = move[_INDEX], move[_GAIN], frame + _FRAME
        if gain > COMPLETES or depth + 1 == end:
            value = _leaf_value(search, search.playable[index], depth, frame[_SUM], gain, is_full)
        else:
            count = _make(search, frame, depth, index)
            if depth + 2 == end:
                value = -_best_leaf(search, child, depth + 1, count, frame[_SUM] + gain, -frame[_ALPHA], is_full)
            else:
                code = search.codes + (4 * frame[_CELL] + 2 * (depth & 1))
                child[_HASH], child[_CHECK] = frame[_HASH] ^ code[0], frame[_CHECK] ^ code[1]
                child[_SUM], child[_COUNT], child[_BETA] = frame[_SUM] + gain, count, -frame[_ALPHA]
                child[_ALPHA] = child[_FIRST_ALPHA] = -frame[_BETA]
                value = -_examine(search, child, depth + 1, end - depth - 1, is_full)
                if value == -_OPEN:
                    frame, depth = child, depth + 1
                    move = _next_move(search, frame, depth)
                    continue
            _take_back(search, frame, depth, index)
        while True:
            if not depth:
                return value
            frame[_ALPHA], frame[_BEST] = max(frame[_ALPHA], value), max(frame[_BEST], value)
            if value < frame[_BETA] and frame[_TRIED] < frame[_MOVES]:
                break
            if depth >= _LEAST_TRANSPOSED:
                _remember(search, frame)
            value, frame, depth = -frame[_BEST], frame + -_FRAME, depth - 1
            index = search.moves[(depth * search.cells + frame[_TRIED] - 1) * _MOVE + _INDEX]
            _take_back(search, frame, depth, index)
        move = _next_move(search, frame, depth)
    return 0


@inline
def _load(search: Minimax, board: Board, ply: int) -> None:
    clear_marks(search.gains)
    for earlier in range(ply):
        flip_mark(search.gains, board.moves[earlier], (ply - earlier) & 1)
    if search.evaluation.entry:
        for cell in range(board.cells):
            owner = board.owners[cell]
            search.grid[cell] = 0 if owner == EMPTY else 1 if owner == mover_at(board, ply) else -1
    count = 0
    for word in range(board.words):
        left = board.open[word]
        while left:
            search.playable[count] = word * WORD_BITS + lowest_bit(left)
            left, count = left & (left - 1), count + 1
    search.frames[_COUNT] = count


@routine
def find_highest_valued(search: Minimax, board: Board, ply: int, stop: Pointer, given: Pointer, out: Pointer) -> None:
    """Sets `out` to the given cells of the highest value. Once stop[0] is set, they mean nothing."""
    root, depth = search.frames, min(search.depth, board.cells - ply)
    _load(search, board, ply)
    # A deep search is first made four moves less deep, which costs little and may show that the game ends sooner.
    # So the depths are D, D - 4 and so on, from the lowest that is 3 or more.
    for end in range(min(depth, 3 + (depth + 1) % 4), depth + 1, 4):
        search.searches[0] = wrapping_add(search.searches[0], GOLDEN)
        root[_HASH], root[_CHECK], best = mix(search.searches[0]), search.searches[0], -_WIN
        _list_moves(search, root, 0)
        zero_items(out, board.words)
        while root[_TRIED] < root[_MOVES] and not stop[0]:
            move = _next_move(search, root, 0)
            cell = search.playable[move[_INDEX]]
            if has_cell(given, cell):
                # Moves that tie with the best are offered too, so they need their exact values.
                value = _value_after(search, move, best - 1, end, ply + end == board.cells, stop)
                if value > best:
                    zero_items(out, board.words)
                best = max(best, value)
                add_cell(out, cell, int(value == best))
        if abs(best) > MOST_VALUE:
            return
