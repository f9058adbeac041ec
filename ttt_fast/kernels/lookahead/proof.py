"""Can the attacker force a line within so many moves of its own? A yes is always a proof.

At *order* 1 each of the attacker's moves makes a threat. At ANY_ORDER it may play anything, and then a no is a proof as
well. threat_space.py has the orders between.

All the pruning rests on one fact: an extra mark never harms its owner. So a move is never worse than a pass, and a
move that is on no line which either side can finish in time is the same as a pass. The variants lack that, and use
alpha_beta.py.

The search has a stack of its own instead of recursing, so it can pause and let Python look at the clock.
"""

from typing import NamedTuple

import numpy as np

from ttt_fast.game import NO_MOVE, Position
from ttt_fast.kernels.base.jit import inline, kernel, routine
from ttt_fast.kernels.base.pointers import Pointer, copy_items, load_word, store_word, struct, zero_items, zeros
from ttt_fast.kernels.base.words import WORD_BITS
from ttt_fast.kernels.board.board import (
    PAIRS,
    Board,
    entry_at,
    find_threats_and_forks,
    go_back_to_start,
    is_live,
    make,
    mover_at,
    new_board,
    set_up,
    take_back,
    winning_cell,
)
from ttt_fast.kernels.board.cell_sets import (
    add_cell,
    cells_scoring,
    count_cells,
    first_cell,
    flip_cell,
    has_cell,
    intersect,
    keep_highest,
)
from ttt_fast.kernels.lookahead.line_sums import find_quiet_attacks, sum_lines
from ttt_fast.kernels.lookahead.pruning import PAIRING_WORDS, has_pairing, is_dominated
from ttt_fast.kernels.lookahead.transpositions import Transpositions, hash_mark, recall, remember

NO, OPEN = 0, -1  # any other answer is how many moves of its own the attacker needs, at most
ANY_ORDER = 1000
_FRAME = 6  # numbers for each position on the stack:
_PLY, _MOVES, _ORDER, _ATTACKING, _PROBING, _LONGEST = range(_FRAME)


@struct
class ProofSearch(NamedTuple):
    board: Board
    table: Transpositions
    position_hash: Pointer
    weights: Pointer  # for `sum_lines`: each mark doubles a line's weight
    depth: Pointer  # [1]: the top of the stack
    frames: Pointer  # [depth, _FRAME]
    untried: Pointer  # [depth]: a set of cells
    move_scores: Pointer  # [depth, cell]: for move ordering, the higher the sooner
    preference: Pointer  # [cell]: the same for alpha_beta.py, in every position
    partners: Pointer  # scratch: [cell]
    scratch: Pointer  # a set of cells, or what `has_pairing` needs


def new_search(start: Position, table: Transpositions) -> ProofSearch:
    board, k = new_board(start, most_lacking=2), start.game.k
    depths, lines = len(start.open_cells) + 2, np.array([*map(len, start.game.lines_through)], np.int16)
    return ProofSearch(
        board=board,
        table=table,
        position_hash=zeros(2),
        weights=Pointer(np.tile(2 ** np.arange(k), 2)),
        depth=zeros(1),
        frames=zeros(depths * _FRAME),
        untried=zeros(depths * board.words),
        move_scores=Pointer(np.empty(depths * board.cells + WORD_BITS, np.int64)),
        preference=Pointer(np.pad(lines if start.game.line_worth > 0 else lines.max() - lines, (0, WORD_BITS)) + 1),
        partners=zeros(board.cells, np.int16),
        scratch=zeros(max(board.words, PAIRING_WORDS)),
    )


@routine
def push(search: ProofSearch, cell: int, ply: int) -> bool:
    """Makes a move. Returns whether it wins."""
    hash_mark(search.table, search.position_hash, cell, mover_at(search.board, ply))
    return make(search.board, cell, ply)


@routine
def pop(search: ProofSearch, ply: int) -> None:
    hash_mark(search.table, search.position_hash, search.board.moves[ply], mover_at(search.board, ply))
    take_back(search.board, ply)


@inline
def _set_frame(frame: Pointer, ply: int, moves: int, order: int, attacking: int) -> None:
    frame[_PLY], frame[_MOVES], frame[_ORDER], frame[_ATTACKING] = ply, moves, order, attacking
    frame[_PROBING] = frame[_LONGEST] = 0


