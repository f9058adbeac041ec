"""The bit-sliced interpreter: it runs a program (see rules/program.py) on a block of positions."""

from typing import NamedTuple

from ttt_fast.kernels.base.jit import inline, routine
from ttt_fast.kernels.base.pointers import Pointer, integers, struct
from ttt_fast.kernels.layers.layout import Solved
from ttt_fast.kernels.planes.block import Block, Geometry
from ttt_fast.kernels.planes.lookup import Lookup, MoveTable, look_up, new_lookup, no_lookup
from ttt_fast.kernels.planes.plane import Plane, any_game, clear, no_games
from ttt_fast.kernels.planes.rules import count_partners, find_best, find_fork_blocks, find_liveliest, find_nearest
from ttt_fast.rules.program import NO_COIN, Instruction, Program, ratio_in_a_word
from ttt_fast.rules.vocabulary import MAGIC_SQUARE, ODD_CELLS, Op

_FIELDS = len(Instruction._fields)


@struct
class PlanePlayer(NamedTuple):
    length: int
    instructions: Pointer
    data: Pointer
    coins: int
    chances: Pointer  # [coin, numerator and denominator]
    lookup: Lookup


def runs_on_planes(program: Program) -> bool:
    return not (program.looks_ahead or program.weights or program.has_bot)


def new_plane_player(program: Program, table: MoveTable | None = None) -> PlanePlayer:
    return PlanePlayer(
        length=len(program.instructions),
        instructions=integers(program.instructions),
        data=integers(program.data),
        coins=len(program.chances),
        chances=integers([ratio_in_a_word(chance) for chance in program.chances]),
        lookup=new_lookup(table) if table else no_lookup(),
    )


@inline
def _offer(cells: int, wanted: Pointer, given: Pointer, waiting: Plane, offers: Pointer) -> Plane:
    """In the waiting games, offers the cells that are both given and wanted. Returns the games that still wait."""
    found = no_games()
    for cell in range(cells):
        offered = wanted[cell] & given[cell] & waiting
        offers[cell] |= offered
        found |= offered
    return waiting & ~found


@inline
def _offer_fixed_sets(data: Pointer, given: Pointer, waiting: Plane, offers: Pointer) -> Plane:
    """Like `_offer`, for the first fixed set that has a given cell."""
    at = 1
    for _ in range(data[0]):
        found = no_games()
        for i in range(at + 1, at + 1 + data[at]):
            offered = given[data[i]] & waiting
            offers[data[i]] |= offered
            found |= offered
        waiting &= ~found
        at += 1 + data[at]
    return waiting


@inline
def _offer_scanned(geometry: Geometry, almost: Pointer, given: Pointer, waiting: Plane, offers: Pointer) -> Plane:
    """Like `_offer`, for the first given cell that completes a line, with the lines in scan order."""
    for line in range(geometry.line_count):
        hit = almost[line] & waiting
        for i in range(line * geometry.k, (line + 1) * geometry.k):
            offered = given[geometry.lines[i]] & hit
            offers[geometry.lines[i]] |= offered
            waiting ^= offered
    return waiting


@inline
def _find_parity(op: int, theirs: Pointer, ply: int, coin: Plane, out: Pointer) -> None:
    odd = coin
    if op != Op.COIN_PARITY and ply > 0:
        odd = no_games() if op == Op.PARITY else ~no_games()
        for cell in range(len(MAGIC_SQUARE)):
            if (ODD_CELLS >> cell) & 1:
                odd ^= theirs[cell]
    for cell in range(len(MAGIC_SQUARE)):
        out[cell] = odd if (ODD_CELLS >> cell) & 1 else ~odd


@inline
def _find_opposite_corners(geometry: Geometry, theirs: Pointer, out: Pointer) -> None:
    clear(out, geometry.cells)
    for corner in (0, geometry.columns - 1, geometry.cells - geometry.columns, geometry.cells - 1):
        out[corner] = theirs[geometry.cells - 1 - corner]


@routine
def _find_wanted(
    geometry: Geometry, block: Block, solved: Solved, op: int, coin: int, ply: int, mover: int, given: Pointer
) -> Pointer:
    """A plane for each cell, set where the rule would offer it if it is given."""
    theirs, out = block.marks + (1 - mover) * geometry.cells, block.by_cell
    if op == Op.NOT:
        for cell in range(geometry.cells):
            out[cell] = ~given[cell]
    elif op in (Op.THREAT, Op.FORK, Op.THEIR_FORK):
        count_partners(geometry, block, 1 - mover if op == Op.THEIR_FORK else mover, out)
        return out if op == Op.THREAT else out + geometry.cells
    elif op == Op.BLOCK_FORK:
        find_fork_blocks(geometry, block, mover, out)
    elif op == Op.LIVELIEST:
        find_liveliest(geometry, block, theirs, given, out)
    elif op == Op.NEAREST:
        find_nearest(geometry, theirs, given, out)
    elif op == Op.OPPOSITE_CORNER:
        _find_opposite_corners(geometry, theirs, out)
    elif op in (Op.COIN_PARITY, Op.PARITY, Op.REVERSE_PARITY):
        _find_parity(op, theirs, ply, block.coins[coin], out)
    elif op in (Op.OPTIMAL, Op.PERFECT):
        for cell in range(geometry.cells):
            out[cell] = given[cell]
        find_best(geometry, block, solved, mover, op == Op.PERFECT, out)
    else:
        raise NotImplementedError("a rule's Op has no branch in _find_wanted")
    return out


@inline
def evaluate(geometry: Geometry, block: Block, solved: Solved, player: PlanePlayer, ply: int, mover: int) -> None:
    """Fills level 0 of `block.offers`, which must be clear, in the games of `block.waiting[0]`."""
    cells = geometry.cells
    for index in range(player.length):
        fields = player.instructions + index * _FIELDS
        op, level, nested, coin, data = fields[0], fields[1], fields[2], fields[3], player.data + fields[4]
        offers, waiting = block.offers + level * cells, block.waiting[level]
        if op == Op.NEST:
            clear(offers + cells, cells)
            if coin != NO_COIN:
                waiting &= block.coins[coin]
            block.waiting[level + 1] = waiting if data[ply] else no_games()
            continue
        if not any_game(waiting):
            continue
        given = offers + cells if nested else block.playable
        if op == Op.FIXED_SETS:
            waiting = _offer_fixed_sets(data, given, waiting, offers)
        elif op in (Op.WIN, Op.BLOCK, Op.SCAN_WIN, Op.SCAN_BLOCK):
            is_block = op in (Op.BLOCK, Op.SCAN_BLOCK)
            side = mover ^ is_block
            if (ply + is_block) // 2 < geometry.k - 1:  # too few marks for a threat
                continue
            if op in (Op.WIN, Op.BLOCK):
                waiting = _offer(cells, block.threats + side * cells, given, waiting, offers)
            else:
                waiting = _offer_scanned(geometry, block.almost + side * geometry.line_count, given, waiting, offers)
        elif op == Op.LOOK_UP:
            waiting = _offer(cells, look_up(geometry, block, player.lookup, waiting), given, waiting, offers)
        else:
            wanted = _find_wanted(geometry, block, solved, op, coin, ply, mover, given)
            waiting = _offer(cells, wanted, block.playable if op == Op.NOT else given, waiting, offers)
        block.waiting[level] = waiting
