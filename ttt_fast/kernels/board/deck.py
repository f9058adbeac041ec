"""Random moves, dealt from a deck of the open cells.

A card leaves the deck when it is dealt. The card of a cell that a rule has played stays, and is passed over later.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttt_fast.game.position import EMPTY
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, copy_items, zeros
from ttt_fast.kernels.base.structs import struct
from ttt_fast.kernels.base.words import likely
from ttt_fast.kernels.board.dice import Dice, try_draw_below


@struct
class Deck(NamedTuple):
    size: int
    in_order: Pointer
    cards: Pointer


def new_deck(cells: Sequence[int]) -> Deck:
    return Deck(size=len(cells), in_order=Pointer(np.array(cells, np.uint16)), cards=zeros(len(cells), np.uint16))


@inline
def gather(deck: Deck) -> None:
    """For a new game, in which no card has been dealt."""
    copy_items(deck.in_order, deck.cards, deck.size)


@inline
def deal(deck: Deck, owners: Pointer, left: int, dice: Dice) -> tuple[int, int, Dice]:
    """Returns an open cell, the number of cards that are then left, and the dice."""
    while True:
        dice, at, is_fair = try_draw_below(dice, left)
        if is_fair:
            left -= 1
            cell, deck.cards[at] = deck.cards[at] + 0, deck.cards[left]  # the sum is an int64, as other cells are
            if likely(owners[cell] == EMPTY):
                return cell, left, dice
