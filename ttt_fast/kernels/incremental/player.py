"""A program, in the form that the incremental interpreter runs.

Most rules have nothing to offer at most moves, and are skipped without a look. Each instruction has a *gate*, a byte
with one bit set, and it runs only if that bit is among the position's *alerts*, such as "the opponent has a threat".
"""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ttt_fast.kernels.base.pointers import Pointer, integers, struct
from ttt_fast.kernels.board.cell_sets import GROUP, as_cell_set
from ttt_fast.rules.program import LOOK_AHEAD_OPS, NO_COIN, Instruction, Program, ratio_in_a_word
from ttt_fast.rules.vocabulary import Op

ALWAYS, MY_THREAT, THEIR_THREAT, MY_FORK, _THEIR_FORK = 1, 2, 4, 8, 16
FIELDS, DATA = len(Instruction._fields), Instruction._fields.index("data")
_GATES = {
    **dict.fromkeys([Op.WIN, Op.SCAN_WIN], MY_THREAT),
    **dict.fromkeys([Op.BLOCK, Op.SCAN_BLOCK], THEIR_THREAT),
    Op.FORK: MY_FORK,
    **dict.fromkeys([Op.THEIR_FORK, Op.BLOCK_FORK], _THEIR_FORK),
}
_NEEDS_PAIRS = {Op.THREAT, Op.FORK, Op.THEIR_FORK, Op.BLOCK_FORK, Op.FORCING, Op.MINIMAX}


@struct
class BoardPlayer(NamedTuple):
    length: int  # without the `random` or the bot that ends the program, and what follows it
    ends_at_random: bool
    ends_in_bot: bool
    instructions: Pointer
    data: Pointer  # as in the program, except that a fixed set is a bit set, and a NEST's begin with its end
    coins: int
    chances: Pointer  # [coin, numerator and denominator]
    # Nearly every list begins with a rule that wins and then one that blocks. These are their Ops, or else 0.
    wins_by: int
    blocks_by: int
    random_when_quiet: bool  # whether its move comes from the shuffle, as long as neither side has a threat
    # From some ply on, no instruction before this one offers a cell, unless there is an alert or a coin lands heads.
    usual_index: int
    usual_from: int
    usually_scores: bool  # whether that instruction is a `score`


def most_lacking(programs: Sequence[Program]) -> int:
    """As `new_board` takes it: whether the rules need pairs, threats or neither."""
    if any(map(needs_pairs, programs)):
        return 2
    if all(map(is_random_when_quiet, programs)) and any(map(_before_end, programs)):  # `play_by_threats` needs them
        return 1
    return int(any(each.op in (*_GATES, Op.MCTS) for program in programs for each in program.instructions))


def needs_pairs(program: Program) -> bool:
    return any(instruction.op in _NEEDS_PAIRS for instruction in program.instructions)


def _is_random(program: Program, instruction: Instruction) -> bool:
    return [*map(len, program.fixed_sets_of(instruction))] == [program.game.cells]


def _before_end(program: Program) -> list[Instruction]:
    """The instructions before the first that always has a move, after which no other can run."""

    def is_end(each: Instruction) -> bool:
        return each.op == Op.BOT or (not each.level and not each.nested and _is_random(program, each))

    return list(takewhile(lambda each: not is_end(each), program.instructions))


def is_random_when_quiet(program: Program) -> bool:
    """Whether any open cell is as likely as any other, as long as there is no alert."""
    quiet = (*_GATES, Op.NEST, Op.NOT)
    return not program.has_bot and all(each.op in quiet or _is_random(program, each) for each in _before_end(program))


def gates_of(program: Program) -> list[int]:
    return [_GATES.get(Op(each.op), ALWAYS) for each in _before_end(program)]


def _end_of_nest(program: Program, nest: int) -> int:
    """The instruction that is given the inner list's offers."""
    levels = [each.level for each in program.instructions]
    return levels.index(levels[nest], nest + 1)


def _usual_start(program: Program) -> tuple[int, int]:
    """A BoardPlayer's `usual_index` and `usual_from`."""
    cells, from_ply, instructions = program.game.cells, 0, _before_end(program)
    for index, each in enumerate(instructions):
        if each.level or each.nested or each.op in _GATES:
            continue  # it has nothing to offer, unless its NEST applies
        if each.op != Op.NEST:
            return index, from_ply
        if each.coin == NO_COIN:
            from_ply = max([from_ply, *(ply + 1 for ply in range(cells) if program.data[each.data + ply])])
    return len(instructions), from_ply


def skips_interpreter(program: Program) -> bool:
    """Whether short_cuts.py plays most of its moves."""
    if program.game.has_gravity:
        return False
    index, from_ply = _usual_start(program)
    are_quiet_rules = all(each.op in (*_GATES, Op.FIXED_SETS, Op.NEAREST) for each in _before_end(program)[index:])
    return is_random_when_quiet(program) or (are_quiet_rules and not program.chances and from_ply < program.game.cells)


def new_board_player(program: Program) -> BoardPlayer:
    cells, instructions, data = program.game.cells, list[Instruction](), list[int]()
    for index, instruction in enumerate(_before_end(program)):
        instructions.append(instruction._replace(data=len(data)))
        if instruction.op == Op.NEST:
            data += [_end_of_nest(program, index), *program.data[instruction.data : instruction.data + cells]]
        elif fixed_sets := program.fixed_sets_of(instruction):
            data += [len(fixed_sets), *(word for members in fixed_sets for word in as_cell_set(members, cells))]
        elif instruction.op in (Op.SCORE, *LOOK_AHEAD_OPS):
            data.append(program.data[instruction.data])
    first, second, *_ = [int(each.op) for each in instructions] + [0, 0]
    has_short_cuts = not program.game.has_gravity  # they take any open cell to be playable
    wins_by = first if has_short_cuts and first in (Op.WIN, Op.SCAN_WIN) else 0
    end = [each.op for each in program.instructions[len(instructions) :][:1]]
    usual_index, usual_from = _usual_start(program)
    return BoardPlayer(
        length=len(instructions),
        ends_at_random=end == [Op.FIXED_SETS],
        ends_in_bot=end == [Op.BOT],
        instructions=integers(instructions),
        data=integers(data + [0] * GROUP),  # `draw_open_cell` may read on past a fixed set
        coins=len(program.chances),
        chances=integers([ratio_in_a_word(chance) for chance in program.chances]),
        wins_by=wins_by,
        blocks_by=second if wins_by and second in (Op.BLOCK, Op.SCAN_BLOCK) else 0,
        random_when_quiet=has_short_cuts and is_random_when_quiet(program) and not needs_pairs(program),
        usual_index=usual_index,
        usual_from=usual_from,
        usually_scores=usual_index < len(instructions) and instructions[usual_index].op == Op.SCORE,
    )
