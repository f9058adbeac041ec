"""The random numbers of one game: Overton's generator RomuDuoJr, started from a hash of the seed and the game's number.

Its state is two words, called the *dice*. Each function takes them and returns the next, so they can stay in registers.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttt_fast.game import EMPTY
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, copy_items, struct, zeros
from ttt_fast.kernels.base.words import (
    GOLDEN,
    likely,
    mix,
    shift_down,
    signed,
    wide_multiply,
    wrapping_multiply,
    wrapping_subtract,
)

Dice = tuple[int, int]
_MULTIPLIER = signed(15241094284759029579)


@inline
def new_dice(seed: int, game: int) -> Dice:
    """No two games, of the same seed or of different ones, begin with the same dice."""
    first = mix(mix(mix(seed) ^ GOLDEN) ^ mix(game ^ GOLDEN))
    return first, mix(first ^ mix(~game))


@inline
def try_draw_below(dice: Dice, count: int) -> tuple[Dice, int, bool]:
    """A whole number from 0 to count - 1, by Lemire's method, and whether to keep it. Rare rejections leave no bias."""
    drawn, rest = wide_multiply(dice[0], count)
    difference = wrapping_subtract(dice[1], dice[0])
    dice = wrapping_multiply(dice[1], _MULTIPLIER), (difference << 27) | shift_down(difference, 37)
    if likely(np.uint64(rest) >= np.uint64(count)):
        return dice, drawn, True
    return dice, drawn, rest >= (np.int64(np.uint64(-1) % np.uint64(count)) + 1) % count  # 2**64 % count


@inline
def draw_below(dice: Dice, count: int) -> tuple[Dice, int]:
    while True:
        dice, drawn, is_fair = try_draw_below(dice, count)
        if is_fair:
            return dice, drawn


@struct
class Deck(NamedTuple):
    """The open cells, to deal random moves from.

    A card leaves the deck when it is dealt. The card of a cell that was played otherwise stays, and is passed over.
    """

    size: int
    in_order: Pointer
    cards: Pointer


def new_deck(cells: Sequence[int]) -> Deck:
    return Deck(size=len(cells), in_order=Pointer(np.array(cells, np.uint16)), cards=zeros(len(cells), np.uint16))


@inline
def reset_deck(deck: Deck) -> None:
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