@inline
def begin(search: ProofSearch, ply: int, attacker: int, moves: int, order: int) -> None:
    """Asks about the position on the board. To pass, give a ply that is one more than the number of marks."""
    attacking = int(mover_at(search.board, ply) == attacker)
    _set_frame(search.frames, ply, min(moves, (search.board.cells - ply + attacking) // 2), order, attacking)
    search.depth[0] = 0


@routine
def find_useful(search: ProofSearch, depth: int, attacker: int, reach: int, their_reach: int, out: Pointer) -> int:
    """Sets `out` to the open cells of the free lines that lack no more than their side's reach, and ranks them.

    Returns the weight of the attacker's.
    """
    board, move_scores = search.board, search.move_scores + depth * search.board.cells
    weight = sum_lines(board, attacker, search.weights, reach, their_reach, move_scores)
    for word in range(board.words):
        out[word] = board.open[word] & ~cells_scoring(move_scores + word * WORD_BITS, 0)
    return weight


@inline
def _question(search: ProofSearch, frame: Pointer) -> int:
    return 2 * frame[_ORDER] + mover_at(search.board, frame[_PLY])


@inline
def _examine(search: ProofSearch, depth: int) -> int:
    """The answer, if it is clear without a search. Otherwise OPEN, with a probe or some moves to try."""
    board, frame = search.board, search.frames + depth * _FRAME
    moves, order, attacking, mover = frame[_MOVES], frame[_ORDER], frame[_ATTACKING], mover_at(board, frame[_PLY])
    untried, forks = search.untried + depth * board.words, search.scratch
    if not moves:
        return NO
    if winning_cell(board, mover)[0] != NO_MOVE:
        return 1 if attacking else NO
    forced, are_several = winning_cell(board, 1 - mover)
    if are_several:
        return NO if attacking else 1
    if moves == 1 or (not attacking and order == 1 and forced == NO_MOVE):
        return NO
    find_threats_and_forks(board, mover, search.partners, untried, forks)
    if count_cells(forks, board.words) if forced == NO_MOVE else has_cell(forks, forced):
        return 2 if attacking else NO
    is_long = order == ANY_ORDER and moves > board.k  # every free line can still be finished
    if attacking:
        has_threat_move = count_cells(untried, board.words) if forced == NO_MOVE else has_cell(untried, forced)
        if moves == 2 or (order == 1 and not has_threat_move):
            return NO
        enough, too_few = recall(search.table, search.position_hash, _question(search, frame))
        if not too_few < moves < enough:
            return enough if moves >= enough else NO
        if is_long and board.words == 1 and has_pairing(board, mover, search.scratch):
            return NO
    if forced != NO_MOVE:
        zero_items(untried, board.words)
        add_cell(untried, forced, 1)
    elif is_long and not attacking:  # a pass would rule out no cell
        return _list_moves(search, depth, moves)
    elif order == ANY_ORDER:
        frame[_PROBING] = 1
    return OPEN


@inline
def _list_moves(search: ProofSearch, depth: int, moves: int) -> int:
    """NO, or else OPEN with the moves that can matter to a win in that many."""
    board, frame = search.board, search.frames + depth * _FRAME
    attacking = frame[_ATTACKING]
    attacker = mover_at(board, frame[_PLY] + 1 - attacking)
    untried = search.untried + depth * board.words
    if attacking and moves == 3:
        # No move is forced, so `_examine` left the threats in `untried`. The probe, one level down, has tried those.
        if not find_quiet_attacks(board, attacker, untried, search.partners, search.scratch):
            return NO
        find_useful(search, depth, attacker, moves, moves - 1, untried)
        return OPEN if intersect(untried, search.scratch, board.words, untried) else NO
    weight = find_useful(search, depth, attacker, moves, moves - attacking, untried)
    # Erdos and Selfridge: below this weight the defender can block every line.
    is_blockable = moves == frame[_MOVES] and weight << attacking < 1 << board.k
    return NO if is_blockable or not weight else OPEN


@inline
def _most_promising(search: ProofSearch, depth: int) -> int:
    board, untried = search.board, search.untried + depth * search.board.words
    if search.frames[depth * _FRAME + _ORDER] == 1:
        return first_cell(untried)
    keep_highest(search.move_scores + depth * board.cells, untried, board.words, search.scratch)
    return first_cell(search.scratch)


@inline
def _has_more_to_try(search: ProofSearch, depth: int) -> bool:
    """A move is dropped if one that dominates it has failed."""
    board, untried = search.board, search.untried + depth * search.board.words
    while count_cells(untried, board.words):
        cell = _most_promising(search, depth)
        if search.frames[depth * _FRAME + _ORDER] == 1 or not is_dominated(board, cell, untried):
            return True
        flip_cell(untried, cell)
    return False


@inline
def _descend(search: ProofSearch, depth: int) -> None:
    """The attacker's probe looks for a win by threats alone. The defender's is a pass."""
    frame = search.frames + depth * _FRAME
    ply, moves, order, attacking = frame[_PLY], frame[_MOVES], frame[_ORDER], frame[_ATTACKING]
    if not frame[_PROBING]:
        cell = _most_promising(search, depth)
        flip_cell(search.untried + depth * search.board.words, cell)
        push(search, cell, ply)
        _set_frame(frame + _FRAME, ply + 1, moves - attacking, order, 1 - attacking)
    elif attacking:
        _set_frame(frame + _FRAME, ply, moves, 1, 1)
    else:
        _set_frame(frame + _FRAME, ply + 1, moves, order, 1)


@inline
def _resume(search: ProofSearch, depth: int, answer: int) -> int:
    """Takes the answer to what `_descend` asked. Returns this position's own, or OPEN if there is more to try."""
    frame = search.frames + depth * _FRAME
    attacking, was_probe = frame[_ATTACKING], frame[_PROBING]
    frame[_PROBING], frame[_LONGEST] = 0, max(frame[_LONGEST], answer)
    if not was_probe:
        pop(search, frame[_PLY])
    if (answer != NO) == attacking:
        answer += attacking and not was_probe
    elif was_probe:
        answer = _list_moves(search, depth, frame[_MOVES] if attacking else answer)
    else:
        answer = OPEN if _has_more_to_try(search, depth) else frame[_LONGEST]
    if attacking and answer != OPEN:
        remember(search.table, search.position_hash, _question(search, frame), answer or frame[_MOVES], answer != NO)
    return answer


@routine
def search_further(search: ProofSearch, nodes: int) -> int:
    """Searches on for that many positions. Returns the answer, or OPEN if it has paused."""
    depth = search.depth[0]
    for _ in range(nodes):
        answer = _examine(search, depth)
        while answer != OPEN:
            if not depth:
                return answer
            depth -= 1
            answer = _resume(search, depth, answer)
        _descend(search, depth)
        depth += 1
    search.depth[0] = depth
    return OPEN


@inline
def copy_position(source: Board, target: Board) -> None:
    """The dead entries of the logs are left out. Both boards must log pairs."""
    copy_items(source.state, target.state, source.state_bytes)
    for log in range(PAIRS + 2):
        live = 0
        for index in range(source.log_ends[log]):
            entry = entry_at(source, log, index)
            store_word(entry_at(target, log, live), load_word(entry))
            live += is_live(source, entry)
        target.log_ends[log] = live


@inline
def hash_position(search: ProofSearch, moves: Pointer, ply: int) -> None:
    zero_items(search.position_hash, 2)
    for earlier in range(ply):
        hash_mark(search.table, search.position_hash, moves[earlier], mover_at(search.board, earlier))


@kernel
def prepare(search: ProofSearch, ply: int) -> None:
    """Sets up a new search's board."""
    set_up(search.board, ply)


@kernel
def go_to(search: ProofSearch, start_ply: int, ply: int, weights: Pointer) -> bool:
    """Makes the moves that `board.moves` has after the start. Returns whether the last one completes a line.

    It leaves the sum of each cell's lines at the start of `search.move_scores`.
    """
    board, is_complete = search.board, False
    go_back_to_start(board)
    for each in range(start_ply, ply):
        is_complete = make(board, board.moves[each], each)
    hash_position(search, board.moves, ply)
    sum_lines(board, mover_at(board, ply), weights, board.k, board.k, search.move_scores)
    return is_complete


@kernel
def ask(search: ProofSearch, ply: int, attacker: int, end: int) -> None:
    """Whether the attacker wins by the ply `end`."""
    begin(search, ply, attacker, max(end - ply + (mover_at(search.board, ply) == attacker), 0) // 2, ANY_ORDER)


@kernel
def search_on(search: ProofSearch, nodes: int) -> int:
    return search_further(search, nodes)
