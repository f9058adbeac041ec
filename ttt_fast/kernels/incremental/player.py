"""A program, in the form that the incremental interpreter runs.

Most rules have nothing to offer at most moves, and are skipped without a look. Each instruction has a *gate*, a byte
with one bit set, and it runs only if that bit is among the position's *alerts*, such as "the opponent has a threat".
"""

from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ttt_fast.kernels.base.pointers import Pointer, integers, struct
from ttt_fast.kernels.board.cell_sets import as_cell_set
from ttt_fast.rules.program import Instruction, Program, ratio_in_a_word
from ttt_fast.rules.vocabulary import Op

ALWAYS, MY_THREAT, THEIR_THREAT, MY_FORK, _THEIR_FORK = 1, 2, 4, 8, 16
_GATES = {
    **dict.fromkeys([Op.WIN, Op.SCAN_WIN], MY_THREAT),
    **dict.fromkeys([Op.BLOCK, Op.SCAN_BLOCK], THEIR_THREAT),
    Op.FORK: MY_FORK,
    **dict.fromkeys([Op.THEIR_FORK, Op.BLOCK_FORK], _THEIR_FORK),
}
_NEEDS_PAIRS = {Op.THREAT, Op.FORK, Op.THEIR_FORK, Op.BLOCK_FORK, Op.FORCING, Op.MINIMAX}


@struct
class BoardPlayer(NamedTuple):
    length: int  # without a `random` that ends the program, and what follows it
    ends_at_random: bool  # whether there is such a `random`
    instructions: Pointer
    gates: Pointer  # [instruction]; the kernel reads the copy in its notes
    data: Pointer  # as in the program, except that each tier is a set of cells
    coins: int
    chances: Pointer  # [coin, numerator and denominator]
    # Nearly every list begins with a rule that wins and then one that blocks. These are their Ops, or else 0.
    wins_by: int
    blocks_by: int
    deals_when_quiet: bool  # whether its move comes straight from the deck, as long as neither side has a threat


def needs_pairs(program: Program) -> bool:
    return any(instruction.op in _NEEDS_PAIRS for instruction in program.instructions)


def _is_random(program: Program, instruction: Instruction) -> bool:
    return [*map(len, program.tiers_of(instruction))] == [program.game.cells]


def _before_random(program: Program) -> list[Instruction]:
    """The instructions before the first that offers every open cell, after which no other can run."""
    return list(
        takewhile(lambda each: each.level or each.nested or not _is_random(program, each), program.instructions)
    )


def is_random_when_quiet(program: Program) -> bool:
    """Whether any open cell is as likely as any other, as long as there is no alert."""
    return all(each.op in (*_GATES, Op.NEST, Op.NOT) or _is_random(program, each) for each in _before_random(program))


def new_board_player(program: Program) -> BoardPlayer:
    cells, instructions, data = program.game.cells, list[Instruction](), list[int]()
    for instruction in _before_random(program):
        instructions.append(instruction._replace(data=len(data)))
        if instruction.op == Op.NEST:
            data += program.data[instruction.data : instruction.data + cells]
        elif tiers := program.tiers_of(instruction):
            data += [len(tiers), *(word for tier in tiers for word in as_cell_set(tier, cells))]
        elif instruction.op in (Op.FORCING, Op.MINIMAX, Op.MCTS):
            data.append(program.data[instruction.data])
    first, second, *_ = [int(each.op) for each in instructions] + [0, 0]
    wins_by = first if first in (Op.WIN, Op.SCAN_WIN) else 0
    return BoardPlayer(
        length=len(instructions),
        ends_at_random=len(instructions) < len(program.instructions),
        instructions=integers(instructions),
        gates=Pointer(np.array([_GATES.get(Op(each.op), ALWAYS) for each in instructions], np.uint8)),
        data=integers(data),
        coins=len(program.chances),
        chances=integers([ratio_in_a_word(chance) for chance in program.chances]),
        wins_by=wins_by,
        blocks_by=second if wins_by and second in (Op.BLOCK, Op.SCAN_BLOCK) else 0,
        deals_when_quiet=is_random_when_quiet(program) and not needs_pairs(program),
    )
