"""A transposition table: what a search has found out about the positions that it has met, by Zobrist hashing.

A hash has 128 bits, so the chance that two positions are ever taken for each other is far below that of a memory fault.
"""

from typing import NamedTuple

import numpy as np

from ttt_fast.game import MAX_SIDE
from ttt_fast.kernels.base.jit import inline
from ttt_fast.kernels.base.pointers import Pointer, struct, zeros
from ttt_fast.kernels.base.words import mix

_ENTRY_WORDS = 3  # two of the hash, and the bounds
_NEVER = 0xFFFF
CODES = Pointer(np.frombuffer(np.random.default_rng(0).bytes(MAX_SIDE**2 * 2 * 16), np.int64))


@struct
class Transpositions(NamedTuple):
    codes: Pointer  # [cell, side, 2]
    last_bucket: int
    entries: Pointer


def new_transpositions(bits: int) -> Transpositions:
    return Transpositions(codes=CODES, last_bucket=2 ** (bits - 1) - 1, entries=zeros(_ENTRY_WORDS << bits))


@inline
def hash_mark(table: Transpositions, position_hash: Pointer, cell: int, side: int) -> None:
    """Adds the mark to the hash, or takes it out again."""
    code = table.codes + 4 * cell + 2 * side
    position_hash[0] ^= code[0]
    position_hash[1] ^= code[1]


@inline
def _bucket(table: Transpositions, position_hash: Pointer, question: int) -> tuple[Pointer, int]:
    word = position_hash[0] ^ mix(question)
    return table.entries + (word & table.last_bucket) * 2 * _ENTRY_WORDS, word


@inline
def recall(table: Transpositions, position_hash: Pointer, question: int) -> tuple[int, int]:
    """The fewest moves known to be enough for a win, and the most known not to be. `question` is above 0."""
    bucket, word = _bucket(table, position_hash, question)
    for entry in (bucket, bucket + _ENTRY_WORDS):
        if entry[0] == word and entry[1] == position_hash[1]:
            return (entry[2] >> 16) & _NEVER, entry[2] & _NEVER
    return _NEVER, 0


@inline
def remember(table: Transpositions, position_hash: Pointer, question: int, moves: int, are_enough: bool) -> None:
    """A bucket's first entry keeps the position that was searched deepest, and its second the latest of the others."""
    enough, too_few = recall(table, position_hash, question)
    enough, too_few = (min(enough, moves), too_few) if are_enough else (enough, max(too_few, moves))
    entry, word = _bucket(table, position_hash, question)
    depth = too_few if enough == _NEVER else enough
    if entry[0] != word and depth < entry[2] >> 32:
        entry = entry + _ENTRY_WORDS
    entry[0], entry[1], entry[2] = word, position_hash[1], (depth << 32) | (enough << 16) | too_few
