"""The memory that the rules which look ahead work in. It serves one thread."""

from collections.abc import Sequence
from typing import NamedTuple

from ttt_fast.game.position import Position
from ttt_fast.kernels.base.pointers import Pointer, zeros
from ttt_fast.kernels.base.structs import struct
from ttt_fast.kernels.lookahead.line_sums import potentials
from ttt_fast.kernels.lookahead.proof import Search, new_search
from ttt_fast.kernels.lookahead.transpositions import new_table
from ttt_fast.kernels.lookahead.uct import Tree, new_tree
from ttt_fast.rules.program import Program
from ttt_fast.rules.vocabulary import Op


@struct
class Foresight(NamedTuple):
    search: Search
    tree: Tree
    potentials: Pointer  # the weights of `potential`
    seed: Pointer  # [1]: for the next tree search
    stop: Pointer  # [1]: once another thread sets it, every rule returns at once, with offers that mean nothing
    useful: Pointer  # scratch: sets of cells
    losing: Pointer


def new_foresight(start: Position, programs: Sequence[Program], stop: Pointer) -> Foresight:
    depth, playouts = (max(program.highest_number(op) for program in programs) for op in (Op.MINIMAX, Op.MCTS))
    search = new_search(start, new_table(min(len(start.open_cells) + 5, 20 if depth > 6 else 14)))
    return Foresight(
        search=search,
        tree=new_tree(start, playouts),
        potentials=potentials(start.game.k),
        seed=zeros(1),
        stop=stop,
        useful=zeros(search.board.words),
        losing=zeros(search.board.words),
    )
