"""What the rules have worked out about one game so far.

A move does not update this. A rule brings its own part up to date when it is asked, from the board's moves and logs,
so a rule that no player uses costs nothing. Each part has a *cursor*, which says how much of those it has read.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from ttt_fast.game import MAX_SIDE, Game, new_game
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, Structs, copy_items, struct, zeros
from ttt_fast.kernels.board.board import Board
from ttt_fast.kernels.board.bot_call import BotCall, new_bot_call
from ttt_fast.kernels.incremental.nearest import Nearness, new_nearness
from ttt_fast.kernels.incremental.player import gates_of
from ttt_fast.kernels.incremental.scorer import Scorer, new_scorer
from ttt_fast.rules.program import LEVELS, Program
from ttt_fast.rules.score import potential_weights
from ttt_fast.rules.vocabulary import Op

# Each of these cursors is followed by the other side's.
FIRST_LIVE, PAIRS_READ, FORK_CELLS, PAIRS_LISTED, LIVE_PAIRS, LIVELIEST_READ, BOT_SEEDED, QUIET_RULE = range(0, 16, 2)
NEAREST_READ, OWN_CURSORS = 16, 18  # `nearest` has two cursors, which the sides share
# Each side's scores have room around them, because an update may reach k rows beyond the board's edge.
SCORE_STRIDE = 3 * MAX_SIDE * (MAX_SIDE + 1)


@struct
class RuleState(NamedTuple):
    # The cursors and the gates lie together, so that one copy of `fresh` forgets the last game.
    fresh_words: int
    fresh: Pointer
    cursors: Pointer  # from OWN_CURSORS on, [instruction, side]: a rule's own, such as how many of its sets are full
    gate_count: int
    gates: Pointer  # [side, gate_count]: see player.py. A rule that can offer nothing more in this game gets 0.
    # A cell's partners are a linked list. Pair i of a side's log gives the links 2i + 2 and 2i + 3, and 0 ends a list.
    first_link: Pointer  # [side, cell]
    links: Pointer  # [side, link, 2]: the partner, and the next link
    fork_cells: Pointer  # [side, 2 * slots]: cells that may be forks
    live_pairs: Pointer  # [side, slots]: entries of the log that may still be live
    nearness: Nearness
    lines_at: Pointer  # [cell]: how many lines it is on
    liveliest: Pointer  # [side, SCORE_STRIDE]: how many of those have no mark of the opponent's
    unspoiled: Pointer  # [side, slot]: 1 for a line that has no such mark
    scorers: Pointer  # [number of the weights, side]
    seed: Pointer  # [1]: for the next rule that samples
    bots: Pointer  # [side]
    offers: Pointer  # [level]: a set of cells
    scratch: Pointer  # two sets of cells


@lru_cache(8)
def _lines_at(game: Game) -> Pointer:
    return Pointer(np.array([len(through) for through in game.lines_through], np.int8))


def _scorers(game: Game, programs: Sequence[Program]) -> Structs:
    """Where a side has fewer weights than the other, or none, a scorer that is never run stands in."""
    rows = zip_longest(*(program.weights for program in programs))
    scorers = [new_scorer(game, weights) if weights else _idle_scorer() for row in rows for weights in row]
    return Structs(scorers or [_idle_scorer()])


@cache
def _idle_scorer() -> Scorer:
    return new_scorer(new_game(), potential_weights(3))


@cache
def _no_bot() -> BotCall:
    return new_bot_call(new_game())


def new_rule_state(game: Game, board: Board, programs: Sequence[Program], bots: Sequence[BotCall] = ()) -> RuleState:
    """`programs` are X's and O's. So are `bots`, if either has one."""
    gates = [gates_of(program) for program in programs]
    longest = max(map(len, gates))
    gate_count, cursor_count = (longest // 8 + 2) * 8, OWN_CURSORS + 2 * longest  # gates are read eight at a time
    fresh = np.zeros(cursor_count + gate_count // 4, np.int64)
    for side, own in enumerate(gates):
        fresh[cursor_count:].view(np.uint8)[side * gate_count :][: len(own)] = own
    current, scores = fresh.copy(), np.zeros(3 * SCORE_STRIDE, np.int8)
    return RuleState(
        fresh_words=len(fresh),
        fresh=Pointer(fresh),
        cursors=Pointer(current),
        gate_count=gate_count,
        gates=Pointer(current[cursor_count:].view(np.uint8)),
        first_link=zeros(2 * board.cells, np.int16),
        links=zeros(8 * (board.slots + 1), np.int16),
        fork_cells=zeros(4 * board.slots, np.int16),
        live_pairs=zeros(2 * board.slots, np.int16),
        nearness=new_nearness(game, any(each.op == Op.NEAREST for own in programs for each in own.instructions)),
        lines_at=_lines_at(game),
        liveliest=Pointer(scores[SCORE_STRIDE:]),
        unspoiled=zeros(2 * board.slots, np.int8),
        scorers=_scorers(game, programs),
        seed=zeros(1),
        bots=Structs(bots or [_no_bot()]),
        offers=zeros(LEVELS * board.words),
        scratch=zeros(2 * board.words),
    )


@inline
def begin_game(state: RuleState) -> None:
    copy_items(state.fresh, state.cursors, state.fresh_words)
